"""The options that choose evidence, from the command line, Python and a batch."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import moot
from tests.support.cli import moot_cli

DOCS = Path(__file__).parents[2] / "docs"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
BUG, MENDED = "rate = total / 0  # the bug\n", "rate = total / count\n"


def sent(stage):
    return "".join(call.user for call in stage.calls)


def states(result):
    return {each.name: (each.state, each.missing) for each in result.evidence}


@pytest.fixture
def try_commit(git, commit, stage, write_config):
    """Commits under the hook in the manual, with seats that object to BUG. True if the commit was made."""
    commit({"a.py": "rate = 1\n", "b.py": "size = 1\n"})
    hook = Path(".git/hooks/pre-commit")
    hook.write_text(re.search(r"```sh\n(#!/bin/sh\n.*?)```", (DOCS / "ci.md").read_text(), re.S)[1])
    hook.chmod(0o755)
    write_config(f"panel = {json.dumps(stage.models())}")
    found = {"severity": "high", "text": "It divides by zero.", "quote": BUG.strip()}
    stage.play({"inspect": lambda call: {"objections": [found] if f"+{BUG}" in call.user else []}})

    def attempt(*arguments):
        before = git("rev-parse", "HEAD")
        done = subprocess.run(["git", "commit", "-m", "work", *arguments], capture_output=True, text=True)
        assert bool(done.returncode) == ("It divides by zero." in done.stderr), done.stderr
        return git("rev-parse", "HEAD") != before

    return attempt


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("staged", "on_disk", "arguments", "committed"),
    [
        (BUG, MENDED, [], False),
        (MENDED, BUG, [], True),
        (BUG, MENDED, ["-a"], True),
        (MENDED, BUG, ["-a"], False),
        (BUG, BUG, ["b.py"], True),
        (MENDED, BUG, ["a.py"], False),
    ],
)
def test_the_hook_reviews_what_is_committed(try_commit, git, write, staged, on_disk, arguments, committed):
    write({"a.py": staged})
    git("add", "a.py")
    write({"a.py": on_disk, "b.py": "size = 2\n"})
    assert try_commit(*arguments) == committed
    assert BUG not in git("show", "HEAD:a.py")


async def test_base_implies_diff(git, commit, stage):
    commit({"a.py": "old = 1\n"})
    commit({"a.py": "new = 2\n"})
    result = await moot.debate("Safe?", base="HEAD~", models=stage.models())
    assert states(result) == {"a.py": ("sent", False)} and "+new = 2" in sent(stage)


async def test_a_diff_of_images_alone_passes_with_no_call(git, write, stage):
    write({"logo.png": PNG})
    git("add", "-A")
    result = await moot.review(staged=True, models=stage.models())
    assert (result.status, states(result), stage.calls) == ("passed", {"logo.png": ("withheld", False)}, [])


async def test_a_debate_about_images_alone_lacks_them(write, stage):
    write({"scans/page.png": PNG})
    plan = await moot.debate("Safe to sign?", files=["scans"], models=stage.models(), dry_run=True)
    assert states(plan) == {"scans/page.png": ("withheld", True)}
    write({"scans/terms.md": "Net 30."})
    plan = await moot.debate("Safe to sign?", files=["scans"], models=stage.models(), dry_run=True)
    assert states(plan)["scans/page.png"] == ("withheld", False)


async def test_references_alone_are_nothing_to_review(write, stage):
    write({"a.py": MENDED, "spec.md": "Rates are per item."})
    with pytest.raises(moot.UsageError, match=r"Nothing is left to review \(a\.py: set aside"):
        await moot.review(["a.py"], exclude=["*.py"], reference=["spec.md"], models=stage.models())


def test_exclude_and_reference_as_flags_and_as_columns(write, stage):
    write({"src/a.py": MENDED, "src/a.snap": "A snapshot.", "src/b.tmp": "Scrap.", "spec.md": "Per item."})
    write({"rows.csv": "kind,files,exclude,reference\nreview,src,*.snap,spec.md\n"})
    for command in (
        ["review", "src", "--exclude", "*.snap", "--reference", "spec.md"],
        ["batch", "rows.csv"],
    ):
        stage.calls.clear()
        done = moot_cli(*command, "--exclude", "*.tmp", *stage.flags(), "--json")
        assert {each["name"]: each["state"] for each in json.loads(done.stdout)["evidence"]} == {
            "src/a.py": "sent", "spec.md": "sent", "src/a.snap": "withheld", "src/b.tmp": "withheld",
        }  # fmt: skip
        assert "Per item." in sent(stage) and "A snapshot." not in sent(stage)
