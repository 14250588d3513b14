"""Checks what a caller gives against the registry's declarations."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from moot.protocols.option_spec import Option
from moot.protocols.options import DIFFS, FILES, LIMITS, MAX_PHRASE_CHARS, MAX_TEXT_CHARS, ROUNDS
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import OptionName, UsageError
from moot.records.text import trimmed

MAX_QUESTION_CHARS = 20_000
_UNSEEN = re.compile(r"[\s\0\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]*")
"""White space, and characters of no width."""

Options = dict[str, Any]
"""By name, the options that are set."""

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_PHRASE_CHARS)]
_TYPES: dict[str, Any] = {
    "flag": bool,
    "integer": int,
    "number": float,
    "phrase": Phrase,
    "seat": Phrase,
    "text": Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARS)],
    "file_or_text": str | Path,
    "path": str | Path,
}


def type_of(option: Option) -> Any:
    """For pydantic, with the option's limits."""
    one = Literal[option.choices] if option.type == "choice" else _TYPES[option.type]
    if option.repeated:
        return Annotated[Sequence[one], Field(max_length=option.most)]  # type: ignore[valid-type]
    return Annotated[one, Field(ge=option.least, gt=option.above, le=option.most)]


def check_options(protocol: ProtocolSpec, given: Mapping[str, Any]) -> Options:
    """The options that are set and that the protocol uses, checked."""
    options = check_values(protocol.accepted_options, given, protocol.name)
    return {option.name: options[option.name] for option in protocol.options if option.name in options}


def diff_option(options: Options) -> Option | None:
    """The option that asks for a diff, if one does."""
    return next((option for option in DIFFS if options.get(option.name)), None)


def check_limits(given: Mapping[str, Any], *, source: str | None = None) -> Options:
    """`source` names the config file, when the values come from there."""
    return check_values((ROUNDS, *LIMITS), given, "resume", source)


def check_question(protocol: ProtocolSpec, question: object) -> str:
    noun = protocol.subject.keyword
    if isinstance(question, str) and _UNSEEN.fullmatch(question):
        question = ""
    if not isinstance(question, str) or not (question or protocol.judges_evidence):
        raise UsageError(f"The {noun} is empty. Give it as text, in quotes.")
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The {noun} has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
            "Put the long part in a file, and give that with ",
            FILES.named,
            ".",
        )
    return trimmed(question)


def check_values(
    declared: Iterable[Option], given: Mapping[str, Any], command: str, source: str | None = None
) -> Options:
    known = {option.name: option for option in declared}
    checked = {}
    for name, value in given.items():
        if value is None:
            continue
        if name not in known:
            raise UsageError(f"{command} takes no {name!r}. It takes: {', '.join(sorted(known))}.")
        checked[name] = _checked(known[name], value, source)
    return checked


def _checked(option: Option, value: object, source: str | None) -> Any:
    if option.or_one and isinstance(value, str):
        value = [value]
    try:
        value = _adapter(option).validate_python(value)
    except ValidationError as error:
        problem, name = error.errors()[0], option.name
        where = f"{name} in {source}" if source else OptionName(name, f"{name} ({option.named.flag})")
        reason = "Give a list, even for one item" if problem["type"] == "sequence_str" else problem["msg"]
        raise UsageError("Bad value for ", where, f". {reason}.") from None
    if option.check:
        option.check(value)
    return value


@cache
def _adapter(option: Option) -> TypeAdapter[Any]:
    return TypeAdapter(type_of(option), config=ConfigDict(allow_inf_nan=False))
