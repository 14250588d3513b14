"""Which of a resumed run's finished turns still stand.

A turn stands if it would be asked in the very same words. It also stands if only the wording is new, as
after an upgrade or an edited override: that is, if every turn that it rests on is as it was then.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from moot.judging.reading import Unreadable
from moot.protocols.floor import Ask
from moot.records.reply import Reply
from moot.records.turn import Turn


def digest_of(texts: Sequence[str]) -> str:
    """Of all that a turn is given."""
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


def prompt_hash(digest: str, context_tokens: int | None) -> str:
    """`context_tokens` is given only where the prompt had to give way to fit it."""
    return f"{digest}/{context_tokens or 0}"


def as_read_today(turn: Turn, ask: Ask) -> Turn | None:
    """Release 0.1.0 guessed where a reply was unclear. A turn that it misread does not stand."""
    if turn.answered_by or not (turn.reply and ask.step.reply):
        return turn
    try:
        today = ask.step.reply.read(turn.text, ask.allowed)
    except Unreadable:
        return None
    if _weight(today) != _weight(turn.reply):
        return None
    return replace(turn, reply=replace(turn.reply, responses=today.responses))


def _weight(reply: Reply) -> object:
    return reply.verdict, [objection.severity for objection in reply.objections]


class FinishedTurns:
    def __init__(self, journal: Sequence[Turn]) -> None:
        """`journal` is oldest first."""
        self._by_prompt = {(turn.name, turn.prompt_hash): turn for turn in journal if turn.reply}
        self._tries: dict[str, list[tuple[int, Turn]]] = {}
        self._begun: dict[str, list[Turn]] = {}
        for place, turn in enumerate(journal):
            if turn.looking:
                self._begun.setdefault(turn.name, []).append(turn)
                continue
            self._tries.setdefault(turn.name, []).append((place, turn))
            if turn.reply:
                self._begun.pop(turn.name, None)

    def begun(self, name: str) -> list[Turn]:
        """The look-up steps of a turn that was never answered."""
        return self._begun.get(name, [])

    def find(self, name: str, prompt_hash: str, rests_on: Sequence[Turn] | None = None) -> Turn | None:
        """Without `rests_on`, only the very same prompt will do."""
        if same := self._by_prompt.get((name, prompt_hash)):
            return same
        if rests_on is None or name not in self._tries:
            return None
        place, last = self._tries[name][-1]
        same_room = last.prompt_hash.partition("/")[2] == prompt_hash.partition("/")[2]
        stands = last.reply and same_room and all(self._was_so_at(place, turn) for turn in rests_on)
        return last if stands else None

    def _was_so_at(self, place: int, now: Turn) -> bool:
        """One failure is as good as another, or as no turn at all: nothing of it is shown."""
        tries = [turn for at, turn in self._tries.get(now.name, ()) if at < place]
        if tries and tries[-1].reply:
            return now.reply is not None and now.started_at == tries[-1].started_at
        return now.reply is None
