"""Why a run stopped, where any protocol might. The values are what `stopReason` says."""

from enum import StrEnum


class Stop(StrEnum):
    ROUNDS = "All rounds were used."
    NO_MEMORY = "Your earlier thoughts could not be recalled."
    SEATS_LOST = "Too few seats were left to go on."
    TIME = "The time limit left no room for more."
    BUDGET = "The budget left no room for more."


CUT_SHORT = frozenset({Stop.NO_MEMORY, Stop.SEATS_LOST, Stop.TIME, Stop.BUDGET})
