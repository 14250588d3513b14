"""The few verbs that a protocol has. The engine implements them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.events import Notify
from moot.records.evidence import Recalled
from moot.records.parts import Piece, labels_of
from moot.records.reply import Reply
from moot.records.result import Result
from moot.records.scripts import Execution, Side
from moot.records.stop import Stop
from moot.records.turn import Turn, turn_name


@dataclass(frozen=True)
class Draft:
    """The text that a turn is about, for a script to try."""

    text: str
    path: str | None


@dataclass(frozen=True, kw_only=True)
class Ask:
    """One turn to be taken by a model. Its prompt is the step's, filled from `view`."""

    step: StepSpec
    seat: str
    round: int
    allowed: Allowed = field(default_factory=Allowed)
    view: Mapping[str, object] = field(default_factory=dict)
    history: Sequence[Mapping[str, object]] = ()
    """Earlier rounds, oldest first, each for `prompts/history.md`. They give way in a small context."""
    labels: dict[str, str] = field(default_factory=dict)
    about: list[str] = field(default_factory=list)
    draft: Draft | None = None
    shows: Sequence[Piece] | None = None
    """All that the prompt shows of the subject, beside a map of the whole and the references. None is all
    of it. A seat may be given many such turns at once: they queue, and each fails alone."""
    part: int | None = None
    batch: str | None = None
    """Both as in a `Turn`, whose name they are part of."""
    rests_on: Sequence[Turn] | None = None
    """The turns that the view is made from, if that is not all those before it. A resume asks again only
    if one of them has changed."""

    @property
    def name(self) -> str:
        return turn_name(self.step.name, self.round, self.seat, self.about, self.part, self.batch)

    @property
    def fresh(self) -> bool:
        """A seat that keeps a conversation could not hold all the parts of a subject in one."""
        return self.step.fresh or self.shows is not None

    @property
    def thread(self) -> str:
        """Names the conversation of a fresh turn. Twins never share one, or the second would only agree."""
        if self.shows is not None:
            return "\n".join([f"part {self.part}", *labels_of(self.shows)])
        order = "up" if self.about <= self.about[::-1] else "down"
        return f"{self.step.name}/{order}" if self.step.two_orders else self.name


class Referee(Protocol):
    """A referee that is no seat. Both methods may raise SeatError."""

    async def prepare(self, notify: Notify) -> None: ...

    async def compare(self, first: str, second: str) -> Literal["same", "partly", "opposed", "unclear"]:
        """Judge the pair in both orders."""


class Memory(Protocol):
    """The user's earlier thoughts. Every method raises SeatError rather than pretend to be empty."""

    async def recall(self, query: str, limit: int, *, context: bool = True) -> Recalled:
        """Up to `limit` related notes, any earlier decisions, and reference material if `context`."""

    async def similarity(self, first: str, second: str) -> float:
        """The cosine of the two texts' embeddings."""

    async def remember(self, result: Result) -> None:
        """Store an outcome, once for its id however often this is called."""


@runtime_checkable
class WideMemory(Memory, Protocol):
    """A memory that can look beyond the question's wording. A protocol makes do with a plain `Memory`."""

    @property
    def has_context(self) -> bool:
        """Whether `context` has anywhere to ask."""

    async def context(self, query: str) -> Recalled:
        """Only the reference material."""

    async def newest(self, limit: int) -> Recalled | None:
        """The latest entries, newest first; fewer than `limit` are all there is. None if it cannot list."""

    async def search(self, queries: Sequence[str], limit: int) -> list[Recalled]:
        """For each query, up to `limit` related notes, best first."""


@dataclass(frozen=True, kw_only=True)
class SandboxFacts:
    """What seats are told that they can run."""

    seconds: float = 0
    has_before: bool = False
    programs: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    import_roots: Sequence[str] = ()
    setup: str | None = None
    faults: Sequence[str] = ()


class Sandbox(Protocol):
    """Where this process lets a run's scripts be run, each on a new copy of the project."""

    facts: SandboxFacts

    async def prepare(self, notify: Notify) -> list[str]:
        """Returns warnings. Raises SeatError if no script can be run."""

    async def run(
        self, script: str, side: Side = "after", *, draft: Draft | None = None, seconds: float | None = None
    ) -> Execution:
        """`seconds` can only shorten the limit. What cannot be run is `stopped`, not raised."""

    def close(self) -> None: ...


class Checker(Protocol):
    """Runs the owner's checks, which this process was given, in a sandbox of their own."""

    async def prepare(self, notify: Notify) -> list[str]:
        """Returns warnings. Raises SeatError if no check can be run."""

    async def check(self, index: int, draft: str) -> Execution:
        """`index` is into the brief's commands. What cannot be run is `stopped`, not raised."""

    def close(self) -> None: ...


class Floor(Protocol):
    """No verb raises for a failed seat: the failure goes into the transcript, and the answer is None."""

    brief: Brief
    transcript: Transcript
    entailment: Referee
    memory: Memory | None
    """There for a protocol that says it `uses_memory`. Use it, and `entailment`, inside `consult`."""
    sandbox: Sandbox | None
    """There if this process may run scripts. Use it inside `consult` too."""
    checker: Checker | None
    """The same, for the brief's checks."""

    def present(self, seats: Iterable[str]) -> list[str]:
        """Those of `seats` that have not been lost."""

    def holders(self, role: str) -> list[str]:
        """The seat that holds a role, then those who may stand in; none that is lost."""

    def is_overridden(self, step: StepSpec) -> bool:
        """Whether the user has a prompt of their own for this step."""

    def limit(self, steps_ahead: int = 0) -> Stop | None:
        """The limit that has cut a turn, or that leaves no time for so many more steps."""

    def start(self, ask: Ask) -> None:
        """Begin a turn early. Asking the same thing later joins it."""

    async def ask(self, ask: Ask) -> Reply | None: ...

    async def ask_all(self, asks: Iterable[Ask]) -> None:
        """Take independent turns together."""

    async def together(self, *work: Awaitable[object]) -> None:
        """Wait for several things that go on at once."""

    async def consult(
        self,
        step: StepSpec,
        blank: Turn,
        work: Callable[[Turn], Awaitable[Turn]],
        *,
        given: Sequence[str] = (),
        again: bool = False,
    ) -> Reply | None:
        """A turn that no seat takes: `work` fills in `blank`, under a deadline, and it is journalled like
        any other. A resume does it again only if the texts `given` to it differ, or with `again`."""

    def result(self, stop: str) -> Result:
        """What the run would come to if it stopped now."""
