"""A tool call's arguments, checked. Every error names the field as the caller wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from moot.api.options import (
    MAX_QUESTION_CHARS,
    Options,
    Phrase,
    check_options,
    check_question,
    diff_option,
    type_of,
)
from moot.mcp.definitions import fields_of
from moot.protocols import PROTOCOLS
from moot.protocols.options import BUDGET, CONTEXT, CRITERIA, DRAFT, MAX_SECONDS, ROUNDS, TIMEOUT
from moot.protocols.spec import ProtocolSpec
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
Site = Annotated[
    Literal["chatgpt", "gemini"], BeforeValidator(lambda name: str(name).strip().lower().removeprefix("web:"))
]

if TYPE_CHECKING:
    Budget = float
    Seconds = float
    Context = str
    Criteria = list[str]
    Rounds = int
else:
    Budget, Seconds, Context, Criteria, Rounds = map(type_of, (BUDGET, TIMEOUT, CONTEXT, CRITERIA, ROUNDS))


class _Arguments(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, frozen=True)


class RunId(_Arguments):
    id: Phrase


class GetRun(RunId):
    wait: Wait = DEFAULT_WAIT
    page: Annotated[int, Field(ge=1)] | None = None
    objection: Phrase | None = None
    resume: bool = False
    output: Phrase | None = None
    rounds: Rounds | None = None
    budget: Budget | None = None
    timeout: Seconds | None = None
    turn_timeout: Seconds | None = None
    replace: Any = None
    """Checked against the run's seats."""

    @property
    def limits(self) -> dict[str, Any]:
        names = {"rounds", "budget", "timeout", "turn_timeout", "replace"}
        return self.model_dump(include=names, exclude_none=True)


class ListRuns(_Arguments):
    kind: Phrase | None = None
    repo: Phrase | None = None


class Recall(_Arguments):
    query: Question
    limit: Annotated[int, Field(ge=1, le=50)] = 10


class BrowserDebate(_Arguments):
    model_config = ConfigDict(alias_generator=camel)

    question: Question
    context: Context = ""
    decision_criteria: Criteria = []
    chair: Site = "chatgpt"
    max_rounds: Rounds = 3
    timeout_ms: Milliseconds = 900_000
    provider_timeout_ms: Milliseconds | None = None

    @property
    def options(self) -> Options:
        turn_ms = self.provider_timeout_ms or min(self.timeout_ms / 4, LONGEST_DEFAULT_TURN_MS)
        return {
            "context": self.context,
            "criteria": self.decision_criteria,
            "chair": self.chair,
            "rounds": self.max_rounds,
            "timeout": self.timeout_ms / 1000,
            "turn_timeout": turn_ms / 1000,
        }


class _Document(_Arguments):
    model_config = ConfigDict(extra="forbid")

    name: Phrase
    text: str


class _ToolOnly(_Arguments):
    """What the protocols' tools take besides the options."""

    wait: Wait = DEFAULT_WAIT
    dry_run: bool = False
    documents: Annotated[list[_Document], Field(max_length=200)] = []
    draft_file: Phrase | None = None
    draft_text: str | None = None
    output: Phrase | None = None


@dataclass(frozen=True, kw_only=True)
class Request:
    question: str
    options: Options
    uploads: list[tuple[str, bytes]]
    wait: float
    dry_run: bool
    draft_is_text: bool
    output: str | None


A = TypeVar("A", bound=_Arguments)


def known_only(tool: str, given: Mapping[str, Any], *, local: bool) -> dict[str, Any]:
    """The arguments that are set: many clients send null for those that are not."""
    fields = fields_of(tool, local=local)
    # The schema leaves out options that change nothing, and those that the policy refuses with its reason.
    unlisted = [option.name for option in PROTOCOLS[tool].accepted_options] if tool in PROTOCOLS else []
    unlisted += fields_of(tool, local=True)
    for name in given:
        if name not in fields and name not in unlisted:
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


def parse_request(protocol: ProtocolSpec, given: Mapping[str, Any]) -> Request:
    subject = protocol.subject.keyword
    own = parse(_ToolOnly, given)
    keywords = {name: given[name] for name in given if name != subject and name not in _ToolOnly.model_fields}
    drafts = [keywords.get(DRAFT.name), own.draft_text, own.draft_file and Path(own.draft_file)]
    if len(drafts := [each for each in drafts if each is not None]) > 1:
        raise UsageError("Give only one of draft, draft_file and draft_text.")
    if drafts:
        keywords[DRAFT.name] = drafts[0]
    request = Request(
        question=check_question(protocol, given.get(subject, "")),
        options=check_options(protocol, keywords),
        uploads=[(each.name, each.text.encode(errors="replace")) for each in own.documents],
        wait=own.wait,
        dry_run=own.dry_run,
        draft_is_text=own.draft_text is not None,
        output=own.output,
    )
    if protocol.judges_evidence and not (
        request.uploads or request.options.get("files") or diff_option(request.options)
    ):
        raise UsageError(
            f"There is nothing to {protocol.name}. "
            "Give documents, a list of {name, text}, or over stdio files or diff."
        )
    return request


def for_an_agent(error: UsageError, tool: str) -> UsageError:
    """Options are named as the tool's arguments. One that the tool lacks stays a flag, for the user."""
    fields = fields_of(tool, local=True)
    message = error.worded(lambda option: f"`{option.keyword}`" if option.keyword in fields else option.flag)
    named = error.field and f"`{error.field}`" not in message
    return UsageError(f"{error.field}: {message}" if named else message)
