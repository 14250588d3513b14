"""What became of each row: results in the file's order, progress, and when to start no more."""

from collections import Counter
from collections.abc import Callable

from moot.api.history import result_of
from moot.batch.plan import Batch, Entry
from moot.records.errors import Code
from moot.records.result import EXIT_CODES, VERDICTS, Result
from moot.records.text import count
from moot.report.coverage import gap_of
from moot.report.status import worth_resuming
from moot.report.text import money, one_line
from moot.support.tables import lines_named
from moot.team.faults import lasting_fault

MOST_OUTAGES_IN_A_ROW = 10
NOT_STARTED = "not started"

_OUTAGES = (
    Code.UNREACHABLE, Code.UNAVAILABLE, Code.SERVER_ERROR,
    Code.RATE_LIMITED, Code.BOT_CHECK, Code.PAGE_CHANGED,
)  # fmt: skip


class Tally:
    """`show` gets each row's line and result, in order, as soon as the rows above it have ended."""

    def __init__(
        self, batch: Batch, show: Callable[[int, Result], None], tell: Callable[[str], None]
    ) -> None:
        self._batch, self._show, self.tell = batch, show, tell
        self._counts: Counter[str] = Counter()
        self._shown = self._outages = 0
        self._stuck: list[int] = []
        """The lines of the rows that are partial for a cause which a rerun would meet again."""
        self._costs: list[float | None] = []
        self._ended: dict[str, Result | None] = {}
        """By id, until it is shown. None is a result that is still to be read from the store."""
        self.halt: str | None = None
        """Why no more rows should be started."""
        for entry in batch.entries:
            if entry.status in VERDICTS:
                self._enter(entry, str(entry.status), None)

    def ended(self, entry: Entry, result: Result) -> None:
        self._enter(entry, result.status, result)
        faults = [seat.error for seat in result.providers.values() if seat.error]
        why = f" ({faults[0].code})" if faults else ""
        headline = f"{result.status}{why} {entry.id} {one_line(entry.question, 60)}"
        if result.status == "partial" and not worth_resuming(result):
            self._stuck.append(entry.row.line)
            headline += f" ({gap_of(result) or result.stop_reason})"
        self._progress(entry, headline)
        outage = next((fault for fault in faults if fault.code in _OUTAGES), None)
        self._outages = self._outages + 1 if outage else 0
        if lasting := lasting_fault(result):
            self.stop(lasting)
        elif outage and self._outages >= MOST_OUTAGES_IN_A_ROW:
            self.stop(f"{self._outages} rows in a row lost a seat. {outage.message}")
        self.flush()

    def skip(self, entry: Entry, reason: str) -> None:
        """A row that has a run from before is shown as that run stands."""
        blank = Result(
            id="",
            kind=entry.kind,
            question=entry.question,
            status="cancelled",
            stop_reason=f"Not started. {reason}",
        )
        self._enter(entry, entry.status or NOT_STARTED, None if entry.status else blank)
        if reason != self.halt:
            self._progress(entry, f"{NOT_STARTED}. {reason}")
        self.flush()

    def stop(self, reason: str) -> None:
        if not self.halt:
            self.halt = reason
            self.tell(f"No more rows will be started. {reason}")

    def flush(self) -> None:
        entries = self._batch.entries
        while self._shown < len(entries) and (entry := entries[self._shown]).id in self._ended:
            result = self._ended[entry.id] or result_of(self._batch.runs, entry.id)
            del self._ended[entry.id]
            self._shown += 1
            self._costs.append(result.usage.cost_usd)
            self._show(entry.row.line, entry.values.restored(result))

    def summary(self) -> str:
        known = [cost for cost in self._costs if cost is not None]
        cost = money(sum(known) if len(known) == len(self._costs) else None)
        counts = ", ".join(f"{number:,} {status}" for status, number in self._counts.most_common())
        summary = f"{count(len(self._batch.entries), 'row')}: {counts}. Cost: {cost}."
        if sum(number for status, number in self._counts.items() if status not in VERDICTS) > len(
            self._stuck
        ):
            summary += " Run the same command again to continue."
        if self._stuck:
            summary += (
                f" A rerun alone will not complete {lines_named(sorted(self._stuck))}: "
                "`moot show ID` gives the cause and the cure."
            )
        if waiting := sum(entry.to_start for entry in self._batch.beyond_limit):
            summary += f" Leave --limit out to run {count(waiting, 'more row')}."
        return summary

    @property
    def exit_code(self) -> int:
        if self._counts["failed"]:
            return EXIT_CODES["failed"]
        if set(self._counts) - set(VERDICTS):
            return EXIT_CODES["partial"]
        return EXIT_CODES["unresolved"] if self._counts["unresolved"] else 0

    def _enter(self, entry: Entry, status: str, result: Result | None) -> None:
        self._counts[status] += 1
        self._ended[entry.id] = result

    def _progress(self, entry: Entry, text: str) -> None:
        self.tell(f"[{self._counts.total()}/{len(self._batch.entries)}] line {entry.row.line}: {text}")
