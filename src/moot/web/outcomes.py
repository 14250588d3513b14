"""Marking how a run turned out."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from moot.memory import send_outcome
from moot.store.history import History
from moot.web.rendering import host_of
from moot.web.runs import _run_id, to_run


async def mark(request: Request) -> Response:
    id = await asyncio.to_thread(_run_id, request)
    async with request.form(max_files=0) as form:
        verdict, note = form.get("outcome"), form.get("note")
    history = History(host_of(request).runs)
    await asyncio.to_thread(history.record_outcome, id, str(verdict), None if note is None else str(note))
    if warning := await send_outcome(host_of(request).settings, host_of(request).runs.database, id):
        raise HTTPException(502, f"The mark is kept here, but Open Brain was not told. {warning}")
    return to_run(id)
