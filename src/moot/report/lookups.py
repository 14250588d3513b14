"""The words for what the seats looked up."""

from collections.abc import Sequence

from moot.records.lookups import Lookup
from moot.records.result import Result
from moot.records.text import count, some_of

MOST_NAMED = 12
MOST_SCRIPTS_NAMED = 2
_WORDS = {
    ("search", "done"): "searched for",
    ("list", "done"): "listed",
    ("run", "done"): "ran",
    ("run", "refused"): "could not run",
    ("read", "refused"): "could not read",
    ("search", "refused"): "could not search for",
    ("list", "refused"): "could not list",
}


def by_seat(result: Result) -> dict[str, str]:
    """Empty where no folder was open. Of a run that has not ended, it knows only the finished turns."""
    if not result.repo:
        return {}
    summaries = {
        seat: summary_of([each for turn in result.rounds if turn.seat == seat for each in turn.lookups])
        for seat in result.providers
    }
    has_ended = result.status not in ("running", "interrupted", "cancelled")
    return {seat: what or "nothing" for seat, what in summaries.items() if what or has_ended}


def looked_up_lines(result: Result) -> list[str]:
    return [f"{seat}: {what}" for seat, what in by_seat(result).items()]


def summary_of(lookups: Sequence[Lookup]) -> str:
    """Such as "read a.py:1-40,90-95, b.py:7; searched for “save(”; could not read c.py"."""
    named = {"read": _files_read(lookups)}
    for each in sorted(lookups, key=lambda each: each.state == "refused"):
        if words := _WORDS.get((each.verb, each.state)):
            what = "the top folder" if each.gist == "list ." else each.gist.partition(" ")[2]
            named.setdefault(words, []).append(what)
    if len(scripts := named.get("ran", [])) > MOST_SCRIPTS_NAMED:
        named["ran"] = [count(len(scripts), "script")]
    return "; ".join(
        f"{words} {some_of([*dict.fromkeys(what)], MOST_NAMED)}" for words, what in named.items() if what
    )


def _files_read(lookups: Sequence[Lookup]) -> list[str]:
    """Each file once, with its ranges joined where they meet."""
    files: dict[str, set[int]] = {}
    for excerpt in (excerpt for each in lookups if each.verb == "read" for excerpt in each.excerpts):
        files.setdefault(excerpt.name, set()).update(number for number, _ in excerpt.lines)
    return [f"{name}:{_ranges(numbers)}" for name, numbers in files.items()]


def _ranges(numbers: set[int]) -> str:
    firsts = sorted(each for each in numbers if each - 1 not in numbers)
    lasts = sorted(each for each in numbers if each + 1 not in numbers)
    return ",".join(
        f"{first}-{last}" if first < last else str(first) for first, last in zip(firsts, lasts, strict=True)
    )
