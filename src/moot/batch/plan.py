"""A batch, checked. A run's id comes from what its row asks, which is how a rerun finds it again."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.api.options import check_options
from moot.batch.rows import Row, read_rows, real_path
from moot.engine.budget import Budget
from moot.engine.ports import Seat
from moot.engine.throttle import Throttle
from moot.records.brief import Brief, Kind
from moot.records.errors import UsageError
from moot.records.result import VERDICTS
from moot.records.text import some_of
from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs
from moot.support.tables import FAULTS_SHOWN, bad_rows

_ONLY_FOR = {"quick": ("debate",), "referee": ("debate", "challenge")}


@dataclass(frozen=True)
class Entry:
    """A checked row. Its evidence is read again when it starts, so that a batch's is never all in memory."""

    row: Row
    id: str
    kind: Kind
    question: str
    status: str | None
    """Of its run when the batch began; None if it has none."""

    @property
    def to_start(self) -> bool:
        return self.status not in (*VERDICTS, "running")


class Batch:
    """`options` are the keywords that every row shares."""

    def __init__(
        self,
        path: Path,
        options: Mapping[str, Any],
        settings: Settings,
        *,
        cap: float | None,
        throttle: Throttle | None,
        for_workers: bool,
    ) -> None:
        check_options("debate", {**options, "budget": cap})
        self._path, self._options, self.settings = path, options, settings
        self._throttle, self.for_workers = throttle, for_workers
        self.name = _digest(str(real_path(path)))
        self.runs = Runs(open_database(settings))
        self.budget = None if cap is None else Budget(cap)
        self.entries: list[Entry] = []
        self.statuses: dict[str, str] = {}
        """Of all the batch's runs when it began, those of rows since edited or removed too."""
        self.seats: dict[str, None] = {}

    async def check(self) -> None:
        """Reads every row and its files, and raises for all the bad ones. Spends nothing."""
        self.statuses = self.runs.statuses(self.name)
        faults: dict[str, list[int]] = {}
        for row in read_rows(self._path):
            await asyncio.sleep(0)  # Lets Ctrl-C in.
            try:
                brief, _ = await self._brief(self.launcher(), row)
            except UsageError as error:
                faults.setdefault(str(error), []).append(row.line)
            else:
                self.entries.append(
                    Entry(row, brief.id, brief.kind, brief.question, self.statuses.get(brief.id))
                )
                self.seats |= dict.fromkeys(member.spec for member in brief.members)
        if faults:
            raise bad_rows(self._path, [f"{_lines(lines)}: {fault}" for fault, lines in faults.items()])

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

    async def prepare(self, entry: Entry, launcher: Launcher) -> tuple[Brief, dict[str, Seat]]:
        """The brief to start or to continue, under this invocation's limits."""
        brief, seats = await self._brief(launcher, entry.row)
        if brief.id != entry.id:
            raise UsageError("Its files have changed since the batch was checked. Run the batch again.")
        if entry.status is not None:
            brief = replace(self.runs.brief(entry.id), limits=brief.limits)
        return brief, seats

    async def _brief(self, launcher: Launcher, row: Row) -> tuple[Brief, dict[str, Seat]]:
        kind, question, own = row.arguments()
        shared = {name: v for name, v in self._options.items() if kind in _ONLY_FOR.get(name, (kind,))}
        brief, seats = await launcher.brief(kind, question, shared | own, Sources(cwd=row.folder))
        asked = [kind, brief.question, brief.context, brief.options, row.files, row.copy]
        terms = [brief.criteria, brief.quick, brief.limits.rounds, brief.roles]
        evidence = [document.text for document in brief.evidence.documents]
        specs = [member.spec for member in brief.members]
        return replace(brief, id=_digest(self.name, asked, terms, evidence, specs)), seats


def _digest(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _lines(lines: list[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {some_of(lines, FAULTS_SHOWN)}"
