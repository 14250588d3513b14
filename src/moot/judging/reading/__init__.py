"""The one reader of models' replies. It tolerates any layout, and says "unreadable" rather than guess."""

from moot.judging.reading.steps import read_reply
from moot.judging.reading.thinking import without_thinking
from moot.judging.reading.values import Unreadable

__all__ = ["Unreadable", "read_reply", "without_thinking"]
