"""Events as short lines of text, for a pipe, a log or an MCP client."""

import re

from moot.records.events import Event, Notice, Retrying, RunStarted, TurnEnded
from moot.records.reply import Step
from moot.records.turn import Turn
from moot.report.text import count, one_line

DOING: dict[Step, str] = {
    "answer": "answering",
    "critique": "critiquing",
    "revise": "revising",
    "conclude": "concluding",
    "audit": "auditing",
    "referee": "comparing",
    "draft": "drafting",
    "assess": "critiquing",
    "redraft": "revising",
    "inspect": "reviewing",
    "examine": "cross-examining",
    "recall": "recalling",
    "challenge": "challenging",
    "advocate": "advocating",
    "measure": "measuring",
    "remember": "remembering",
}
_JSON_SCAFFOLD = re.compile(r'```(?:json)?|"\w*"?\s*$|"\w+"\s*:\s*|\\n|[{}\[\]"\\]')


def describe(event: Event) -> str | None:
    """None for events that are too frequent to be worth a line."""
    match event:
        case RunStarted():
            seats = ", ".join(seat_with_roles(member.name, event.roles) for member in event.members)
            return one_line(f"{event.kind} {event.id}: {seats}")
        case Retrying():
            return one_line(f"{event.seat}: trying again in {event.wait:.1f} s after {event.reason}", 300)
        case TurnEnded(turn=turn):
            took = "reused" if event.reused else f"{turn.duration_ms / 1000:.1f} s"
            return one_line(f"{turn.seat}: {step_label(turn.step, turn.round)} ({took}): {gist(turn)}")
        case Notice(done=None):
            return one_line(event.text)
    return None


def seat_with_roles(seat: str, roles: dict[str, str]) -> str:
    held = [role for role, holder in roles.items() if holder == seat]
    return f"{seat} ({', '.join(held)})" if held else seat


def step_label(step: Step, round: int) -> str:
    numbered = step in ("critique", "revise", "assess", "redraft", "challenge", "advocate") and round
    return f"{step} {round}" if numbered else step


def gist(turn: Turn) -> str:
    """What a finished turn came to, in a few words."""
    reply = turn.reply
    if not reply:
        return f"{turn.error.code}. {turn.error.message}" if turn.error else ""
    match turn.step:
        case "critique" | "inspect":
            return count(len(reply.objections), "objection")
        case "assess":
            return f"{reply.verdict}, {count(len(reply.objections), 'objection')}"
        case "examine":
            return f"{sum(not each.stands for each in reply.responses)} of {len(reply.responses)} refuted"
        case "draft" | "redraft":
            return count(len(reply.draft or ""), "character")
        case "recall":
            return count(len(turn.thoughts), "thought")
        case "measure":
            return f"similarity {turn.similarity:.2f}"
        case "remember":
            return "stored"
    return one_line(reply.verdict or reply.position or "declined to pick", 160)


def prose_so_far(text: str) -> str:
    """A reply that is still arriving, without the keys and brackets of its JSON."""
    return one_line(_JSON_SCAFFOLD.sub(" ", text) if text.lstrip()[:1] in "{`" else text).replace(" ,", "")
