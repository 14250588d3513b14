"""One run: its page, its exports, and what can be done to it."""

import asyncio
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from moot.api.access import check_replacements
from moot.api.replacing import replacements_in
from moot.records.errors import UsageError
from moot.report.dossier import dossier_of
from moot.report.exports import format_named
from moot.web.live import Notices, page_context, resume_context, shown_dossier, updates
from moot.web.rendering import host_of, page


def show(request: Request) -> Response:
    host = host_of(request)
    dossier = shown_dossier(host, _run_id(request))
    with suppress(UsageError):  # A run can still be read. Resume tells what is wrong with the config.
        host.reload()
    context = page_context(host.runs, notices_of(request), dossier) | resume_context(host, dossier)
    return page("run.html", **context)


def events(request: Request) -> Response:
    stream = updates(host_of(request), notices_of(request), _run_id(request))
    return StreamingResponse(stream, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def export(request: Request) -> Response:
    id, chosen = _run_id(request), format_named(request.query_params.get("format", "md"))
    return Response(
        chosen.render(dossier_of(host_of(request).runs, id)),
        media_type=chosen.media_type,
        headers={"Content-Disposition": f'attachment; filename="moot-{id}{chosen.suffix}"'},
    )


async def cancel(request: Request) -> Response:
    id = await asyncio.to_thread(_run_id, request)
    await host_of(request).cancel(id)
    return to_run(id)


async def resume(request: Request) -> Response:
    host, id = host_of(request), await asyncio.to_thread(_run_id, request)
    async with request.form(max_files=0) as form:
        budget, swaps = form.get("budget") or None, [each for each in form.getlist("replace") if each]
    await asyncio.to_thread(host.reload)
    brief = await asyncio.to_thread(host.runs.brief, id)
    specs = replacements_in(brief, swaps)
    check_replacements(brief, specs.values(), host.settings, host.models, vendors=False)
    given = {"budget": budget, "replace": specs}
    return to_run(await host.resume(id, given, notices_of(request).listener()))


def notices_of(request: Request) -> Notices:
    notices: Notices = request.app.state.notices
    return notices


def to_run(id: str) -> Response:
    return RedirectResponse(f"/runs/{id}", 303)


def _run_id(request: Request) -> str:
    try:
        return host_of(request).runs.resolve(request.path_params["id"])
    except UsageError as error:
        raise HTTPException(404, str(error)) from None
