"""`browser_ai_debate`, through real Chromium on the replicas."""

import asyncio
import json
from itertools import product

import pytest

from moot.mcp.arguments import BrowserDebate
from tests.support.cast import AGREEABLE, step_of
from tests.support.mcp_clients import until

QUESTION = "Postgres or Kafka for our job queue?"
LONG = "One database is less to run. " * 100 + "The end."


@pytest.fixture
def sites(replicas):
    def script(site, conversation):
        step = step_of(conversation)
        long = {"reasoning": LONG, "position": "Postgres"}
        return json.dumps(long if step in ("answer", "revise") else AGREEABLE[step])

    replicas.script = script
    return replicas


@pytest.mark.parametrize(
    ("given", "seconds"),
    [({}, (900, 120)), ({"timeoutMs": 60_000}, (60, 15)), ({"providerTimeoutMs": 300_000}, (900, 300))],
)
def test_the_limits(given, seconds):
    options = BrowserDebate(question=QUESTION, **given).options
    assert (options["rounds"], options["timeout"], options["turn_timeout"]) == (3, *seconds)


async def test_with_no_configuration_chatgpt_concludes_and_gemini_audits(connect, sites):
    async with connect([]) as agent:
        asked = {"question": QUESTION, "context": "We are four.", "decisionCriteria": ["Upkeep"]}
        data = (await agent.call("browser_ai_debate", **asked)).data
        pages = [await agent.call("get_run", id=data["id"], page=n + 1) for n in range(data["pages"])]
    assert (data["status"], data["conclusion"]) == ("consensus", "Use Postgres.")
    turns = [(turn["step"], turn["seat"]) for turn in data["rounds"]]
    assert turns[-2:] == [("conclude", "chatgpt"), ("audit", "gemini")]
    assert set(turns[:-2]) == set(product(["answer", "critique", "revise"], ["chatgpt", "gemini"]))
    for site in (sites.chatgpt, sites.gemini):
        assert data[f"{site.name}ConversationUrl"].endswith(next(iter(site.conversations)))
        assert "We are four." in site.messages[0] and "Upkeep" in site.messages[0]
    assert "[shortened" in data["rounds"][0]["text"]
    assert LONG in "".join(
        e["text"] for page in pages for e in page.data["entries"] if e["key"] == "rounds[0]"
    )


async def test_one_site_failing_is_partial_and_both_is_failed(connect, sites):
    async with connect([]) as agent:
        sites.chatgpt.page["guest"] = True
        one = await agent.call("browser_ai_debate", question=QUESTION)
        sites.gemini.page["guest"] = True
        both = (await agent.call("browser_ai_debate", question=QUESTION)).data
    assert (one.data["status"], one.data["chatgptConversationUrl"]) == ("partial", None)
    assert "Postgres" in one.data["conclusion"] and "chatgpt: AUTH_REQUIRED" in one.text
    assert one.data["providers"]["gemini"]["completed"]
    assert both["status"] == "failed" and all(seat["error"] for seat in both["providers"].values())


async def test_cancelling_stops_both_sites_and_frees_the_browser(connect, sites):
    sites.chatgpt.plan, sites.gemini.plan = ["hold"], ["hold"]
    async with connect([]) as agent:
        call = asyncio.create_task(agent.call("browser_ai_debate", question=QUESTION))
        await until(lambda: sites.chatgpt.saw("held") and sites.gemini.saw("held"))
        queued = (await agent.call("browser_ai_debate", question=QUESTION, timeoutMs=300)).data
        assert (queued["status"], queued["providers"]["chatgpt"]["error"]["code"]) == ("failed", "TIMEOUT")
        call.cancel()
        await until(lambda: sites.chatgpt.saw("stopped") and sites.gemini.saw("stopped"))
        sites.chatgpt.page["guest"] = True
        resumed = await agent.call("get_run", id=queued["id"], resume=True, timeout=900, turn_timeout=100)
    assert resumed.data["providers"]["gemini"]["completed"]
