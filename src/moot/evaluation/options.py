"""What an evaluation is asked to do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.evaluation.summary import KINDS
from moot.records.errors import UsageError

MAX_CONCURRENCY = 64


@dataclass(frozen=True, kw_only=True)
class EvalOptions:
    file: Path
    debate: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `moot.debate` that every question gets. `budget` covers all questions together."""
    arms: Sequence[str] = tuple(KINDS)
    sheet: str | None = None
    limit: int | None = None
    concurrency: int | None = None
    minutes: float | None = None
    fresh: bool = False
    dry_run: bool = False
    page: Path | None = None
    """Where the caller will write the report, so no question may read it."""

    def __post_init__(self) -> None:
        if unknown := [arm for arm in self.arms or [""] if arm not in KINDS]:
            raise UsageError(f"--arms has no {unknown[0][:60]!r}. Choose from: {','.join(KINDS)}.")
        if "equal-vote" in self.arms and "debate" not in self.arms:
            raise UsageError("equal-vote makes as many calls as the debate did. Add debate to --arms.")
        if self.limit is not None and self.limit < 1:
            raise UsageError("--limit must be 1 or more. Leave it out to use every question.")
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise UsageError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if self.minutes is not None and not 0 <= self.minutes < math.inf:
            raise UsageError("--minutes must be 0 or more. Leave it out for no limit.")
