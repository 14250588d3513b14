"""Whole debates through both replicas."""

import json
from urllib.request import ProxyHandler, Request, build_opener

import moot
from tests.support.cast import step_of
from tests.support.real_models import llama_server
from tests.support.replicas.calls import ask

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


async def test_a_turn_that_times_out_keeps_its_text_and_resume_starts_afresh(replicas):
    held = {"reasoning": "So far so good. " * 20, "position": "Kafka", "conclusion": "Kafka."}
    others = {"critique": {"objections": []}, "audit": {"verdict": "upheld"}}
    replicas.script = lambda site, conversation: json.dumps(others.get(step_of(conversation), held))
    replicas.gemini.plan = ["hold"]
    result = await moot.debate(QUESTION, models=SEATS, options=OPTIONS, turn_timeout=5)

    gemini = result.providers["gemini"]
    assert (result.status, gemini.partial, gemini.error.code) == ("partial", True, "TIMEOUT")
    assert gemini.conversation_url.endswith(next(iter(replicas.gemini.conversations)))
    assert "So far so good." in next(turn.text for turn in result.rounds if turn.seat == "gemini")

    assert (await moot.resume(result.id)).status == "consensus"
    assert QUESTION in replicas.gemini.messages[1]


async def test_the_wait_for_the_browser_counts_against_the_timeout(replicas, seat):
    await ask(seat("gemini"))
    result = await moot.debate(QUESTION, models=SEATS, timeout=1)
    assert (result.status, result.providers["chatgpt"].error.code) == ("failed", "TIMEOUT")
    assert not replicas.chatgpt.messages
