"""Stored runs as results, whether they are finished or not."""

from moot.records.result import Result
from moot.store.runs import Runs


def result_of(runs: Runs, id: str) -> Result:
    """The stored result; for a run that is running, or whose process died, what its journal holds so far."""
    running = runs.summary(id).status == "running"
    return runs.result(id) or runs.so_far(id, "running" if running else "interrupted")
