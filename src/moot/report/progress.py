"""Events as short lines of text, for a pipe, a log or an MCP client."""

import re

from moot.protocols import step_named
from moot.records.events import Event, LookedUp, Notice, Retrying, RunStarted, TurnEnded
from moot.records.turn import Turn
from moot.report.lookups import summary_of
from moot.report.text import one_line

_JSON_SCAFFOLD = re.compile(r'```(?:json)?|"\w*"?\s*$|"\w+"\s*:\s*|\\n|[{}\[\]"\\]')


def describe(event: Event) -> str | None:
    """None for events that are too frequent to be worth a line."""
    match event:
        case RunStarted():
            seats = ", ".join(seat_with_roles(member.name, event.roles) for member in event.members)
            return one_line(f"{event.kind} {event.id}: {seats}")
        case Retrying():
            return one_line(f"{event.seat}: trying again in {event.wait:.1f} s after {event.reason}", 300)
        case TurnEnded(turn=turn, repeats_fault=False):
            label = step_label(turn.step, turn.round, turn.part)
            return one_line(f"{turn.seat}: {label} ({time_taken(event)}): {gist(turn)}")
        case LookedUp():
            return one_line(f"{event.seat}: {summary_of(event.lookups)}", 300)
        case Notice(done=None):
            return one_line(event.text)
    return None


def time_taken(event: TurnEnded) -> str:
    return "reused" if event.reused else f"{(event.looking_ms + event.turn.duration_ms) / 1000:.1f} s"


def seat_with_roles(seat: str, roles: dict[str, str]) -> str:
    held = [role for role, holder in roles.items() if holder == seat]
    return f"{seat} ({', '.join(held)})" if held else seat


def doing(step: str, part: int | None = None) -> str:
    return step_named(step).doing + in_part(part)


def step_label(step: str, round: int, part: int | None = None) -> str:
    spec = step_named(step)
    label = spec.label or step
    return (f"{label} {round}" if spec.every_round and round and not part else label) + in_part(part)


def in_part(part: int | None) -> str:
    return f", part {part}" if part else ""


def gist(turn: Turn) -> str:
    """What a finished turn came to, in a few words."""
    if not turn.reply:
        return f"{turn.error.code}. {turn.error.message}" if turn.error else ""
    return one_line(step_named(turn.step).gist(turn, turn.reply), 160)


def prose_so_far(text: str) -> str:
    """A reply that is still arriving, without the keys and brackets of its JSON."""
    return one_line(_JSON_SCAFFOLD.sub(" ", text) if text.lstrip()[:1] in "{`" else text).replace(" ,", "")
