"""One entry of a run's journal."""

from collections.abc import Iterable
from dataclasses import field
from hashlib import sha256
from typing import TypeVar

from moot.records.codec import Record, record
from moot.records.errors import Fault
from moot.records.evidence import Thought
from moot.records.lookups import Lookup
from moot.records.reply import Reply
from moot.records.scripts import Proof

N = TypeVar("N", int, float)


@record
class Usage(Record):
    """None means unknown. A total is unknown when any part of it is."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost_usd: float | None = 0.0

    @staticmethod
    def total(parts: Iterable["Usage"]) -> "Usage":
        parts = list(parts)
        return Usage(
            calls=sum(part.calls for part in parts),
            input_tokens=_known_sum([part.input_tokens for part in parts], 0),
            output_tokens=_known_sum([part.output_tokens for part in parts], 0),
            cost_usd=_known_sum([part.cost_usd for part in parts], 0.0),
        )


def _known_sum(values: list[N | None], start: N) -> N | None:
    known = [value for value in values if value is not None]
    return round(sum(known, start), 8) if len(known) == len(values) else None


@record
class Model(Record):
    """Who really answered for a seat. The fields are those of a `Member`."""

    model: str
    family: str
    embedded: bool = False


@record
class Turn(Record):
    step: str
    round: int
    seat: str
    about: list[str] = field(default_factory=list)
    """The positions that a referee was given, in the order shown; or the objection whose proof was run."""
    part: int | None = None
    """The number of the part that it was shown, where the subject is in several."""
    batch: str | None = None
    """Tells apart one seat's turns of a step that were each given some of the objections."""
    prompt_hash: str = ""
    text: str = ""
    """The reply without its thinking; after a failure, whatever had arrived."""
    reply: Reply | None = None
    """None exactly when the turn failed, or is `looking`."""
    error: Fault | None = None
    lost: bool = False
    """The failure took the seat out of the run."""
    labels: dict[str, str] = field(default_factory=dict)
    """The seat behind each label under which peers were shown."""
    cut: bool = False
    """Evidence was cut to fit the seat's context."""
    unseen: list[str] = field(default_factory=list)
    """The documents that this cut, or left out."""
    task_cut: bool = False
    """What the turn was about, such as a peer's reply, was cut to fit the seat's context."""
    cut_by_server: bool = False
    """Any part of the prompt may have gone unread, the text under review included."""
    lookups: list[Lookup] = field(default_factory=list)
    """All that the seat looked up in this turn."""
    looking: bool = False
    """It is only the journal's entry for one step of look-ups, and no turn of the transcript."""
    proof: Proof | None = None
    thoughts: list[Thought] = field(default_factory=list)
    similarity: float | None = None
    usage: Usage = field(default_factory=Usage)
    charged_usd: float = 0.0
    """What counts against the budget: the cost, or the reservation where the cost is unknown."""
    started_at: float = 0.0
    """Seconds since the epoch."""
    duration_ms: int = 0
    answered_by: Model | None = None
    conversation_url: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return turn_name(self.step, self.round, self.seat, self.about, self.part, self.batch)


def turn_name(
    step: str,
    round: int,
    seat: str,
    about: Iterable[str] = (),
    part: int | None = None,
    batch: str | None = None,
) -> str:
    """Unique within a run."""
    subject = "\0".join(about)
    suffix = f"/{sha256(subject.encode()).hexdigest()[:8]}" if subject else ""
    return "/".join(filter(None, [f"{step}/{round}/{seat}{suffix}", f"part {part}" if part else None, batch]))


def lost_in(turns: Iterable[Turn]) -> set[str]:
    """The seats that a failure took out of the run."""
    return {turn.seat for turn in turns if turn.lost}


def busy_ms(turns: Iterable[Turn]) -> int:
    """For how long at least one of them was under way. The pause before a resume does not count."""
    total = end = 0.0
    for start, ms in sorted((turn.started_at * 1000, turn.duration_ms) for turn in turns if turn.started_at):
        total += max(start + ms - max(start, end), 0)
        end = max(end, start + ms)
    return round(total)
