"""The one retry policy. A seat makes one attempt, and only this module decides on another.

No retry library is used: the wait depends on the error's code and on the earlier failures of that kind,
and between attempts the turn changes its prompt, reserves money and checks its deadline.
"""

import random
from dataclasses import replace

from moot.engine.ports import Completion, Listener, Request, Seat
from moot.records.errors import Code, SeatError

MAX_RESENDS = 16
"""Enough to give up each optional part of a request, and to halve its output limit down to the least."""
REFUSALS_SHOWN = 2
"""Before the last. They may all differ, if only by a request's id."""

_USUAL_WAITS = (0.5, 1.5)
_WAITS = {
    Code.RATE_LIMITED: (1.0, 2.0, 4.0, 8.0),
    Code.EMPTY_REPLY: (0.0,),
    Code.UNREADABLE: (0.0,),
    Code.TRUNCATED: (0.0,),
    Code.PROMPT_TOO_LARGE: (0.0, 0.0, 0.0),
}


async def call_seat(
    seat: Seat, request: Request, listener: Listener, *, even_if_billed: bool = False
) -> Completion:
    """One call, sent again at once while the seat learns which form of request its server accepts.

    Those refusals are free, so they count as neither calls nor failures. One that may have been billed
    is raised, so that a run can charge it to its budget.
    """
    unexplained: list[str] = []
    for _ in range(MAX_RESENDS):
        try:
            return await seat.complete(request, listener)
        except SeatError as error:
            if not error.resend or (error.billed and not even_if_billed):
                if error.code == Code.BAD_REQUEST:
                    error.args = (_each_refusal(unexplained, str(error)),)
                raise
            if error.resend.form:
                unexplained.append(str(error))
            request = replace(request, form=max(request.form, error.resend.form))
            if lower := error.resend.max_tokens:
                request = replace(request, max_tokens=lower, thinking_tokens=0)
    return await seat.complete(request, listener)


def _each_refusal(earlier: list[str], last: str) -> str:
    """The last may be only about the plainer request, and an earlier one the real cause."""
    cure = last.rpartition(". ")[2]
    *others, newest = (said.removesuffix(cure).strip() for said in dict.fromkeys([*earlier, last]))
    return " To a plainer request, ".join([*others[:REFUSALS_SHOWN], f"{newest} {cure}".strip()])


def form_for_retry(error: SeatError, earlier: int) -> int:
    """A fault that may be chance gets the same request again, and a plainer one only for its last retry."""
    if error.resend:
        return error.resend.form
    return error.next_form if earlier + 1 >= len(_WAITS.get(error.code, _USUAL_WAITS)) else 0


def wait_before_retry(error: SeatError, earlier: int) -> float | None:
    """Seconds to wait after `earlier` failures of the same kind, or None to give up."""
    if error.code == Code.EMPTY_REPLY and error.resend:
        return 0.0  # Each asks for a plainer form than the last, so they come to an end.
    waits = _WAITS.get(error.code, _USUAL_WAITS)
    if not error.retryable or earlier >= len(waits):
        return None
    if error.resend:
        return 0.0
    if error.retry_after is not None:
        return max(0.0, error.retry_after)
    return waits[earlier] * random.uniform(0.8, 1.2)
