"""What a run's options and evidence make of the folder that it opens."""

import time
from pathlib import Path

import pytest

import moot
from moot.api import briefing
from moot.evidence.staleness import changed_files
from tests.workspace.conftest import commit, git, write

SETTINGS = "".join(f"HOST_{number}=hidden\n" for number in range(20))


async def looked(stage, *lookups, **options):
    """A review in which one seat makes these look-ups."""
    stage.play({("a", "inspect"): [{"lookups": lookups}, {"objections": []}]})
    return await moot.review(models=stage.models(), **options)


def all_sent(stage):
    return "\n".join(call.user for call in stage.calls)


@pytest.mark.parametrize("secret", [".env", "vault/pay.txt"])
@pytest.mark.parametrize("diff", [{"diff": True}, {"staged": True}, {"base": "HEAD~"}])
async def test_a_secret_file_stays_secret_when_the_change_renames_it(stage, secret, diff):
    commit({".gitattributes": "vault/* filter=git-crypt\n", secret: SETTINGS, "app.py": "one\n"})
    git("mv", secret, "settings.txt")
    write({"app.py": "two\n"})
    git("add", ".")
    if "base" in diff:
        git("commit", "-m", "Rename")
    await looked(stage, {"read": "settings.txt"}, {"search": "host_"}, **diff)
    assert ("No match" in all_sent(stage), "hidden" in all_sent(stage)) == (True, False)


async def test_a_file_that_the_base_encrypts_is_not_reached(stage):
    commit({".gitattributes": "vault/* filter=git-crypt\n", "vault/pay.txt": SETTINGS})
    commit({".gitattributes": "\n"})
    await looked(stage, {"search": "host_"}, base="HEAD~")
    assert ("No match" in all_sent(stage), "hidden" in all_sent(stage)) == (True, False)


async def test_a_glob_may_give_the_projects_whole_path(stage, project, tmp_path, monkeypatch):
    project({"app.py": "shown\n", "private/pay.txt": SETTINGS})
    top = Path.cwd()
    monkeypatch.chdir(top.parent)
    globs = [f"{top}/private", "privat/"]
    result = await looked(stage, {"list": "."}, files=[top / "app.py"], repo=top, exclude=globs)
    assert [each.rpartition("/")[2] for each in result.rounds[0].lookups[0].entries] == ["app.py"]
    assert [each.split()[1] for each in result.warnings] == ["privat/"]


async def test_a_mistyped_glob_is_told_where_there_is_no_other_evidence(stage):
    write({"app.py": "shown\n", "private/pay.txt": SETTINGS})
    result = await moot.debate("Which?", models=stage.models(), repo=".", exclude=["privat/", "*.txt"])
    assert [each for each in result.warnings if "matches nothing" in each] == [
        "--exclude privat/ matches nothing. Check it against the files' names."
    ]


async def test_a_repository_that_tracks_nothing_is_refused_before_any_call(stage):
    write({"app.py": "shown\n"})
    git("init")
    with pytest.raises(moot.UsageError, match=r"git tracks none\. Run git add"):
        await moot.debate("Which?", models=stage.models(), repo=".")
    assert stage.calls == []


async def test_two_files_are_never_called_the_same(stage, monkeypatch):
    commit({"client/app.py": "the client\n", "server/app.py": "the server\n"})
    monkeypatch.chdir("client")
    result = await looked(stage, {"read": "app.py"}, files=["app.py"], repo="../server")
    assert [(each.name, each.state) for each in result.evidence] == [
        ("app.py", "sent"),
        ("server/app.py", "read"),
    ]


async def test_a_file_that_git_stores_in_another_form_is_stale_only_once_edited(stage):
    rule = "*.txt working-tree-encoding=UTF-16\n"
    commit({".gitattributes": rule, "names.txt": "Ada\n".encode("utf-16"), "app.py": "one\n"})
    write({"app.py": "two\n"})
    result = await looked(stage, {"read": "names.txt"}, diff=True)
    assert changed_files(result.evidence) == []
    write({"names.txt": "Grace\n".encode("utf-16")})
    assert changed_files(result.evidence) == ["names.txt"]


@pytest.fixture
def after_the_diff(monkeypatch):
    """Runs git between the reading of the diff and the opening of the project."""

    def arrange(*commands):
        with_project = briefing.with_project

        def late(*given):
            time.sleep(0.02)  # A file's times come from a coarser clock.
            for command in commands:
                git(*command.split())
            return with_project(*given)

        monkeypatch.setattr(briefing, "with_project", late)

    commit({"app.py": "one\n"})
    commit({"app.py": "two\n"})
    write({"app.py": "three\n"})
    return arrange


async def test_a_file_put_back_just_after_the_diff_is_not_mixed_with_it(stage, after_the_diff):
    after_the_diff("restore app.py")
    result = await looked(stage, {"read": "app.py"}, diff=True)
    assert "edited since the run began" in result.rounds[0].lookups[0].note


async def test_a_checkout_just_after_the_diff_is_refused(stage, after_the_diff):
    after_the_diff("checkout -f HEAD~")
    with pytest.raises(moot.UsageError, match="while the diff was being read"):
        await looked(stage, {"read": "app.py"}, diff=True)
