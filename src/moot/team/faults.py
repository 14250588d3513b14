"""The failures that would meet every other row of a batch too."""

from moot.records.errors import Code
from moot.records.result import Result

_LASTING = (Code.AUTH_REQUIRED, Code.NO_CREDIT, Code.MODEL_NOT_FOUND)


def lasting_fault(result: Result) -> str | None:
    """What a person must put right before another run with these seats can succeed."""
    faults = {name: seat.error for name, seat in result.providers.items() if seat.error}
    for name, fault in faults.items():
        if fault.code in _LASTING:
            return f"{name} cannot be used: {fault.message}"
    if result.status == "failed" and {fault.code for fault in faults.values()} == {Code.UNAVAILABLE}:
        return next(iter(faults.values())).message
    return None
