"""A coding agent reviews, fixes and reviews again, through the official client."""

from pathlib import Path

import pytest

from tests.support.cast import respond
from tests.support.cli import moot_cli
from tests.workspace.conftest import commit, git, write

ADDS, GREETS = "echo $(($1 + $2))\n", 'echo "Hello, $1, and welcome"\n'
BROKEN = {
    "add.sh": "echo $(($1 + $2 + 1))  # the sum of both\n",
    "greet.sh": 'eval "echo Hello, $1, and welcome"\n',
}
SCRIPT = 'got=$(sh add.sh 2 2); echo "got $got"; test "$got" = 4'
OFF_BY_ONE = {
    "severity": "high", "against": "add.sh", "quote": BROKEN["add.sh"].strip(), "fix": "Drop the + 1.",
    "title": "Sums are one too high", "text": "Adding 2 and 2 now gives 5.", "proof": SCRIPT,
}  # fmt: skip
INJECTS = {
    "severity": "high", "against": "greet.sh", "quote": BROKEN["greet.sh"].strip(), "fix": "Drop the eval.",
    "title": "A name is run as a command", "text": "The name reaches eval.",
}  # fmt: skip
FINDS_BOTH = {("a", "inspect"): {"objections": [OFF_BY_ONE, INJECTS]}}
SEES_A_FIX = {
    "recheck": lambda call: {"responses": respond(call.user, "fixed", text="I read it, and it is gone.")}
}


@pytest.fixture(autouse=True)
def change(home, stage):
    commit({"add.sh": ADDS, "greet.sh": GREETS})
    git("branch", "start")
    write(BROKEN)
    stage.play(FINDS_BOTH)


def states(reply):
    return {each["id"]: each["state"] for each in reply.data["objections"]}


async def test_review_fix_and_review_again(connect, stage, write_config, with_bubblewrap):
    write_config("run = true")
    async with connect() as agent:
        first = await agent.call("review", diff=True, wait=200)
        proved, other = first.data["objections"]
        assert (first.data["status"], first.data["blocking"]) == ("unresolved", 2)
        assert (proved["location"], proved["fix"], proved["proof"]["script"], other["location"]) == (
            "add.sh:1", "Drop the + 1.", SCRIPT, "greet.sh:1",
        )  # fmt: skip
        for words in ("- O1, high, proved, add.sh:1: Sums", SCRIPT, "got 4", "got 5", "Fix: Drop the eval."):
            assert words in first.text
        assert f'follow="{first.data["id"]}"' in first.text
        fetched = await agent.call("get_run", id=first.data["id"], objection="O2")
        assert (fetched.data["objections"], fetched.data["nextObjection"]) == ([other], None)

    write({"add.sh": ADDS})
    stage.play({})
    async with connect() as agent:  # A new session, which has lost the id.
        (found,) = (await agent.call("list_runs", kind="review", repo=".")).data["runs"]
        second = await agent.call("review", base="start", follow=found["id"], wait=200)
        assert (states(second), second.data["blocking"]) == ({"O1": "accepted", "O2": "open"}, 1)
        assert second.data["sinceLast"]["fixed"] == ["O1"] and "1 fixed, 1 still open" in second.text
        assert "Fixed: O1." in second.text and "- O2, high, still open" in second.text
        assert "- O1" not in second.text

        write({"greet.sh": 'printf "Hello, %s\\n" "$1"\n'})
        git("add", ".")
        stage.play(SEES_A_FIX)
        last = await agent.call("review", staged=True, follow=second.data["id"], wait=200)
    assert (last.data["status"], states(last), last.data["blocking"]) == ("passed", {"O2": "accepted"}, 0)
    assert "follow=" not in last.text


async def test_an_agent_cannot_dismiss_or_run_and_a_changes_own_dismissal_is_told(connect, stage):
    async with connect() as agent:
        assert "only the user can set this" in (await agent.call("review", diff=True, run=True)).error
        first = await agent.call("review", diff=True)
        id = first.data["id"]
        assert not first.data["scriptsAllowed"] and "got 5" not in str(first.raw)
        assert "takes no 'dismiss'" in (await agent.call("get_run", id=id, dismiss="O1")).error
        assert "not both" in (await agent.call("get_run", id=id, objection="O1", page=1)).error

        for objection in ("O1", "O2"):
            assert moot_cli("dismiss", id, objection, "--why", "It is only a toy.").returncode == 0
        second = await agent.call("review", diff=True, follow=id)
        assert (second.data["status"], set(states(second).values())) == ("passed", {"dismissed"})
        for told in (second.text, second.data["note"]):
            assert "This change itself dismisses O1, O2" in told
        assert "O2, high, greet.sh:1. Dismissed by this change: It is only a toy." in second.text

        strict = await agent.call("review", diff=True, follow=second.data["id"], base_dismissals=True)
        assert (strict.data["status"], states(strict)) == ("unresolved", {"O1": "open", "O2": "open"})

        git("add", ".moot")
        git("commit", "-qm", "Dismiss both")
        agreed = await agent.call("review", diff=True, follow=strict.data["id"])
    assert "Dismissed: It is only a toy." in agreed.text and "itself dismisses" not in agreed.text


async def test_a_server_started_in_a_subfolder_says_how_to_reach_the_diff(connect, write_config, monkeypatch):
    top = Path.cwd()
    write({"app/main.sh": "true\n"})
    monkeypatch.chdir("app")
    async with connect() as agent:
        assert "list it in `allow_folders`" in (await agent.call("review", diff=True)).error
    write_config(f"server.allow_folders = ['{top}']")
    async with connect() as agent:
        assert (await agent.call("review", diff=True)).data["blocking"] == 2


async def test_over_http_the_loop_runs_on_documents(connect, stage, write_config):
    def documents(files):
        return [{"name": name, "text": text} for name, text in files.items()]

    write_config("run = true")
    async with connect(local=False) as agent:
        first = await agent.call("review", documents=documents(BROKEN))
        assert first.data["blocking"] == 2 and not first.data["scriptsAllowed"]
        stage.play(SEES_A_FIX)
        half = documents(BROKEN | {"add.sh": ADDS})
        second = await agent.call("review", documents=half, follow=first.data["id"])
    assert (states(second), second.data["repo"]) == ({"O1": "accepted", "O2": "open"}, None)
