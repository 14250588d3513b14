"""Earlier outcomes. They were written by models, and say so wherever they go."""

import re

from moot.evidence import mask_secrets
from moot.records.evidence import Thought

SUMMARY_CHARS = 600

_MARKER = re.compile(r"\[moot decision \S+, written by models\]")


def marker(run_id: str) -> str:
    return f"[moot decision {run_id}, written by models]"


def is_marked(text: str) -> bool:
    return bool(_MARKER.search(text))


def marked_like(whole: str, excerpt: str) -> str:
    """An excerpt keeps the marker of the text that it is from."""
    found = _MARKER.search(whole)
    return f"{found[0]}\n{excerpt}" if found and not is_marked(excerpt) else excerpt


def summary(run_id: str, question: str, status: str, conclusion: str) -> str:
    """One line, so that no part of it can pass for another record in a server's prose."""
    return (
        f"{marker(run_id)} Question: {_short(question, SUMMARY_CHARS // 2)} "
        f"Outcome ({status}): {_short(conclusion, SUMMARY_CHARS)}"
    )


def most_related(thoughts: list[Thought], limit: int) -> list[Thought]:
    """Up to `limit` notes, then a few decisions, which never take a note's place."""
    ranked = sorted(thoughts, key=lambda thought: -(thought.score or 0))
    notes = [thought for thought in ranked if thought.kind == "note"]
    decisions = [thought for thought in ranked if thought.kind == "decision"]
    return notes[:limit] + decisions[: min(limit, 3)]


def _short(text: str, size: int) -> str:
    line = " ".join(mask_secrets(text)[0].split())
    return line if len(line) <= size else line[: size - 1].rstrip() + "…"
