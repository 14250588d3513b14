"""The one reader of models' replies. It tolerates any layout, and says "unreadable" rather than guess.

A step describes its reply once, as a `JsonReply` of parts or a `DraftReply`. That description gives both the
schema for constrained decoding and the reading.
"""

from moot.judging.reading.citations import Citations, Searches, ThoughtsPosition
from moot.judging.reading.conditions import Conditions, Covers, LeftOut, OpenQuestions
from moot.judging.reading.courses import Courses, Unplaced
from moot.judging.reading.drafts import DraftReply
from moot.judging.reading.objections import Objections
from moot.judging.reading.parts import (
    Allowed,
    Position,
    Rationale,
    RecommendedPosition,
    RevisedPosition,
    Text,
    Texts,
)
from moot.judging.reading.responses import Decision, Responses
from moot.judging.reading.spec import JsonReply, ReplySpec
from moot.judging.reading.thinking import without_thinking
from moot.judging.reading.values import Unreadable
from moot.judging.reading.verdicts import Verdict

__all__ = [
    "Allowed",
    "Citations",
    "Conditions",
    "Courses",
    "Covers",
    "Decision",
    "DraftReply",
    "JsonReply",
    "LeftOut",
    "Objections",
    "OpenQuestions",
    "Position",
    "Rationale",
    "RecommendedPosition",
    "ReplySpec",
    "Responses",
    "RevisedPosition",
    "Searches",
    "Text",
    "Texts",
    "ThoughtsPosition",
    "Unplaced",
    "Unreadable",
    "Verdict",
    "without_thinking",
]
