"""An agent may open only the folders that its server may read."""

from tests.support.vendor_server import Fail
from tests.workspace.conftest import write

READ = {"lookups": [{"read": "notes.txt"}]}
ASKED = {"question": "Which?", "repo": "."}


async def test_lookups_show_as_progress_and_go_on_after_a_resume(connect, stage):
    write({"notes.txt": "We peak at 50 jobs.\n"})
    stage.play({("a", "answer"): [Fail(401), READ, {"position": "Postgres"}]})
    async with connect() as agent:
        broken = await agent.call("debate", **ASKED)
        done = await agent.call("get_run", id=broken.data["id"], resume=True)
    assert (done.data["status"], done.data["evidence"][0]["state"]) == ("consensus", "read")
    assert any("a: read notes.txt" in message for _, message in done.progress)
    assert "a: read notes.txt:1" in done.text


async def test_no_folder_is_opened_outside_the_allowed_ones_or_over_http(connect, stage):
    async with connect() as agent:
        assert "outside the folders" in (await agent.call("debate", **ASKED | {"repo": ".."})).text
    async with connect(local=False) as agent:
        assert "no file of the server is read" in (await agent.call("debate", **ASKED)).text
    assert stage.calls == []
