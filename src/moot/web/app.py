"""The routes. Handlers that are not `async` run on a thread, so that the store never blocks a run."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from moot.api.host import Host
from moot.evidence.staleness import Digests
from moot.records.errors import MootError
from moot.report.html import stylesheet
from moot.web import form, outcomes, overviews, runs
from moot.web.guard import MCP_PATH, UPLOAD_PATH
from moot.web.live import Notices
from moot.web.rendering import page
from moot.web.signing_in import STATIC
from moot.web.wording import in_page_words, status_of, without_flags

_CURES = {
    "Not Found": "Check the address, or find the run in the history.",
    "Method Not Allowed": "This address is for a button. Open the run, and press it there.",
}


def routes() -> list[Route]:
    return [
        Route("/", overviews.history),
        Route("/stats", overviews.stats),
        Route(UPLOAD_PATH, form.show),
        Route(UPLOAD_PATH, form.start, methods=["POST"]),
        Route("/runs/{id}", runs.show),
        Route("/runs/{id}/events", runs.events),
        Route("/runs/{id}/export", runs.export),
        Route("/runs/{id}/cancel", runs.cancel, methods=["POST"]),
        Route("/runs/{id}/resume", runs.resume, methods=["POST"]),
        Route("/runs/{id}/outcome", outcomes.mark, methods=["POST"]),
        _asset("style.css", "text/css", before=stylesheet() + form.hiding_rules()),
        _asset("page.js", "text/javascript"),
        _asset("forms.js", "text/javascript"),
        _asset("icon.svg", "image/svg+xml"),
    ]


def build_app(host: Host, mcp: ASGIApp) -> ASGIApp:
    pages = Starlette(
        routes=routes(),
        exception_handlers=dict.fromkeys([MootError, HTTPException, ClientDisconnect], _problem)
        | {Exception: _unforeseen},
    )
    pages.state.host, pages.state.notices = host, Notices()
    pages.state.digests = Digests()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (mcp if scope["path"] == MCP_PATH else pages)(scope, receive, send)

    return app


def _asset(name: str, media_type: str, before: str = "") -> Route:
    text = before + (STATIC / name).read_text("utf-8")

    async def serve(request: Request) -> Response:
        return Response(text, media_type=media_type)

    return Route(f"/static/{name}", serve)


def _unforeseen(request: Request, error: Exception) -> Response:
    """The server goes on to log it."""
    problem = "A stored run is damaged, or moot has a fault. The terminal of `moot serve` shows the details."
    return page("problem.html", 500, heading="That did not work", problem=problem, run=None)


def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, problem = error.status_code, without_flags(error.detail)
        problem = _CURES.get(problem, problem)
    else:
        status, problem = status_of(error), in_page_words(error)
    heading = "There is no such page" if status == 404 else "That did not work"
    run = request.path_params.get("id") if status in (400, 405) else None
    return page("problem.html", status, heading=heading, problem=problem, run=run)
