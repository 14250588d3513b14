"""The keywords of each Python function, for editors and type checkers. A test holds them to the registry."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from moot.records.brief import Effort
from moot.records.severity import Severity


class LimitOptions(TypedDict, total=False):
    timeout: float | None
    turn_timeout: float | None
    grace: float | None
    budget: float | None


class _WithProject(LimitOptions, total=False):
    repo: str | Path | None
    run: bool | None
    rounds: int | None


class ResumeOptions(_WithProject, total=False):
    replace: Mapping[str, str] | str | Sequence[str] | None
    check: str | Sequence[str] | None


class _SharedOptions(_WithProject, total=False):
    models: Sequence[str] | None
    context: str | None
    criteria: Sequence[str] | None
    diff: bool | None
    base: str | None
    exclude: Sequence[str] | None
    allow_secrets: bool | None
    recall: bool | None
    follow: str | None
    effort: Effort | None


class _WithFiles(_SharedOptions, total=False):
    files: Sequence[str | Path] | None


class _WithPositions(_WithFiles, total=False):
    options: Sequence[str] | None
    referee: str | None


class DebateOptions(_WithPositions, total=False):
    quick: bool | None
    chair: str | None
    auditor: str | None


class RefineOptions(_WithFiles, total=False):
    draft: str | Path | None
    critic: str | Sequence[str] | None
    reviser: str | None
    check: str | Sequence[str] | None
    fail_on: Severity | None


class ReviewOptions(_SharedOptions, total=False):
    staged: bool | None
    no_repo: bool | None
    base_dismissals: bool | None
    reference: Sequence[str | Path] | None
    fail_on: Severity | None


class ChallengeOptions(_WithPositions, total=False):
    thoughts: str | None
    agreement_threshold: float | None
