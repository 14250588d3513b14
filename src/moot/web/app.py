"""The routes. Handlers that are not `async` run on a thread, so that the store never blocks a run."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from moot.api.host import Host
from moot.records.errors import MootError, UsageError
from moot.report.html import stylesheet
from moot.web import form, outcomes, overviews, runs
from moot.web.guard import MCP_PATH, UPLOAD_PATH
from moot.web.live import Notices
from moot.web.rendering import page

STATIC = Path(__file__).parent / "static"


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
        exception_handlers=dict.fromkeys([MootError, HTTPException, ClientDisconnect], _problem),
    )
    pages.state.host, pages.state.notices = host, Notices()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (mcp if scope["path"] == MCP_PATH else pages)(scope, receive, send)

    return app


def _asset(name: str, media_type: str, before: str = "") -> Route:
    text = before + (STATIC / name).read_text("utf-8")

    async def serve(request: Request) -> Response:
        return Response(text, media_type=media_type)

    return Route(f"/static/{name}", serve)


def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return page("problem.html", error.status_code, problem=error.detail)
    return page("problem.html", 400 if isinstance(error, UsageError) else 500, problem=str(error))
