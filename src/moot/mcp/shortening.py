"""Fits a result into a number of tokens, giving up what matters least first."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from moot.records.severity import SEVERITIES
from moot.support.tokens import clip, fitting, tokens_in

Data = dict[str, Any]
ANSWER_TOKENS = 5800


@dataclass(frozen=True)
class Answer:
    data: Data
    text: str


class Room(NamedTuple):
    """The most tokens in each kind of text, and the most items in each kind of list."""

    conclusion: int
    text: int
    turn_text: int
    items: int
    turns: int
    receipts: int = 3


ROOMS = [
    Room(conclusion=3000, text=1000, turn_text=1000, items=50, turns=100, receipts=50),
    Room(conclusion=3000, text=500, turn_text=150, items=50, turns=100, receipts=50),
    Room(conclusion=3000, text=300, turn_text=40, items=50, turns=100, receipts=50),
    Room(conclusion=3000, text=300, turn_text=0, items=30, turns=30, receipts=30),
    Room(conclusion=3000, text=150, turn_text=0, items=30, turns=30, receipts=12),
    Room(conclusion=3000, text=150, turn_text=0, items=30, turns=0),
    Room(conclusion=3000, text=80, turn_text=0, items=12, turns=0),
    Room(conclusion=2500, text=60, turn_text=0, items=8, turns=0),
    Room(conclusion=1000, text=60, turn_text=0, items=5, turns=0),
    Room(conclusion=600, text=40, turn_text=0, items=3, turns=0),
    Room(conclusion=300, text=30, turn_text=0, items=2, turns=0),
    Room(conclusion=200, text=20, turn_text=0, items=1, turns=0),
    Room(conclusion=200, text=20, turn_text=0, items=0, turns=0),
]
WHILE_RUNNING = ROOMS[-4:]
"""An agent polls, and pays for every answer."""
DECISION = ("conclusion", "conditions", "rationale")
"""What a debate is asked for. These are whole before anything else gets room."""
_NEXT_IN_NEED = ("disagreements", "reservations", "openQuestions", "warnings", "providers", "remainingRisks")
_ADDRESS_TOKENS = 150
_LEAST_BLOCK_TOKENS = 30
_KEPT_TOKENS = 60
"""The least that is left of a title or a remedy."""


def within(data: object, tokens: int) -> bool:
    text = json.dumps(data, ensure_ascii=False)
    return fitting(text, tokens) == len(text)


def tokens_left(answer: Answer) -> int:
    return ANSWER_TOKENS - tokens_in([answer.text]) - tokens_in(answer.data)


def ever_shorter(data: Data, rooms: list[Room], *, every_turn: bool = False) -> Iterator[Data]:
    """The last has empty lists and short texts, and so fits whatever the data was."""
    for room in rooms:
        yield {key: _part(key, value, room, every_turn) for key, value in data.items()}


def with_room_used(short: Data, whole: Data, tokens: int, *, every_turn: bool) -> Data:
    """Gives back to the shortest form of a result as much as `tokens` more will hold."""
    data = dict(short)

    def cost(key: str, value: Any) -> int:
        """A key that is whole need not be listed as shortened."""
        return tokens_in([value]) + bool(value != whole[key]) * (tokens_in(key) + 4)

    def give(key: str, value: Any) -> bool:
        nonlocal tokens
        most = tokens + cost(key, data[key])
        if not within([value], most) or (needed := cost(key, value)) > most:
            return False
        data[key], tokens = value, most - needed
        return True

    def give_most(key: str, rooms: Sequence[Room]) -> None:
        """`rooms` grow. Each that fits is taken, so the search ends holding the largest."""
        bisect_left(rooms, True, key=lambda room: not give(key, _part(key, whole[key], room, every_turn)))

    for key in DECISION:
        if not give(key, whole[key]):
            # It cannot be whole, so it leaves half of the room to what follows.
            tokens -= (set_aside := tokens // 2)
            give_most(key, [ROOMS[0]._replace(conclusion=n, text=n) for n in range(20, 3000, 10)])
            tokens += set_aside
    growing = [key for key in dict.fromkeys([*_NEXT_IN_NEED, *whole]) if key not in DECISION]
    for room in reversed(ROOMS):
        if every_turn:
            room = room._replace(turn_text=max(room.turn_text, room.text // 2))
        growing = [
            key
            for key in growing
            if data[key] != whole[key] and give(key, _part(key, whole[key], room, every_turn))
        ]
    if data["rounds"]:
        listing_all = ROOMS[0]._replace(turns=len(whole["rounds"]))
        give_most("rounds", [listing_all._replace(turn_text=n) for n in range(0, 3000, 2)])
    return data


def blocks_within(blocks: Sequence[str], tokens: int, *, last_to_give: str) -> str:
    """A text in which the longest blocks are cut, so that none is lost for being at the end.

    The first block is the headline, and stays whole.
    """

    def text(caps: tuple[int, int]) -> str:
        cut = (clip(each, caps[each != last_to_give]) for each in blocks[1:])
        return "\n\n".join([blocks[0], *cut])

    lengths = range(tokens, _LEAST_BLOCK_TOKENS, -5)
    steps = [*((tokens, n) for n in lengths), *((n, _LEAST_BLOCK_TOKENS) for n in lengths)]
    at = bisect_left(steps, True, key=lambda caps: within([text(caps)], tokens))
    return clip(text(steps[min(at, len(steps) - 1)]), tokens)


def weight_of(objection: Data) -> tuple[bool, bool, int, bool]:
    """Sorts first the objections that block, the gravest of them first."""
    set_aside = objection["predates"] or (objection["quoteFound"] is False and not objection["countsAnyway"])
    weight = SEVERITIES.index(objection["severity"])
    return objection["state"] != "open", set_aside, weight, objection["basis"] != "proved"


def _part(key: str, value: Any, room: Room, every_turn: bool) -> Any:
    """One key of the result."""
    if key != "rounds" or not isinstance(value, list):
        return _shortened(key, value, room)
    listed = value if every_turn or len(value) <= room.turns else []
    return [turn | {"text": clip(turn["text"], room.turn_text)} for turn in listed]


def _shortened(key: str, value: Any, room: Room) -> Any:
    if isinstance(value, str):
        if key.lower().endswith("conversationurl"):
            return clip(value, _ADDRESS_TOKENS)
        own = {"conclusion": room.conclusion, "disagreements": 2 * room.text, "drafts": room.turn_text}
        own |= dict.fromkeys(["title", "fix"], max(room.text, _KEPT_TOKENS))
        return clip(value, own.get(key, room.text))
    if isinstance(value, dict):
        if key == "providers" and not room.items and not within(dict.fromkeys(value), _ADDRESS_TOKENS):
            return {}
        return {name: _shortened(name, each, room) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    # One place, cut from several, would read as certain.
    most = {"evidence": min(room.receipts, room.items), "places": max(room.items, 2)}.get(key, room.items)
    if len(value) > most and key == "objections":
        value = sorted(value, key=weight_of)
    elif len(value) > most and key == "evidence":
        value = sorted(value, key=lambda receipt: (not receipt["missing"], receipt["state"] == "sent"))
    return [_shortened(key, item, room) for item in value[:most]]
