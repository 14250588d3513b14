"""The result of `browser_ai_debate`, as its caller can act on it."""

from dataclasses import replace

from moot.judging.coverage import LARGER_SEAT
from moot.records.result import Result

_OWN_WORDS = {
    "--turn-timeout": "providerTimeoutMs",
    "--timeout": "timeoutMs",
    "`moot resume`": "get_run with resume=true",
    " --option, or another --referee, can settle it.": "",
    ", or use another seat": "",
    LARGER_SEAT: "Give less context.",
}
"""The engine's advice is for the command line, whose flags this tool does not have."""


def for_the_tool(result: Result) -> Result:
    providers = {
        name: replace(each, error=each.error and replace(each.error, message=_reworded(each.error.message)))
        for name, each in result.providers.items()
    }
    stopped = result.status in ("running", "cancelled", "interrupted")  # Not among this tool's statuses.
    return replace(
        result,
        status="failed" if stopped else result.status,
        stop_reason=_reworded(result.stop_reason),
        providers=providers,
        warnings=[_reworded(each) for each in result.warnings],
    )


def _reworded(advice: str) -> str:
    for theirs, own in _OWN_WORDS.items():
        advice = advice.replace(theirs, own)
    return advice
