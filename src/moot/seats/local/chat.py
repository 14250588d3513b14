"""One streamed exchange with llama.cpp's server."""

import json
import re
from typing import Any

import httpx2

from moot.engine.ports import Completion, Listener, Request
from moot.records.errors import Code, SeatError
from moot.seats.streaming import StreamedReply

SAMPLING = {
    # Low, because a small model's unlikely answers are mostly wrong. At 0, its seats would all say the same.
    "temperature": 0.3,
    "top_p": 0.9,
    "min_p": 0.05,
    # DRY penalises a long repeated run of tokens, which is how small models loop. A penalty on shorter
    # runs, or on single tokens, would alter the numbers and names that a reply copies.
    "repeat_penalty": 1.0,
    "dry_multiplier": 0.8,
    "dry_allowed_length": 12,
    "dry_penalty_last_n": 128,
}
GUIDANCE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
"""JSON on one line. Without `lenient`, one keyword that llguidance lacks would void the whole schema."""
CONTROL_TOKEN = re.compile(r"<\|(\w+)\|>")


async def ask(base_url: str, key: str | None, request: Request, listener: Listener) -> Completion:
    """A cancel closes the connection, at which llama.cpp stops work."""
    body = json.dumps(_body(request), ensure_ascii=False).encode(errors="replace")
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    try:
        # Plain HTTP on loopback: no proxy may see it, and no certificates need loading.
        async with (
            httpx2.AsyncClient(timeout=None, trust_env=False, verify=False) as client,
            client.stream("POST", f"{base_url}/chat/completions", content=body, headers=headers) as response,
        ):
            if response.is_error:
                raise _failure(json.loads(await response.aread())["error"])
            return await _read(httpx2.EventSource(response), listener)
    except httpx2.HTTPError as error:
        raise SeatError(
            Code.SERVER_ERROR,
            "llama.cpp stopped in mid-turn, usually for lack of memory. Free some, or name a smaller model.",
            retryable=True,
        ) from error


def _body(request: Request) -> dict[str, Any]:
    messages = {"system": request.system, "user": request.user}
    body = {
        **SAMPLING,
        # Left whole, a control token in the evidence would end the message that holds it.
        "messages": [
            {"role": role, "content": CONTROL_TOKEN.sub(r"<| \1 |>", text)}
            for role, text in messages.items()
            if text
        ],
        "max_tokens": request.max_tokens,
        "seed": request.seed % 2**31,
        "stream": True,
        "stream_options": {"include_usage": True},
        "return_progress": True,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    if request.schema is not None:
        # Not `response_format`, under which a model may spend its tokens on fences and indentation.
        schema = json.dumps({**request.schema, "x-guidance": GUIDANCE}, ensure_ascii=False)
        body["grammar"] = f"%llguidance {{}}\nstart: %json {schema}"
    return body


async def _read(events: httpx2.EventSource, listener: Listener) -> Completion:
    reply, finish = StreamedReply(listener), None
    usage: dict[str, Any] = {}
    async for sent in events:
        if sent.data == "[DONE]":
            continue
        event = json.loads(sent.data)
        if "error" in event:
            raise _failure(event["error"])
        usage = event.get("usage") or usage
        for choice in event["choices"]:
            finish = choice["finish_reason"] or finish
            reply.add(choice["delta"].get("content") or "")
    return Completion(
        text=reply.whole(),
        finish="stop" if finish == "stop" else "length" if finish == "length" else "broken",
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=usage.get("completion_tokens"),
        cached_tokens=usage.get("prompt_tokens_details", {}).get("cached_tokens", 0),
    )


def _failure(error: dict[str, Any]) -> SeatError:
    if error["type"] == "exceed_context_size_error":
        return SeatError(
            Code.PROMPT_TOO_LARGE,
            f"The prompt has {error['n_prompt_tokens']:,} tokens and the embedded model holds "
            f"{error['n_ctx']:,}. Send less, or raise context_tokens for this seat in the config.",
        )
    message = f"llama.cpp failed: {error['message'][:300]}. If this persists, name another model."
    if error["code"] < 500:
        return SeatError(Code.BAD_REQUEST, message)
    return SeatError(Code.SERVER_ERROR, message, retryable=True)
