"""What a failed turn means for an evaluation: a wrong answer, a question left out, or the end."""

from collections.abc import Iterable

from moot.records.errors import Code
from moot.records.turn import Turn

UNUSABLE = frozenset({Code.UNREADABLE, Code.TRUNCATED, Code.EMPTY_REPLY, Code.REFUSED, Code.PROMPT_TOO_LARGE})
"""The model had its chance at the question. Asking until it does better would flatter it."""

TRANSIENT = frozenset({Code.RATE_LIMITED, Code.SERVER_ERROR, Code.TIMEOUT, Code.BAD_REQUEST})
"""These say nothing of the model, and the next question may fare better. Any other fault would recur."""


def unusable(turn: Turn) -> bool:
    return turn.error is not None and turn.error.code in UNUSABLE


def unscorable_turns(turns: Iterable[Turn]) -> list[Turn]:
    """The failed turns that must not be scored."""
    return [turn for turn in turns if turn.error and not unusable(turn)]
