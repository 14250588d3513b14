"""An agent names a draft without guessing, and has the text written where it may."""

import os
import threading
from pathlib import Path

import pytest

from tests.support.drafts import MENDED, SETUP, edit, manual, once, revising
from tests.support.mcp_clients import until
from tests.support.vendor_server import Fail


@pytest.fixture
def gate(stage):
    """The author waits until this is set."""
    opened = threading.Event()

    async def draft(call):
        await until(opened.is_set)
        return "The text."

    stage.play({"draft": draft})
    return opened


async def test_a_draft_is_the_file_the_text_or_a_question(connect, stage):
    Path("docs").mkdir()
    for name in ("Dockerfile", "docs/My Spec.md"):
        Path(name).write_text("What the file holds.")
    async with connect() as agent:

        async def first_draft(**given):
            return (await agent.call("refine", task="Mend it", **given)).data["drafts"][0]

        assert await first_draft(draft="Dockerfile") == "What the file holds."
        assert await first_draft(draft="docs/My Spec.md") == "What the file holds."
        assert await first_draft(draft_file="docs/My Spec.md") == "What the file holds."
        assert await first_draft(draft_text="Dockerfile") == "Dockerfile"
        for text in ("Please read docs/a.md", "/help shows the commands", "w/o sugar 2.5"):
            assert await first_draft(draft=text) == text
        stage.calls.clear()
        for name in (
            *("Makefile", "docs/Our Spec.md", "My Spec.md", "docs", "../Dockerfile", "Dockerfile\n"),
            *("meeting notes.txt", "Q3 plan.docx", "src/a.py:10", "/srv/notes"),
        ):
            assert "a file or the text itself?" in (await agent.call("refine", task="x", draft=name)).error
        assert "No such" in (await agent.call("refine", task="x", draft_file="No such")).error
        assert "outside" in (await agent.call("refine", task="x", draft_file="../a.md")).error
        assert "only one" in (await agent.call("refine", task="x", draft="a", draft_text="b")).error
    assert not stage.calls


async def test_a_server_that_opens_no_folder_reads_and_writes_none(connect, stage):
    Path("Dockerfile").write_text("FROM scratch")
    async with connect(local=False) as agent:
        assert not any("output" in tool["inputSchema"]["properties"] for tool in agent.tools)
        for given in ({"draft": "Dockerfile"}, {"draft_file": "Dockerfile"}):
            assert "reads no file" in (await agent.call("refine", task="x", **given)).error
        assert "writes no file" in (await agent.call("refine", task="x", output="a.md")).error
        assert not stage.calls
        id = (await agent.call("refine", task="x", draft_text="Acme.io")).data["id"]
        assert "writes no file" in (await agent.call("get_run", id=id, output="a.md")).error
    assert not Path("a.md").exists()


async def test_a_long_text_is_written_and_not_sent(connect, stage):
    Path("plant.md").write_text(manual(60), newline="\r\n")
    stage.play(once(edit("is 145 bar", "is 254 bar")))
    async with connect() as agent:
        reply = await agent.call("refine", task="Mend it", draft_file="plant.md", output="plant.md")
    assert Path("plant.md").read_bytes() == manual(60).replace("145", "254").replace("\n", "\r\n").encode()
    assert reply.data["output"] == {"state": "written", "path": str(Path("plant.md").absolute()), "note": ""}
    assert "145 became 254" in reply.text and "+The limit here is 254 bar." in reply.text
    assert "Station 0" not in reply.text + reply.data["conclusion"]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
async def test_what_may_not_be_written_is_refused_before_any_call(connect, stage, home, write_config):
    outside = Path("../outside").resolve()
    for folder in (outside, Path(".git/hooks"), Path("docs")):
        folder.mkdir(parents=True)
    (outside / "a.md").write_text("Theirs.")
    Path("away").symlink_to(outside)
    Path("link.md").symlink_to(outside / "new.md")
    os.link(outside / "a.md", "hard.md")
    Path(".gitattributes").write_text("vault.md filter=git-crypt\n")
    write_config(f"[server]\nallow_folders = ['{home}']")
    refusals = {
        "is outside": ["../outside/a.md", "docs/../../b.md", str(outside / "a.md")],
        "is a link": ["away/a.md", "link.md"],
        "hard link": ["hard.md"],
        "git's own": [".git/hooks/pre-commit", "docs/.GIT", ".git./config"],
        "only the user may dismiss": [".moot/dismissed.toml", "docs/.MOOT./dismissed.toml"],
        "secret file": [".env", "docs/id_rsa", "vault.md"],
        "moot's own": [str(home / "config.toml")],
        "not a plain file": ["docs"],
        "not a file name": ["a\0b", "new/", "-"],
        "folder that exists": ["none/a.md"],
        "writes plain text": ["a.docx"],
    }
    async with connect() as agent:
        for why, names in refusals.items():
            for name in names:
                assert why in (await agent.call("refine", task="x", output=name)).error, name
    assert not stage.calls and [each.read_text() for each in outside.iterdir()] == ["Theirs."]


async def test_the_text_is_written_when_the_run_outlasts_the_wait(connect, gate):
    async with connect() as agent:
        running = (await agent.call("refine", task="Write it", output="a.md", wait=0)).data
        assert running["status"] == "running" and not Path("a.md").exists()
        gate.set()
        await until(Path("a.md").exists)
        assert "is written to" in (await agent.call("get_run", id=running["id"])).text
    assert Path("a.md").read_text() == "The text.\n"


@pytest.mark.skipif(os.name == "nt", reason="needs links")
async def test_an_edit_or_a_link_made_meanwhile_is_not_written_over(connect, gate, tmp_path):
    async with connect() as agent:
        ids = [(await agent.call("refine", task="x", output=name, wait=0)).data["id"] for name in "ab"]
        Path("a").write_text("Mine.")
        Path("b").symlink_to(tmp_path / "elsewhere")
        gate.set()
        edited, linked = [await agent.call("get_run", id=id) for id in ids]
    assert (Path("a").read_text(), Path(edited.data["output"]["path"]).read_text()) == (
        "Mine.",
        "The text.\n",
    )
    assert "was left as it is" in edited.text and "is a link" in linked.text
    assert not (tmp_path / "elsewhere").exists()


async def test_a_resume_writes_only_where_this_server_was_told_to(connect, stage):
    for restarts in (False, True):
        Path("setup.md").write_text(SETUP, encoding="utf-8")
        stage.cast.played.clear()
        stage.play(revising() | {"redraft": [Fail(401), revising()["redraft"]]})
        async with connect() as agent:
            id = (await agent.call("refine", task="x", draft_file="setup.md", output="setup.md")).data["id"]
            if not restarts:
                await agent.call("get_run", id=id, resume=True)
        if restarts:
            async with connect() as agent:
                assert (await agent.call("get_run", id=id, resume=True)).data["status"] == "passed"
                assert Path("setup.md").read_text("utf-8") == SETUP
                await agent.call("get_run", id=id, output="setup.md")
        assert Path("setup.md").read_text("utf-8") == MENDED
