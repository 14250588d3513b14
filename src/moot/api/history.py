"""Stored runs as results, whether they are finished or not."""

from moot.protocols.scoring import score_unfinished, transcript_of
from moot.records.result import Result, Status
from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs


def open_runs(settings: Settings) -> Runs:
    return Runs(open_database(settings))


def result_of(runs: Runs, id: str) -> Result:
    """The stored result; for a run that is running, or whose process died, what its journal holds so far."""
    running = runs.summary(id).status == "running"
    return runs.result(id) or result_so_far(runs, id, "running" if running else "interrupted")


def result_so_far(runs: Runs, id: str, status: Status) -> Result:
    turns = runs.turns(id)
    return score_unfinished(transcript_of(runs.brief(id), turns, spent=turns), status)


def cancel_run(runs: Runs, id: str) -> None:
    """Whichever process drives the run stops it in a second or so. One that awaits a worker ends now."""
    if lease := runs.ask_to_cancel(id):
        lease.finish(result_so_far(runs, id, "cancelled"))
