"""What holds for every input of one gathering."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moot.evidence.exclusions import Exclusions
from moot.evidence.items import Meter


@dataclass(frozen=True, kw_only=True)
class Request:
    cwd: Path
    within: Sequence[Path] | None
    base: str | None
    to_review: bool
    allow_secrets: bool
    exclusions: Exclusions
    meter: Meter = field(default_factory=Meter)
