import os
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from moot.evidence import changed_files, gather
from moot.judging.quotes import QuoteFinder
from moot.records.errors import UsageError
from moot.records.evidence import Evidence
from tests.evidence.helpers import LINES, posix


def diffs(**options):
    return {document.name: document.text for document in gather(diff=True, **options).documents}


def test_every_kind_of_change_whatever_the_configuration(git, commit, write):
    commit(
        {
            "edit.py": LINES,
            "old.py": "moved\n" * 9,
            "gone.py": "bye\n",
            "a.bin": b"\0\1",
            ".gitignore": "*.log",
        }
    )
    for setting in [
        "color.ui=always",
        "diff.external=false",
        "diff.noprefix=true",
        "diff.relative=true",
        "diff.context=0",
        "core.quotepath=true",
        "diff.renames=false",
        "diff.orderFile=missing",
        "diff.autoRefreshIndex=false",
    ]:
        git("config", "--global", *setting.split("="))
    git("mv", "old.py", "new.py")
    write({"edit.py": LINES.replace("line 20\n", "staged\n")})
    git("add", "edit.py")
    write(
        {
            "edit.py": LINES.replace("line 20\n", "staged\nunstaged\n"),
            "a.bin": b"\x1f\x8b\x08\0\3",
            "x.log": "x",
        }
    )
    write({"sub/日本 語.txt": "新しい\r\n".encode("utf-16"), "sub/__init__.py": ""})
    Path("gone.py").unlink()
    os.utime(".gitignore", (1, 1))

    evidence = gather(diff=True, cwd=Path("sub"))
    found = {document.name: document.text for document in evidence.documents}
    assert list(found) == ["edit.py", "gone.py", "new.py", "sub/__init__.py", "sub/日本 語.txt"]
    assert "--- a/edit.py\n+++ b/edit.py\n@@ -17,7 +17,8 @@" in found["edit.py"]
    assert " line 19\n-line 20\n+staged\n+unstaged\n line 21\n" in found["edit.py"]
    assert found["gone.py"].endswith("+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n")
    assert found["new.py"] == "diff --git a/old.py b/new.py\nrename from old.py\nrename to new.py\n"
    assert found["sub/日本 語.txt"].endswith("\n+新しい\n")
    assert QuoteFinder(evidence.documents).find("+unstaged").location == "edit.py:21"

    binary, edited, *_ = evidence.receipts
    assert (binary.name, binary.state, binary.reason) == ("a.bin", "withheld", "binary (gz)")
    assert edited.sha256 == sha256(Path("edit.py").read_bytes()).hexdigest()
    write({"edit.py": "later"})
    assert changed_files(evidence.receipts) == ["edit.py"]


def test_a_repository_with_no_commit_and_an_empty_diff(git, commit, write):
    assert gather(diff=True) == Evidence()
    write({"staged": "a\n", "untracked": "b\n"})
    git("add", "staged")
    assert list(diffs()) == ["staged", "untracked"]
    commit({})
    assert gather(diff=True) == Evidence()


def test_a_staged_change_that_the_working_tree_undoes_is_shown(git, commit, write):
    commit({"a": "good\n"})
    write({"a": "bad\n"})
    git("add", "a")
    write({"a": "good\n"})
    assert diffs()["a"].endswith("-good\n+bad\n")


def test_base_is_where_the_branch_left_it(git, commit, write):
    commit({"a": "a\n"})
    git("branch", "feature")
    commit({"on-main": "x\n"})
    git("switch", "feature")
    commit({"on-feature": "y\n"})
    write({"uncommitted": "z\n"})
    assert list(diffs(base="main")) == ["on-feature", "uncommitted"]
    for base in ("--output=written", "nowhere", "", "main..feature", "a\0"):
        with pytest.raises(UsageError, match="not a branch"):
            diffs(base=base)
    assert not Path("written").exists()


def test_secrets_stay_out_of_a_diff(git, commit, write, token, private_key):
    commit({"conf.py": private_key, "old.py": f"{token}\n", ".env": "A=1\n" * 9})
    git("mv", ".env", "settings.txt")
    write({"conf.py": private_key.replace("0010\n", "0010\nQk9EWQ\n"), "old.py": "", "new.py": token})
    evidence = gather(diff=True)
    sent = "".join(document.text for document in evidence.documents)
    assert token not in sent and "Qk9E" not in sent and "A=1" not in sent
    assert [receipt.reason for receipt in evidence.receipts[:3]] == ["secrets masked"] * 3
    assert evidence.receipts[3].state == "withheld"
    assert token in diffs(allow_secrets=True)["new.py"]


@posix
def test_links_and_nested_repositories_are_not_entered(git, commit, write):
    commit({"folder/file": "inside\n"})
    write({"../outside/file": "private\n", "nested/file": "private\n"})
    git("init", "nested")
    Path("folder/file").unlink()
    Path("folder").rmdir()
    Path("folder").symlink_to("../outside")
    Path("link").symlink_to("../outside/file")
    os.mkfifo("pipe")
    found = diffs()
    assert list(found) == ["folder", "folder/file", "link"]
    assert "+../outside/file" in found["link"] and "private" not in "".join(found.values())


@posix
def test_inside_a_pre_commit_hook_of_a_linked_work_tree(git, commit, write, tmp_path):
    commit({"sub/a": "one\n"})
    git("worktree", "add", "../linked")
    script = "from moot.evidence import gather; print(*(d.text for d in gather(diff=True).documents))"
    hook = f'#!/bin/sh\ncd sub && "{sys.executable}" -c "{script}" > "{tmp_path}/seen"'
    write({".git/hooks/pre-commit": hook})
    Path(".git/hooks/pre-commit").chmod(0o755)
    write({"../linked/sub/a": "two\n"})
    git("-C", "../linked", "commit", "-am", "change")
    assert (tmp_path / "seen").read_text().endswith("+++ b/sub/a\n@@ -1 +1 @@\n-one\n+two\n\n")


def test_refusals(git, write, tmp_path, monkeypatch):
    write({"sub/a": "a", "../plain/a": "a"})
    with pytest.raises(UsageError, match="outside the folders"):
        diffs(cwd=Path("sub"), within=[Path("sub")])
    assert list(diffs(within=[Path.cwd()])) == ["sub/a"]
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    with pytest.raises(UsageError, match="not in a git repository"):
        diffs(cwd=tmp_path / "plain")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="Install git"):
        diffs()


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_program_called_git_in_the_repository_is_never_run(commit, monkeypatch):
    commit({"git": "#!/bin/sh\n: > ran\n"})
    Path("git").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert [each.name for each in gather(diff=True).documents] == ["git"]
    assert not Path("ran").exists()
