"""What the turns of one run share."""

from collections import Counter
from dataclasses import dataclass, field

from moot.engine.budget import Budget
from moot.engine.clock import Clock
from moot.engine.journal import Journal
from moot.engine.measures import Measures
from moot.engine.ports import Workspace
from moot.engine.prompts import Prompts
from moot.engine.throttle import Throttle
from moot.protocols.floor import Checker, Sandbox
from moot.records.brief import Effort
from moot.records.events import OnEvent
from moot.records.lookups import Project


@dataclass(frozen=True, kw_only=True)
class RunContext:
    run_id: str
    seats: int
    clock: Clock
    prompts: Prompts
    emit: OnEvent
    budget: Budget | None
    journal: Journal
    throttle: Throttle | None
    project: Project | None
    workspace: Workspace | None
    """None also where the run has a project that this process may not read."""
    sandbox: Sandbox | None = None
    checker: Checker | None = None
    effort: Effort | None = None
    measures: Measures = field(default_factory=Measures)
    calls_under_way: Counter[str] = field(default_factory=Counter)
    """By provider."""

    @property
    def has_lookups(self) -> bool:
        return self.project is not None or self.workspace is not None
