"""A tool call's arguments, checked. Every error names the field as the caller wrote it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from moot.api.options import (
    MAX_QUESTION_CHARS,
    MAX_SECONDS,
    Options,
    Phrase,
    Seconds,
    Text,
    check_options,
    check_question,
)
from moot.mcp.definitions import FILE_FIELDS, fields_of
from moot.records.brief import Kind
from moot.records.codec import camel
from moot.records.errors import UsageError

DEFAULT_WAIT = 45.0
"""Leaves room to answer a client that gives up at 60 s."""
LONGEST_DEFAULT_TURN_MS = 120_000

Wait = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Milliseconds = Annotated[float, Field(ge=1, le=MAX_SECONDS * 1000)]
Question = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARS)
]

_UNLISTED = {"allow_secrets", "rounds", "recall", *FILE_FIELDS}
"""Python keywords that a schema may leave out, as they are refused or change nothing there."""
_KEYWORDS = {
    "--option": "options",
    "--file": "files",
    "--diff": "diff",
    "--base": "base",
    "--draft": "draft",
    "--budget": "budget",
    "--recall": "recall",
    "--auditor": "auditor",
}


class _Arguments(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, frozen=True)


class RunId(_Arguments):
    id: Phrase


class GetRun(RunId):
    wait: Wait = DEFAULT_WAIT
    page: Annotated[int, Field(ge=1)] | None = None
    resume: bool = False
    budget: Annotated[float, Field(ge=0)] | None = None
    timeout: Seconds | None = None
    turn_timeout: Seconds | None = None

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(include={"budget", "timeout", "turn_timeout"}, exclude_none=True)


class Recall(_Arguments):
    query: Question
    limit: Annotated[int, Field(ge=1, le=50)] = 10


class BrowserDebate(_Arguments):
    model_config = ConfigDict(alias_generator=camel)

    question: Question
    context: Text = ""
    decision_criteria: Annotated[list[Phrase], Field(max_length=20)] = []
    max_rounds: Annotated[int, Field(ge=1, le=10)] = 3
    timeout_ms: Milliseconds = 900_000
    provider_timeout_ms: Milliseconds | None = None

    @property
    def options(self) -> Options:
        turn_ms = self.provider_timeout_ms or min(self.timeout_ms / 4, LONGEST_DEFAULT_TURN_MS)
        return {
            "context": self.context,
            "criteria": self.decision_criteria,
            "rounds": self.max_rounds,
            "timeout": self.timeout_ms / 1000,
            "turn_timeout": turn_ms / 1000,
        }


class _Document(_Arguments):
    model_config = ConfigDict(extra="forbid")

    name: Phrase
    text: str


class _ToolOnly(_Arguments):
    """What the four protocols' tools take besides the options."""

    wait: Wait = DEFAULT_WAIT
    dry_run: bool = False
    documents: Annotated[list[_Document], Field(max_length=200)] = []


@dataclass(frozen=True, kw_only=True)
class Request:
    question: str
    options: Options
    uploads: list[tuple[str, bytes]]
    wait: float
    dry_run: bool


A = TypeVar("A", bound=_Arguments)


def known_only(tool: str, given: Mapping[str, Any], *, protocol: bool, local: bool) -> dict[str, Any]:
    """The arguments that are set: many clients send null for those that are not."""
    fields = fields_of(tool, local=local)
    for name in given:
        if name not in fields and not (protocol and name in _UNLISTED):
            raise UsageError(f"{tool} takes no {name[:60]!r}. It takes: {', '.join(fields)}.")
    return {name: value for name, value in given.items() if value is not None}


def parse(shape: type[A], given: Mapping[str, Any]) -> A:
    try:
        return shape.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            raise UsageError(f"{field} is missing. Give it as text.") from None
        raise UsageError(f"Bad value for {field}. {problem['msg']}.") from None


def parse_request(kind: Kind, given: Mapping[str, Any]) -> Request:
    subject = "task" if kind == "refine" else "question"
    own = parse(_ToolOnly, given)
    keywords = {name: given[name] for name in given if name != subject and name not in _ToolOnly.model_fields}
    request = Request(
        question=check_question(kind, given.get(subject, "")),
        options=check_options(kind, keywords),
        uploads=[(each.name, each.text.encode(errors="replace")) for each in own.documents],
        wait=own.wait,
        dry_run=own.dry_run,
    )
    if kind == "review" and not (
        request.uploads or request.options.get("files") or request.options.get("diff")
    ):
        raise UsageError(
            "There is nothing to review. Give documents, a list of {name, text}, or over stdio files or diff."
        )
    return request


def for_an_agent(error: UsageError, given: Mapping[str, Any]) -> UsageError:
    """The API's errors speak of flags, and of values without their field."""
    message = re.sub(r" \(--[a-z-]+\)", "", str(error))
    message = re.sub(
        r"--[a-z-]+", lambda flag: f"`{_KEYWORDS[flag[0]]}`" if flag[0] in _KEYWORDS else flag[0], message
    )
    for field in ("follow", "files", "draft"):
        values = given[field] if isinstance(given.get(field), list) else [given.get(field)]
        if any(isinstance(value, str) and _mentions(message, value) for value in values):
            return UsageError(f"{field}: {message}")
    return UsageError(message)


def _mentions(message: str, value: str) -> bool:
    return 0 < len(value) < len(message) and bool(
        re.search(rf"(?<![^\s'\"(]){re.escape(value)}(?![\w/])", message)
    )
