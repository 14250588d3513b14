"""The form that starts a run. It seats only the owner's models, and reads no file of the server."""

import asyncio
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from moot.api.access import check_seats, owners_seats
from moot.api.host import Host
from moot.api.material import Sources
from moot.api.panel import panel_specs
from moot.records.brief import Kind
from moot.records.errors import UsageError
from moot.store.history import History
from moot.web.guard import MAX_UPLOAD_MB
from moot.web.rendering import host_of, page
from moot.web.runs import notices_of, to_run

PASTED = "pasted.txt"

_SHARED = ("context", "criteria", "follow", "recall", "timeout", "budget")
_FIELDS: dict[Kind, tuple[str, ...]] = {
    "debate": (*_SHARED, "rounds", "options", "quick"),
    "refine": (*_SHARED, "rounds", "draft"),
    "review": (*_SHARED, "fail_on"),
    "challenge": (*_SHARED, "rounds", "options", "thoughts"),
}
"""A browser also sends the hidden fields of the other protocols."""
_ONE_A_LINE = ("criteria", "options")


def show(request: Request) -> Response:
    return _form(host_of(request), FormData(request.query_params))


async def start(request: Request) -> Response:
    host = host_of(request)
    async with request.form(max_part_size=MAX_UPLOAD_MB * 10**6) as form:
        try:
            kind = _kind(form)
            options = _options(kind, form)
            check_seats(options, host.settings, host.models, vendors=False)
            sources = Sources(uploads=await _uploads(form), within=[])
            listener = notices_of(request).listener()
            return to_run(await host.start(kind, _text(form, "question"), options, sources, listener))
        except UsageError as error:
            return await asyncio.to_thread(_form, host, form, str(error))


def _form(host: Host, form: FormData, problem: str = "") -> Response:
    follow = _text(form, "follow").replace("\0", "")
    return page(
        "new.html",
        400 if problem else 200,
        problem=problem,
        typed=lambda name: _text(form, name),
        kind=_text(form, "kind") if _text(form, "kind") in _FIELDS else "debate",
        seats=owners_seats(host.settings, host.models),
        chosen=form.getlist("models"),
        defaults={kind: panel_specs(kind, host.models, host.settings) for kind in _FIELDS},
        earlier=History(host.runs).find(follow) if follow else None,
        max_upload_mb=MAX_UPLOAD_MB,
    )


def _text(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def _kind(form: FormData) -> Kind:
    for kind in _FIELDS:
        if kind == _text(form, "kind"):
            return kind
    raise UsageError(f"The protocol is missing or unknown. Choose one of: {', '.join(_FIELDS)}.")


def _options(kind: Kind, form: FormData) -> dict[str, Any]:
    """Numbers and ticks stay text here: the API checks and converts them."""
    options: dict[str, Any] = {"models": [each for each in form.getlist("models") if isinstance(each, str)]}
    for name in _FIELDS[kind]:
        if (text := _text(form, name)).strip():
            options[name] = (
                [line for line in text.split("\n") if line.strip()] if name in _ONE_A_LINE else text
            )
    return options


async def _uploads(form: FormData) -> list[tuple[str, bytes]]:
    files = [each for each in form.getlist("files") if isinstance(each, UploadFile) and each.filename]
    uploads = [(each.filename or "", await each.read()) for each in files]
    if (pasted := _text(form, "evidence")).strip():
        uploads.append((PASTED, pasted.encode()))
    return uploads
