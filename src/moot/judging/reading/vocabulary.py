"""The decisions and verdicts that steps ask for, each with the other words that surely mean it."""

from moot.judging.reading.parts import Verdict
from moot.judging.reading.responses import Decision

# The target of an objection, in a debate
ACCEPT = Decision("accept", True, "accepted, concede, conceded")
REBUT = Decision("rebut", False, "rebutted, reject, rejected")

# Its raiser
MAINTAIN = Decision("maintain", True, "maintained")
WITHDRAW = Decision("withdraw", False, "withdrawn")

# An auditor, on who is right
OBJECTION = Decision("objection", True)
REBUTTAL = Decision("rebuttal", False)

# An examiner
CONFIRM = Decision("confirm", True, "confirmed")
REFUTE = Decision("refute", False, "refuted")
DUPLICATE = Decision("duplicate", True)
ELSEWHERE = Decision("elsewhere", False)
INTENDED = Decision("intended", False)
UNSURE = Decision("unsure", True)

# A critic, on its earlier objection
FIXED = Decision("fixed", False, "resolved")
OPEN = Decision("open", True, "unresolved, unfixed, not fixed")

# A reviser
MENDED = Decision("fixed", True, "accepted")
DISPUTED = Decision("disputed", False, "rebutted")

PASS_OR_REVISE = Verdict({"PASS": ("passed",), "REVISE": ()})
UPHELD_OR_REJECTED = Verdict({"upheld": ("uphold",), "rejected": ("reject",)})
AGREEMENT = Verdict({"same": (), "partly": ("partial", "partially"), "opposed": ("opposite",), "unclear": ()})
