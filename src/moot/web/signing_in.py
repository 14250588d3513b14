"""The page that asks a browser for the token. It carries what a refused form held, and sends it on."""

from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, quote, urlencode

from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile
from starlette.responses import Response

from moot.report.html import style_digest, stylesheet
from moot.web.rendering import page

SIGN_IN_PATH = "/sign-in"
LOST_FILES = "lost_files"
"""A page cannot carry a file, so it carries the file's name in this field."""
STATIC = Path(__file__).parent / "static"


def ask_for_token(target: str, form: FormData | None, *, was_wrong: bool) -> Response:
    """`target` is where the browser was going, and `form` what it was sending there."""
    carried = [
        (name, value) for name, value in (form or FormData()).multi_items()
        if isinstance(value, str) and name not in ("token", LOST_FILES)
    ]  # fmt: skip
    carried += [(LOST_FILES, name) for name in names_of_uploads(form or FormData())]
    query = {"to": target} | ({} if form is None else {"resend": "yes"})
    style, digest = _style()
    response = page(
        "sign_in.html",
        401,
        action=f"{SIGN_IN_PATH}?{urlencode(query)}",
        carried=carried,
        was_wrong=was_wrong,
        style=Markup(style),
    )
    response.headers["WWW-Authenticate"] = "Bearer"
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
    return response


def tokens_in(typed: str) -> list[str]:
    """What may be the token: the text itself, or that in an address which was pasted whole."""
    return [typed.strip(), *parse_qs(typed.strip().partition("?")[2]).get("token", [])]


def on_this_site(target: str) -> str:
    """An address that starts with two slashes, or with a backslash, would be another site."""
    return "/" + quote(target.lstrip("/"), safe="/?&=%+")


def names_of_uploads(form: FormData) -> list[str]:
    """Those that it holds, or that it held before the sign-in."""
    uploads = [value.filename for _, value in form.multi_items() if isinstance(value, UploadFile)]
    return [name for name in (*uploads, *form.getlist(LOST_FILES)) if name and isinstance(name, str)]


@cache
def _style() -> tuple[str, str]:
    """It goes in the page, since the stylesheet too needs the token."""
    style = stylesheet() + (STATIC / "style.css").read_text("utf-8")
    return style, style_digest(style)
