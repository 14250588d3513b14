"""A page of the history, with what the store alone cannot tell: which runs are stale."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import get_args

from moot.evidence.staleness import Digests
from moot.protocols import PROTOCOLS
from moot.records.errors import UsageError
from moot.records.result import EARNED, Status
from moot.records.text import count
from moot.store.filters import OUTCOMES, UNMARKED, Filter
from moot.store.history import History, Page
from moot.store.runs import Runs, Summary
from moot.store.words import searchable

CHOICES: dict[str, Collection[str]] = {
    "kind": PROTOCOLS,
    "status": get_args(Status),
    "outcome": (*OUTCOMES, UNMARKED),
}
"""The values of each filter that has only a few."""


@dataclass(frozen=True)
class Row:
    run: Summary
    choice: str | None
    """Only where the run earned it."""
    finding: str | None
    """The objection that holds most of the searched words which the question lacks."""
    stale: bool

    def to_dict(self) -> dict[str, object]:
        return self.run.to_dict() | {"choice": self.choice, "stale": self.stale}


def checked_filter(given: Mapping[str, str]) -> Filter:
    """From what a person typed for each of its fields."""
    fields = {name: value.lower() if name in CHOICES else value for name, value in given.items()}
    for name, values in CHOICES.items():
        if fields.get(name) and fields[name] not in values:
            raise UsageError(f"There is no {name} {given[name][:40]!r}. Use one of: {', '.join(values)}.")
    return Filter(**fields)


def extent(page: Page) -> str:
    """Such as "31 to 60 of 214 runs"."""
    runs = count(page.total, "run")
    if len(page.runs) in (0, page.total):
        return runs
    return f"{page.skipped + 1:,} to {page.skipped + len(page.runs):,} of {runs}"


def list_runs(
    runs: Runs,
    wanted: Filter,
    size: int,
    *,
    stale: bool | None = None,
    before: str = "",
    after: str = "",
    skip: int = 0,
    digests: Digests | None = None,
) -> tuple[list[Row], Page]:
    """Blocks. `stale` keeps only the stale runs, or only the others. A server keeps its `digests`."""
    history, digests = History(runs), digests or Digests()
    keys = history.matching(wanted)
    if stale is not None:
        changed = history.stale_among([id for _, id in keys], digests.changed)
        keys = [key for key in keys if (key[1] in changed) == stale]
    page = history.page_of(keys, size, before, after, skip)
    ids = [each.id for each in page.runs]
    if stale is None:
        changed = history.stale_among(ids, digests.changed)
    gists, words, rows = history.gists(ids), wanted.words, []
    for run in page.runs:
        choice, findings = gists.get(run.id, (None, []))
        finding = _best_finding(findings, words, run.question) if words else None
        rows.append(Row(run, choice if run.status in EARNED else None, finding, run.id in changed))
    return rows, page


def _best_finding(findings: list[str], words: list[str], question: str) -> str | None:
    asked = searchable([question])
    unexplained = [word for word in words if word not in asked]

    def held(finding: str) -> int:
        return sum(map(searchable([finding]).__contains__, unexplained))

    best = max(findings, key=held, default="") if unexplained else ""
    return best if held(best) else None
