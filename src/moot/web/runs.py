"""One run: its page, its exports, and what can be done to it."""

import asyncio
from contextlib import suppress
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from moot.records.errors import UsageError
from moot.report.dossier import dossier_of
from moot.report.exports import TEXT, format_for
from moot.web.live import Notices, page_context, shown_dossier, updates
from moot.web.rendering import host_of, page
from moot.web.resuming import given_in, refusal_of, resume_context


def show(request: Request) -> Response:
    return _run_page(request, run_id_of(request))


def _run_page(request: Request, id: str, status_code: int = 200, **more: object) -> Response:
    host = host_of(request)
    dossier = shown_dossier(host, id)
    with suppress(UsageError):  # A run can still be read. Resume tells what is wrong with the config.
        host.reload()
    context = page_context(host.runs, notices_of(request), dossier) | resume_context(host, dossier)
    return page("run.html", status_code, **context | more)


def events(request: Request) -> Response:
    stream = updates(host_of(request), notices_of(request), run_id_of(request))
    return StreamingResponse(stream, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def export(request: Request) -> Response:
    """The text alone is for use, so it has its masked values back and its own file's name."""
    host, id = host_of(request), run_id_of(request)
    chosen = format_for(host.runs.summary(id).kind, request.query_params.get("format", "md"))
    dossier = shown_dossier(host, id) if chosen is TEXT else dossier_of(host.runs, id)
    disposition = f'attachment; filename="moot-{id}{chosen.suffix}"'
    if chosen is TEXT and dossier.result.draft_name:
        disposition += f"; filename*=UTF-8''{quote(dossier.result.draft_name, safe='', errors='replace')}"
    return Response(
        chosen.render(dossier), media_type=chosen.media_type, headers={"Content-Disposition": disposition}
    )


async def cancel(request: Request) -> Response:
    id = await asyncio.to_thread(run_id_of, request)
    await host_of(request).cancel(id)
    return to_run(id)


async def resume(request: Request) -> Response:
    """A refusal is shown on the run's own page, with what was typed."""
    host, id = host_of(request), await asyncio.to_thread(run_id_of, request)
    async with request.form(max_files=0) as form:
        try:
            await asyncio.to_thread(host.reload)
            given = given_in(form, host, await asyncio.to_thread(dossier_of, host.runs, id))
            return to_run(await host.resume(id, given, notices_of(request).listener()))
        except UsageError as error:
            return await asyncio.to_thread(_run_page, request, id, 400, refusal=refusal_of(error), typed=form)


def notices_of(request: Request) -> Notices:
    notices: Notices = request.app.state.notices
    return notices


def to_run(id: str) -> Response:
    return RedirectResponse(f"/runs/{id}", 303)


def run_id_of(request: Request) -> str:
    try:
        return host_of(request).runs.resolve(request.path_params["id"])
    except UsageError as error:
        raise HTTPException(404, str(error)) from None
