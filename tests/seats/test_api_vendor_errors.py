"""Errors in the shapes that single vendors give them, where the status alone would mislead."""

import json

import pytest

from moot.records.errors import Code, SeatError
from tests.support import vendor_seats
from tests.support.vendor_seats import ask
from tests.support.vendor_server import Fail, Raw

server = vendor_seats.server


def error(status, message, **fields):
    body = {"error": {"code": status, "message": message, **fields}}
    return Raw(json.dumps(body), "application/json", status)


def limits(server):
    return [call.body.get("max_tokens") or call.body["max_completion_tokens"] for call in server.calls]


async def failure(server, spec, answer, **request):
    server.script = lambda call: answer
    with pytest.raises(SeatError) as caught:
        await ask(server, spec, **request)
    return caught.value


def over_allowance(status, requested):
    message = f"Request too large for m on tokens per min (TPM): Limit 8000, Requested {requested}."
    return Fail(status, message, code="rate_limit_exceeded")


@pytest.mark.parametrize(("spec", "status"), [("groq:m", 413), ("openai:m", 429)])
async def test_the_output_limit_gives_way_to_a_small_allowance_of_tokens(server, spec, status):
    def script(call):
        requested = 5000 + call.body["max_completion_tokens"]
        return over_allowance(status, requested) if requested > 8000 else "Fine"

    server.script = script
    assert (await ask(server, spec)).text == "Fine"
    assert limits(server) == [8192, 3000]


@pytest.mark.parametrize(("requested", "calls"), [(40_000, 1), (8001, 6)])
async def test_a_prompt_over_the_allowance_is_too_large_and_not_waited_for(server, requested, calls):
    fault = await failure(server, "openai:m", over_allowance(429, requested))
    assert (fault.code, len(server.calls)) == (Code.PROMPT_TOO_LARGE, calls)


async def test_an_allowance_that_is_only_used_up_is_waited_for(server):
    message = "Rate limit reached for m on tokens per min (TPM): Limit 8000, Used 7000, Requested 2000."
    fault = await failure(server, "openai:m", Fail(429, message, code="rate_limit_exceeded"))
    assert (fault.code, fault.retryable, len(server.calls)) == (Code.RATE_LIMITED, True, 1)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("status", "metadata", "code", "retryable"),
    [
        (402, {"limit_source": "openrouter_in_flight_budget"}, Code.RATE_LIMITED, True),
        (402, {"limit_source": "openrouter_credits"}, Code.NO_CREDIT, False),
        (403, {"limit_source": "openrouter_key_limit"}, Code.NO_CREDIT, False),
        (403, {"limit_source": "openrouter_workspace_budget"}, Code.NO_CREDIT, False),
        (403, {"limit_source": [], "raw": None}, Code.AUTH_REQUIRED, False),
        (403, "odd", Code.AUTH_REQUIRED, False),
    ],
)
async def test_openrouter_says_which_limit_was_met(server, stream, status, metadata, code, retryable):
    fault = await failure(server, "openrouter:m", error(status, "No", metadata=metadata), stream=stream)
    assert (fault.code, fault.retryable, fault.billed) == (code, retryable, False)


@pytest.mark.parametrize("wrap", [str, lambda said: json.dumps({"error": {"message": said}})])
@pytest.mark.parametrize(
    ("status", "said", "code"),
    [
        (400, "prompt is too long", Code.PROMPT_TOO_LARGE),
        (429, "m is rate-limited upstream", Code.RATE_LIMITED),
        (502, "insufficient balance", Code.SERVER_ERROR),
    ],
)
async def test_an_error_that_openrouter_passes_on_is_shown(server, wrap, status, said, code):
    answer = error(status, "Provider returned error", metadata={"raw": wrap(said)})
    fault = await failure(server, "openrouter:m", answer)
    assert fault.code == code
    assert f"Provider returned error: {said}." in str(fault)


async def test_a_limit_that_the_provider_behind_openrouter_refuses_is_lowered(server):
    raw = {"error": {"message": "max_tokens must be at most 4096"}}
    refusal = error(400, "Provider returned error", metadata={"raw": raw})
    server.script = lambda call: refusal if call.body["max_tokens"] > 4096 else "Fine"
    assert (await ask(server, "openrouter:m")).text == "Fine"
    assert limits(server) == [8192, 4096]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("period", "code"), [("Minute", Code.RATE_LIMITED), ("Day", Code.NO_CREDIT)])
async def test_google_names_its_quota_and_its_wait_in_the_body(server, stream, period, code):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "14s"},
    ]
    body = {"code": 429, "message": "Check your billing details.", "status": "RESOURCE_EXHAUSTED"}
    answer = Raw(json.dumps({"error": body | {"details": details}}), "application/json", 429)
    fault = await failure(server, "google:m", answer, stream=stream)
    assert (fault.code, fault.retry_after) == (code, 14)


async def test_ollama_asks_for_a_sign_in_and_not_for_a_key(server):
    fault = await failure(server, "ollama:m-cloud", Fail(401, "unauthorized"))
    assert fault.code == Code.AUTH_REQUIRED and "`ollama signin`" in str(fault)
