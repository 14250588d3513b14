"""How grave an objection is."""

from typing import Literal

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


def at_least(severity: Severity, gate: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(gate)
