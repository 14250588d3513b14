"""Whole debates through both replicas."""

import asyncio
import json
import re
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import moot
from moot.report.plan import render_plan
from tests.support.cast import AGREEABLE, respond, step_of
from tests.support.real_models import llama_server
from tests.support.replicas.calls import ask, until

SEATS = ["web:chatgpt", "web:gemini"]
OPTIONS = ["Postgres", "Kafka"]
QUESTION = "Postgres or Kafka for our job queue?"
CONTEXT = "We are a team of four."


def fields(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


# Plain words, so that nothing the model picks can be read as a tag or a second severity.
WORDS = {"type": "string", "pattern": "^[A-Z][a-z]{2,8}( [a-z]{2,8}){2}$"}
POSITION = {"enum": OPTIONS}
OBJECTION = fields(text=WORDS, severity={"enum": ["high", "medium", "low"]})
SCHEMAS = {
    "answer": fields(position=POSITION),
    "critique": fields(objections={"type": "array", "items": OBJECTION, "maxItems": 1}),
    "revise": fields(position=POSITION),
    "conclude": fields(conclusion=WORDS, position=POSITION),
    "audit": fields(verdict={"enum": ["upheld", "rejected"]}),
}


async def test_a_debate_with_the_embedded_model_behind_both_sites(replicas):
    """The model is held to each step's schema, and reads only the end of each conversation, to be quick."""
    written = {"chatgpt": [], "gemini": []}
    with llama_server() as base:

        def script(site, conversation):
            body = {
                "messages": [{"role": "user", "content": f"{QUESTION}\n{conversation[-100:]}"}],
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "turn", "schema": SCHEMAS[step_of(conversation)]},
                },
                "seed": len(written[site]),
            }
            request = Request(f"{base}/chat/completions", json.dumps(body).encode())
            with build_opener(ProxyHandler({})).open(request) as response:
                answer = f"```json\n{json.load(response)['choices'][0]['message']['content'].strip()}\n```"
            written[site].append(answer)
            return answer

        replicas.script = script
        result = await moot.debate(QUESTION, models=SEATS, options=OPTIONS, context=CONTEXT, rounds=1)

    assert result.status in ("consensus", "decision", "disagreement"), result.warnings
    assert {"answer", "critique", "conclude", "audit"} <= {turn.step for turn in result.rounds}
    for site in (replicas.chatgpt, replicas.gemini):
        assert sorted(turn.text for turn in result.rounds if turn.seat == site.name) == sorted(
            written[site.name]
        )
        assert result.providers[site.name].conversation_url.endswith(next(iter(site.conversations)))
    assert (len(replicas.chatgpt.conversations), len(replicas.gemini.conversations)) == (1, 2)
    assert sum(CONTEXT in message for message in replicas.chatgpt.messages) == 1
    assert result.usage.cost_usd is None


async def test_a_slow_turn_times_out_with_its_text_kept_but_one_held_by_a_bot_check_does_not(replicas):
    held = {"reasoning": "So far so good. " * 20, "position": "Kafka", "conclusion": "Kafka."}
    others = {"critique": {"objections": []}, "audit": {"verdict": "upheld"}}
    replicas.script = lambda site, conversation: json.dumps(others.get(step_of(conversation), held))
    replicas.gemini.plan, replicas.chatgpt.plan = ["hold"], ["check"]
    run = asyncio.create_task(moot.debate(QUESTION, models=SEATS, options=OPTIONS, turn_timeout=5))
    await until(lambda: replicas.chatgpt.check)
    await asyncio.sleep(5)
    replicas.chatgpt.check = False
    result = await run

    assert result.providers["chatgpt"].completed and len(replicas.chatgpt.messages) == 1
    gemini = result.providers["gemini"]
    assert (result.status, gemini.partial, gemini.error.code) == ("partial", True, "TIMEOUT")
    assert gemini.conversation_url.endswith(next(iter(replicas.gemini.conversations)))
    assert "So far so good." in next(turn.text for turn in result.rounds if turn.seat == "gemini")

    assert (await moot.resume(result.id)).status == "consensus"
    assert QUESTION in replicas.gemini.messages[1]


async def test_a_long_debate_sends_each_thing_once_in_a_few_chats(replicas, write_config, tmp_path):
    """The evidence is too long, a part of it fails, and the positions shift in every round."""
    write_config("[browser.sites]\nchatgpt = {max_chars = 5000, max_parts = 3}\ngemini.max_parts = 1")
    lines = [f"第{n:04}行。" + "证据" * 20 for n in range(400)]
    (tmp_path / "big.txt").write_text("\n".join(lines), encoding="utf-8")

    def script(site, conversation):
        if conversation.rfind("reply only OK") > conversation.rfind("answer it now"):
            return "OK"
        step = step_of(conversation)
        position = f"Plan {conversation.count('# Your turn: revise')} of {site}"
        reply = {
            "answer": {"reasoning": "It works.", "position": position},
            "critique": {"objections": [{"severity": "low", "text": f"{position} is better."}]},
            "revise": {
                "responses": respond(conversation, "accept"),
                "reasoning": "So.",
                "position": position,
            },
            "conclude": {"conclusion": "Follow the plan.", "position": position},
        }.get(step) or AGREEABLE[step]
        return json.dumps(reply(SimpleNamespace(user=conversation)) if callable(reply) else reply)

    replicas.script, replicas.chatgpt.plan = script, ["normal", "failed"]
    given = {"models": SEATS, "files": [tmp_path / "big.txt"], "rounds": 3}
    plan = await moot.debate(QUESTION, dry_run=True, **given)
    result = await moot.debate(QUESTION, **given)

    assert [turn.step for turn in result.rounds if not turn.error].count("sort") == 6
    assert (result.status, result.evidence[0].reason) == ("partial", "did not fit the context of chatgpt")
    first, failed, again, *rest = replicas.chatgpt.messages
    assert failed.partition("\n")[2] == again.partition("\n")[2] and "Part 2 of" in again
    sent = re.findall("第....行", "".join([first, again, *rest]))
    assert 200 < len(sent) < 400 and sent == [line[:6] for line in lines[: len(sent)]]
    sites = (replicas.chatgpt, replicas.gemini)
    assert [len(site.conversations) for site in sites] == [each.chats for each in plan.seats] == [1, 4]
    estimated = [each.messages for each in plan.seats]
    assert estimated == pytest.approx([len(sites[0].messages) - 1, len(sites[1].messages)], abs=1)
    assert f"gemini: about {estimated[1]} messages, in 4 new chats" in render_plan(plan)
    # The referee's two orders never meet in one chat.
    sorted_in = [
        [turn["user"].count("as the referee") for turn in chat] for chat in sites[1].conversations.values()
    ]
    assert sorted_in.count([1, 1, 1]) == 2


async def test_the_wait_for_the_browser_counts_against_the_timeout(replicas, seat):
    await ask(seat("gemini"))
    result = await moot.debate(QUESTION, models=SEATS, timeout=1)
    assert (result.status, result.providers["chatgpt"].error.code) == ("failed", "TIMEOUT")
    assert not replicas.chatgpt.messages
