"""Servers with habits that moot has no word for: what they refuse, and how they shape a reply."""

import json
import re
from pathlib import Path

import pytest

import moot
from moot.engine import retry
from moot.records.errors import SeatError
from moot.seats.api.faults import Rejection
from tests.support import vendor_seats
from tests.support.cast import step_of
from tests.support.listener import Heard
from tests.support.vendor_seats import ask
from tests.support.vendor_server import Drop, Fail, Raw, Say
from tests.support.vendor_wires import WIRES

server = vendor_seats.server


def has_system(call):
    return bool(call.system)


def limit(call):
    return call.body.get("max_tokens", 0)


NO = Fail(400, "Das geht nicht")
HABITS = {
    "no schema": lambda call: "response_format" in call.body and NO,
    "no effort": lambda call: "reasoning_effort" in call.body and Fail(422, "E1042"),
    "no usage in a stream": lambda call: "stream_options" in call.body and NO,
    "no system message": lambda call: has_system(call) and NO,
    "falls over a system message": lambda call: has_system(call) and Fail(500, "Template error"),
    "only bare streams": lambda call: (not call.stream or has_system(call)) and NO,
    "a limit that it keeps to itself": lambda call: limit(call) > 8192 and NO,
    "a limit with no figure": lambda call: limit(call) > 5000 and Fail(400, "max_tokens is too large"),
    "a limit in its own words": lambda call: limit(call) > 2048 and Fail(400, "We write 2048 tokens at most"),
    "no stream on this plan": lambda call: call.stream and Fail(403, "Verify your account to stream"),
    "the JSON as thinking": lambda call: "response_format" in call.body and Say(None, thinking='{"a": 1}'),
    "empty streams": lambda call: call.stream and Raw("", "text/event-stream"),
    "streams with no finish reason": lambda call: call.stream and Say("{}", finish=None),
    "streams an unknown reason before its stop": lambda call: (
        call.stream and Raw(lines(FIRST, {"choices": [{"finish_reason": "running"}]}, LAST), "text/plain")
    ),
    "crashes on a schema": lambda call: "response_format" in call.body and Drop(),
    "breaks off every stream": lambda call: call.stream and Drop('{"reas'),
    "unavailable with a schema": lambda call: "response_format" in call.body and Fail(503, "Try later"),
    "no route for a schema": lambda call: (
        "response_format" in call.body and Fail(404, "None has that feature")
    ),
    "a firewall blocks a schema": lambda call: (
        "response_format" in call.body and Raw("<html>Blocked</html>", "text/html", 403)
    ),
    "a conflict over usage": lambda call: "stream_options" in call.body and Fail(409, "Conflict"),
    "empty at a high limit": lambda call: limit(call) > 8192 and Say(""),
    "streams only thinking": lambda call: call.stream and Say(None, thinking="Hmm"),
    "cut off at no tokens": lambda call: (
        "response_format" in call.body and Say("", finish="length", usage=(900, 0))
    ),
    "echoes the schema": lambda call: (
        (form := call.body.get("response_format")) and form["json_schema"]["schema"]
    ),
    "a schema leaves no keys": lambda call: "response_format" in call.body and "{}",
    "a schema loops in blanks": lambda call: (
        "response_format" in call.body and Say('{"reasoning": "So"' + "\n" * 999, finish="length")
    ),
}


@pytest.mark.parametrize("name", HABITS)
async def test_a_habit_is_got_round_and_remembered(stage, name, monkeypatch):
    monkeypatch.setattr(retry, "_USUAL_WAITS", (0.0, 0.0))
    habit = HABITS[name]
    stage.script = lambda call: habit(call) or stage.cast(call)
    # Of two seats, one may begin its critique while its answer is still finding the way round.
    models = stage.models(*"abc")
    result = await moot.debate("Which?", options=["Postgres", "Kafka"], models=models, effort="low")
    assert result.status == "consensus"
    for model in "abc":
        met = [bool(habit(call)) for call in stage.calls if call.model == model]
        assert met[0] and met == sorted(met, reverse=True)
    assert all("Which?" in call.user and limit(call) for call in stage.calls)


@pytest.mark.parametrize(
    "fault",
    [
        Fail(400, "Failed to generate JSON", code="json_validate_failed"),
        Raw(
            'data: {"choices": [{"delta": {"content": "{"}}]}\n\n'
            'data: {"error": {"message": "Bad JSON", "code": 400}}\n\n',
            "text/event-stream",
        ),
        Say(""),
    ],
)
async def test_a_fault_by_chance_costs_later_calls_nothing(stage, fault):
    stage.play({("a", "critique"): [fault, {"objections": []}]})
    result = await moot.debate("Which?", options=["Postgres", "Kafka"], models=stage.models(*"abc"))
    assert result.status == "consensus"
    assert sum("response_format" not in call.body for call in stage.calls) == 1


def written(stage, call):
    said = stage.cast(call)
    return said if isinstance(said, str) else json.dumps(said)


@pytest.mark.parametrize(
    "packed",
    [json.dumps, lambda text: f'{{"response": {text}}}', lambda text: json.dumps({"response": text})],
    ids=["as a string", "under a key", "as a string under a key"],
)
async def test_json_that_is_packed_is_read_with_its_objections(stage, packed):
    Path("a.py").write_text("def mean(total):\n    return total / 0\n")
    fault = {"severity": "high", "text": 'It divides by "0".', "quote": "return total / 0"}
    stage.play({("a", "inspect"): {"objections": [fault]}})
    stage.script = lambda call: packed(written(stage, call))
    result = await moot.review(["a.py"], models=stage.models())
    assert (result.status, result.usage.calls) == ("unresolved", 3)
    assert [each.text for each in result.objections] == [fault["text"]]


@pytest.mark.parametrize("is_whole", [True, False])
async def test_a_draft_with_no_finish_reason_counts_only_with_the_last_line_asked_for(stage, is_whole):
    def script(call):
        asked_for = re.findall(r"=== END \w+ ===", call.user) if is_whole else []
        return Say("\n".join([written(stage, call), *asked_for]), finish=None)

    stage.play({"draft": "We meet on Monday."})
    stage.script = script
    result = await moot.refine("Write a note.", models=stage.models())
    if is_whole:
        assert (result.status, result.conclusion.strip()) == ("passed", "We meet on Monday.")
        assert "=== END" not in result.to_json()
    else:
        assert result.status == "failed" and "no finish reason" in " ".join(result.warnings)


async def test_a_server_that_only_streams_and_takes_no_limit_is_got_round(server):
    server.script = lambda call: NO if limit(call) or not call.stream else "Fine"
    reply = await ask(server, "ollama:m")
    assert reply.text == "Fine" and "accepts no output limit" in reply.warnings[0]


async def test_a_demand_for_the_limits_other_name_is_met_but_not_trusted_with_a_budget(server):
    server.script = lambda call: "Fine" if "max_completion_tokens" in call.body else NO
    assert (await ask(server, "ollama:m")).text == "Fine"
    with pytest.raises(SeatError, match="geht nicht"):
        await ask(server, "ollama:m", budgeted=True)


@pytest.mark.parametrize(
    ("fault", "code", "calls"),
    [
        (Say(""), "EMPTY_REPLY", 4),
        (Say(None, thinking="Hmm", usage=(40, 5000)), "EMPTY_REPLY", 2),
        (Fail(403, "Bad key"), "AUTH_REQUIRED", 3),
        (Fail(503, "Down", {"Retry-After": "0"}), "SERVER_ERROR", 3),
    ],
)
async def test_the_search_for_a_form_comes_to_an_end(stage, server, fault, code, calls):
    server.script = lambda call: fault
    result = await moot.debate("Which?", models=[*stage.models("a"), f"b@{server.url}"])
    answers = [call for call in server.calls if step_of(call.user) == "answer"]
    assert (result.providers["b"].error.code, len(answers)) == (code, calls)


async def test_a_draft_does_not_show_that_a_schema_gets_through(stage):
    stage.script = lambda call: HABITS["a firewall blocks a schema"](call) or stage.cast(call)
    assert (await moot.refine("Write a note.", models=stage.models("a"))).status == "passed"


async def test_an_echo_of_the_request_teaches_nothing(server):
    def script(call):
        echo = json.dumps({"detail": [{"msg": "Value error", "input": call.body}]})
        return Raw(echo, "application/json", 422) if has_system(call) else "Fine"

    server.script = script
    assert (await ask(server, "ollama:m", rest=("In 2026?",))).text == "Fine"
    assert {limit(call) for call in server.calls} == {8192}


async def test_plainer_requests_do_not_hide_the_real_refusal(server):
    server.script = lambda call: Fail(400, "Not in your region" if call.stream else "Only SSE")
    with pytest.raises(SeatError, match=r"400: Not in your region\. To a plainer request, .*Only SSE"):
        await ask(server, "ollama:m")


def over_the_context(call):
    sum_of = "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 900 `inputs` tokens"
    return limit(call) + 900 > 4096 and Fail(422, f"{sum_of} and {limit(call)} `max_new_tokens`")


IN_A_FIELD = Raw('{"error": {"message": "No", "param": "max_tokens", "limit": 2000}}', "text/plain", 400)


@pytest.mark.parametrize(
    ("habit", "sent"),
    [
        (over_the_context, 2048),
        (lambda call: limit(call) > 4096 and Fail(413, "max_tokens does not fit"), 4096),
        (
            lambda call: limit(call) > 3000 and Fail(429, f"max_tokens {limit(call)} is over 3000 a minute"),
            3000,
        ),
        (lambda call: limit(call) > 2000 and IN_A_FIELD, 2000),
        (lambda call: limit(call) > 4000 and Fail(400, "We write 4k tokens at most"), 4000),
        (lambda call: limit(call) and Fail(400, "Unknown field max_tokens (2013)"), 8192),
    ],
)
async def test_the_limit_is_lowered_by_no_figure_that_means_something_else(server, habit, sent):
    server.script = lambda call: habit(call) or "Fine"
    assert (await ask(server, "ollama:m")).text == "Fine"
    assert (limit(server.calls[-1]) or server.calls[-1].body["max_completion_tokens"]) == sent


async def test_a_thought_up_to_the_limit_is_cut_off_whatever_the_server_calls_it(server):
    server.script = lambda call: Say(None, thinking="Hmm", usage=(40, limit(call)))
    assert (await ask(server, "ollama:m")).finish == "length"


async def test_a_call_that_a_gateway_gave_up_on_may_have_been_paid_for(server):
    server.script = lambda call: Fail(504, "Gateway timeout")
    with pytest.raises(SeatError) as caught:
        await ask(server, "ollama:m")
    assert caught.value.billed


async def test_an_effort_that_had_to_be_dropped_is_warned_of(server):
    server.script = lambda call: HABITS["no effort"](call) or "Fine"
    assert "effort" in (await ask(server, "ollama:m", effort="high")).warnings[0]


async def test_the_limit_that_the_credit_covers_is_used(server):
    said = "This requires more credits, or fewer max_tokens. You requested 8192, but can only afford 1500."
    server.script = lambda call: Fail(402, said) if limit(call) > 1500 else "Fine"
    assert (await ask(server, "openrouter:m")).text == "Fine"


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ({"message": "Please try again in 1m2.5s."}, 62.5),
        ({"message": "Please try again in 350ms. Visit us."}, 0.35),
        ({"message": "Retry after 20 seconds"}, 20),
        ({"message": "Please wait 2 minutes before retrying"}, 120),
        ({"message": "Busy", "retry_after": 3}, 3),
        ({"message": "Busy", "retryAfterMs": 1500}, 1.5),
        ({"message": "Come back in 1 minute and 30 seconds"}, 90),
        ({"message": "Busy", "wait_seconds": 4}, 4),
        ({"message": "Model is currently loading", "estimated_time": 20.5}, 20.5),
        ({"message": "Warming up; ready in 6 seconds"}, 6),
        ({"message": "You have already used 60 seconds"}, None),
        ({"message": "Try again with 20 messages or 5 models"}, None),
    ],
)
def test_a_wait_in_the_body_is_read(error, seconds):
    assert Rejection(429, {"error": error}).retry_after == pytest.approx(seconds)


async def test_a_wait_or_a_limit_beside_the_error_is_read(server):
    server.script = lambda call: Raw('{"error": "Loading", "estimated_time": 20}', "application/json", 503)
    with pytest.raises(SeatError, match="HTTP 503: Loading") as caught:
        await ask(server, "ollama:m")
    assert caught.value.retry_after == 20
    too_high = Raw('{"error": "Nein", "max_tokens_allowed": 3000}', "application/json", 400)
    server.script = lambda call: too_high if limit(call) > 3000 else "Fine"
    assert (await ask(server, "ollama:m")).text == "Fine" and limit(server.calls[-1]) == 3000


TEXT = "One\u2028two"
USAGE = {"prompt_tokens": 40, "completion_tokens": 7}
FIRST, SECOND = ({"choices": [{"delta": {"content": piece}}]} for piece in (TEXT[:4], TEXT[4:]))
LAST = {"choices": [{"finish_reason": "stop"}], "usage": USAGE}
WHOLE = {"choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}]}


def lines(*chunks, form="data: {}\n\n"):
    return "".join(form.format(json.dumps(chunk, ensure_ascii=False)) for chunk in chunks)


SHAPES = {
    "bare chunks": lines(FIRST, SECOND, LAST),
    "no blank lines": lines(FIRST, SECOND, LAST, form="data:{}\r\n"),
    "one object a line": lines(FIRST, SECOND, LAST, form="{}\n"),
    "pings as data": "\ufeffdata: ping\n\n" + lines(FIRST, {}, SECOND, LAST) + "data: [DONE]\n\ndata: {",
    "usage in each chunk": lines(FIRST | {"usage": USAGE | {"completion_tokens": 3}}, SECOND, LAST),
    "odd fields": lines(FIRST | {"created": "now", "id": 5, "moderation": 1}, SECOND, LAST),
    "odd reason": lines(FIRST, SECOND, LAST | {"choices": [{"delta": None, "finish_reason": "STOP"}]}),
    "another word for stop": lines(
        FIRST, SECOND, LAST | {"choices": [{"finishReason": "FINISH_REASON_EOT"}]}
    ),
    "null as a word": lines(FIRST, SECOND, LAST, {"choices": [{"finish_reason": "null"}]}),
    "text in parts": lines(
        {
            "choices": [
                {"delta": {"content": [{"type": "reasoning", "text": "Hm"}, TEXT[:2], {"text": TEXT[2:4]}]}}
            ]
        },
        {"choices": [{"delta": {"content": [{"type": "output_text", "text": TEXT[4:]}]}}]},
        LAST,
    ),
    "the whole again": lines(FIRST, SECOND, WHOLE | {"usage": USAGE}),
    "a whole reply after pings": ": ping\n\n" + json.dumps(WHOLE | {"usage": USAGE}, indent=1),
    "a list of chunks": json.dumps([FIRST, SECOND, LAST]),
    "the older field": lines({"choices": [{"text": TEXT}]}, LAST),
    "counts as text": lines(FIRST, SECOND, LAST | {"usage": {name: str(n) for name, n in USAGE.items()}}),
    "only a total": json.dumps(WHOLE | {"usage": {"prompt_tokens": 40, "total_tokens": 47}}),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("stream", [False, True])
async def test_a_reply_of_any_shape_is_read_at_the_first_call(server, name, stream):
    server.script = lambda call: Raw(SHAPES[name], "text/plain")
    reply = await ask(server, "ollama:m", stream=stream)
    assert (reply.text, reply.finish, reply.input_tokens, reply.output_tokens) == (TEXT, "stop", 40, 7)
    assert len(server.calls) == 1


SENTENCE = "Use Postgres, naïvely."


def stream_of(pieces):
    chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
    return Raw(lines(*chunks, LAST), "text/event-stream")


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([SENTENCE[:end] for end in range(len(SENTENCE) + 1)] + [SENTENCE], SENTENCE),
        (["U", "Use", "Use Post", "Use Postgres, na\ufffd", SENTENCE], SENTENCE),
        (["Use Post", SENTENCE[8:], SENTENCE], SENTENCE),
        (["r", "rea", "ready"], "ready"),
        (["ha", "ha"], "haha"),
        (["1", "10"], "110"),
        (["=", "==", "====", "========", "\nTitle"], "===============\nTitle"),
        ([SENTENCE, SENTENCE, " Twice."], f"{SENTENCE}{SENTENCE} Twice."),
    ],
)
async def test_a_streams_repeats_are_dropped_and_a_models_own_are_kept(server, pieces, text):
    server.script, heard = lambda call: stream_of(pieces), Heard()
    assert (await ask(server, "ollama:m", heard)).text == "".join(heard.deltas) == text


async def test_a_repeating_stream_that_changes_its_text_is_not_guessed_at(server):
    server.script = lambda call: stream_of(["U", "Use", "Use Post", "Use Postgres", "Use Kafka"])
    with pytest.raises(SeatError, match="changed text"):
        await ask(server, "ollama:m")


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        ("length", "length"),
        ("abort", "broken"),
        ("insufficient_system_resource", "broken"),
        ("end_of_context", "broken"),
    ],
)
async def test_a_closing_stop_does_not_make_a_cut_off_reply_whole(server, reason, finish):
    cut_off = {"choices": [{"finish_reason": reason}]}
    server.script = lambda call: Raw(lines(FIRST, cut_off, LAST), "text/event-stream")
    reply = await ask(server, "ollama:m")
    assert (reply.finish, reply.closed_cleanly) == (finish, False)


@pytest.mark.parametrize(
    "more", [{"total_tokens": 547}, {"completion_tokens_details": {"reasoning_tokens": 500}}]
)
async def test_thinking_that_is_counted_apart_is_charged(server, more):
    server.script = lambda call: Raw(json.dumps(WHOLE | {"usage": USAGE | more}), "application/json")
    assert (await ask(server, "openai:m")).output_tokens == 507


@pytest.mark.parametrize(
    ("spec", "body"),
    [
        ("ollama:m", ': ping\n\n{"error": {"message": "Out of memory"}}'),
        ("google:m", ': ping\n\n{\n"error": {"code": 500, "message": "Out of memory"}\n}'),
        ("ollama:m", "event: error\ndata: Out of memory\n\n"),
        ("anthropic:m", "event: error\ndata: Out of memory\n\n"),
        ("ollama:m", lines(FIRST, {"choices": [{"error": {"message": "Out of memory"}}]})),
        ("ollama:m", '{"code": 7, "msg": "Out of memory"}'),
    ],
)
async def test_an_error_of_any_shape_is_shown(server, spec, body):
    server.script = lambda call: Raw(body, "text/plain")
    with pytest.raises(SeatError, match="Out of memory"):
        await ask(server, spec)


@pytest.mark.parametrize("spec", ["anthropic:m", "google:m"])
async def test_a_gateway_may_frame_any_wire_as_it_does_openai(server, spec):
    def script(call):
        events = re.sub(r"(?m)^event: .*\n", "", "".join(WIRES[call.wire].stream(call, Say("Fine"))))
        return Raw(f": ping\n\n{events}data: [DONE]\n\n", "text/event-stream")

    server.script = script
    reply = await ask(server, spec)
    assert (reply.text, reply.finish) == ("Fine", "stop")


@pytest.mark.parametrize("left_out", [{0, -2}, {-2}])
async def test_a_gateway_may_leave_usage_out_of_anthropics_wire(server, left_out):
    def script(call):
        events = list(WIRES["anthropic"].stream(call, Say("Fine")))
        for at in left_out:
            events[at] = events[at].replace('"usage"', '"other"')
        return Raw("".join(events), "text/event-stream")

    server.script = script
    reply = await ask(server, "anthropic:m")
    assert (reply.text, reply.finish, reply.output_tokens) == ("Fine", "stop", None)


async def test_a_damaged_chunk_is_never_passed_over(server):
    server.script = lambda call: Raw(lines(FIRST) + 'data: {"choi\n\n' + lines(LAST), "text/event-stream")
    with pytest.raises(Exception, match="not JSON"):
        await ask(server, "ollama:m")
