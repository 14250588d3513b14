"""A result stores its risks and warnings as plain sentences, with no code. Those that other modules must
tell from the rest are recognised here: a risk by the objection's id that opens it, a warning by its words."""

from collections.abc import Container, Iterable

from moot.records.errors import Fault
from moot.records.evidence import Thought
from moot.records.objections import Objection
from moot.records.result import Result


def open_risk(objection: Objection) -> str:
    return f"{objection.id} is open: {objection.text}"


def objection_id_of(risk: str) -> str:
    """For a risk that is about no objection, this is merely its first word."""
    return risk.partition(" ")[0]


def risks_besides(result: Result, objection_ids: Container[str]) -> list[str]:
    return [each for each in result.remaining_risks if objection_id_of(each) not in objection_ids]


def fault_ending(fault: Fault) -> str:
    """How the warning about a failed turn ends."""
    return f"({fault.code}): {fault.message}"


def without_seat_faults(warnings: Iterable[str], result: Result) -> list[str]:
    """For a report that shows each seat's fault in a place of its own."""
    endings = tuple(fault_ending(each.error) for each in result.providers.values() if each.error)
    return [each for each in warnings if not each.endswith(endings)]


def masked_warning(thought: Thought) -> str:
    return f"A secret was masked in the {thought.kind} {thought.id}."
