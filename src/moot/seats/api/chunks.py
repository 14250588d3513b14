"""A reply, streamed or whole, as the well-formed stream that an SDK expects.

Each OpenAI-style chunk is built anew from the few fields that moot reads, so that nothing else can do harm.
"""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2

from moot.seats.api.repeats import NewText, Rewritten
from moot.seats.vendors import Wire

ENDED = re.compile(
    r"(stop|eos|eot|end|completed?|finished|done|normal)"
    r"(_(of_)?(token|turn|sequence|sentence|text|message|response|generation))?"
)
CUT_OFF = re.compile(r"(max|model)_\w*(tokens|length)")
"""Other servers' words for `stop` and `length`. Any other reason leaves the reply unfinished."""
TEXTS = ("content", "reasoning", "reasoning_content")
BESIDE_THE_TEXT = ("reasoning", "reasoning_content", "refusal")
DONE = b"[DONE]"


def event(data: object, name: str = "") -> bytes:
    return (f"event: {name}\n" * bool(name) + f"data: {json.dumps(data)}\n\n").encode()


async def mended_stream(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    finished, has_text, texts = None, False, {name: NewText() for name in TEXTS}
    try:
        async for said in _objects(pieces):
            chunk = mended_chunk(said, has_text=has_text)
            for choice in chunk.get("choices", ()):
                if choice["finish_reason"] == "stop" and finished:
                    choice["finish_reason"] = finished  # Some gateways close every stream with a "stop".
                finished = choice["finish_reason"] or finished
                has_text |= bool(choice["delta"].get("content"))
                _drop_repeats(choice["delta"], texts, is_last=bool(finished))
            yield event(chunk)
    except Rewritten:
        yield event({"error": {"message": "the stream changed text that it had already sent"}})
    except httpx2.TransportError:
        if not finished:  # Otherwise the server only hung up rudely.
            raise


def _drop_repeats(delta: dict[str, Any], texts: dict[str, NewText], *, is_last: bool) -> None:
    for name, text in texts.items():
        if new := text.added_by(delta.pop(name, "")) + (text.at_the_end() if is_last else ""):
            delta[name] = new


async def reframed_stream(pieces: AsyncIterator[bytes], wire: Wire) -> AsyncIterator[bytes]:
    """The same objects, without a gateway's keep-alives."""
    async for said in _objects(pieces):
        yield _for_anthropic(said) if wire == "anthropic" else event(said)


def _for_anthropic(said: dict[str, Any]) -> bytes:
    """Its SDK reads only events that have a name, and falls over where usage is left out."""
    name = str(said.get("type", "error"))
    counted = {"message_start": _table(said.get("message")), "message_delta": said}.get(name)
    if counted is not None and not counted.get("usage"):
        counted["usage"] = {"output_tokens": 0} | ({"input_tokens": 0} if name == "message_start" else {})
    return event(said, name)


async def _objects(pieces: AsyncIterator[bytes]) -> AsyncIterator[dict[str, Any]]:
    """Not a parser of server-sent events, whose blank lines and field names some servers leave out."""
    data, is_error = b"", False
    async for line in _lines(pieces):
        field, _, value = line.partition(b":")
        if field in (b"event", b"error"):
            is_error = field == b"error" or value.strip() == b"error"
        if field in (b"", b"event", b"id", b"retry"):
            continue
        if field not in (b"data", b"error"):
            value = line
        if value.strip() == DONE:
            break
        if not (data or value.lstrip().startswith(b"{")):
            if is_error:
                yield {"error": {"message": value.decode(errors="replace").strip()}}
            continue  # A keep-alive.
        data += value
        try:
            said = json.loads(data)
        except ValueError:
            continue  # It may go on in the next line.
        data = b""
        yield {"error": said} if is_error and "error" not in said else said
    if data:
        yield {"error": {"message": "a part of the stream is not JSON"}}


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Of bytes, since a text's lines would also end at a U+2028 inside a reply."""
    rest = b""
    async for piece in pieces:
        *lines, rest = (rest + piece).replace(b"\r", b"\n").split(b"\n")
        for line in lines:
            yield line
    yield rest


def mended_chunk(said: dict[str, Any], *, has_text: bool = False) -> dict[str, Any]:
    """With `has_text`, a whole `message` only repeats what has been streamed."""
    choices = said.get("choices")
    choice = _table(choices[0] if isinstance(choices, list) and choices else None)
    usage = _usage(_table(said.get("usage") or choice.get("usage")))
    is_only_words = not ("choices" in said or usage) and (said.get("message") or said.get("detail"))
    if error := said.get("error") or choice.get("error") or (is_only_words and said):
        return {"error": error if isinstance(error, dict) else {"message": str(error)}}
    delta = _written(choice.get("delta")) or _written({"content": choice.get("text")})
    mended = {
        "index": 0,
        "delta": delta or ({} if has_text else _written(choice.get("message"))),
        "finish_reason": _finish_reason(choice),
    }
    return {"choices": [mended], "usage": usage}


def _finish_reason(choice: dict[str, Any]) -> str | None:
    said = choice.get("finish_reason", choice.get("finishReason", choice.get("stop_reason")))
    reason = str(said or "").lower().removeprefix("finish_reason_")
    if reason in ("", "null", "none", "unspecified"):
        return None
    return "stop" if ENDED.fullmatch(reason) else "length" if CUT_OFF.fullmatch(reason) else reason


def _written(message: object) -> dict[str, Any]:
    fields = _table(message)
    written = {name: str(fields[name]) for name in BESIDE_THE_TEXT if fields.get(name)}
    content = fields.get("content")
    if type(content) in (dict, int, float):  # The server has read the model's text as JSON.
        content = json.dumps(content, ensure_ascii=False)
    elif isinstance(content, list):
        texts = [_text_in(part) for part in content]
        if None in texts:
            written.setdefault("reasoning", "…")  # Only a sign of life, as all thinking is.
        content = "".join(filter(None, texts))
    return written | {"content": str(content)} if content else written


def _text_in(part: object) -> str | None:
    """None for a part that is no text of the reply, such as thinking."""
    if isinstance(part, dict) and part.get("type", "text") in ("text", "output_text"):
        part = part.get("text")
    return part if isinstance(part, str) else None


def _usage(usage: dict[str, Any]) -> dict[str, Any] | None:
    if not (read := _count(usage, "prompt_tokens", "input_tokens")):
        return None
    written = _count(usage, "completion_tokens", "output_tokens")
    # Some servers bill thinking but leave it out of that count.
    if (thought := _count(_table(usage.get("completion_tokens_details")), "reasoning_tokens")) > written:
        written += thought
    written = max(written, _count(usage, "total_tokens") - read)
    details = {name: value for name, value in usage.items() if isinstance(value, dict)}
    return details | {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _count(table: dict[str, Any], *names: str) -> int:
    """The first of these fields that holds a count, as a number or as text."""
    texts = (str(table.get(name)).removesuffix(".0") for name in names)
    return next((int(text) for text in texts if text.isdecimal()), 0)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
