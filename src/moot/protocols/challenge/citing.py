"""What the advocate says of each thought, once code has checked its quotes and the dates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from moot.judging.quotes import says_something
from moot.judging.stances import are_opposed, is_newer_and_opposed
from moot.judging.transcript import Transcript
from moot.records.evidence import Thought
from moot.records.reply import Citation, Reply
from moot.records.result import CitedThought

PHRASE_WORDS = 4


@dataclass(frozen=True)
class Cited:
    thoughts: dict[str, CitedThought]
    """By id, each of the user's own that the advocate named."""
    quoted: bool
    """Code has found a quote of some weight in a thought that stands, and is on the deciding one's side."""
    warnings: list[str]

    @property
    def outranked(self) -> list[tuple[CitedThought, CitedThought]]:
        """Each older thought with a newer one that contradicts it."""
        return [(each, self.thoughts[id]) for each in self.thoughts.values() for id in each.outranked_by]

    @property
    def ignores_newer(self) -> bool:
        """A thought is outranked, and the position is not shown to rest on one that stands.

        Another thought on the losing side is no way round the newer one, unless it is newer still.
        """
        deciding = next((each for each in self.thoughts.values() if each.decides), None)
        if not deciding or deciding.outranked_by:
            return bool(self.outranked)
        return any(
            is_newer_and_opposed(newer, deciding) and not newer.outranked_by for _, newer in self.outranked
        )


def as_cited(thought: Thought) -> CitedThought:
    return CitedThought(
        id=thought.id, text=thought.text, kind=thought.kind, date=thought.date, source=thought.source
    )


def cited_in(
    transcript: Transcript, notes: Sequence[Thought], openings: Sequence[Reply], answers: Sequence[Reply]
) -> Cited:
    """Only the openings, which no challenger has swayed, rank the thoughts. The last of them leads."""
    own = {each.id: each for each in notes}
    stated = [list(_placed(transcript, own, reply)) for reply in reversed(openings)]
    later = [each for reply in answers for each in _placed(transcript, own, reply)]
    cited: dict[str, CitedThought] = {}
    weighty, warnings = set(), []
    for citation in [*(each for some in stated for each in some), *later]:
        if not (thought := own.get(citation.id)):
            name = f"{citation.id}, which is not one of" if citation.id else "words that are in none of"
            warnings.append(f"The advocate cited {name} your thoughts.")
            continue
        found = bool(transcript.find_in(citation.quote, thought.id, thought.text)) if citation.quote else None
        if found is False:
            warnings.append(f"The advocate quoted words that are not in {thought.id}.")
        if _bears_weight(transcript, citation.quote, thought):
            weighty.add(thought.id)
        cited[thought.id] = _with(cited.get(thought.id) or as_cited(thought), citation, found)

    for one, other in _contradictions([each for some in stated for each in some], own):
        shown = cited.get(one.id) or as_cited(one)
        newer = [other.id] if one.date and other.date and other.date > one.date else []
        cited[one.id] = replace(
            shown, contradicts=[*shown.contradicts, other.id], outranked_by=[*shown.outranked_by, *newer]
        )
    backing = [cited[id] for id in weighty if not cited[id].outranked_by]
    if stated and (id := _deciding(stated[0], cited)):
        cited[id] = replace(cited[id], decides=True)
        backing = [each for each in backing if not are_opposed(each, cited[id])]
    return Cited(cited, bool(backing), list(dict.fromkeys(warnings)))


def with_position_cited(transcript: Transcript, notes: Sequence[Thought], reply: Reply) -> Reply:
    """A small model's position is a sentence of some thought, which decides it whatever else it cites."""
    source = next((each for each in notes if _bears_weight(transcript, reply.position, each)), None)
    if not source or transcript.brief.options:
        return reply
    return replace(
        reply, citations=[*reply.citations, Citation(id=source.id, quote=reply.position, decides=True)]
    )


def _placed(transcript: Transcript, own: dict[str, Thought], reply: Reply) -> Iterator[Citation]:
    """A citation belongs to the thought that holds its words, however it is numbered."""
    for citation in reply.citations:
        quote, named = citation.quote, own.get(citation.id)
        if not quote or (named and transcript.find_in(quote, named.id, named.text)):
            yield citation
            continue
        holders = [each for each in own.values() if _bears_weight(transcript, quote, each)]
        spanned = [each for each in own.values() if transcript.find_in(each.text, "quote", quote)]
        if len(holders) == 1:
            yield replace(citation, id=holders[0].id)
        elif spanned and transcript.find_in(quote, "typed", transcript.brief.thoughts or ""):
            yield from (replace(citation, id=each.id, quote=each.text) for each in spanned)
        else:
            yield citation


def _bears_weight(transcript: Transcript, quote: str | None, thought: Thought) -> bool:
    """A phrase of some words, or most of a short thought. A word or two could be found anywhere."""
    if not (quote and (found := transcript.find_in(quote, thought.id, thought.text))):
        return False
    return (
        found.distinctive
        or (len(quote.split()) >= PHRASE_WORDS and says_something(quote))
        or 2 * len(quote) >= len(thought.text.strip())
    )


def _with(shown: CitedThought, citation: Citation, found: bool | None) -> CitedThought:
    """The first quote that is found stays. A long thought may also speak for the other side."""
    if not (shown.quote_found and shown.stance):
        if shown.quote_found and not found:
            return replace(shown, stance=citation.stance)
        return replace(shown, stance=citation.stance or shown.stance, quote=citation.quote, quote_found=found)
    is_other = found and citation.stance not in (None, shown.stance) and citation.quote != shown.quote
    return replace(shown, other_quote=shown.other_quote or citation.quote) if is_other else shown


def _contradictions(citations: list[Citation], own: dict[str, Thought]) -> list[tuple[Thought, Thought]]:
    """Each pair in both orders: which one the advocate says contradicts the other tells nothing of age."""
    named = {frozenset((each.id, other)) for each in citations for other in each.contradicts}
    return [(a, b) for a in own.values() for b in own.values() if a is not b and {a.id, b.id} in named]


def _deciding(citations: list[Citation], cited: dict[str, CitedThought]) -> str | None:
    """The one that is marked; else the only one that is cited."""
    known = [each for each in citations if each.id in cited]
    if marked := [each.id for each in known if each.decides]:
        return min(marked, key=lambda id: bool(cited[id].outranked_by))
    ids = {each.id for each in known}
    return ids.pop() if len(ids) == 1 else None
