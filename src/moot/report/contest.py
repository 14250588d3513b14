"""A challenge in words: what the challenger says, whether the user's thoughts agree, and which decides it."""

import re
from dataclasses import dataclass

from moot.judging.stances import is_newer_and_opposed
from moot.memory.decisions import outcome_in, without_marker
from moot.protocols import step_named
from moot.records import challenge_endings as endings
from moot.records.evidence import Receipt
from moot.records.result import CitedThought, Result
from moot.records.text import count
from moot.report.decision import REFEREE_UNSURE, is_earned
from moot.report.markup import inline
from moot.report.text import one_line

SHOWN_CHARS = 400
GLIMPSE_CHARS = 160
DECISION_CHARS, MARKED_DECISION_CHARS = 240, 2400
MOST_PASSED_OVER = 3

STANCES = {"supports": "for the idea", "conflicts": "against the idea"}


def is_contest(result: Result) -> bool:
    """A challenge that came to an answer. One that 0.1.0 finished lacks what this module needs."""
    return bool(result.conclusion and result.exchanges and result.exchanges[-1].same_course is not None)


def is_under_threshold(result: Result) -> bool:
    return result.status == "disagreement" and bool(result.exchanges and result.exchanges[-1].same_course)


def lacks_grounds(result: Result) -> bool:
    return result.status == "partial" and result.stop_reason in (endings.UNQUOTED, endings.OUTRANKED)


def _is_unclear(result: Result) -> bool:
    return any(each.startswith(REFEREE_UNSURE) for each in result.warnings)


def meaning_of(result: Result) -> str:
    """Empty unless the usual meaning of the status would be untrue."""
    if not is_contest(result):
        return ""
    if is_under_threshold(result):
        return "the challenger agrees with your earlier thoughts, but under your similarity threshold"
    if lacks_grounds(result):
        return "the advocate's reading of your thoughts did not hold up, so this is no verdict"
    if result.status == "disagreement" and _is_unclear(result):
        return "it is not clear whether the challenger and your earlier thoughts agree"
    if result.status == "decision" and result.stop_reason == endings.DECLINED:
        return "the challenger's answer alone"
    return ""


def stop_reason_of(result: Result) -> str:
    """Of any run. Empty where it would only repeat what a challenge's status means."""
    repeats = result.status != "partial" and result.stop_reason in (endings.AGREED, endings.NO_THOUGHTS)
    return "" if repeats and is_contest(result) else result.stop_reason


@dataclass(frozen=True)
class Excerpt:
    """A thought, or as much of a long one as lies round the words that were quoted."""

    before: str
    quoted: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.quoted + self.after


def excerpt_of(thought: CitedThought) -> Excerpt:
    text = thought.text
    if not (thought.quote and thought.quote_found):
        return Excerpt(_start(text, SHOWN_CHARS))
    # As the quote was found: whatever its case, its spacing, and the shape of its apostrophes.
    words = re.findall(r"[^\W_]+", thought.quote)
    found = re.search(r"[\W_]+".join(map(re.escape, words)), text, re.I) if words else None
    if not found:
        return Excerpt(text) if len(text) <= SHOWN_CHARS else Excerpt("… ", thought.quote, " …")
    start, end = found.span()
    if (exact := text.find(thought.quote)) >= 0:
        start, end = exact, exact + len(thought.quote)
    if len(text) <= SHOWN_CHARS:
        return Excerpt(text[:start], text[start:end], text[end:])
    return Excerpt(
        _end(text[:start], SHOWN_CHARS // 4), text[start:end], _start(text[end:], SHOWN_CHARS // 3)
    )


def _start(text: str, size: int) -> str:
    return text if len(text) <= size else (text[:size].rpartition(" ")[0] or text[:size]) + " …"


def _end(text: str, size: int) -> str:
    return text if len(text) <= size else "… " + (text[-size:].partition(" ")[2] or text[-size:])


def rank_of(thought: CitedThought, result: Result) -> list[str]:
    """A sentence on each thought that contradicts this one and is newer, or that the dates cannot rank."""
    by_id, sentences = {each.id: each for each in result.thoughts}, []
    for other in map(by_id.__getitem__, thought.contradicts):
        if other.id in thought.outranked_by:
            sentences.append(f"Outranked by {other.id}, which is newer and contradicts it.")
        elif thought.id not in other.outranked_by and _is_said_of(thought, other):
            undated = [each.id for each in (thought, other) if not each.date]
            why = ["they have the same date", f"{''.join(undated)} has no date", "neither has a date"]
            sentences.append(
                f"It contradicts {other.id}, but {why[len(undated)]}, so neither outranks the other."
            )
    return sentences


def _is_said_of(thought: CitedThought, other: CitedThought) -> bool:
    """A tie is told once, of the one that is shown later."""
    return (not thought.decides, len(thought.id), thought.id) > (not other.decides, len(other.id), other.id)


def in_order(result: Result) -> list[CitedThought]:
    """The deciding thought, those that contradict another, the others that were cited, and the rest."""
    return sorted(
        (each for each in result.thoughts if not each.aside),
        key=lambda each: (not each.decides, not each.contradicts, not each.stance, each.kind != "note"),
    )


def leading(result: Result) -> list[CitedThought]:
    """What no report leaves out: the deciding thought, newer ones against it, and any in a contradiction."""
    deciding = _deciding(result)
    return [
        each
        for each in in_order(result)
        if each.contradicts or each is deciding or (deciding and is_newer_and_opposed(each, deciding))
    ]


def _deciding(result: Result) -> CitedThought | None:
    return next((each for each in result.thoughts if each.decides), None)


def set_aside(result: Result) -> str:
    number = len(result.evidence) - len(other_evidence(result)) - len(in_order(result))
    if number <= 0:
        return ""
    if not any(step_named(turn.step).weighs_thoughts and turn.reply for turn in result.rounds):
        return f"Memory offered {count(number, 'more note')}, but no advocate has said which matter."
    return f"The advocate passed over {count(number, 'note')} that memory offered."


def worth_a_look(result: Result) -> list[CitedThought]:
    """Passed-over notes that are near or read as rules. A go-ahead may rest on overlooking one."""
    aside = [each for each in result.thoughts if each.aside]
    return aside[:MOST_PASSED_OVER] if is_earned(result) else []


def glimpse_of(thought: CitedThought) -> str:
    return one_line(thought.text, GLIMPSE_CHARS)


def turned_out_wrong(result: Result) -> list[CitedThought]:
    return [each for each in result.thoughts if each.kind == "decision" and outcome_in(each.text) == "wrong"]


def text_of_decision(thought: CitedThought) -> str:
    """Whole only if the user has said how it turned out. Else its start is enough to know it by."""
    size = MARKED_DECISION_CHARS if outcome_in(thought.text) else DECISION_CHARS
    return one_line(without_marker(thought.text), size)


def as_lines(result: Result) -> list[str]:
    """For a summary in plain text: the thoughts, with those that the verdict turns on first."""
    if not is_contest(result):
        return []
    first = leading(result)
    others = [each for each in in_order(result) if each.kind == "note" and each not in first]
    return [
        *(_line(each, result) for each in first),
        *(f"{each.id}, an earlier answer: {text_of_decision(each)}" for each in turned_out_wrong(result)),
        *(f"{each.id} (passed over by the advocate): {glimpse_of(each)}" for each in worth_a_look(result)),
        *(_line(each, result) for each in others),
    ]


def _line(thought: CitedThought, result: Result) -> str:
    facts = [
        thought.date,
        STANCES.get(thought.stance or ""),
        "decides it" * (thought.decides and result.status != "partial"),
        *(f"outranked by {id}" for id in thought.outranked_by),
    ]
    details = ", ".join(filter(None, facts))
    return f"{thought.id}{details and f' ({details})'}: {excerpt_of(thought).text}"


def other_evidence(result: Result) -> list[Receipt]:
    """Without the receipts of the thoughts, which are shown themselves."""
    return [each for each in result.evidence if each.path or not re.fullmatch(r"T\d+ \(.*\)", each.name)]


def comparison(result: Result) -> str:
    """As Markdown: whether the challenger agrees with the user's thoughts."""
    last = result.exchanges[-1]
    if len(result.positions) < 2:
        if result.status != "decision":
            return ""
        if result.stop_reason == endings.DECLINED:
            return result.stop_reason
        return "You had **no related thoughts**, so the challenger answered alone."
    held = inline(result.positions[1].final)
    if is_under_threshold(result):
        return f"**{result.stop_reason}**"
    if result.status == "consensus":
        return "**That agrees with your own thoughts.**"
    if result.status == "partial" or not any(each.quote_found for each in result.thoughts):
        return f"**The advocate reads your thoughts as:** {'the same.' if last.same_course else held}"
    if _is_unclear(result):
        return f"**It is not clear whether that agrees with your own thoughts,** which say: {held}"
    return f"**That goes against your own thoughts,** which say: {held}"
