"""The pages about many runs: history and stats."""

from typing import get_args
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from moot.protocols import PROTOCOLS
from moot.records.errors import UsageError
from moot.records.result import Status
from moot.report.stats import cost_of, reading_of, stats_of
from moot.store.history import MAX_SEARCH_CHARS, UNMARKED, Filter, History, Outcome
from moot.web.rendering import host_of, page

PAGE_SIZE = 30


def history(request: Request) -> Response:
    filters = {
        "kind": tuple(PROTOCOLS),
        "status": get_args(Status),
        "outcome": (*get_args(Outcome), UNMARKED),
    }
    asked = {name: value for name in ("q", *filters) if (value := request.query_params.get(name, "").strip())}
    for name, values in filters.items():
        if name in asked and asked[name] not in values:
            raise UsageError(f"There is no {name} {asked[name][:40]!r}. Use one of: {', '.join(values)}.")
    wanted = Filter(text=asked.get("q", ""), **{name: asked.get(name, "") for name in filters})
    before = request.query_params.get("before", "")
    found = History(host_of(request).runs).page(wanted, PAGE_SIZE, before)
    return page(
        "history.html",
        runs=found.runs,
        asked=asked,
        filters=filters,
        max_search=MAX_SEARCH_CHARS,
        newest=before and f"/?{urlencode(asked)}",
        older=found.older and f"/?{urlencode(asked | {'before': found.older})}",
    )


def stats(request: Request) -> Response:
    return page("stats.html", stats=stats_of(host_of(request).runs), reading_of=reading_of, cost_of=cost_of)
