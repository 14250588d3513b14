"""Keeps an open page up to date, by polling the store, so that it works whichever process drives the run."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Any

from moot.records.errors import StoreError
from moot.report.dossier import Dossier, dossier_of
from moot.report.exports import FORMATS
from moot.report.html import LATER_PARTS, LEADING_PARTS, run_context
from moot.report.progress import DOING, prose_so_far
from moot.store.history import MAX_NOTE_CHARS, History
from moot.store.runs import Runs
from moot.web.rendering import render

PARTS = (*LEADING_PARTS, "actions", "now", *LATER_PARTS, "outcome")
POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 15


def page_context(runs: Runs, dossier: Dossier) -> dict[str, Any]:
    formats = {
        name: each for name, each in FORMATS.items() if name != "sarif" or dossier.result.kind == "review"
    }
    return (
        run_context(dossier)
        | _in_flight(runs, dossier.result.id)
        | {"served": True, "parts": PARTS, "formats": formats, "max_note": MAX_NOTE_CHARS}
    )


def _in_flight(runs: Runs, id: str) -> dict[str, Any]:
    return {"live": runs.live(id), "clock": time.time(), "doing": DOING, "prose_so_far": prose_so_far}


class _Watch:
    """Remembers what one page was sent. The first look holds every part, so a reconnect misses nothing."""

    def __init__(self, runs: Runs, id: str) -> None:
        self._runs, self._history, self._id = runs, History(runs), id
        self._progress: tuple[str, int] | None = None
        self._context: dict[str, Any] = {}
        self._sent: dict[str, str] = {}
        self.running = True

    def changed_parts(self) -> dict[str, str]:
        summary = self._history.find(self._id)
        if not summary:
            self.running = False
            return {}
        progress = summary.status, self._history.turn_count(self._id)
        if progress == self._progress:  # Scoring and laying out the rest waits for a turn to end.
            names: tuple[str, ...] = ("now",)
            self._context |= _in_flight(self._runs, self._id)
        else:
            names, dossier = PARTS, dossier_of(self._runs, self._id)
            self._context = page_context(self._runs, dossier)
            self._progress, self.running = progress, dossier.result.status == "running"
        parts = {name: render(f"parts/{name}.html", self._context) for name in names}
        changed = {name: html for name, html in parts.items() if self._sent.get(name) != html}
        self._sent |= changed
        return changed


async def updates(runs: Runs, id: str) -> AsyncIterator[str]:
    """Server-sent events: `parts`, HTML by name, for as long as the run goes; then `end`."""
    watch, spoke = _Watch(runs, id), time.monotonic()
    yield "retry: 1000\n\n"
    while True:
        try:
            changed = await asyncio.to_thread(watch.changed_parts)
        except StoreError:
            return  # The page says that it has lost touch, and reconnects.
        if changed or time.monotonic() - spoke > KEEP_ALIVE_SECONDS:
            spoke = time.monotonic()
            yield f"event: parts\ndata: {json.dumps(changed)}\n\n"
        if not watch.running:
            yield "event: end\ndata: {}\n\n"
            return
        await asyncio.sleep(POLL_SECONDS)
