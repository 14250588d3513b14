"""Where a challenge stands: the thoughts, the position that they hold, and the challenger's rounds."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from moot.judging.transcript import Transcript
from moot.protocols.challenge import typed
from moot.protocols.challenge.citing import Cited, cited_in, with_position_cited
from moot.protocols.challenge.leads import notes_in
from moot.protocols.challenge.steps import ADVOCATE, ARGUE, BACKGROUND, MEASURE, RECALL, WIDEN
from moot.records.brief import Brief
from moot.records.evidence import Thought
from moot.records.reply import Reply
from moot.records.result import Exchange

_typed_thoughts = lru_cache(maxsize=4)(typed.thoughts_in)


@dataclass(frozen=True)
class Contest:
    thoughts: list[Thought]
    """All that was typed or recalled, under the ids that the seats see."""
    leads: set[str]
    """The ids of the notes that count only if the advocate cites them."""
    future_dates: dict[str, str]
    """By id. Such a date cannot be when a thought was written, so the thought counts as undated."""
    held: Reply | None
    """The advocate's opening statement. Whatever it says later, this is the thoughts' position."""
    cited: Cited
    exchanges: list[Exchange]

    @property
    def notes(self) -> list[Thought]:
        return notes_in(self.thoughts)

    @property
    def own(self) -> list[Thought]:
        """The user's own thoughts that bear on the question, as far as is known."""
        if self.held and not self.held.position:
            return []
        return [each for each in self.notes if each.id not in self.leads or each.id in self.cited.thoughts]

    @property
    def grounded(self) -> bool:
        """Code has checked that the thoughts hold the position that the advocate gives them."""
        return self.cited.quoted and not self.cited.ignores_newer


def is_small(brief: Brief) -> bool:
    return any(member.embedded for member in brief.members)


def contest_of(transcript: Transcript) -> Contest:
    thoughts, leads = _numbered(transcript)
    future = {each.id: each.date for each in thoughts if each.date and _is_ahead(each.date, transcript.brief)}
    thoughts = [replace(each, date=None) if each.id in future else each for each in thoughts]
    spoken = transcript.replies(ADVOCATE.name)
    openings = [reply for turn, reply in spoken if turn.round == 0]
    if is_small(transcript.brief):
        openings = [with_position_cited(transcript, notes_in(thoughts), reply) for reply in openings]
    answers = {turn.round: reply for turn, reply in spoken if turn.round}
    held = openings[-1] if openings else None
    cited = cited_in(transcript, notes_in(thoughts), openings, list(answers.values()))
    similarities = {turn.round: turn.similarity for turn, _ in transcript.replies(MEASURE.name)}
    threshold = transcript.brief.agreement_threshold

    exchanges = []
    for turn, reply in transcript.replies(ARGUE.name):
        position, similarity, answer = (
            reply.position or "",
            similarities.get(turn.round),
            answers.get(turn.round),
        )
        same = bool(held and held.position and transcript.same(held.position, position))
        close = threshold is None or (similarity is not None and similarity >= threshold)
        exchanges.append(
            Exchange(
                round=turn.round,
                position=position,
                reply=f"{position}\n\n{reply.reasoning}".strip(),
                similarity=similarity,
                agreed=same and close,
                same_course=same,
                answer=answer.reasoning if answer else "",
            )
        )
    return Contest(thoughts, leads, future, held, cited, exchanges)


def _is_ahead(day: str, brief: Brief) -> bool:
    """By more than a day, since the user's today may be tomorrow in UTC."""
    if brief.keeps_older_rules or not brief.created_at:
        return False
    return day[:10] > (date.fromisoformat(brief.created_at[:10]) + timedelta(days=1)).isoformat()


def _numbered(transcript: Transcript) -> tuple[list[Thought], set[str]]:
    """Leads come last, so that no other thought's id depends on them."""
    brief = transcript.brief

    def fetched(*steps: str) -> list[Thought]:
        return [thought for turn, _ in transcript.replies(*steps) for thought in turn.thoughts]

    given = []
    if brief.thoughts:
        whole = Thought(id="", text=brief.thoughts, source=typed.SOURCE)
        given = [whole] if brief.keeps_older_rules else _typed_thoughts(brief.thoughts)
    first = [*given, *fetched(RECALL.name, BACKGROUND.name)]
    thoughts = [
        replace(each, id=f"T{number}") for number, each in enumerate([*first, *fetched(WIDEN.name)], 1)
    ]
    return thoughts, set() if is_small(brief) else {each.id for each in thoughts[len(first) :]}
