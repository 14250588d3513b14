"""The calls that the arms would make for one question."""

from collections.abc import Collection
from itertools import cycle, islice

from moot.protocols.debate import DEBATE
from moot.protocols.debate.steps import ANSWER, AUDIT, CONCLUDE
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief


def turns_for(brief: Brief, arms: Collection[str]) -> list[tuple[str, StepSpec]]:
    """Each call's seat and step, if every round is used. A turn that arms share is there once."""
    blind = [(seat, ANSWER) for seat in brief.panel]
    if "debate" not in arms and "quick" not in arms:
        return blind
    debate = DEBATE.procedure.estimate(brief)
    turns = list(debate)
    if "debate" in arms and "quick" in arms:  # The quick one may conclude earlier, and so by itself.
        turns += [(seat, step) for seat, step in debate if step in (CONCLUDE, AUDIT)]
    if "equal-vote" in arms:
        turns += islice(cycle(blind), len(debate) - len(blind))
    return turns
