"""What ties the parts of a review together: where each objection is taken up, and which may be one fault."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from moot.judging.transcript import Transcript
from moot.protocols.floor import Ask
from moot.protocols.grouping import Group, by_part
from moot.protocols.review.proofs import ReviewLedger
from moot.records.objections import Objection
from moot.records.turn import Turn

LINE_BYTES = 250
"""About what one objection of another part takes in a prompt."""
MOST_LISTED = 40
COMMON_WORD = 50
"""A word that more objections have says nothing of which are alike."""

_WORD = re.compile(r"\w{4,}|[^\W\x00-\x7f]{2}")


class Grouper:
    """For one step. A review that is not split has one group for each seat, and its turns are as they are."""

    def __init__(self, transcript: Transcript, ledger: ReviewLedger) -> None:
        self._transcript, self._raised_in = transcript, ledger.raised_in
        self._touching: dict[int | str | None, list[Turn]] | None = None

    def groups(self, objections: Sequence[Objection]) -> list[Group]:
        return by_part(self._transcript.brief, objections, self._raised_in)

    def put(self, group: Group, ask: Ask) -> Ask:
        """It rests only on the turns of its own parts and objections, so a resume repeats no other part's."""
        if group.shows is None:
            return ask
        if self._touching is None:
            self._touching = defaultdict(list)
            for turn in self._transcript.before(ask.step.name, ask.round):
                responses = turn.reply.responses if turn.reply else ()
                for key in (*turn.about, *(each.id for each in responses), *[turn.part] * (not turn.about)):
                    self._touching[key].append(turn)
        ids = [each.id for each in group.objections]
        keys = [*(part for id in ids for part in self._raised_in.get(id, ())), group.part, *ids]
        turns = {id(turn): turn for key in dict.fromkeys(keys) for turn in self._touching[key]}
        return replace(group.put_to(ask), rests_on=list(turns.values()))


class Likeness:
    """Picks the objections that an examiner is told of, to call one of its own a duplicate. It joins none."""

    def __init__(self, objections: Sequence[Objection], objection_room: int) -> None:
        self._objections, self._most = objections, min(MOST_LISTED, objection_room // 2 // LINE_BYTES)
        self._having: dict[str, list[int]] = defaultdict(list)
        for at, each in enumerate(objections):
            for word in _words(each):
                self._having[word].append(at)

    def others(self, shown: Sequence[Objection]) -> list[Objection]:
        """All that are not `shown`; where they are too many, those that share the rarest words with them."""
        ids = {each.id for each in shown}
        if len(self._objections) - len(ids) <= self._most:
            return [each for each in self._objections if each.id not in ids]
        best: dict[int, float] = {}
        for each in shown:
            for at, score in self._scores(each):
                if self._objections[at].id not in ids:
                    best[at] = max(score, best.get(at, 0))
        nearest = sorted(best, key=lambda at: (-best[at], at))[: self._most]
        return [self._objections[at] for at in sorted(nearest)]

    def _scores(self, objection: Objection) -> Iterator[tuple[int, float]]:
        scores: dict[int, float] = defaultdict(float)
        for word in _words(objection):
            if len(having := self._having[word]) <= COMMON_WORD:
                for at in having:
                    scores[at] += 1 / len(having)
        yield from scores.items()


def _words(objection: Objection) -> list[str]:
    said = " ".join(filter(None, [objection.title, objection.text, objection.quote, objection.against]))
    return list(dict.fromkeys(_WORD.findall(said.casefold())))
