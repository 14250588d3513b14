"""How much of a run's time and money one turn's look-ups may take, so that the run can still be finished."""

from moot.engine.budget import most_it_can_cost
from moot.engine.calls import LEAST_USEFUL_OUTPUT
from moot.engine.context import RunContext
from moot.engine.ports import Price
from moot.protocols.spec import StepSpec

CALLS_TO_LOOK_AGAIN = 3
"""A seat must answer once the run has time for fewer calls than this, at the pace of its last."""


class Share:
    """Made as a turn begins. Half of what is left by then is kept for the turns after it."""

    def __init__(self, run: RunContext, step: StepSpec, price: Price | None, prompt_bytes: int) -> None:
        self._run, self._step, self._began = run, step, run.clock.now()
        self._budget = run.budget if price and price.input else None
        self._keep_usd = 0.0
        self.size: int | None = None
        """The bytes of results that the budget leaves room for, since a later turn is shown every seat's."""
        if self._budget and price:
            price = price.at(prompt_bytes)
            spare = self._budget.left - most_it_can_cost(price, prompt_bytes, LEAST_USEFUL_OUTPUT)
            a_byte = most_it_can_cost(price, 1, 0) - most_it_can_cost(price, 0, 0)
            self.size = int(spare / (run.seats + 1) / a_byte)
            self._keep_usd = self._budget.left - spare / 2

    def used_up(self, last_call_seconds: float) -> str | None:
        """The limit that the seat must now answer for, if any."""
        now = self._run.clock.now()
        seconds_left = self._run.clock.end_for(self._step) - now
        if seconds_left < max(CALLS_TO_LOOK_AGAIN * last_call_seconds, now + last_call_seconds - self._began):
            return "--timeout"
        return "--budget" if self._budget and self._budget.left < self._keep_usd else None
