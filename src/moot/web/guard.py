"""The checks in front of every route: Host, Origin, the token and the body's size."""

import hmac
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot.web.signing_in import SIGN_IN_PATH, ask_for_token, on_this_site, tokens_in

MCP_PATH = "/mcp"
UPLOAD_PATH = "/new"
MAX_BODY_MB = 4
MAX_UPLOAD_MB = 25
LOOPBACK = ("localhost", "127.0.0.1", "::1")

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under "no-referrer" a browser would send the page's own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_READS = ("GET", "HEAD")


class Guard:
    def __init__(self, app: ASGIApp, *, token: str, hosts: Iterable[str], port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {*LOOPBACK, *map(host_name, hosts)} - {""}
        # Browsers share cookies between the ports of a host. So each server names its own cookie,
        # and the cookie is not the token.
        self._cookie_name = f"moot-{port}"
        self._cookie = hmac.new(token.encode(), b"page", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        answer = self._check_site(request) or self._check_token(request) or _within_size(request, self._app)
        await answer(scope, receive, send_with_headers)

    def _check_site(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if host_name(host) not in self._hosts:
            return PlainTextResponse(
                "This server does not answer to that host name. Use the address that `moot serve` printed, "
                "or add the name to allow_hosts under [server] in the config.\n",
                403,
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Another site may not call this server. Use its own page.\n", 403)
        return None

    def _check_token(self, request: Request) -> ASGIApp | None:
        if (request.method, request.scope["path"]) == ("POST", SIGN_IN_PATH):
            return _within_size(request, _answering(self._take_token))
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return None
        if request.scope["path"] != MCP_PATH:
            if request.method in _READS and _same(request.query_params.get("token", ""), self._token):
                return self._sign_in(_address_of(request), 303)
            if _same(request.cookies.get(self._cookie_name, ""), self._cookie):
                if request.method in _READS or "origin" in request.headers:
                    return None
                return PlainTextResponse(
                    "A form must come from this server's page. Send it from there.\n", 403
                )
            if "text/html" in request.headers.get("accept", ""):
                return _within_size(request, _answering(_ask_for_token))
        return PlainTextResponse(
            "The token is missing or wrong. Open the address that `moot serve` printed, "
            "or send the header `Authorization: Bearer TOKEN`.\n",
            401,
            {"WWW-Authenticate": "Bearer"},
        )

    async def _take_token(self, request: Request) -> Response:
        """From the page that asks for it. With `resend`, the browser then sends the same form on."""
        target, resend = on_this_site(request.query_params.get("to", "")), "resend" in request.query_params
        async with request.form(max_files=0, max_part_size=MAX_UPLOAD_MB * 10**6) as form:
            if any(_same(each, self._token) for each in tokens_in(str(form.get("token", "")))):
                return self._sign_in(target, 307 if resend else 303)
            return ask_for_token(target, form if resend else None, was_wrong=True)

    def _sign_in(self, target: str, status: int) -> Response:
        """Trades the token for a cookie, so that it leaves the address bar."""
        response = RedirectResponse(target, status)
        response.set_cookie(self._cookie_name, self._cookie, httponly=True, samesite="lax")
        return response


async def _ask_for_token(request: Request) -> Response:
    # Only this server's own page may have a form sent on, and a browser vouches for that with `Origin`.
    if request.method != "POST" or "origin" not in request.headers:
        return ask_for_token(_address_of(request), None, was_wrong="token" in request.query_params)
    async with request.form(max_part_size=MAX_UPLOAD_MB * 10**6) as form:
        return ask_for_token(_address_of(request), form, was_wrong=False)


def _answering(handler: Callable[[Request], Awaitable[Response]]) -> ASGIApp:
    """As an app that reads the request's body, and refuses one that is malformed."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await handler(Request(scope, receive))
        except (MultiPartException, ClientDisconnect):
            response = PlainTextResponse("The form could not be read. Open the page again.\n", 400)
        await response(scope, receive, send)

    return app


def _address_of(request: Request) -> str:
    """Its path and query, without the token."""
    query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    return on_this_site(quote(request.scope["path"]) + f"?{query}" * bool(query))


def _within_size(request: Request, app: ASGIApp) -> ASGIApp:
    megabytes = MAX_UPLOAD_MB if request.scope["path"] in (UPLOAD_PATH, SIGN_IN_PATH) else MAX_BODY_MB
    if int(request.headers.get("content-length", 0)) > megabytes * 10**6:
        return PlainTextResponse(f"The request is over the limit of {megabytes} MB. Send less.\n", 413)
    return RequestBodyLimitMiddleware(app, megabytes * 10**6)  # For a body of no stated length.


def host_name(authority: str) -> str:
    """Without its port, which a tunnel or a container may change. Empty if it is malformed."""
    if authority.count(":") > 1 and "[" not in authority:
        return authority.lower()
    with suppress(ValueError):
        parts = urlsplit(f"//{authority}")
        if parts.netloc == authority and "@" not in authority:
            return parts.hostname or ""
    return ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
