"""Fits a result into a number of tokens, giving up what matters least first."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from moot.records.brief import SEVERITIES
from moot.support.tokens import clip, fitting

Data = dict[str, Any]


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
_ADDRESS_TOKENS = 150
_KEPT_TOKENS = 60
"""The least that is left of a title or a remedy."""


def within(data: Data, tokens: int) -> bool:
    text = json.dumps(data, ensure_ascii=False)
    return fitting(text, tokens) == len(text)


def ever_shorter(data: Data, rooms: list[Room], *, every_turn: bool = False) -> Iterator[Data]:
    """The last has empty lists and short texts, and so fits whatever the data was."""
    for room in rooms:
        short = {key: _shortened(key, value, room) for key, value in data.items() if key != "rounds"}
        if isinstance(turns := data.get("rounds"), list):
            listed = turns if every_turn or len(turns) <= room.turns else []
            short["rounds"] = [turn | {"text": clip(turn["text"], room.turn_text)} for turn in listed]
        elif "rounds" in data:
            short["rounds"] = turns
        yield short


def outline_of(turn: Data) -> Data:
    """A turn without its bookkeeping, and without the reply that was read from its text."""
    outline = {key: turn[key] for key in ("step", "round", "seat", "text")}
    return outline | ({"error": {"code": turn["error"]["code"]}} if turn["error"] else {})


def weight_of(objection: Data) -> tuple[bool, bool, int, bool]:
    """Sorts first the objections that block, the gravest of them first."""
    set_aside = objection["quoteFound"] is False and not objection["countsAnyway"]
    weight = SEVERITIES.index(objection["severity"])
    return objection["state"] != "open", set_aside, weight, objection["basis"] != "proved"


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
