"""A store written by any release opens whole. The fixtures are never rewritten."""

import json
import shutil

import pytest

import moot
from tests.release.make_store import STORES
from tests.support.cli import moot_cli


def assert_holds(now, then):
    """Later releases may add keys, but lose or change none."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def test_this_release_has_a_fixture():
    assert (STORES / f"{moot.__version__}.db").exists(), "run python -m tests.release.make_store"


@pytest.mark.parametrize("store", sorted(STORES.glob("*.db")), ids=lambda path: path.stem)
def test_a_released_store_opens_whole(store, home, stage):
    home.mkdir()
    shutil.copy(store, home / "moot.db")
    held = json.loads(store.with_suffix(".json").read_text())
    assert {run["kind"] for run in held["list"]} == {"debate", "refine", "review", "challenge"}

    assert_holds(json.loads(moot_cli("list", "--json").stdout), held["list"])
    for run in held["show"]:
        assert_holds(json.loads(moot_cli("show", run["id"], "--json").stdout), run)
    for note in held["notes"]:
        assert note in moot_cli("notes", "search", note).stdout

    partial = next(run for run in held["list"] if run["status"] == "partial")
    resumed = moot_cli("resume", partial["id"], "--json", env=stage.env())
    assert json.loads(resumed.stdout)["status"] == "consensus"
