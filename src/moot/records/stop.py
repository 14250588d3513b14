"""Why a protocol stopped. The values are what `stopReason` says."""

from enum import StrEnum


class Stop(StrEnum):
    AGREED_BLIND = "The blind answers agreed, so critique was skipped."
    AGREED = "The seats agreed, with no high objection open."
    STALLED = "A round moved nothing."
    ROUNDS = "All rounds were used."
    PASSED = "The critic passed the draft."
    REVIEWED = "The review ran to its end."
    NOTHING_TO_REVIEW = "The diff is empty, so no model was called."
    NO_THOUGHTS = "There were no related thoughts, so the challenger answered alone."
    AGREED_WITH_THOUGHTS = "The challenger agreed with your earlier thoughts."
    NO_MEMORY = "Your earlier thoughts could not be recalled."
    SEATS_LOST = "Too few seats were left to go on."
    TIME = "The time limit left no room for more."
    BUDGET = "The budget left no room for more."


CUT_SHORT = frozenset({Stop.NO_MEMORY, Stop.SEATS_LOST, Stop.TIME, Stop.BUDGET})
