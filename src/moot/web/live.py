"""Keeps an open page up to date, by polling the store, so that it works whichever process drives the run."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from moot.api.host import Host
from moot.protocols.scoring import score_unfinished, transcript_of
from moot.records.errors import StoreError
from moot.records.events import Event, Notice, OnEvent, RunEnded, RunStarted, TextArrived, TurnEnded
from moot.records.result import Result
from moot.report.dossier import Dossier, dossier_of
from moot.report.exports import formats_for
from moot.report.html import LATER_PARTS, LEADING_PARTS, run_context
from moot.report.progress import doing, prose_so_far
from moot.store.history import History
from moot.store.runs import Runs
from moot.web.rendering import render
from moot.web.resuming import resume_context
from moot.web.wording import without_flags

PARTS = (*LEADING_PARTS, "actions", "now", *LATER_PARTS, "outcome")
POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 15


class Notices:
    """The latest notice, such as a download's progress, of each run that the page started.

    The store has none of these, and a first run would otherwise seem stuck for minutes.
    """

    def __init__(self) -> None:
        self.latest: dict[str, Notice] = {}

    def listener(self) -> OnEvent:
        id = ""

        def hear(event: Event) -> None:
            nonlocal id
            if isinstance(event, RunStarted):
                id = event.id
            elif isinstance(event, Notice) and id:
                self.latest[id] = event
            elif isinstance(event, TextArrived | TurnEnded | RunEnded):
                self.latest.pop(id, None)

        return hear


def shown_dossier(host: Host, id: str) -> Dossier:
    """Unlike an export, the page shows a draft with its masked values."""
    dossier = dossier_of(host.runs, id)
    return replace(dossier, result=host.restored(_without_old_errors(host.runs, dossier)))


def _without_old_errors(runs: Runs, dossier: Dossier) -> Result:
    """While a run goes, a failure is no news once its seat is answering again, as after a resume."""
    result = dossier.result
    if result.status != "running" or not any(turn.error for turn in result.rounds):
        return result
    spent, answering = runs.turns(result.id), _answering(runs, result.id)
    latest = {turn.seat: turn for turn in spent}
    answering |= {seat for seat, turn in latest.items() if not turn.error}
    turns = [turn for turn in result.rounds if not (turn.error and turn.seat in answering)]
    return score_unfinished(transcript_of(dossier.brief, turns, spent), "running")


def _answering(runs: Runs, id: str) -> set[str]:
    return {turn.seat for turn in runs.live(id)}


def page_context(runs: Runs, notices: Notices, dossier: Dossier) -> dict[str, Any]:
    formats = formats_for(dossier.result.kind)
    return (
        run_context(dossier)
        | _in_flight(runs, notices, dossier.result.id)
        | {"served": True, "parts": PARTS, "formats": formats}
        | {"doing": doing, "prose_so_far": prose_so_far, "reworded": without_flags}
    )


def _in_flight(runs: Runs, notices: Notices, id: str) -> dict[str, Any]:
    return {"live": runs.live(id), "notice": notices.latest.get(id), "clock": time.time()}


class _OpenPage:
    """Remembers what one page was sent. The first look holds every part, so a reconnect misses nothing."""

    def __init__(self, host: Host, notices: Notices, id: str) -> None:
        self._host, self._notices = host, notices
        self._runs, self._history, self._id = host.runs, History(host.runs), id
        self._progress: tuple[str, int, set[str]] | None = None
        self._context: dict[str, Any] = {}
        self._sent: dict[str, str] = {}
        self.running = True

    def changed_parts(self) -> dict[str, str]:
        summary = self._history.find(self._id)
        if not summary:
            self.running = False
            return {}
        progress = summary.status, self._history.turn_count(self._id), _answering(self._runs, self._id)
        if progress == self._progress:  # Scoring and laying out the rest waits for a turn to begin or end.
            names: tuple[str, ...] = ("now",)
            self._context |= _in_flight(self._runs, self._notices, self._id)
        else:
            names, dossier = PARTS, shown_dossier(self._host, self._id)
            self._context = page_context(self._runs, self._notices, dossier)
            self._context |= resume_context(self._host, dossier)
            self._progress, self.running = progress, dossier.result.status == "running"
        parts = {name: render(f"parts/{name}.html", self._context) for name in names}
        changed = {name: html for name, html in parts.items() if self._sent.get(name) != html}
        self._sent |= changed
        return changed


async def updates(host: Host, notices: Notices, id: str) -> AsyncIterator[str]:
    """Server-sent events: `parts`, HTML by name, for as long as the run goes; then `end`."""
    page, last_sent = _OpenPage(host, notices, id), time.monotonic()
    yield "retry: 1000\n\n"
    while True:
        try:
            changed = await asyncio.to_thread(page.changed_parts)
        except StoreError:
            return  # The page says that it has lost touch, and reconnects.
        if changed or time.monotonic() - last_sent > KEEP_ALIVE_SECONDS:
            last_sent = time.monotonic()
            yield f"event: parts\ndata: {json.dumps(changed)}\n\n"
        if not page.running:
            yield "event: end\ndata: {}\n\n"
            return
        await asyncio.sleep(POLL_SECONDS)
