"""Both official clients run every tool, over both transports, on the newest revision and an older one."""

import asyncio
import json

import pytest

from moot.mcp.definitions import tool_names
from tests.support.cast import AGREEABLE
from tests.support.mcp_clients import (
    NEWEST,
    OLDER,
    Stdio,
    moot_serve,
    python_client,
    typescript_client,
    until,
)
from tests.support.vendor_server import Hang

QUESTION = "Postgres or Kafka for our job queue?"
PAIRS = [(client, revision) for client in (python_client, typescript_client) for revision in (NEWEST, OLDER)]


@pytest.fixture(autouse=True)
def one_site(replicas):
    """Signed out of ChatGPT, so that a browser debate takes one turn. test_browser.py has a whole one."""
    replicas.script = lambda site, conversation: json.dumps(AGREEABLE["answer"])
    replicas.chatgpt.page["guest"] = True


@pytest.mark.parametrize(("client", "revision"), PAIRS)
async def test_over_stdio(client, revision, stage):
    async with client(Stdio(*stage.flags()), revision) as agent:
        await tour(agent, revision, stage)


async def test_over_http(stage, write_config, subtests):
    write_config('[panels]\nweb = ["web:chatgpt", "web:gemini"]')
    with moot_serve(*stage.flags()) as server:
        for client, revision in PAIRS:
            with subtests.test(client=client.__name__, revision=revision):
                async with client(server, revision) as agent:
                    await tour(agent, revision, stage)


async def tour(agent, revision, stage):
    assert (agent.revision, [tool["name"] for tool in agent.tools]) == (revision, tool_names())
    stage.play({})

    debate = await agent.call("debate", question=QUESTION, options=["Postgres", "Kafka"])
    assert (debate.data["status"], debate.data["choice"]) == ("consensus", "Postgres")
    assert "Use Postgres." in debate.text
    numbers, messages = zip(*debate.progress, strict=True)
    assert list(numbers) == sorted(set(numbers))
    assert any(message.startswith("a: answer") for message in messages)

    page = (await agent.call("get_run", id=debate.data["id"][:8], page=1)).data
    assert page["entries"][0] == {"key": "conclusion", "about": "", "text": "Use Postgres."}
    refine = (await agent.call("refine", task="Write a haiku: 東京 🐢")).data
    assert (refine["question"], refine["conclusion"]) == ("Write a haiku: 東京 🐢", "The first draft.")
    review = (await agent.call("review", documents=[{"name": "a.py", "text": "x = 1\n"}])).data
    assert (review["status"], review["evidence"][0]["name"]) == ("passed", "a.py")
    assert (await agent.call("list_runs", kind="review")).data["runs"][0]["id"] == review["id"]
    challenge = await agent.call("challenge", question=QUESTION, thoughts="Postgres will do.", rounds=1)
    assert challenge.data["exchanges"][0]["position"] == "Postgres"
    recalled = (await agent.call("recall", query="job queue in Postgres", limit=3)).data
    assert "Postgres" in recalled["results"][0]["text"]
    assert "rounds" in (await agent.call("debate", question=QUESTION, rounds=11)).error

    browser = (await agent.call("browser_ai_debate", question=QUESTION, maxRounds=1)).data
    assert (browser["status"], list(browser["providers"])) == ("partial", ["chatgpt", "gemini"])
    assert "Postgres" in browser["conclusion"] and browser["geminiConversationUrl"]

    stage.play({"answer": Hang()})
    stage.calls.clear()
    running = (await agent.call("debate", question=QUESTION, wait=0)).data
    assert running["status"] == "running"
    await until(lambda: len(stage.calls) == 2)
    assert (await agent.call("cancel_run", id=running["id"])).data["status"] == "cancelled"
    await until(lambda: all(call.disconnected for call in stage.calls))

    stage.calls.clear()
    call = asyncio.create_task(agent.call("debate", question=QUESTION, wait=600))
    await until(lambda: len(stage.calls) == 2)
    call.cancel()
    await until(lambda: all(call.disconnected for call in stage.calls))
