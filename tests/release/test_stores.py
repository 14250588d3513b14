"""A store written by any release opens whole. The fixtures are never rewritten."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import moot
from tests.release.make_store import CHECK, CONFIG, STORES
from tests.support.batches import command  # noqa: F401
from tests.support.postgres import postgres, postgres_url, query  # noqa: F401

RELEASES = sorted(path.stem for path in STORES.glob("*.db"))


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
    assert (STORES / f"{moot.__version__}.db").exists(), "run python -m tests.release.make_fixtures"


@pytest.fixture
def install(home, stage, monkeypatch, request):
    """Makes a release's store the present one, and gives what it holds."""

    def install(release, dialect="sqlite"):
        for name, value in stage.env().items():
            monkeypatch.setenv(name, value)
        home.mkdir()
        (home / "config.toml").write_text(CONFIG)
        if dialect == "sqlite":
            shutil.copy(STORES / f"{release}.db", home / "moot.db")
        else:
            url = request.getfixturevalue("postgres_url")
            query(url, gzip.decompress((STORES / f"{release}.sql.gz").read_bytes()))
            monkeypatch.setenv("MOOT_DATABASE_URL", url)
        return json.loads((STORES / f"{release}.json").read_text())

    return install


@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_released_store_opens_whole(release, dialect, install, command):  # noqa: F811
    held = install(release, dialect)
    assert {run["kind"] for run in held["list"]} == {"debate", "refine", "review", "challenge"}

    assert_holds(json.loads(command("list", "--json").out), held["list"])
    for run in held["show"]:
        assert_holds(json.loads(command("show", run["id"], "--json").out), run)
        assert run["id"] in command("export", run["id"], "--format", "html").out
    for note in held["notes"]:
        assert note in command("notes", "search", note).out

    partial = next(run for run in held["list"] if run["status"] == "partial")
    assert json.loads(command("resume", partial["id"], "--json").out)["status"] == "consensus"


@pytest.mark.usefixtures("with_bubblewrap")
@pytest.mark.parametrize("release", RELEASES[1:])
async def test_a_run_killed_after_its_last_turn_ends_as_it_did_with_no_call(release, install, home, stage):
    """Look-ups, proofs, checks, parts and edits come from the journal. 0.1.0 had none of them."""
    finished = [run for run in install(release)["show"] if run["status"] != "partial"]
    assert finished
    for run in finished:
        with closing(sqlite3.connect(home / "moot.db")) as store, store:
            store.execute("DELETE FROM results WHERE run_id = ?", [run["id"]])
            store.execute("UPDATE runs SET status = 'running' WHERE id = ?", [run["id"]])
        now = (await moot.resume(run["id"], check=[CHECK] if run["checks"] else None)).to_dict()
        assert_holds(now, {key: run[key] for key in ("status", "objections", "conditions", "reservations")})
    assert not stage.calls
