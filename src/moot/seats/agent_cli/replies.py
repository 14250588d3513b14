"""Read what each agent CLI prints. Banners and warnings may stand around the JSON."""

import json
import re
from contextlib import suppress
from typing import Any

from moot.engine.ports import Completion
from moot.records.text import well_formed
from moot.seats.agent_cli.process import Output


class ReportedError(Exception):
    """The program reported that the model's call failed."""

    def __init__(self, said: object, status: object = None) -> None:
        super().__init__()
        self.said = said
        self.status = status if isinstance(status, int) and 400 <= status < 600 else None


class NoReply(Exception):
    """The program printed neither a reply nor an error in its usual shape."""


def claude(output: Output) -> Completion:
    result = _last([item for item in _objects(output.stdout) if item.get("type") == "result"])
    if result.get("is_error") or result.get("subtype") != "success":
        said = result.get("result") or result.get("errors") or result.get("subtype")
        raise ReportedError(said, result.get("api_error_status"))
    if result.get("stop_reason") == "refusal":
        raise ReportedError({"type": "content_filter", "message": "the model declined to answer"})
    usage, cost = result.get("usage"), result.get("total_cost_usd")
    cached, written = _count(usage, "cache_read_input_tokens"), _count(usage, "cache_creation_input_tokens")
    return Completion(
        text=_text(result.get("result")),
        finish="length" if result.get("stop_reason") == "max_tokens" else "stop",
        input_tokens=_count(usage, "input_tokens") + cached + written or None,
        output_tokens=_count(usage, "output_tokens") or None,
        cached_tokens=cached,
        cache_write_tokens=written,
        cost_usd=float(cost) if isinstance(cost, int | float) and cost > 0 else None,
    )


def codex(output: Output) -> Completion:
    events = _objects(output.stdout)
    last = {str(event.get("type")): event for event in events}
    if failed := last.get("turn.failed"):
        raise ReportedError(_at(failed, "error", "message"))
    said = [_at(event, "item", "text") for event in events if _at(event, "item", "type") == "agent_message"]
    done = last.get("turn.completed")
    if not done and not said:
        # On the way to a reply, an `error` is only a warning.
        raise ReportedError(last["error"].get("message")) if "error" in last else NoReply()
    return Completion(
        text=_text(said[-1]) if said else "",
        finish="stop" if done else "broken",
        input_tokens=_count(done, "usage", "input_tokens") or None,
        output_tokens=_count(done, "usage", "output_tokens") or None,
        cached_tokens=_count(done, "usage", "cached_input_tokens"),
        cache_write_tokens=_count(done, "usage", "cache_write_input_tokens"),
    )


def gemini(output: Output) -> Completion:
    printed = (_objects(output.stderr) if output.exit_code else []) + _objects(output.stdout)
    result = _last([item for item in printed if "response" in item or "error" in item])
    if result.get("error"):
        raise ReportedError(_at(result, "error", "message") or result["error"], _at(result, "error", "code"))
    models = _at(result, "stats", "models")

    def total(name: str) -> int:
        return sum(_count(one, "tokens", name) for one in models.values()) if isinstance(models, dict) else 0

    return Completion(
        text=_text(result.get("response")),
        input_tokens=total("prompt") or None,
        output_tokens=total("candidates") + total("thoughts") or None,
        cached_tokens=total("cached"),
    )


def openclaw(output: Output) -> Completion:
    known = {"ok", "outputs", "result", "payloads"}
    printed = _last([item for item in _objects(output.stdout) if known & item.keys()])
    if printed.get("ok") is False or printed.get("status", "ok") != "ok":
        raise ReportedError(printed.get("error") or printed.get("summary"))
    result = printed.get("result") or printed
    parts = _at(result, "outputs") or _at(result, "payloads")
    parts = parts if isinstance(parts, list) else []
    text = "\n\n".join(filter(None, (_text(_at(p, "text")) for p in parts if not _at(p, "isReasoning"))))
    if any(_at(part, "isError") for part in parts):
        raise ReportedError(text)
    usage = _at(result, "meta", "agentMeta", "usage")
    cached, written = _count(usage, "cacheRead"), _count(usage, "cacheWrite")
    cut = _at(result, "meta", "stopReason") == "length"
    return Completion(
        text=text,
        finish="broken" if _at(result, "meta", "aborted") else "length" if cut else "stop",
        input_tokens=_count(usage, "input") + cached + written or None,
        output_tokens=_count(usage, "output") or None,
        cached_tokens=cached,
        cache_write_tokens=written,
    )


def _objects(text: str) -> list[dict[str, Any]]:
    """The JSON objects that begin a line, alone or in an array."""
    found: list[Any] = []
    decoder, end = json.JSONDecoder(), 0
    for start in (match.start() for match in re.finditer(r"^[{\[]", text, re.MULTILINE)):
        if start >= end:
            with suppress(ValueError, RecursionError):
                value, end = decoder.raw_decode(text, start)
                found += value if isinstance(value, list) else [value]
    return [value for value in found if isinstance(value, dict)]


def _last(objects: list[dict[str, Any]]) -> dict[str, Any]:
    if not objects:
        raise NoReply
    return objects[-1]


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _count(value: Any, *path: str) -> int:
    number = _at(value, *path)
    return number if isinstance(number, int) else 0


def _text(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) else ""
