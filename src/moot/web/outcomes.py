"""Marking how a run turned out.

The form sends back the note that it was showing, as `seen`. A note that was left alone is then not written,
and one that was edited takes the place only of the note that its writer saw.
"""

import asyncio

from starlette.requests import Request
from starlette.responses import Response

from moot.memory import send_outcome
from moot.records.errors import MootError
from moot.report.text import plain
from moot.store.history import CLEAR, History, NoteChanged, tidy_note
from moot.store.runs import Runs
from moot.web.rendering import host_of, page
from moot.web.runs import run_id_of, to_run
from moot.web.wording import in_page_words, status_of

_CHANGED = "The note was changed after this page was opened, so nothing has been changed now."


async def mark(request: Request) -> Response:
    host, id = host_of(request), await asyncio.to_thread(run_id_of, request)
    async with request.form(max_files=0) as form:
        verdict, note = str(form.get("outcome")), tidy_note(str(form.get("note", "")))
        # A program sends no `seen`, and means its note. A page without it is from release 0.1.0.
        unseen = None if "authorization" in request.headers else ""
        seen = tidy_note(str(form["seen"])) if "seen" in form else unseen
    try:
        await asyncio.to_thread(_record, host.runs, id, verdict, note, seen)
        warning = await send_outcome(host.settings, host.runs.database, id)
    except NoteChanged:
        return await asyncio.to_thread(_both_notes, host.runs, id, "" if note == seen else note)
    except MootError as error:
        problem, status = in_page_words(error), status_of(error)
    else:
        if not warning:
            return to_run(id)
        problem = (
            f"The mark is {'cleared' if verdict == CLEAR else 'kept'} here, but Open Brain was not told."
        )
        problem, status, seen = f"{problem} {warning}", 502, None
    return await asyncio.to_thread(_again, host.runs, id, problem, status, note, seen)


def _record(runs: Runs, id: str, verdict: str, note: str, seen: str | None) -> None:
    stored = runs.summary(id).outcome_note or ""
    replacing = stored if seen == tidy_note(plain(stored)) else seen  # A page spells control codes out.
    is_edited = verdict != CLEAR and note != (seen or "")
    History(runs).record_outcome(id, verdict, note if is_edited else None, replacing=replacing)


def _both_notes(runs: Runs, id: str, typed: str) -> Response:
    stored = runs.summary(id).outcome_note or ""
    holds = (
        "the saved note and then yours" if stored and typed else "your note" if typed else "the note as it is"
    )
    problem = f"{_CHANGED} The box holds {holds}. Check it, and press the button again."
    return _again(runs, id, problem, 409, "\n\n".join(filter(None, [stored, typed])), stored)


def _again(runs: Runs, id: str, problem: str, status: int, note: str, seen: str | None) -> Response:
    """The form by itself, with what was typed. With no `seen`, it has now seen the stored note."""
    run = runs.summary(id)
    seen = (run.outcome_note or "") if seen is None else seen
    return page("outcome.html", status, run=run, problem=problem, note=note, seen=seen)
