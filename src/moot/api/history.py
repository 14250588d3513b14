"""Stored runs as results, whether they are finished or not."""

from moot.judging.score import score_unfinished
from moot.judging.transcript import Transcript
from moot.records.result import Result
from moot.store.runs import Runs


def result_of(runs: Runs, id: str) -> Result:
    """The stored result; for a run that is running, or whose process died, what its journal holds so far."""
    running = runs.summary(id).status == "running"
    if stored := runs.result(id):
        return stored
    turns = runs.turns(id)
    return score_unfinished(Transcript(runs.brief(id), turns), "running" if running else "interrupted", turns)
