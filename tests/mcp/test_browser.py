"""`browser_ai_debate`, through real Chromium on the replicas."""

import asyncio
import json
from itertools import product

import pytest

from moot.mcp import answers
from moot.mcp.arguments import BrowserDebate, parse
from moot.records.errors import UsageError
from moot.records.objections import Objection
from moot.records.result import Position, Provider, Result
from moot.records.turn import Turn
from moot.support.tokens import tokens_in
from tests.support.cast import AGREEABLE, step_of
from tests.support.mcp_clients import until

QUESTION = "Postgres or Kafka for our job queue?"
LONG = "One database is less to run. " * 300 + "The end."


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


def test_the_chair_is_one_of_the_sites():
    assert parse(BrowserDebate, {"question": QUESTION}).options["chair"] == "chatgpt"
    with pytest.raises(UsageError, match=r"chair.*'chatgpt' or 'gemini'"):
        parse(BrowserDebate, {"question": QUESTION, "chair": "claude"})


def ordinary(words, conclusion, reason):
    """Three rounds, with replies of the length that the prompts ask for."""
    seats = ["chatgpt", "gemini"]
    return Result(
        id="0a1b2c3d4e5f",
        kind="debate",
        question=words[:60],
        status="decision",
        conclusion=words[:conclusion],
        rationale=[words[:reason]] * 3,
        conditions=[words[: reason // 2]] * 4,
        reservations=[words[:40]],
        remaining_risks=[words[:reason]] * 2,
        next_actions=[words[:reason]] * 3,
        objections=[
            Objection(
                id=f"O{n}", by=seats[0], against=seats[1], severity="low", state="rebutted", text=words[:300]
            )
            for n in range(9)
        ],
        positions=[Position(seat=seat, first=words[:80], final=words[:80]) for seat in seats],
        providers={
            seat: Provider(completed=True, partial=False, conversation_url="https://a.test/c/1")
            for seat in seats
        },
        rounds=[Turn(step="revise", round=1, seat=seats[n % 2], text=words[:1800]) for n in range(22)],
    )


@pytest.mark.parametrize(
    "result",
    [ordinary(LONG, 900, 600), ordinary("待ち行列は一つのデータベースに置くのがよい。" * 90, 294, 100)],
    ids=["english", "japanese"],
)
def test_the_decision_is_whole_and_the_room_is_used(result):
    answer = answers.of_result(result, browser=True)
    data = answer.data
    for key in ("conclusion", "conditions", "rationale"):
        assert data[key] == getattr(result, key)
    assert result.conclusion in answer.text and data["reservations"] and len(data["rounds"]) == 22
    assert 5500 < tokens_in(data) + tokens_in([answer.text]) < 5900


def test_each_turn_of_an_ordinary_debate_shows_its_start():
    turns = answers.of_result(ordinary(LONG, 200, 150), browser=True).data["rounds"]
    assert all(turn["text"].startswith(LONG[:40]) for turn in turns)


async def test_with_no_configuration_the_chosen_chair_concludes_and_the_other_audits(connect, sites):
    async with connect([]) as agent:
        asked = {"question": QUESTION, "context": "We are four.", "decisionCriteria": ["Upkeep"]}
        data = (await agent.call("browser_ai_debate", **asked, chair="Gemini")).data
        pages = [await agent.call("get_run", id=data["id"], page=n + 1) for n in range(data["pages"])]
    assert (data["status"], data["conclusion"]) == ("consensus", "Use Postgres.")
    turns = [(turn["step"], turn["seat"]) for turn in data["rounds"]]
    assert turns[-2:] == [("conclude", "gemini"), ("audit", "chatgpt")]
    assert set(turns[:-2]) == set(product(["answer", "critique"], ["chatgpt", "gemini"]))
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


async def test_advice_on_a_limit_suits_the_tool_and_is_whole_beside_a_long_answer(connect, sites):
    sites.chatgpt.page["rateLimit"] = True
    async with connect([]) as agent:
        data = (await agent.call("browser_ai_debate", question=QUESTION)).data
    assert data["providers"]["chatgpt"]["error"]["message"].endswith("then get_run with resume=true.")


async def test_cancelling_stops_both_sites_and_frees_the_browser(connect, sites):
    sites.chatgpt.plan, sites.gemini.plan = ["hold"], ["hold"]
    async with connect([]) as agent:
        call = asyncio.create_task(agent.call("browser_ai_debate", question=QUESTION))
        await until(lambda: sites.chatgpt.saw("held") and sites.gemini.saw("held"))
        late = await agent.call("browser_ai_debate", question=QUESTION, timeoutMs=300)
        queued = late.data
        assert "raise timeoutMs" in late.text and " --" not in late.text + json.dumps(queued)
        assert (queued["status"], queued["providers"]["chatgpt"]["error"]["code"]) == ("failed", "TIMEOUT")
        call.cancel()
        await until(lambda: sites.chatgpt.saw("stopped") and sites.gemini.saw("stopped"))
        sites.chatgpt.page["guest"] = True
        resumed = await agent.call("get_run", id=queued["id"], resume=True, timeout=900, turn_timeout=100)
    assert resumed.data["providers"]["gemini"]["completed"]
