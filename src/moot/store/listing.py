"""The newest runs of one kind, or about one folder."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.store.runs import Runs, Summary

MOST_SEARCHED = 1000
"""Only a run's brief names its folder, and a brief holds all of the evidence."""


class Listing(NamedTuple):
    runs: list[Summary]
    more: bool
    """Older runs were left out, or were not searched."""


def list_runs(runs: Runs, limit: int, *, kind: str | None = None, folder: Path | None = None) -> Listing:
    """`folder` is a resolved path."""
    if folder is None:
        found = runs.newest(limit + 1, kind)
        return Listing(found[:limit], more=len(found) > limit)
    searched = list_runs(runs, MOST_SEARCHED, kind=kind)
    found = list(islice((each for each in searched.runs if _was_about(runs, each.id, folder)), limit + 1))
    return Listing(found[:limit], more=searched.more or len(found) > limit)


def _was_about(runs: Runs, id: str, folder: Path) -> bool:
    try:
        brief = runs.brief(id)
    except UsageError:  # It was deleted a moment ago.
        return False
    return _opened(brief, folder) or any(
        each.path and Path(each.path).is_relative_to(folder) for each in brief.evidence.receipts
    )


def _opened(brief: Brief, folder: Path) -> bool:
    """The folder may be one inside the repository, as where an agent works on one package."""
    return bool(brief.project and folder.is_relative_to(brief.project.path))
