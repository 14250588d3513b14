"""Earlier outcomes. They were written by models, and say so wherever they go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from moot.evidence import mask_secrets
from moot.judging.dissent import own_words
from moot.memory import words
from moot.records.evidence import Recalled, Thought
from moot.records.result import Result
from moot.records.text import shortened

SUMMARY_CHARS = 600
PART_CHARS = 300
MOST_RECALLED = 3
CLOSE_SCORE = 0.45
"""A decision that scores less must share a word of the question's subject."""

_OF_ANY_QUESTION = frozenset(
    words.tokens(
        "next last new day week month quarter year today soon time best good use adopt move switch keep "
        "choose pick make get start stop question outcome"
    ).split()
)

_MARKER = re.compile(r"\[moot decision (\S+), written by models\]")
_SUMMARY = re.compile(rf"{_MARKER.pattern} Question: ")
_JUDGED = re.compile(r"Outcome \([\w ]+; later marked (right|wrong)")
_MARKED_AT = re.compile(r"\[marked at (\S+)\]\Z")


@dataclass(frozen=True, kw_only=True)
class Decision:
    run_id: str
    question: str
    status: str
    conclusion: str
    conditions: Sequence[str] = ()
    other_side: Sequence[str] = ()
    """The dissent, or what the user's thoughts held against the challenger."""
    outcome: str | None = None
    """What `moot outcome` recorded."""
    outcome_note: str | None = None

    @staticmethod
    def of(result: Result, outcome: str | None = None, outcome_note: str | None = None) -> "Decision":
        return Decision(
            run_id=result.id,
            question=result.question,
            status=result.status,
            conclusion=result.conclusion,
            conditions=result.conditions,
            other_side=[*own_words(result), *result.reservations],
            outcome=outcome,
            outcome_note=outcome_note,
        )

    @property
    def summary(self) -> str:
        """One line, so that no part of it can pass for another record in a server's prose."""
        status = self.status
        if self.outcome:
            note = f": “{_short(self.outcome_note, SUMMARY_CHARS)}”" if self.outcome_note else ""
            status += f"; later marked {self.outcome}{note}"
        parts = [
            f"{marker(self.run_id)} Question: {_short(self.question, PART_CHARS)}",
            f"Outcome ({status}): {_short(self.conclusion, SUMMARY_CHARS)}",
        ]
        for title, items in (("Conditions", self.conditions), ("The other side", self.other_side)):
            if items:
                share = max(SUMMARY_CHARS // len(items), 80)
                listed = "; ".join(_short(item, share).rstrip(".。") for item in items)
                parts.append(f"{title}: {_short(listed, SUMMARY_CHARS + 80)}.")
        return " ".join(parts)


def marker(run_id: str) -> str:
    return f"[moot decision {run_id}, written by models]"


def is_marked(text: str) -> bool:
    return bool(_MARKER.search(text))


def kind_of(text: str) -> Literal["note", "decision"]:
    return "decision" if is_marked(text) else "note"


def marked_like(whole: str, excerpt: str) -> str:
    """An excerpt keeps the marker of the text that it is from."""
    found = _MARKER.search(whole)
    return f"{found[0]}\n{excerpt}" if found and not is_marked(excerpt) else excerpt


def without_marker(text: str) -> str:
    return _MARKED_AT.sub("", _MARKER.sub("", text)).strip()


def run_summarised(text: str) -> str | None:
    """The id of the run, if the text is a summary of one."""
    found = _SUMMARY.match(text)
    return found[1] if found else None


def outcome_in(summary: str) -> str | None:
    """right or wrong, if the run was marked."""
    found = _JUDGED.search(summary)
    return found[1] if found else None


def stamped(summary: str, moment: str) -> str:
    """Where a summary cannot be replaced, a later one is added. Its time shows which is the latest."""
    return f"{summary} [marked at {moment}]"


def latest_of_each(thoughts: list[Thought]) -> list[Thought]:
    """Of several summaries of one run, the last to be written."""

    def moment(thought: Thought) -> str:
        found = _MARKED_AT.search(thought.text)
        return found[1] if found else ""

    latest = {run_summarised(each.text): each for each in sorted(thoughts, key=moment)}
    return [each for each in thoughts if not (id := run_summarised(each.text)) or latest[id] is each]


def on_the_subject(query: str, thoughts: list[Thought]) -> list[Thought]:
    """Without the decisions that are near the query only as all questions are near each other.

    Notes all stay, since an advocate or the user judges which of those matter.
    """
    subject = [term.phrase for term in words.terms(query) if term.phrase not in _OF_ANY_QUESTION]

    def bears(thought: Thought) -> bool:
        held = f" {words.tokens(without_marker(thought.text))} "
        return (thought.score or 0) >= CLOSE_SCORE or any(f" {phrase} " in held for phrase in subject)

    return [each for each in thoughts if each.kind != "decision" or bears(each)]


def most_related(thoughts: list[Thought], limit: int) -> list[Thought]:
    """Up to `limit` notes, then a few decisions, which never take a note's place.

    One whose outcome is known keeps a place, however often its question has been asked since.
    """
    ranked = sorted(thoughts, key=lambda thought: -(thought.score or 0))
    notes = [thought for thought in ranked if thought.kind == "note"]
    decisions = [thought for thought in ranked if thought.kind == "decision"]
    most = min(limit, MOST_RECALLED)
    judged = next((each for each in decisions if outcome_in(each.text)), None)
    if judged and judged not in decisions[:most]:
        decisions.insert(most - 1, judged)
    return notes[:limit] + decisions[:most]


def only_notes(found: Recalled, limit: int) -> Recalled:
    notes = [each for each in most_related(found.thoughts, limit) if each.kind == "note"]
    return replace(found, thoughts=notes)


def _short(text: str, size: int) -> str:
    return shortened(" ".join(mask_secrets(text)[0].split()), size)
