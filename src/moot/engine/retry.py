"""The one retry policy. Seats never retry by themselves."""

import random

from moot.records.errors import Code, SeatError

_USUAL_WAITS = (0.5, 1.5)
_WAITS = {
    Code.RATE_LIMITED: (1.0, 2.0, 4.0, 8.0),
    Code.EMPTY_REPLY: (0.0,),
    Code.UNREADABLE: (0.0,),
    Code.TRUNCATED: (0.0,),
    Code.PROMPT_TOO_LARGE: (0.0, 0.0, 0.0),
}


def wait_before_retry(error: SeatError, earlier: int) -> float | None:
    """Seconds to wait after `earlier` failures of the same kind, or None to give up."""
    waits = _WAITS.get(error.code, _USUAL_WAITS)
    if not error.retryable or earlier >= len(waits):
        return None
    if error.retry_after is not None:
        return max(0.0, error.retry_after)
    return waits[earlier] * random.uniform(0.8, 1.2)
