"""One turn's look-ups: what its seat may still ask for, and the text that the results add to its prompt."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from moot.engine.fitting import Prompt
from moot.engine.ports import Traits, Workspace
from moot.engine.prompts import Prompts
from moot.engine.running import Runner
from moot.engine.share import Share
from moot.records.lookups import Lookup
from moot.records.text import byte_size, count
from moot.records.turn import Turn


@dataclass(frozen=True)
class Allowance:
    """For one turn. Sizes are in bytes of results."""

    steps: int
    lookups_a_step: int
    size_of_step: int
    size_of_turn: int
    """Also the most that is shown of earlier turns' look-ups."""


USUAL = Allowance(steps=6, lookups_a_step=10, size_of_step=40_000, size_of_turn=120_000)
IN_A_CHAT = Allowance(steps=3, lookups_a_step=20, size_of_step=50_000, size_of_turn=100_000)
"""Fewer and larger steps, since every message counts against the site's limit."""

SIZE_OF_LOOKUP = 24_000
LEAST_USEFUL_SIZE = 400
FRAME_SIZE = 350
"""About what a result's heading and note take, and what is said after a step."""
WORDS_KEPT = 1500
"""Of a request, to show the seat again: a call remembers nothing of the one before."""
_ROOM_FOR_A_STEP = WORDS_KEPT + LEAST_USEFUL_SIZE + 3 * FRAME_SIZE
_ROOM_TO_GO_ON = _ROOM_FOR_A_STEP + 2000
"""With less, another step would not be worth its call."""

CLOSED = "it could look nothing up, since the project is not open to this process."
EMBEDDED = "it could look nothing up. An embedded seat needs `lookups = true` in its config."
TURNED_OFF = "it could look nothing up, as its config says."
STOPPED = "it was told to stop looking things up, to keep within {}."
NO_ROOM = "in at least one turn, its context was too full for it to look anything up."


def allowance_of(traits: Traits) -> Allowance:
    return IN_A_CHAT if traits.chats else USUAL


class Looking:
    """`room` is always the bytes that the seat's context has to spare, or None if that is not known."""

    def __init__(
        self, prompts: Prompts, workspace: Workspace | None, traits: Traits, runner: Runner | None = None
    ) -> None:
        self.runner = runner
        self._prompts, self._workspace, self._traits = prompts, workspace, traits
        self.allowance = allowance_of(traits)
        self.done: list[Lookup] = []
        self.steps = 0
        self.is_open = False
        """The seat has been told that it may look, and not since that it must answer."""
        self.warnings: list[str] = []

    def with_earlier(self, prompt: Prompt, turns: Sequence[Turn]) -> Prompt:
        """What objections rest on is the last to give way, and the newest comes before the older."""
        turns = sorted(
            (turn for turn in turns if turn.reply),
            key=lambda turn: bool(turn.reply and turn.reply.objections),
        )
        found = (each for turn in turns for each in turn.lookups if each.state == "done")
        kept, room = [], self.allowance.size_of_turn
        for block in reversed(dict.fromkeys(map(self._block, found))):
            if (room := room - byte_size(block)) >= 0:
                kept.append(block)
        return replace(prompt, looked_up=tuple(reversed(kept)), lookups_dropped=room < 0)

    def offered(self, prompt: Prompt, room: int | None) -> Prompt:
        """The prompt with how to look, or with word that the seat cannot. Neither may cost any evidence."""
        offer = self._offer(self.allowance.steps)
        if not self._traits.looks_up:
            self.warnings.append(EMBEDDED if self._traits.embedded else TURNED_OFF)
            return prompt
        if room is not None and room < byte_size(offer) + _ROOM_FOR_A_STEP:
            self.warnings.append(NO_ROOM)
            return prompt
        self.is_open = self._workspace is not None
        self.warnings += [CLOSED] * (not self.is_open)
        return replace(prompt, task=f"{prompt.task}\n\n{offer if self.is_open else self._offer(0)}")

    async def look(self, asked: Sequence[Lookup], room: int | None, share: Share) -> list[Lookup]:
        """A look-up may take what those before it have left, less a useful share for each one after it."""
        size = self._size_left(room, share.size) - WORDS_KEPT - 2 * FRAME_SIZE
        most = min(
            len(asked), self.allowance.lookups_a_step, max(size // (LEAST_USEFUL_SIZE + FRAME_SIZE), 0)
        )
        left, results = min(self.allowance.size_of_step, size - most * FRAME_SIZE), []
        for number, each in enumerate(asked[:most], 1):
            if not self._workspace:
                results.append(_refused(each, "The project can no longer be read."))
                continue
            kept_for_each = max(LEAST_USEFUL_SIZE, left // (most - number + 1) // 2)
            its_size = min(SIZE_OF_LOOKUP, left - (most - number) * kept_for_each)
            if each.verb != "run":
                results.append(await asyncio.to_thread(self._workspace.look, each, its_size))
            elif self.runner:
                results.append(await self.runner.run(each, its_size, share.seconds_to_spare))
            else:
                results.append(_refused(each, "Nothing can be run here. Read the code instead."))
            left -= _taken_by(results[-1])
        too_many = (
            f"Only {count(most, 'look-up')} fit in this step, so this one and any after it were not done."
        )
        return results + [_refused(each, too_many) for each in asked[most : most + 1]]

    def with_step(self, prompt: Prompt, step: Turn, room: int | None, share: Share) -> Prompt:
        """The prompt for the next call, which only adds to that of the one before."""
        self.steps += 1
        self.done += step.lookups
        blocks = [block for block in map(self._block, step.lookups) if block not in chain(*prompt.sequel)]
        said = "" if self._traits.chats else step.text.encode()[:WORDS_KEPT].decode(errors="ignore")
        added = sum(map(byte_size, [*blocks, said]))
        room = room and room - added
        self.is_open &= bool(blocks)  # A seat that only repeats itself would do so to the limit.
        self.is_open &= self._size_left(room) >= _ROOM_TO_GO_ON and self.steps < self.allowance.steps
        limit = share.used_up(step.duration_ms / 1000, prompt.size + added)
        limit = "--budget" if self._size_left(room, share.size) < _ROOM_TO_GO_ON else limit
        if self.is_open and limit:
            self.is_open = False
            self.warnings.append(STOPPED.format(limit))
        left = self.allowance.steps - self.steps if self.is_open else 0
        closing = self._prompts.render("forms/looked", False, step=self.steps, left=left, said=said)
        return replace(prompt, sequel=(*prompt.sequel, (*blocks, closing)))

    def _size_left(self, room: int | None, paid_for: int | None = None) -> int:
        most = self.allowance.size_of_turn if paid_for is None else min(self.allowance.size_of_turn, paid_for)
        left = most - sum(map(_taken_by, self.done))
        return left if room is None else min(left, room)

    def _offer(self, steps: int) -> str:
        return self._prompts.offer_to_look(
            steps=steps,
            most=self.allowance.lookups_a_step,
            sandbox=self.runner.sandbox.facts if self.runner else None,
            draft=bool(self.runner and self.runner.draft),
        )

    def _block(self, lookup: Lookup) -> str:
        """The same for whoever is shown it and whenever, so that a chat is sent it once."""
        return self._prompts.render("forms/lookup", False, lookup=lookup)


def _refused(asked: Lookup, why: str) -> Lookup:
    return replace(asked, state="refused", note=why)


def _taken_by(lookup: Lookup) -> int:
    """A script is shown with its output."""
    return byte_size(lookup.text) + (byte_size(lookup.target) if lookup.execution else 0)
