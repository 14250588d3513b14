"""The second chance of an objection that could block, but whose quote is not found. It is a shared step."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from moot.judging.ledger import as_shown
from moot.judging.reading import Allowed, JsonReply, Responses
from moot.judging.reading.vocabulary import MAINTAIN, WITHDRAW
from moot.protocols.floor import Ask
from moot.protocols.spec import StepSpec
from moot.records.objections import Objection
from moot.records.severity import Severity, at_least
from moot.records.text import count

PROMPTS = Path(__file__).parent / "prompts"
_RESPONSES = Responses(MAINTAIN, WITHDRAW, extras=["quote", "line"])
STEP = StepSpec(
    name="requote",
    reply=JsonReply(_RESPONSES, deciding=_RESPONSES),
    lookups="makes",
    doing="quoting",
    label="quote again",
    title="Quotes, a second time",
    every_round=True,
    gist=lambda turn, reply: f"{count(sum(each.stands for each in reply.responses), 'objection')} maintained",
)


def unquoted(objections: Sequence[Objection], seat: str, round: int, gate: Severity) -> list[Objection]:
    """Those of a seat's objections in a round that would block if their quotes were found."""
    return [
        each
        for each in objections
        if (each.by, each.round, each.state, each.quote_found) == (seat, round, "open", False)
        and at_least(each.severity, gate)
        and not each.blocks
    ]


def ask_again(
    objections: Sequence[Objection], quotable: Sequence[str], answers: Sequence[Mapping[str, object]] = ()
) -> Ask:
    """`objections` are one seat's. `answers` are the other seats', where those may be quoted."""
    ids = [each.id for each in objections]
    return Ask(
        step=STEP,
        seat=objections[0].by,
        round=objections[0].round,
        allowed=Allowed(ids=ids, required=ids, quotable=quotable),
        view={"objections": list(map(as_shown, objections)), "answers": answers},
    )
