"""The pages about many runs: history and stats."""

import re
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from moot.api.listing import CHOICES, checked_filter, extent, list_runs
from moot.records.errors import UsageError
from moot.report.stats import cost_of, reading_of, stats_of
from moot.web.rendering import host_of, page
from moot.web.wording import without_flags

PAGE_SIZE = 30
DAYS = {"since": "From", "until": "To"}
_STALE = {"": None, "yes": True, "no": False}
_LAYOUT = re.compile(r"```|~~~|\||[-=]+$")
"""A fence, a row of a table, or a rule."""


def history(request: Request) -> Response:
    given = request.query_params
    asked = {
        name: value for name in ("q", *CHOICES, "stale", *DAYS) if (value := given.get(name, "").strip())
    }
    form = {"asked": asked, "choices": CHOICES, "days": DAYS}
    try:
        return page("history.html", **form, problem="", **_found(request, asked))
    except UsageError as error:
        return page("history.html", 400, **form, problem=error.worded(lambda name: f"“{DAYS[name.keyword]}”"))


def _found(request: Request, asked: dict[str, str]) -> dict[str, Any]:
    if asked.get("stale", "") not in _STALE:
        raise UsageError("A run is stale or it is not. Give stale as yes or no.")
    fields = {name: asked.get(name, "") for name in (*CHOICES, *DAYS)}
    rows, found = list_runs(
        host_of(request).runs,
        checked_filter(fields | {"text": asked.get("q", "")}),
        PAGE_SIZE,
        stale=_STALE[asked.get("stale", "")],
        before=request.query_params.get("before", ""),
        after=request.query_params.get("after", ""),
        digests=request.app.state.digests,
    )
    return {
        "rows": rows,
        "opening": _opening,
        "total": found.total,
        "extent": extent(found),
        "newest": found.skipped > PAGE_SIZE and f"/?{urlencode(asked)}",
        "newer": found.newer and f"/?{urlencode(asked | {'after': found.newer})}",
        "older": found.older and f"/?{urlencode(asked | {'before': found.older})}",
    }


def _opening(conclusion: str) -> str:
    """Two lines of it, since the first may be only a heading such as "Recommendation"."""
    lines = (line.strip().lstrip("# ") for line in conclusion[:400].split("\n"))
    return " · ".join([line for line in lines if line and not _LAYOUT.match(line)][:2])


def stats(request: Request) -> Response:
    found = stats_of(host_of(request).runs)
    return page("stats.html", stats=found, reading_of=reading_of, cost_of=cost_of, reworded=without_flags)
