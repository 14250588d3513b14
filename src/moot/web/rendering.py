"""The page's templates, on top of those that it shares with the export."""

from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse

from moot.api.host import Host
from moot.report.html import environment

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, context: dict[str, Any]) -> str:
    return environment(TEMPLATES).get_template(template).render(context)


def page(template: str, status_code: int = 200, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(render(template, context), status_code)


def host_of(request: Request) -> Host:
    host: Host = request.app.state.host
    return host
