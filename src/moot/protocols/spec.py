"""What a protocol declares, so that the engine and the interfaces need not know it by name."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from moot.protocols.option_spec import Option
from moot.protocols.options import SHARED

if TYPE_CHECKING:
    from moot.judging.reading import ReplySpec
    from moot.judging.transcript import Transcript
    from moot.protocols.floor import Floor
    from moot.records.brief import Brief, Member
    from moot.records.evidence import Evidence
    from moot.records.reply import Reply
    from moot.records.result import Result
    from moot.records.turn import Turn


def _decided(turn: Turn, reply: Reply) -> str:
    return reply.verdict or reply.position or "declined to pick"


@dataclass(frozen=True, kw_only=True)
class StepSpec:
    """One kind of turn. A model's prompt for it is `prompts/<name>.md` in the protocol's folder."""

    name: str
    reply: ReplySpec | None = None
    """None for a step that no model takes, such as recalling notes."""

    # For the engine
    fresh: bool = False
    """A seat that keeps a conversation must start a new one."""
    two_orders: bool = False
    """Each ask has a twin with `about` reversed. A fresh step then needs one conversation for each order."""
    sees_evidence: bool = True
    lookups: Literal["makes", "sees"] | None = None
    """Where a folder is open, its seat is shown what was looked up before; with `makes`, it may look too."""
    per_part: Literal["reads", "checks"] | None = None
    """With such a step, a subject that does not fit is split, and a seat takes the step for each part. A
    part is seen only if the step that `reads` it is answered."""
    sets_position: bool = False
    """A seat whose reply cannot be read has no position, and so leaves the run."""
    gives_way: bool = False
    """Is cut short early enough to leave time for the closing steps."""
    needed: Callable[[Brief], bool] = lambda brief: True
    """Whether a failure of this step makes the run `partial`."""
    spares_the_seat: bool = False
    """A seat that fails at it is still given its next turn, unless it hung."""
    limits_itself: bool = False
    """Its work has limits of its own, so only the run's deadline holds, and not a turn's."""
    least_seconds: float = 0.0
    """It gets this long even when the run's time is up."""
    usual_tokens: int = 600
    """Of a reply, for a dry run."""

    # For people
    doing: str
    """As in "a is answering"."""
    label: str | None = None
    """In a line of progress, where its name is not plain English."""
    title: str | None = None
    """Its heading in a transcript; None leaves it out."""
    every_round: bool = False
    """Shown with its round's number."""
    weighs_thoughts: bool = False
    """Its reply says which of the recalled thoughts matter."""
    argues: bool = False
    """Its reasoning is the seat's own case for its position."""
    gist: Callable[[Turn, Reply], str] = _decided
    """What a finished turn came to, in a few words."""


@dataclass(frozen=True)
class Role:
    """A job that one seat holds. An option of the same name lets the user choose the seat."""

    name: str
    seat: int = 0
    """The place in the panel that holds it by default."""
    apart_from: str | None = None
    """An earlier role, whose seat should not hold this one too."""
    refusal: str | None = None
    """If one seat must not hold both: what it would be doing, as in "audit its own conclusion"."""


REFEREE_ROLE = Role("referee", seat=-1)


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The text that a run starts from."""

    keyword: str = "question"
    heading: str = "Question"
    """Above it in a prompt."""
    label: str = "Question"
    """On the page."""
    help: str = "What you want decided."


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """How a protocol is run and scored."""

    steps: tuple[StepSpec, ...]
    """In their order within a round."""
    prompts: tuple[Path, ...]
    """The folders that hold its steps' prompts."""

    run: Callable[[Floor], Awaitable[str]]
    """Takes the turns, and returns the sentence that says why it stopped."""
    score: Callable[[Transcript, Result, bool], Result]
    """Adds the verdict to a result. The flag says whether the run is complete. It is there for the
    confidence and the wording: `judging/verdict.py` alone makes a run `partial`."""
    estimate: Callable[[Brief], Sequence[tuple[str, StepSpec]]]
    """The seat and step of each call, if every round is used."""
    sizes: Callable[[Brief, StepSpec], tuple[int, int]] | None = None
    """The bytes that a step's task shows and that its reply takes, where the brief says more than usual."""
    notices: Callable[[Brief], Sequence[str]] = lambda brief: ()
    """What the user should know before the first call. A dry run tells it too."""
    lacks_grounds: Callable[[Transcript], bool] = lambda transcript: False
    """Whether a verdict would rest on a seat's word that code could not check, though every turn was read."""


@dataclass(frozen=True, kw_only=True)
class ProtocolSpec:
    name: str
    summary: str
    """For `--help`."""
    tagline: str
    """A few words for the page."""
    for_agents: str
    """The MCP tool's description: what it costs, and when it is worth that."""
    subject: Subject = Subject()

    own_options: tuple[Option, ...] = ()
    unused_options: tuple[Option, ...] = ()
    """Shared options that change nothing here. They are accepted, but not offered."""
    roles: tuple[Role, ...] = ()
    load_procedure: Callable[[], Procedure]
    """Imports what only a run needs, which would double the time of `moot --help`."""

    judges_evidence: Callable[[Evidence, bool], str] | None = None
    """Set where the files are the subject, so that a question is optional. Given the evidence and whether
    it is a diff, it words the request."""
    uses_memory: bool = False
    roles_only: bool = False
    """Seats without a role are dismissed, and the default panel is one vendor."""
    takes_more_rounds: bool = False
    """A resume may raise `rounds`, and so reopen a run that used them all. No prompt may depend on it."""
    first_vendor: str | None = None
    model_variables: Mapping[str, str] = field(default_factory=dict)
    """By vendor, the environment variable that may name its default model."""
    default_rounds: Callable[[Sequence[Member]], int | None] = lambda members: None

    # How a result is shown
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What a status means here, where the usual sentence would be wrong."""
    concludes_with_draft: bool = False
    """The conclusion is a text to be used as it is, which `-o` writes to a file."""
    seats_vote: bool = False
    """The seats hold positions and object to each other's, so dissent and changes of mind are shown."""

    @cached_property
    def procedure(self) -> Procedure:
        return self.load_procedure()

    @property
    def options(self) -> tuple[Option, ...]:
        return (*self.own_options, *(each for each in SHARED if each not in self.unused_options))

    @property
    def accepted_options(self) -> tuple[Option, ...]:
        return (*self.options, *self.unused_options)

    def is_idle(self, brief: Brief) -> bool:
        """There is nothing to judge, so no seat will be called."""
        return self.judges_evidence is not None and not (brief.evidence.subject or brief.carried)
