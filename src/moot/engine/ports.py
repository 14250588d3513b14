"""What the engine needs from the outside world. Seats, referees and memories implement these."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, Protocol

from moot.records.brief import Effort
from moot.records.events import LiveTurn, Notify
from moot.records.lookups import Lookup
from moot.records.result import Result
from moot.records.turn import Turn


@dataclass(frozen=True, kw_only=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None
    long_prompt: "tuple[int, Price] | None" = None
    """The dearer price of a prompt with more than so many tokens."""

    def at(self, input_tokens: int) -> "Price":
        return self.long_prompt[1] if self.long_prompt and input_tokens > self.long_prompt[0] else self


FREE = Price(input=0, output=0)


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What the engine and the score need to know about a seat before calling it."""

    name: str
    """The default seat name: the model, site or CLI."""
    provider: str
    """Seats with the same provider share a rate limit: "openai", "host:port", "local", "cli:claude"."""
    model: str
    family: str
    """The maker of the model, as far as can be told: "openai", "anthropic", "google", else the model."""
    price: Price | None = None
    metered: bool = True
    """False for a subscription, whose cost a budget can neither know nor cap."""
    embedded: bool = False
    """A small model on this machine: it gets compact prompts, and its verdict is weak."""
    constrained: bool = False
    """Wants `Request.schema`, to constrain its decoding."""
    chats: bool = False
    """It keeps a conversation, where messages are the cost and two turns must not be interleaved."""
    message_chars: int | None = None
    """Of a prompt, what one message of a chat holds."""
    counts_characters: bool = False
    """Its context is an editor's limit, so a character takes the same room in any script."""
    looks_up: bool = True
    context_tokens: int | None = None
    output_tokens: int = 8192
    """The output limit of a first attempt. After a cut-off reply the engine doubles it once."""
    room_to_think: bool = False
    """Thinking counts against its output limit, which the engine therefore raises where there is room."""
    effort: Effort | None = None
    """From the config, for a run that names none."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """One prompt. It is whole: a seat needs no earlier request to answer it."""

    system: str
    stable: tuple[str, ...] = ()
    """The question and the evidence: the same in every turn of the run, so worth caching."""
    rest: tuple[str, ...] = ()
    """Earlier rounds and their look-ups, then this turn's task, which is always last."""
    sequel: tuple[tuple[str, ...], ...] = ()
    """What has followed the task, call by call: the results of look-ups, then what to do next."""
    max_tokens: int = 8192
    thinking_tokens: int = 0
    """How much of `max_tokens` is only room to think, and so the first to give way."""
    budgeted: bool = False
    """A budget counts on `max_tokens`, so the request must not be sent without it."""
    form: int = 0
    """Above 0, the plainer form of request that the seat proposed after an attempt failed."""
    effort: Effort | None = None
    """How hard to think. None leaves it to the model, and a seat that cannot be told ignores it."""
    schema: dict[str, Any] | None = None
    fresh: bool = False
    """Must not see the seat's earlier turns. It matters only to a seat that keeps a conversation."""
    thread: str | None = None
    """Fresh requests with the same thread may share one conversation."""
    seed: int = 0
    """For seats that sample locally; differs between seats and attempts."""

    @property
    def reply_tokens(self) -> int:
        return self.max_tokens - self.thinking_tokens

    def limited_to(self, max_tokens: int) -> "Request":
        return replace(self, max_tokens=max_tokens, thinking_tokens=max(0, max_tokens - self.reply_tokens))

    @property
    def blocks(self) -> tuple[str, ...]:
        return (*self.stable, *self.rest, *chain.from_iterable(self.sequel))

    @property
    def user(self) -> str:
        return "\n\n".join(self.blocks)


@dataclass(frozen=True, kw_only=True)
class Completion:
    """What came back. The engine, not the seat, refuses empty and unfinished text."""

    text: str
    finish: Literal["stop", "length", "broken"] = "stop"
    """`length`: the output limit was reached. `broken`: it ended without saying that it was done."""
    closed_cleanly: bool = False
    """It is `broken` only for want of a finish reason, so its text may yet show that it is whole."""
    input_tokens: int | None = None
    """All of them, cached or not. None where the far end did not say."""
    output_tokens: int | None = None
    output_limit: int | None = None
    """The one that was sent, which the far end may have forced below the request's."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    """Only where the far end itself reports it; otherwise the engine works it out from `Traits.price`."""
    cut_by_server: bool = False
    """The far end read less of the prompt than it was sent."""
    next_form: int = 0
    """For an empty, broken or unreadable reply, the `Request.form` that is worth a last try."""
    warnings: list[str] = field(default_factory=list)


class Listener(Protocol):
    """How a seat tells the engine about a call in progress. Call it on the event loop's thread."""

    def queued(self) -> None:
        """The call waits behind others, so the turn's clock stops. Call it before the first `await`."""

    def started(self) -> None:
        """After `queued`: work begins, and the turn's clock starts from zero."""

    def text(self, delta: str) -> None:
        """More of the reply. What arrived is kept if the turn times out."""

    def alive(self) -> None:
        """A sign of life that is not reply text, such as thinking."""

    def pinged(self, *, until_text: bool = False) -> None:
        """The far end holds the line, and may be thinking or may be hung. With `until_text`, it is known
        to send nothing at all while it works."""

    def notice(self, text: str) -> None:
        """Something that the user should see now."""


class Seat(ABC):
    """One model for one run. Constructing it is quick and raises UsageError for what is missing.

    Deadlines, retries, reading and cost belong to the engine. A deadline or a cancel arrives as
    task cancellation, and must stop the work at the far end. Calls may overlap.
    """

    traits: Traits
    conversation_url: str | None = None

    @abstractmethod
    async def complete(self, request: Request, listener: Listener) -> Completion:
        """Make one attempt, or raise SeatError."""

    async def prepare(self, notify: Notify) -> None:  # noqa: B027
        """One-off set-up (imports, downloads) before the run's clock starts. May raise SeatError."""

    async def aclose(self) -> None:  # noqa: B027
        """Release what the seat holds. Always called, even after a failed `prepare` or a cancel."""


class Workspace(Protocol):
    """The folder that this process lets a run's seats look into."""

    def look(self, asked: Lookup, room: int) -> Lookup:
        """Blocks. The result has at most `room` bytes of text. What cannot be done is refused, not raised."""


class Lease(Protocol):
    """The right to write one run. Its methods block; they raise LeaseLost once another process has it."""

    def save(self, turn: Turn, released_usd: float) -> None:
        """Append a turn, and release what was held for it."""

    def hold(self, usd: float) -> None: ...

    def renew(self, live: list[LiveTurn]) -> bool:
        """Keep the lease and publish the turns in flight. Returns whether someone asked to cancel."""

    def finish(self, result: Result) -> None:
        """Store the result and give the lease up."""
