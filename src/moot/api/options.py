"""The keywords of each protocol, with their limits. One definition serves typing and validation."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import ConfigDict, Field, StringConstraints, ValidationError, with_config
from typing_extensions import TypedDict

from moot.records.brief import Kind, Severity
from moot.records.codec import adapter
from moot.records.errors import UsageError

MAX_QUESTION_CHARS = 20_000
MAX_TEXT_CHARS = 200_000
MAX_SECONDS = 86_400

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARS)]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
class LimitOptions(TypedDict, total=False):
    timeout: Seconds | None
    turn_timeout: Seconds | None
    grace: Annotated[float, Field(ge=0, le=MAX_SECONDS)] | None
    budget: Annotated[float, Field(ge=0)] | None


class _RoundOptions(LimitOptions, total=False):
    rounds: Annotated[int, Field(ge=1, le=10)] | None


class _SharedOptions(_RoundOptions, total=False):
    models: Sequence[Phrase] | None
    context: Text | None
    criteria: Annotated[Sequence[Phrase], Field(max_length=20)] | None
    diff: bool | None
    base: Phrase | None
    allow_secrets: bool | None
    recall: bool | None
    follow: Phrase | None


class _WithFiles(_SharedOptions, total=False):
    files: Sequence[str | Path] | None


class _WithPositions(_WithFiles, total=False):
    options: Annotated[Sequence[Phrase], Field(max_length=20)] | None
    referee: Phrase | None


class DebateOptions(_WithPositions, total=False):
    quick: bool | None
    chair: Phrase | None
    auditor: Phrase | None


class RefineOptions(_WithFiles, total=False):
    draft: str | Path | None
    critic: Phrase | None
    reviser: Phrase | None


class ReviewOptions(_SharedOptions, total=False):
    fail_on: Severity | None


class ChallengeOptions(_WithPositions, total=False):
    thoughts: Text | None
    agreement_threshold: Annotated[float, Field(ge=-1, le=1)] | None


class _ReviewWithFiles(ReviewOptions, _WithFiles, total=False):
    pass


class Options(DebateOptions, RefineOptions, ReviewOptions, ChallengeOptions, total=False):
    """What any protocol may be given."""


_BY_KIND: dict[Kind, type] = {
    "debate": DebateOptions,
    "refine": RefineOptions,
    "review": _ReviewWithFiles,
    "challenge": ChallengeOptions,
}
_FLAGS = {"models": "model", "criteria": "criterion", "options": "option", "files": "file"}


def check_options(kind: Kind, given: Mapping[str, Any]) -> Options:
    """The options that are set, checked."""
    options = _validate(_BY_KIND[kind], given, kind)
    choices = options.get("options") or []
    if len(choices) == 1:
        raise UsageError(
            "One --option leaves nothing to decide. Give two or more, or none for an open question."
        )
    if len({choice.casefold() for choice in choices}) < len(choices):
        raise UsageError("Two options are the same. Give each --option once.")
    if options.get("base") and not options.get("diff"):
        raise UsageError("--base names what a diff is against. Add --diff.")
    return options


def check_limits(given: Mapping[str, Any], *, source: str | None = None) -> Options:
    """`source` names the config file, when the values come from there."""
    return _validate(_RoundOptions if source else LimitOptions, given, "resume", source)


def check_question(kind: Kind, question: object) -> str:
    noun = "task" if kind == "refine" else "question"
    if not isinstance(question, str) or not (question.strip() or kind == "review"):
        raise UsageError(f"The {noun} is empty. Give it as text, in quotes.")
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The {noun} has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
            "Put the long part in a file, and give that with --file."
        )
    return question.strip()


def _validate(shape: type, given: Mapping[str, Any], command: str, source: str | None = None) -> Options:
    try:
        set_only = {name: value for name, value in given.items() if value is not None}
        return cast(Options, adapter(shape).validate_python(set_only))
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            known = ", ".join(sorted(shape.__annotations__))
            raise UsageError(f"{command} takes no {name!r}. It takes: {known}.") from None
        where = f"{name} in {source}" if source else f"{name} (--{_FLAGS.get(name, name).replace('_', '-')})"
        reason = "Give a list, even for one item" if problem["type"] == "sequence_str" else problem["msg"]
        raise UsageError(f"Bad value for {where}. {reason}.") from None
