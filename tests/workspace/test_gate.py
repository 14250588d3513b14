"""Seats reach only what could have been sent as evidence, and only as it was when the run began."""

import os
from pathlib import Path

import pytest

from moot.records.lookups import Lookup
from moot.workspace import Kept, OpenProject, tracked
from tests.workspace.conftest import Opened, commit, git, write

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_nothing_ignored_secret_linked_excluded_or_outside_is_reached(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "plans.txt").write_text("hidden\n")
    Path("link.txt").symlink_to(tmp_path / "outside" / "plans.txt")
    Path("linked").symlink_to(tmp_path / "outside")
    barred = ["build/out.txt", ".env", "deploy/server.key", "vendor/lib.py", f"{TOKEN}.txt"]
    project({".gitignore": "build/\n", "app.py": "shown\n"} | dict.fromkeys(barred, "hidden\n"))
    look = Opened(exclude=["vendor/"])

    outside = [
        "link.txt",
        "linked/plans.txt",
        "../outside/plans.txt",
        str(tmp_path / "outside" / "plans.txt"),
    ]
    assert {look("read", path).state for path in (*barred, *outside, ".git/config", ".git/HEAD")} == {
        "refused"
    }
    assert {look("list", path).state for path in ("build", "vendor", "deploy", "linked", "..", ".git")} == {
        "refused"
    }
    assert (look("search", "hidden").excerpts, look("list", ".").entries) == ([], [".gitignore", "app.py"])
    assert look("read", "build/out.txt").note == look("read", "build/none.txt").note


def test_a_search_cannot_be_used_to_guess_a_secret(project):
    project({"settings.py": f'token = "{TOKEN}"\n'})
    look = Opened()
    right, wrong = look("search", TOKEN[:12]), look("search", "ghp_zzzzzzzz")
    assert (right.state, right.text, right.note) == (wrong.state, "", wrong.note)
    assert look("search", 'token = "[masked]"').text == 'settings.py:1: token = "[masked]"'
    assert look("read", "settings.py").text == '1: token = "[masked]"'


def test_a_file_that_git_encrypts_is_not_reached():
    commit({".gitattributes": "vault/* filter=git-crypt\n", "vault/pay.txt": "hidden\n"})
    write({"vault/pay.txt": "hidden, and edited\n", ".gitattributes": ""})
    assert "hidden" not in Opened().all_said(("read", "vault/pay.txt"), ("search", "idden"))


def test_an_untracked_file_is_reached_only_if_it_is_under_review():
    commit({"app.py": "shown\n"})
    write({"new.py": "fresh\n", "scratch.txt": "fresh\n"})
    look = Opened(under_review=["new.py"])
    assert (look("list", ".").entries, look("search", "fresh").text) == (
        ["app.py", "new.py"],
        "new.py:1: fresh",
    )


@pytest.mark.parametrize("most_from_store", [1000, 0])
def test_edits_during_the_run_are_not_seen(monkeypatch, most_from_store):
    monkeypatch.setattr(tracked, "MOST_FROM_STORE", most_from_store)
    commit(dict.fromkeys(["clean.py", "edited.py", "removed.py", "gone.py"], "version one\n"))
    write({"edited.py": "version two\n"})
    Path("gone.py").unlink()
    look = Opened()
    Path("removed.py").unlink()
    commit(dict.fromkeys(["clean.py", "edited.py", "added.py", "gone.py"], "version three\n"))

    assert look("search", "version").text.splitlines() == [
        "clean.py:1: version one",
        "edited.py:1: version two",
        "removed.py:1: version one",
    ]
    assert (look("search", "three").text, look("read", "added.py").state) == ("", "refused")


def test_a_search_reads_no_file_again_of_which_a_copy_was_kept(monkeypatch):
    """Or every search of a large change would read all of it from the disk."""
    commit({"edited.py": "version one\n"})
    write({"edited.py": "version two\n"})
    look, read = Opened(), []
    monkeypatch.setattr(tracked, "read_content", read.append)
    assert (look("search", "version").text, read) == ("edited.py:1: version two", [])


def test_another_process_has_what_git_has_and_refuses_the_rest():
    commit(dict.fromkeys(["clean.py", "edited.py", "kept.py"], "version one\n"))
    write(dict.fromkeys(["edited.py", "kept.py"], "version two\n"))
    look = Opened()
    look.workspace = OpenProject(look.project, Kept())
    write(dict.fromkeys(["clean.py", "edited.py"], "version three\n"))

    found = look("search", "version")
    assert found.text.splitlines() == ["clean.py:1: version one", "kept.py:1: version two"]
    assert found.note == "1 file could not be searched."
    assert "edited since the run began" in look("read", "edited.py").note


def test_without_git_an_edited_file_is_refused():
    write({"a.py": "version one\n", "b.py": "version one\n"})
    look, times = Opened(), Path("a.py").stat()
    write({"a.py": "version two\n"})
    os.utime("a.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "edited since the run began" in look("read", "a.py").note
    assert look("search", "version").text == "b.py:1: version one"


def test_staged_is_the_index():
    commit({"a.py": "committed\n", "b.py": "committed\n"})
    write({"a.py": "staged\n"})
    git("add", "a.py")
    write({"a.py": "unstaged\n", "b.py": "unstaged\n"})
    look = Opened(staged=True)
    assert [look("read", name).text for name in ("a.py", "b.py")] == ["1: staged", "1: committed"]
    assert (look("search", "staged").text, look("search", "committed").text) == (
        "a.py:1: staged",
        "b.py:1: committed",
    )


def test_a_sparse_checkout_is_read_from_git():
    commit({"src/a.py": "save()\n", "lib/b.py": "def save(): pass\n"})
    git("sparse-checkout", "set", "src")
    assert not Path("lib").exists()
    assert Opened()("search", "def save").text == "lib/b.py:1: def save(): pass"


def test_dropping_a_rule_during_the_run_gives_nothing_away(project):
    project({"app.py": "shown\n", "vault/pay.txt": "hidden\n"})
    write(
        {".gitattributes": "vault/* filter=git-crypt\n", ".gitignore": "notes.txt\n", "notes.txt": "hidden\n"}
    )
    look = Opened()
    write({".gitattributes": "", ".gitignore": "", "later.txt": "hidden\n"})
    said = look.all_said(("search", "idden"), ("list", "."))
    assert ("app.py" in said, [word for word in ("hidden", "pay", "notes", "later") if word in said]) == (
        True,
        [],
    )
    assert (
        OpenProject(look.project, Kept()).look(Lookup(verb="read", target="vault/pay.txt"), 999).state
        == "refused"
    )


def test_a_folder_whose_repository_is_gone_is_a_plain_one():
    write({".git": "gitdir: ../gone\n", "app.py": "shown\n"})
    assert Opened()("list", ".").entries == ["app.py"]
