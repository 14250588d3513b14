"""The one stream that feeds the terminal, MCP progress and the web page."""

from collections.abc import Callable
from dataclasses import field
from typing import Literal

from moot.records.brief import Member
from moot.records.codec import Record, record
from moot.records.lookups import Lookup
from moot.records.result import Result
from moot.records.turn import Turn


@record
class RunStarted(Record):
    type: Literal["run_started"] = "run_started"
    id: str
    kind: str
    question: str
    members: list[Member]
    roles: dict[str, str]


@record
class TurnStarted(Record):
    """Sent again when a turn is retried: its text so far is void."""

    type: Literal["turn_started"] = "turn_started"
    name: str
    step: str
    round: int
    seat: str
    part: int | None = None


@record
class TextArrived(Record):
    type: Literal["text_arrived"] = "text_arrived"
    name: str
    seat: str
    text: str


@record
class Retrying(Record):
    type: Literal["retrying"] = "retrying"
    name: str
    seat: str
    reason: str
    wait: float


@record
class LookedUp(Record):
    """A seat has had its look-ups done, and is asked again."""

    type: Literal["looked_up"] = "looked_up"
    name: str
    seat: str
    lookups: list[Lookup]


@record
class TurnEnded(Record):
    type: Literal["turn_ended"] = "turn_ended"
    turn: Turn
    reused: bool = False
    looking_ms: int = 0
    """What the turn's steps of look-ups took, before the call that answered."""
    repeats_fault: bool = False
    """It failed as an earlier turn did that lost the seat, as each part of a review does on a bad key."""


@record
class Notice(Record):
    """Something the user should know now: a download, a queue, a check to clear in the browser."""

    type: Literal["notice"] = "notice"
    text: str
    done: int | None = None
    total: int | None = None
    """With `done`, progress in bytes. Later notices with the same text replace earlier ones."""


@record
class RunEnded(Record):
    type: Literal["run_ended"] = "run_ended"
    result: Result


@record
class LiveTurn(Record):
    """A turn in flight, as other processes see it in the store."""

    name: str
    step: str
    round: int
    seat: str
    part: int | None = None
    started_at: float
    text: str = ""
    note: str = ""
    """Why it waits, when it is being retried."""
    looked_up: list[str] = field(default_factory=list)


Event = RunStarted | TurnStarted | TextArrived | Retrying | LookedUp | TurnEnded | Notice | RunEnded
OnEvent = Callable[[Event], None]
Notify = Callable[[Notice], None]
"""May be called from any thread."""
