"""Reviewing what git has: the index, hooks, sparse checkouts and submodules."""

import subprocess
import sys
from pathlib import Path

import pytest

from moot.evidence import changed_files, gather
from moot.records.errors import UsageError
from moot.records.evidence import Evidence
from tests.evidence.helpers import LINES, edits, fates, posix, texts


def changes(evidence):
    return {name: edits(text) for name, text in texts(evidence).items()}


@pytest.fixture
def hook(git, write, tmp_path):
    """Installs a pre-commit hook that gathers from a subfolder, and gives a way to read what it saw."""

    def install(status=0):
        script = "from moot.evidence import gather; print(gather(staged=True).to_json())"
        body = f'cd sub && "{sys.executable}" -c "{script}" > "{tmp_path}/seen" && exit {status}'
        write({".git/hooks/pre-commit": f"#!/bin/sh\n{body}\n"})
        Path(".git/hooks/pre-commit").chmod(0o755)
        return lambda: Evidence.from_json((tmp_path / "seen").read_text())

    return install


@posix
@pytest.mark.parametrize("place", [".", "../linked"])
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {"sub/a": ["-a", "+bug"]}),
        (["-a"], {"sub/a": ["-a", "+mended"], "sub/b": ["-b", "+unstaged"], "intended": ["+later"]}),
        (["sub/b"], {"sub/b": ["-b", "+unstaged"]}),
        (["--include", "sub/b"], {"sub/a": ["-a", "+bug"], "sub/b": ["-b", "+unstaged"]}),
        (["--amend"], {"sub/a": ["-a", "+bug"]}),
    ],
    ids=["plain", "all", "partial", "include", "amend"],
)
def test_a_hook_sees_what_the_commit_records(
    git, commit, write, hook, monkeypatch, place, arguments, expected
):
    commit({"sub/a": "a\n", "sub/b": "b\n"})
    git("worktree", "add", "../linked")
    before, seen = git("rev-parse", "HEAD").strip(), hook()
    monkeypatch.chdir(place)
    write({"sub/a": "bug\n", "intended": "later\n", "untracked": "never\n"})
    git("add", "sub/a")
    git("add", "--intent-to-add", "intended")
    write({"sub/a": "mended\n", "sub/b": "unstaged\n"})
    git("commit", "-m", "change", *arguments)
    assert changes(seen()) == expected
    assert {
        name: edits(git("diff", before, "HEAD", "--", name))
        for name in git("diff", "--name-only", before, "HEAD").split()
    } == expected
    assert changed_files(seen().receipts) == []


@posix
def test_a_hook_before_the_first_commit_and_one_that_refuses(git, write, hook):
    seen = hook()
    write({"sub/a": "first\n", "untracked": "x"})
    git("add", "sub")
    git("commit", "-m", "first")
    assert changes(seen()) == {"sub/a": ["+first"]}
    hook(status=4)
    write({"sub/a": "second\r\n"})
    git("config", "core.autocrlf", "true")
    with pytest.raises(subprocess.CalledProcessError):
        git("commit", "-am", "second")
    assert (changes(seen()), changed_files(seen().receipts)) == ({"sub/a": ["-first", "+second"]}, [])


@posix
@pytest.mark.parametrize("index", ["../elsewhere", "own-index", "{}/absolute"])
def test_a_hook_of_a_commit_from_another_index(git, commit, write, hook, monkeypatch, tmp_path, index):
    commit({"sub/a": "a\n"})
    seen = hook()
    monkeypatch.setenv("GIT_INDEX_FILE", index.format(tmp_path))
    write({"sub/a": "other\n"})
    git("add", "sub")
    git("commit", "-m", "change")
    assert changes(seen()) == {"sub/a": ["-a", "+other"]}


def test_another_repositorys_index_is_not_used(git, commit, write, monkeypatch):
    commit({"a": "a\n"})
    git("init", "../other")
    write({"../other/b": "b\n"})
    git("-C", "../other", "add", "b")
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").resolve()))
    assert changes(gather(staged=True, cwd=Path("../other"))) == {"b": ["+b"]}


@posix
def test_a_merge(git, commit, write, hook):
    commit({"sub/a": "a\n"})
    git("branch", "feature")
    commit({"sub/a": "main\n", "from-main": "m\n"})
    git("switch", "feature")
    commit({"sub/a": "feature\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git("merge", "main")
    with pytest.raises(UsageError, match=r"conflicts.*sub/a"):
        gather(staged=True)
    assert "+<<<<<<< HEAD" in changes(gather(diff=True))["sub/a"]
    write({"sub/a": "both\n"})
    git("add", ".")
    assert changes(gather(staged=True, base="main")) == {"sub/a": ["-main", "+both"]}
    seen = hook()
    git("commit", "-m", "merge")
    assert changes(seen()) == {"from-main": ["+m"], "sub/a": ["-feature", "+both"]}


def test_staged_with_a_base(git, commit, write):
    commit({"a": "a\n"})
    commit({"committed": "c\n"})
    write({"staged": "s\n", "a": "unstaged\n"})
    git("add", "staged")
    assert changes(gather(staged=True, base="HEAD~")) == {"committed": ["+c"], "staged": ["+s"]}


def test_staged_text_is_stale_once_neither_git_nor_the_file_has_it(git, commit, write):
    commit({"a": "a\n", "b": "b\n"})
    write({"a": "bug\n", "b": "staged\n"})
    git("add", ".")
    write({"a": "mended\n"})
    receipts = gather(staged=True).receipts
    assert changed_files(receipts) == []
    write({"b": "edited\n"})
    git("add", "a")
    assert changed_files(receipts) == ["a", "b"]


def test_what_the_working_tree_lacks_is_read_from_git(git, commit, write):
    commit({"edited": "a\n", "old": LINES, "deleted": "d\n"})
    commit({"committed": "c\n"})
    git("mv", "old", "new")
    write({"edited": "bug\n", "added": "n\n", "new": LINES + "more\n"})
    git("add", ".")
    for name in ("edited", "added", "committed", "new", "deleted"):
        Path(name).unlink()
    evidence = gather(base="HEAD~")
    assert changes(evidence) == {
        "added": ["+n"],
        "committed": ["+c"],
        "deleted": ["-d"],
        "edited": ["-a", "+bug"],
        "new": ["+more"],
    }
    assert sum("no longer has it" in said for said in evidence.warnings) == 4
    assert changed_files(evidence.receipts) == []


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_partial_clone(git, commit, staged, index):
    commit({"in/a": "a\n", "out/b": "b\n", "out/same": "s\n"})
    commit({"out/b": "bug\n", "out/new": "n\n"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", "--no-checkout", Path.cwd().as_uri(), "../clone")
    git("-C", "../clone", "sparse-checkout", "set", "--cone", index, "in")
    git("-C", "../clone", "checkout", "main")
    assert not Path("../clone/out").exists()
    evidence = gather(base="HEAD~", staged=staged, cwd=Path("../clone"))
    assert changes(evidence) == {"out/b": ["-b", "+bug"], "out/new": ["+n"]}
    assert (evidence.warnings, changed_files(evidence.receipts)) == ([], [])


def test_submodules(git, commit, write):
    git("init", "lib")
    write({"lib/a": "a\n"})
    git("-C", "lib", "add", ".")
    git("-C", "lib", "commit", "-m", "one")
    commit({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n'})
    assert gather(diff=True) == Evidence()
    write({"lib/a": "edited\n"})
    evidence = gather(diff=True)
    assert fates(evidence) == {"lib": "missing"} and "uncommitted edits" in texts(evidence)["lib"]
    assert gather(staged=True) == Evidence()
    assert fates(gather(diff=True, exclude=["lib/"])) == {"lib": "aside"}

    git("-C", "lib", "commit", "-am", "two")
    new, old = git("-C", "lib", "rev-list", "HEAD").split()
    moved = {"lib": [f"-Subproject commit {old}", f"+Subproject commit {new}"]}
    assert (changes(gather(diff=True)), fates(gather(diff=True))) == (moved, {"lib": "sent"})
    git("add", "--force", "lib")
    write({"lib/untracked": "x"})
    assert (changes(gather(diff=True)), fates(gather(diff=True))) == (moved, {"lib": "missing"})
    assert (changes(gather(staged=True)), fates(gather(staged=True))) == (moved, {"lib": "sent"})
    git("init", "nested")
    assert fates(gather(diff=True))["nested"] == "missing"


def test_a_change_of_line_ends_is_named_unless_git_made_it(commit, git, write):
    commit({"run.sh": "make\n", "edit.sh": "make\n"})
    write({"run.sh": "make\r\n", "edit.sh": "make all\r\n"})

    def named(**how):
        return {name for name, text in texts(gather(**how)).items() if "line ends changed to CRLF" in text}

    assert named(diff=True) == {"run.sh"}
    git("add", ".")
    assert named(staged=True) == {"run.sh", "edit.sh"}
    git("reset")
    git("config", "core.autocrlf", "true")
    assert named(diff=True) == set()
