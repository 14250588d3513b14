"""The live view: finished turns scroll away above, and those in flight show their text as it arrives."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from moot.cli.output import tell
from moot.protocols import all_steps
from moot.records.events import (
    Event,
    LookedUp,
    Notice,
    Retrying,
    RunStarted,
    TextArrived,
    TurnEnded,
    TurnStarted,
)
from moot.report.coverage import unseen_in
from moot.report.lookups import summary_of
from moot.report.progress import describe, doing, gist, prose_so_far, seat_with_roles, step_label, time_taken
from moot.report.text import one_line

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "bright_cyan", "bright_magenta", "bright_green")
_MOST_TEXT_LINES = 3
_TAIL_CHARS = 1500


@dataclass
class _RunningTurn:
    turn: TurnStarted
    since: float = field(default_factory=time.monotonic)
    spinner: Spinner = field(default_factory=lambda: Spinner("dots"))
    text: str = ""


class LiveView:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._flights: dict[str, _RunningTurn] = {}
        self._downloads: dict[str, Notice] = {}
        self._colours: dict[str, str] = {}
        self._told: set[str] = set()
        self._step_width = max(len(step.doing) for step in all_steps().values()) + 1
        self._since = time.monotonic()
        self._live = Live(
            console=self._console,
            get_renderable=self._render,
            transient=True,
            refresh_per_second=6,
            redirect_stdout=False,
        )

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # The terminal may have been closed.
            self._live.stop()
        if self._colours:
            tell("")

    def show(self, event: Event) -> None:
        match event:
            case RunStarted():
                self._started(event)
            case TurnStarted():
                self._flights[event.name] = _RunningTurn(event)
            case TextArrived() if event.name in self._flights:
                self._flights[event.name].text += event.text
            case TurnEnded():
                self._ended(event)
            case Notice(done=int(done), total=int(total)):
                self._downloads[event.text] = event
                if done >= total:
                    del self._downloads[event.text]
            case LookedUp():
                line = Text.assemble(
                    "  ", self._seat(event.seat), (one_line(summary_of(event.lookups)), "dim")
                )
                self._console.print(line, no_wrap=True, overflow="ellipsis")
            case Notice() | Retrying():
                self._console.print(Text(describe(event) or "", "yellow"))

    def _started(self, event: RunStarted) -> None:
        self._colours = {
            each.name: _COLOURS[index % len(_COLOURS)] for index, each in enumerate(event.members)
        }
        self._console.print(Text.assemble((f"moot {event.kind} ", "bold"), (event.id, "dim")))
        for member in event.members:
            self._console.print(
                Text(f"  {one_line(seat_with_roles(member.name, event.roles))}", self._colours[member.name])
            )
        self._console.print()

    def _ended(self, event: TurnEnded) -> None:
        turn = event.turn
        self._flights.pop(turn.name, None)
        if event.repeats_fault:
            return
        line = Text.assemble(
            ("✗ ", "red") if turn.error else ("✓ ", "green"),
            self._seat(turn.seat),
            f"{step_label(turn.step, turn.round, turn.part):<{self._step_width}}",
            (f"{time_taken(event):>7}  ", "dim"),
            (one_line(gist(turn)), "red" if turn.error else ""),
        )
        self._console.print(line, no_wrap=not turn.error, overflow=None if turn.error else "ellipsis")
        unseen = one_line(f"{turn.seat} {unseen_in(turn)}")
        if turn.unseen and unseen not in self._told:
            self._told.add(unseen)
            self._console.print(Text(f"  {unseen}", "yellow"))

    def _seat(self, name: str) -> tuple[str, str]:
        width = max(map(len, [*self._colours, "entailment"]))
        return f"{one_line(name):<{width}}  ", self._colours.get(name, "dim")

    def _render(self) -> RenderableType:
        """Called from rich's own thread, so it works on copies."""
        flights, console = list(self._flights.values()), self._console
        parts: list[RenderableType] = [_download(notice) for notice in list(self._downloads.values())]
        lines = min(_MOST_TEXT_LINES, (console.height - 3) // max(len(flights), 1) - 1)
        fitting = max(console.height - 3, 1)
        for flight in flights[:fitting]:
            seconds = time.monotonic() - flight.since
            flight.spinner.update(
                text=Text.assemble(
                    self._seat(flight.turn.seat),
                    f"{doing(flight.turn.step, flight.turn.part):<{self._step_width}}",
                    (f"{seconds:>5.0f} s", "dim"),
                )
            )
            parts.append(flight.spinner)
            if flight.text and lines > 0:
                tail = Text(prose_so_far(flight.text)[-_TAIL_CHARS:], "dim").wrap(
                    console, max(console.width - 6, 10)
                )
                parts.append(Padding(Text("\n").join(tail[-lines:]), (0, 0, 0, 4)))
        if len(flights) > fitting:
            parts.append(Text(f"and {len(flights) - fitting} more", "dim"))
        parts.append(
            Text(f"{time.monotonic() - self._since:.0f} s. Ctrl-C stops; finished turns are kept.", "dim")
        )
        return Group(*parts)


def _download(notice: Notice) -> RenderableType:
    done, total = notice.done or 0, notice.total or 1
    row = Table.grid(padding=(0, 1))
    row.add_row(ProgressBar(total, done, width=30), Text(f"{100 * done // total}%"))
    return Group(Text(one_line(notice.text)), row)
