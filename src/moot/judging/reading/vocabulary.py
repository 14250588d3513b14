"""The decisions and verdicts that steps ask for, each with the other words that surely mean it.

A word is listed only where it can mean nothing else in that step: "agree" confirms an objection when an
examiner says it, but from its raiser it could go either way.
"""

from moot.judging.reading.responses import Decision
from moot.judging.reading.verdicts import Verdict

_RIGHT = "agree, agreed, agrees, accept, accepted, valid, correct, concur"
_WRONG = (
    "disagree, disagreed, disagrees, do not agree, reject, rejected, rebut, rebutted, refute, refuted, "
    "dispute, disputed, invalid, not valid, incorrect, mistaken, unfounded, false positive"
)
_STANDS = "stands, still stands, holds, still holds, upheld, uphold, still open, remains open, stays open"

# The target of an objection, in a debate. A small model would say "accept" even after a rebuttal.
ACCEPT = Decision(
    "accept",
    True,
    f"{_RIGHT}, accepts, concede, conceded, acknowledge, acknowledged",
    small_word="change my choice",
)
REBUT = Decision(
    "rebut",
    False,
    f"{_WRONG}, rebuts, rebuttal, contest, contested, do not accept",
    small_word="keep my choice",
)

# Its raiser
MAINTAIN = Decision(
    "maintain",
    True,
    f"{_STANDS}, maintained, maintains, keep, kept, stand, stand by, reaffirm, reaffirmed, still valid, "
    "open, unresolved, not withdrawn, do not withdraw",
)
WITHDRAW = Decision(
    "withdraw",
    False,
    "withdrawn, withdraws, withdrew, retract, retracted, concede, conceded, drop, dropped, take it back",
)

# An auditor, on who is right
OBJECTION = Decision(
    "objection",
    True,
    "objector, sustained, objection sustained, objection stands, objection holds, objection upheld, "
    "objection is right, objection is correct, objection wins, for the objection",
)
REBUTTAL = Decision(
    "rebuttal",
    False,
    "rebutted, overruled, objection overruled, rebuttal stands, rebuttal holds, rebuttal upheld, "
    "rebuttal is right, rebuttal is correct, rebuttal wins, for the rebuttal",
)

# An examiner
CONFIRM = Decision(
    "confirm",
    True,
    f"{_RIGHT}, {_STANDS}, confirmed, confirms, can confirm, verified, reproduced, real, real bug, "
    "real issue, true positive",
)
REFUTE = Decision(
    "refute",
    False,
    f"{_WRONG}, refutes, wrong, disproved, disproven, false alarm, not a bug, not an issue, not a problem, "
    "not a fault, non-issue",
)
DUPLICATE = Decision("duplicate", True, "duplicated, duplicates, dup, dupe")
DIFFERENT = Decision(
    "different", True, "differs, distinct, separate, different fault, not the same, not a duplicate, new"
)
ELSEWHERE = Decision(
    "elsewhere",
    False,
    "pre-existing, pre-existing issue, pre-existing bug, out of scope, not in scope, unrelated, "
    "not this change, not in this change, not in this diff, not part of this change, outside the diff, "
    "outside this change, not introduced by this change",
)
INTENDED = Decision(
    "intended",
    False,
    "intentional, deliberate, by design, as designed, as intended, on purpose, works as intended, "
    "working as intended, works as designed, working as designed, intended behaviour, intended behavior, "
    "expected behaviour, expected behavior",
)
UNSURE = Decision(
    "unsure",
    True,
    "not sure, uncertain, not certain, unclear, unknown, undecided, undetermined, inconclusive, unverified, "
    "unverifiable, do not know, cannot tell, could not tell, cannot say, cannot decide, cannot determine, "
    "cannot verify, could not verify, cannot confirm, could not confirm, unable to tell, unable to verify, "
    "unable to confirm, unable to determine, cannot confirm or refute, neither confirm nor refute, "
    "insufficient evidence, insufficient information, insufficient context, not enough evidence, "
    "not enough information, not enough context",
)

# A critic, on its earlier objection. What is mended only in part is open.
FIXED = Decision("fixed", False, "resolved, addressed, mended, corrected, fully fixed, fully addressed")
OPEN = Decision(
    "open",
    True,
    f"{_STANDS}, unresolved, unfixed, unaddressed, not fixed, not resolved, not addressed, not mended, "
    "not yet fixed, not fixed yet, not fully fixed, not fully addressed, partly fixed, partially fixed, "
    "partially addressed, partially resolved, fixed in part, partial, remains, persists, outstanding, "
    "still present, maintain, maintained",
)

# A reviser
MENDED = Decision("fixed", True, "accept, accepted, addressed, resolved, mended, corrected, done")
DISPUTED = Decision("disputed", False, f"{_WRONG}, declined")

PASS_OR_REVISE = Verdict(
    {
        "PASS": ("passed", "passes", "approve", "approved", "accept", "accepted", "lgtm"),
        "REVISE": (
            *("fail", "fails", "failed", "reject", "rejected", "revision", "needs revision", "needs work"),
            *("revision needed", "revision required", "needs changes", "request changes"),
            "changes requested",
        ),
    }
)
UPHELD_OR_REJECTED = Verdict(
    {"upheld": ("uphold", "upholds", "approve", "approved"), "rejected": ("reject", "rejects", "not upheld")}
)
AGREEMENT = Verdict(
    {
        "same": ("the same", "identical", "equivalent"),
        "partly": ("partial", "partially", "partly the same"),
        "opposed": ("opposite", "opposing", "contradictory"),
        "unclear": ("unsure", "cannot tell"),
    }
)
