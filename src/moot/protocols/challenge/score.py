"""How a challenger's position compares with the user's earlier thoughts."""

from dataclasses import dataclass, replace
from itertools import pairwise

from moot.judging.quotes import says_something
from moot.judging.transcript import Transcript
from moot.records.evidence import Receipt, Thought
from moot.records.reply import Reply
from moot.records.result import CitedThought, Exchange, Move, Position, Result, Status

PHRASE_WORDS = 4


@dataclass(frozen=True)
class Contest:
    thoughts: list[Thought]
    """All that was recalled, under the ids that the seats see."""
    held: Reply | None
    """The advocate's opening statement. Whatever it says later, this is the thoughts' position."""
    exchanges: list[Exchange]
    quoted: bool
    """Code has found, in the user's own thoughts, a quote that the advocate rests its position on."""

    @property
    def own(self) -> list[Thought]:
        """The user's own thoughts, without what models wrote."""
        return [thought for thought in self.thoughts if thought.kind == "note"]


def contest_of(transcript: Transcript) -> Contest:
    brief = transcript.brief
    recalled = [thought for turn, _ in transcript.replies("recall") for thought in turn.thoughts]
    if brief.thoughts:
        recalled = [Thought(id="", text=brief.thoughts, source="--thoughts")]
    thoughts = [replace(thought, id=f"T{number}") for number, thought in enumerate(recalled, 1)]
    held = next((reply for turn, reply in transcript.replies("advocate") if turn.round == 0), None)
    similarities = {turn.round: turn.similarity for turn, _ in transcript.replies("measure")}

    exchanges = []
    for turn, reply in transcript.replies("challenge"):
        position, similarity = reply.position or "", similarities.get(turn.round)
        threshold = brief.agreement_threshold
        close = threshold is None or (similarity is not None and similarity >= threshold)
        agreed = bool(held and held.position and transcript.same(held.position, position) and close)
        text = f"{position}\n\n{reply.reasoning}".strip()
        exchanges.append(
            Exchange(round=turn.round, position=position, reply=text, similarity=similarity, agreed=agreed)
        )
    citations = [citation for _, reply in transcript.replies("advocate") for citation in reply.citations]
    own = {thought.id: thought for thought in thoughts if thought.kind == "note"}
    quoted = any(each.id in own and _bears_weight(transcript, each.quote, own[each.id]) for each in citations)
    return Contest(thoughts, held, exchanges, quoted)


def _bears_weight(transcript: Transcript, quote: str | None, thought: Thought) -> bool:
    """A phrase of some words, or most of a short thought. A word or two could be found anywhere."""
    if not (quote and (found := transcript.find_in(quote, thought.id, thought.text))):
        return False
    return (
        found.distinctive
        or (len(quote.split()) >= PHRASE_WORDS and says_something(quote))
        or 2 * len(quote) >= len(thought.text.strip())
    )


def lacks_grounds(transcript: Transcript) -> bool:
    """Two models agree, but nothing shows that the user's thoughts do."""
    contest = contest_of(transcript)
    return bool(contest.exchanges) and contest.exchanges[-1].agreed and not contest.quoted


def score_challenge(transcript: Transcript, result: Result, complete: bool) -> Result:
    contest = contest_of(transcript)
    thoughts, warnings = _cited(transcript, contest)
    receipts = [
        Receipt(name=f"{each.id} ({each.source or each.kind})", state="sent", chars=len(each.text))
        for each in contest.thoughts
    ]
    result = replace(
        result,
        thoughts=thoughts,
        evidence=[*result.evidence, *receipts],
        warnings=[*result.warnings, *warnings],
    )
    if not contest.exchanges:
        return replace(result, status="failed")
    last, roles = contest.exchanges[-1], transcript.brief.roles
    status: Status = "consensus" if last.agreed else "disagreement" if contest.own else "decision"
    positions = [_challenger(transcript, roles["challenger"], contest.exchanges)]
    stance, doubts = [], []
    if contest.held and (held := contest.held.position):
        history = [Move(round=0, position=held)]
        positions.append(Position(seat=roles["advocate"], first=held, final=held, history=history))
        words = " — ".join(filter(None, [held, contest.held.reasoning]))
        stance = [f"Your thoughts, as {roles['advocate']} reads them: {words}"]
        doubts = transcript.doubts_about([(last.position, held)])
    return replace(
        result,
        status=status,
        conclusion=last.reply,
        choice=last.position if transcript.brief.options else None,
        positions=positions,
        agreements=stance if last.agreed and contest.quoted else [],
        disagreements=[] if last.agreed else stance,
        exchanges=contest.exchanges,
        warnings=[*result.warnings, *doubts],
    )


def _challenger(transcript: Transcript, seat: str, exchanges: list[Exchange]) -> Position:
    first, final = exchanges[0], exchanges[-1]
    history = [Move(round=first.round, position=first.position)] + [
        Move(
            round=now.round, position=now.position, changed=not transcript.same(before.position, now.position)
        )
        for before, now in pairwise(exchanges)
    ]
    changed = not transcript.same(first.position, final.position)
    return Position(seat=seat, first=first.position, final=final.position, changed=changed, history=history)


def _cited(transcript: Transcript, contest: Contest) -> tuple[list[CitedThought], list[str]]:
    """Each thought with the advocate's reading of it, and a warning for each citation that does not hold."""
    own = {thought.id for thought in contest.own}
    cited = {
        each.id: CitedThought(id=each.id, text=each.text, kind=each.kind, date=each.date, source=each.source)
        for each in contest.thoughts
    }
    warnings = []
    for _, reply in transcript.replies("advocate"):
        for citation in reply.citations:
            if citation.id not in own:
                warnings.append(f"The advocate cited {citation.id}, which is not one of your thoughts.")
                continue
            thought = cited[citation.id]
            found = (
                bool(transcript.find_in(citation.quote, thought.id, thought.text)) if citation.quote else None
            )
            if found is False:
                warnings.append(f"The advocate quoted words that are not in {thought.id}.")
            if not thought.quote_found:
                cited[thought.id] = replace(
                    thought, stance=citation.stance, quote=citation.quote, quote_found=found
                )
    if contest.held and not contest.quoted:
        warnings.append("No checked quote backs the advocate's reading of your thoughts.")
    return list(cited.values()), list(dict.fromkeys(warnings))
