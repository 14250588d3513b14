"""Every row of provider faults, on each wire format, streamed and not."""

import asyncio
import json
import socket
import time
from email.utils import formatdate

import pytest

from moot.engine.ports import Request
from moot.records.errors import Code, SeatError
from moot.seats.api import make_seat
from moot.seats.api.dialect import Form
from moot.settings import SeatConfig
from tests.support import vendor_seats
from tests.support.listener import Heard
from tests.support.vendor_seats import ask, eventually, refuse_a_stream, settings_with
from tests.support.vendor_server import Drop, Fail, Hang, Raw, Say

server = vendor_seats.server


@pytest.fixture(params=["openai:m", "anthropic:m", "google:m"])
def spec(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


async def failure(server, spec, answer, **request):
    server.script = lambda call: answer
    with pytest.raises(SeatError) as caught:
        await ask(server, spec, **request)
    forms = len(Form) if caught.value.code is Code.BAD_REQUEST else 1
    assert len(server.calls) == forms, "retries belong to the engine"
    return caught.value


async def test_a_reply_arrives_with_its_usage_and_without_its_thinking(server, spec, stream):
    server.script = lambda call: Say(["Use Postgres. ", "日本語も。"], thinking="let me see", usage=(40, 7))
    heard = Heard()
    reply = await ask(server, spec, heard, system="Rules", stable=("Q", "E"), rest=("R", "T"), stream=stream)
    assert (reply.text, reply.finish, reply.warnings) == ("Use Postgres. 日本語も。", "stop", [])
    assert (reply.input_tokens, reply.output_tokens, reply.cost_usd) == (40, 7, None)
    assert "".join(heard.deltas) == reply.text
    assert "alive" in heard.calls if stream else heard.pings[0] is True
    [call] = server.calls
    assert (call.model, call.system, call.user, call.stream) == ("m", "Rules", "Q\n\nE\n\nR\n\nT", stream)
    assert "temperature" not in json.dumps(call.body)
    assert "8192" in json.dumps(call.body)


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        ('<think>maybe {"position": "A"}</think>\n{"position": "B"}', '{"position": "B"}'),
        ("\n<think>never closed", ""),
        ('{"quote": "strip <think> and </think> tags"}', '{"quote": "strip <think> and </think> tags"}'),
        ("<thin", "<thin"),
    ],
)
async def test_only_a_leading_think_block_is_thinking(server, stream, sent, text):
    server.script = lambda call: sent
    heard = Heard()
    assert (await ask(server, "ollama:qwen3", heard, stream=stream)).text == text
    assert text.startswith("".join(heard.deltas))


@pytest.mark.parametrize("text", ["", None])
async def test_empty_content_is_empty_text(server, spec, stream, text):
    server.script = lambda call: Say(text)
    assert (await ask(server, spec, stream=stream)).text == ""


async def test_a_limit_spent_on_thinking_is_reported_with_its_cost(server, spec, stream):
    server.script = lambda call: Say(None, thinking="so much", finish="length", usage=(10, 8192))
    reply = await ask(server, spec, stream=stream)
    assert (reply.text, reply.finish, reply.output_tokens) == ("", "length", 8192)


async def test_a_reply_with_no_finish_reason_is_broken(server, spec, stream):
    server.script = lambda call: Say("Half of it", finish=None)
    reply = await ask(server, spec, stream=stream)
    assert (reply.text, reply.finish, reply.output_tokens) == ("Half of it", "broken", None)


async def test_a_stream_that_is_dropped_keeps_what_arrived(server, spec):
    server.script = lambda call: Drop("Half of it")
    reply = await ask(server, spec, stream=True)
    assert (reply.text, reply.finish, reply.input_tokens) == ("Half of it", "broken", None)


async def test_no_usage_is_unknown(server, spec, stream):
    server.script = lambda call: Say("Yes", usage=False)
    reply = await ask(server, spec, stream=stream)
    assert (reply.finish, reply.input_tokens, reply.output_tokens) == ("stop", None, None)


@pytest.mark.parametrize(
    ("answer", "code", "retryable", "words"),
    [
        (Fail(401, "Bad key"), Code.AUTH_REQUIRED, False, "_API_KEY"),
        (Fail(400, "API key not valid. Pass a valid one."), Code.AUTH_REQUIRED, False, "_API_KEY"),
        (Fail(402, "Pay up"), Code.NO_CREDIT, False, "Add credit"),
        (Fail(400, "Your credit balance is too low"), Code.NO_CREDIT, False, "Add credit"),
        (Fail(429, "Over quota", code="insufficient_quota"), Code.NO_CREDIT, False, "Add credit"),
        (Fail(404, "Gone"), Code.MODEL_NOT_FOUND, False, "Replace m"),
        (Fail(400, "The model `m` has been retired"), Code.MODEL_NOT_FOUND, False, "Replace m"),
        (Fail(400, "prompt is too long: 210000 tokens"), Code.PROMPT_TOO_LARGE, False, "context_tokens"),
        (Fail(400, "temperature is odd"), Code.BAD_REQUEST, False, "temperature is odd"),
        (Fail(429, "Slow down, or reduce the length"), Code.RATE_LIMITED, True, "Slow down"),
        (Fail(500, "Oops"), Code.SERVER_ERROR, True, "HTTP 500: Oops"),
        (Fail(529, "Overloaded"), Code.SERVER_ERROR, True, "Overloaded"),
        (Fail(200, "Upstream broke"), Code.SERVER_ERROR, True, "Upstream broke"),
        (Fail(200, "Busy", code=429), Code.RATE_LIMITED, True, "Busy"),
        (Fail(200, "Who?", code=401), Code.AUTH_REQUIRED, False, "Who?"),
        (
            Raw("<html><style>p{}</style><p>Sign in</p></html>", "text/html"),
            Code.SERVER_ERROR,
            True,
            ": Sign in.",
        ),
        (Raw("<h1>Bad gateway</h1>", "text/html", 502), Code.SERVER_ERROR, True, "502: Bad gateway."),
        (Raw("", "application/json"), Code.SERVER_ERROR, True, "no message"),
        (Drop(), Code.UNREACHABLE, True, "broke"),
        (Say("No", finish="refused"), Code.REFUSED, False, "declined"),
    ],
    ids=lambda value: value if isinstance(value, Code) else "",
)
async def test_failures_are_classified_once(server, spec, stream, answer, code, retryable, words):
    error = await failure(server, spec, answer, stream=stream)
    assert (error.code, error.retryable) == (code, retryable)
    assert words in str(error)
    if isinstance(answer, Fail) and answer.status >= 400:
        assert not error.billed
    if isinstance(answer, Drop | Say):
        assert error.billed


async def test_an_error_inside_a_stream_is_shown(server, spec):
    body = {"error": {"type": "overloaded_error", "code": 503, "message": "Too busy"}, "type": "error"}
    name = "event: error\n" if spec.startswith("anthropic") else ""
    error = await failure(
        server, spec, Raw(f"{name}data: {json.dumps(body)}\n\n", "text/event-stream"), stream=True
    )
    assert (error.code, error.retryable, error.billed) == (Code.SERVER_ERROR, True, True)
    assert "Too busy" in str(error)


@pytest.mark.parametrize("body", ["{}", '{"choices": [], "content": 3, "candidates": 1}', "data: {]\n\n"])
async def test_nonsense_is_never_a_finished_reply(server, spec, stream, body):
    server.script = lambda call: Raw(body, "application/json")
    try:
        reply = await ask(server, spec, stream=stream)
    except SeatError as error:
        assert error.retryable
    else:
        assert reply.text == ""


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("1.5", 1.5), ("3600", 3600), ("soon", None)])
async def test_retry_after_in_seconds(server, spec, header, seconds):
    assert (await failure(server, spec, Fail(429, headers={"Retry-After": header}))).retry_after == seconds


async def test_retry_after_as_a_date(server, spec):
    date = formatdate(time.time() + 600, usegmt=True)
    assert 500 < (await failure(server, spec, Fail(429, headers={"Retry-After": date}))).retry_after <= 600


@pytest.mark.parametrize("keepalive", [False, True])
async def test_a_hang_is_no_sign_of_life_and_a_cancel_hangs_up(server, spec, stream, keepalive):
    server.script = lambda call: Hang(keepalive)
    seat, heard = make_seat(SeatConfig(model=spec), settings_with(server.env())), Heard()
    if not stream:
        await refuse_a_stream(server, seat)
    task = asyncio.create_task(seat.complete(Request(system="", rest=("Q",)), heard))
    await eventually(lambda: server.calls)
    await asyncio.sleep(0.12)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await eventually(lambda: server.calls[0].disconnected)
    await seat.aclose()
    assert heard.calls == heard.deltas == []


async def test_a_server_that_is_not_running(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(SeatError, match=f"Cannot reach {address}.*ollama serve") as caught:
            await ask(server, "ollama:m", env={"OLLAMA_HOST": address})
    assert (caught.value.code, caught.value.billed) == (Code.UNREACHABLE, False)


async def test_a_prompt_that_the_server_cut_is_warned_of(server):
    server.script = lambda call: Say("Fine", usage=(2051, 1))
    for evidence in ("some plain words " * 5000, "日本語の文章です。" * 3000):
        [warning] = (await ask(server, "ollama:m", stable=(evidence,))).warnings
        assert "2,051" in warning and "cut the prompt" in warning
    padded = ("word" + " " * 60 + "-" * 40 + "\n") * 800
    assert (await ask(server, "ollama:m", stable=(padded,))).warnings == []


@pytest.mark.parametrize(
    ("spec", "mark"), [("anthropic", "cache_control"), ("openai", "prompt_cache_breakpoint")]
)
async def test_the_cache_breakpoint_follows_the_stable_text(server, spec, mark):
    await ask(server, spec, stable=("Question", "Evidence"), rest=("Task",))
    stable, rest = server.calls[0].body["messages"][-1]["content"]
    assert stable["text"] == "Question\n\nEvidence" and mark in stable
    assert rest["text"] == "Task" and mark not in rest

    await ask(server, spec, stable=("Question",), rest=("Task",), sequel=(("A", "Go on"), ("B", "Answer")))
    parts = server.calls[1].body["messages"][-1]["content"]
    assert [(part["text"], mark in part) for part in parts] == [
        ("Question", True),
        ("Task", False),
        ("A\n\nGo on", False),
        ("B\n\nAnswer", True),
    ]


async def test_cached_tokens_are_part_of_the_input(server):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}
    body = {"id": "1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
    body |= {"content": [{"type": "text", "text": "Hi"}], "usage": usage | {"output_tokens": 1}}
    server.script = lambda call: Raw(json.dumps(body), "application/json")
    reply = await ask(server, "anthropic:m", stream=False)
    assert (reply.input_tokens, reply.cached_tokens, reply.cache_write_tokens) == (95, 70, 20)


async def test_an_odd_finish_reason_and_thinking_that_is_counted_apart(server):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Hi"}, "finish_reason": "eos"}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    body["usage"] = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 42}
    server.script = lambda call: Raw(json.dumps(body), "application/json")
    reply = await ask(server, "xai:m", stream=False)
    assert (reply.finish, reply.output_tokens) == ("stop", 32)


@pytest.mark.filterwarnings("error::UserWarning", "ignore::DeprecationWarning")
async def test_a_retiring_model_is_warned_of_in_the_result_alone(server):
    [warning] = (await ask(server, "anthropic:claude-opus-4-5")).warnings
    assert "claude-opus-4-5 is being retired" in warning


async def test_a_large_output_limit_needs_no_stream(server, spec):
    assert (await ask(server, spec, max_tokens=40_000, stream=False)).text == "Hello."
    assert len(server.calls) == 1
