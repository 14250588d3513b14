"""Progress on stderr: a live view in a terminal, plain lines anywhere else."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from moot.cli.output import in_github_actions, tell
from moot.records.events import Event, Notice, OnEvent
from moot.report.inert import inert
from moot.report.progress import describe


@contextmanager
def progress_display() -> Iterator[OnEvent]:
    if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        from moot.cli.live import LiveView

        with LiveView() as view:
            yield view.show
    else:
        yield _PlainLines().show


class _PlainLines:
    def __init__(self) -> None:
        self._tenths: dict[str, int] = {}

    def show(self, event: Event) -> None:
        if isinstance(event, Notice) and event.done is not None and event.total:
            tenths = 10 * event.done // event.total
            if self._tenths.get(event.text) != tenths:
                self._tenths[event.text] = tenths
                tell(f"{event.text} {tenths * 10}%")
        elif line := describe(event):
            tell(inert(line) if in_github_actions() else line)
