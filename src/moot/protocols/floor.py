"""The few verbs that a protocol has. The engine implements them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from moot.judging.transcript import Transcript
from moot.records.brief import Brief
from moot.records.reply import Form, Reply
from moot.records.stop import Stop


@dataclass(frozen=True, kw_only=True)
class Ask:
    """One turn to be taken. Its prompt is `prompts/<step>.md`, filled from `view`."""

    seat: str
    round: int
    form: Form
    view: Mapping[str, object] = field(default_factory=dict)
    history: Sequence[Mapping[str, object]] = ()
    """Earlier rounds, oldest first, each for `prompts/history.md`. They give way in a small context."""
    quotable: Sequence[str] = ()
    """The texts that the reply may quote. A small model, which invents quotes, picks from their passages."""
    labels: dict[str, str] = field(default_factory=dict)
    about: list[str] = field(default_factory=list)


class Floor(Protocol):
    """No verb raises for a failed seat: the failure goes into the transcript, and the answer is None."""

    brief: Brief
    transcript: Transcript

    def present(self, seats: Iterable[str]) -> list[str]:
        """Those of `seats` that have not been lost."""

    def holders(self, role: str) -> list[str]:
        """The seat that holds a role, then those who may stand in; none that is lost."""

    def limit(self, steps_ahead: int = 0) -> Stop | None:
        """The limit that has cut a turn, or that leaves no time for so many more steps."""

    def start(self, ask: Ask) -> None:
        """Begin a turn early. Asking the same thing later joins it."""

    async def ask(self, ask: Ask) -> Reply | None: ...

    async def ask_all(self, asks: Iterable[Ask]) -> None:
        """Take independent turns together."""

    async def agree(self, round: int, pairs: Iterable[tuple[str, str]]) -> None:
        """Have the referee compare each pair in both orders, so that `transcript.same` can answer."""

    async def recall(self) -> bool:
        """Fetch related thoughts into the transcript; False if memory could not be read."""

    async def measure(self, round: int, first: str, second: str) -> None:
        """Record how similar two texts are."""

    async def remember(self, stop: Stop) -> None:
        """Write the outcome to memory."""
