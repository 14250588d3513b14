"""A batch, checked: each row with the run that it has, or will get."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from moot.api.checks import blind_checks
from moot.api.drafts import DraftValues
from moot.api.history import open_runs
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.api.options import check_values
from moot.api.panel import NO_KEY
from moot.api.sheets import refuse_total
from moot.batch.identity import batch_name, request_of, run_id, with_roles_by_place
from moot.batch.rows import Row, read_rows
from moot.engine.budget import Budget
from moot.engine.throttle import Throttle
from moot.evidence.packing import NOT_SHOWN
from moot.judging.coverage import not_seen
from moot.protocols import all_options
from moot.protocols.options import FAIL_ON, FILES
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.result import VERDICTS
from moot.records.text import count
from moot.report.delivery import check_not_among
from moot.settings import Settings
from moot.support.tables import FAULTS_SHOWN, Table, by_lines


@dataclass(frozen=True)
class Entry:
    """A checked row. Its evidence is read again when it starts, so that a batch's is never all in memory."""

    row: Row
    id: str
    kind: str
    question: str
    checked_as: str
    """What `Batch._fingerprint` gave when the row was checked."""
    request: str
    status: str | None
    """Of its run when the batch began; None if it has none."""
    values: DraftValues

    @property
    def to_start(self) -> bool:
        return self.status not in (*VERDICTS, "running")


class Batch:
    """`options` go to every row whose protocol takes them."""

    table: Table
    """The file as it was read by `check`."""

    def __init__(
        self,
        path: Path,
        options: Mapping[str, Any],
        settings: Settings,
        *,
        cap: float | None,
        throttle: Throttle | None,
        for_workers: bool,
        sheet: str | None = None,
        limit: int | None = None,
        output: Path | None = None,
    ) -> None:
        check_values(all_options().values(), {**options, "budget": cap}, "batch")
        self._path, self._options, self.settings = path, _with_absolute_paths(options), settings
        self._throttle, self.for_workers = throttle, for_workers
        self._sheet, self._limit, self._output = sheet, limit, output
        self.name = batch_name(path)
        self.runs = open_runs(settings)
        self.budget = None if cap is None else Budget(cap)
        self.entries: list[Entry] = []
        """Those within the limit."""
        self.beyond_limit: list[Entry] = []
        self.warnings: list[str] = []
        self.statuses: dict[str, str] = {}
        """Of all the batch's runs when it began, those of rows since edited or removed too."""
        self.seats: dict[str, None] = {}
        self._keeps_older_rules = False

    async def check(self, on_row: Callable[[Row, Brief], None] = lambda row, brief: None) -> None:
        """Reads every row and its files, and notes the bad ones in `table.faults`. Spends nothing.

        `on_row` gets each sound row that is within the limit.
        """
        self.statuses = self.runs.statuses(self.name)
        gaps: list[tuple[int, str]] = []
        copies: Counter[str] = Counter()
        first_run = self.runs.first_of(self.name)
        self._keeps_older_rules = bool(first_run and first_run.keeps_older_rules)
        rows, self.table = read_rows(
            self._path, self._sheet, from_first_release=bool(first_run and first_run.is_from_first_release)
        )
        self.warnings = list(self.table.warnings)
        limit = self._limit or len(rows)
        for row in rows:
            await asyncio.sleep(0)  # Lets Ctrl-C in.
            try:
                refuse_total(row.question)
                launcher = self.launcher()
                brief = await self._brief(launcher, row)
            except UsageError as error:
                self.table.faults[row.line] = row.fault_of(error)
                continue
            if self._output:
                check_not_among(self._output, _inputs_of(row, brief))
            fingerprint = self._fingerprint(row, brief)
            id = run_id(self.name, row, brief, copies[fingerprint])
            copies[fingerprint] += 1
            checked = (fingerprint, request_of(brief), self.statuses.get(id), launcher.values)
            self.entries.append(Entry(row, id, brief.kind, brief.question, *checked))
            if len(self.entries) <= limit:
                on_row(row, brief)
                gaps += [(row.line, gap) for gap in _gaps(brief) if self.entries[-1].to_start]
                self._note_seats_and_advice(brief)
        if partial := {line for line, _ in gaps}:
            self.warnings.append(
                f"{count(len(partial), 'row')} will be partial, for what no seat can be shown:"
            )
            self.warnings += [f"  {each}" for each in by_lines(gaps, FAULTS_SHOWN)[:FAULTS_SHOWN]]
        self._adopt_earlier_runs()
        self.entries, self.beyond_limit = self.entries[:limit], self.entries[limit:]

    def _fingerprint(self, row: Row, brief: Brief) -> str:
        """Equal for the copies of a row. It holds even if a download changes what `local` means."""
        return run_id(self.name, row, with_roles_by_place(brief))

    def _note_seats_and_advice(self, brief: Brief) -> None:
        self.seats |= dict.fromkeys(member.spec for member in brief.members)
        blind = blind_checks(brief.checks) if brief.checks else []
        advice = [each for each in brief.warnings if each.startswith(NO_KEY)]
        self.warnings += [each for each in (*blind, *advice) if each not in self.warnings]

    def _adopt_earlier_runs(self) -> None:
        """A row whose id has no run may still have one under another id: see `request_of`."""
        if all(entry.status for entry in self.entries):
            return
        unclaimed: dict[str, list[str]] = {}
        briefs = map(self.runs.brief, self.statuses.keys() - {entry.id for entry in self.entries})
        for _, id, request in sorted((brief.created_at, brief.id, request_of(brief)) for brief in briefs):
            unclaimed.setdefault(request, []).append(id)
        for index, entry in enumerate(self.entries):
            if not entry.status and unclaimed.get(entry.request):
                id = unclaimed[entry.request].pop(0)
                self.entries[index] = replace(entry, id=id, status=self.statuses[id])

    def committed_usd(self) -> float:
        """What the batch's runs have spent, and what those that are running elsewhere still may."""
        total = 0.0
        for id, status in self.statuses.items():
            allowed = self.runs.brief(id).limits.budget if status == "running" else 0.0
            if allowed is None:
                raise UsageError(
                    f"Run {id} of this batch is running with no budget, so --budget could not be kept. "
                    "Wait for it, or leave --budget out."
                )
            total += max(allowed, self.runs.charged_usd(id))
        return total

    def launcher(self) -> Launcher:
        return Launcher(
            settings=self.settings, budget=self.budget, throttle=self._throttle, for_workers=self.for_workers
        )

    async def prepare(self, entry: Entry, launcher: Launcher) -> Brief:
        """The brief to start or to continue, under this invocation's limits."""
        brief = await self._brief(launcher, entry.row)
        if self._fingerprint(entry.row, brief) != entry.checked_as:
            raise UsageError("Its files have changed since the batch was checked. Run the batch again.")
        if entry.status is None:
            return replace(brief, id=entry.id)
        return replace(self.runs.brief(entry.id), limits=brief.limits)

    async def _brief(self, launcher: Launcher, row: Row) -> Brief:
        """In a batch from before format 3, a refinement is asked as it was then: it takes no gate, and the
        run that it follows is only evidence. Otherwise its row would get a new id, and be paid for again."""
        options, sources = row.options(self._options), Sources(cwd=row.folder)
        is_old = self._keeps_older_rules
        if is_old and row.protocol.concludes_with_draft:
            options.pop(FAIL_ON.name, None)
        return await launcher.brief(row.protocol.name, row.question, options, sources, take_up=not is_old)


def _inputs_of(row: Row, brief: Brief) -> list[str | Path | None]:
    """The files that its run reads, and those that it names even if they are withheld."""
    read = [each.path for each in brief.evidence.receipts if each.state != "withheld"]
    return [
        *read,
        *row.options({}).get(FILES.name, ()),
        brief.draft_source.path if brief.draft_source else None,
    ]


def _gaps(brief: Brief) -> list[str]:
    """The warnings about what is missing, which name its cure."""
    if not not_seen(brief.evidence.receipts):
        return []
    return [each for each in (*brief.warnings, *brief.evidence.warnings) if each.startswith(NOT_SHOWN)]


def _with_absolute_paths(flags: Mapping[str, Any]) -> dict[str, Any]:
    """A flag's paths are relative to the working folder, and a row's to the batch file."""

    def absolute(path: str | Path) -> Path:
        if str(path) == "-":
            raise UsageError(
                "stdin can be read only once, so rows cannot share it. Save it, and name the file."
            )
        return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 - pathlib raises on ~nobody

    options = dict(flags)
    for name, option in all_options().items():
        if option.type in ("path", "file_or_text") and (given := flags.get(name)):
            options[name] = list(map(absolute, given)) if option.repeated else absolute(given)
    return options
