"""The words for what the seats looked up."""

import shlex
from collections.abc import Iterable

from moot.records.lookups import Lookup
from moot.records.result import Result
from moot.records.text import some_of

MOST_NAMED = 12


def by_seat(result: Result) -> dict[str, str]:
    """Empty where no folder was open."""
    if not result.repo:
        return {}
    return {
        seat: summary_of(each for turn in result.rounds if turn.seat == seat for each in turn.lookups)
        or "nothing"
        for seat in result.providers
    }


def summary_of(lookups: Iterable[Lookup]) -> str:
    """Such as "read a.py:1-40, b.py:1-9; searched for “save(”"."""
    named: dict[str, dict[str, None]] = {"read": {}, "searched for": {}, "listed": {}, "was refused": {}}
    for each in lookups:
        if each.state == "refused":
            named["was refused"][each.gist] = None
        else:
            verb = {"read": "read", "search": "searched for", "list": "listed"}[each.verb]
            named[verb][each.gist.partition(" ")[2]] = None
    return "; ".join(f"{verb} {some_of([*what], MOST_NAMED)}" for verb, what in named.items() if what)


def resume_command(result: Result) -> str:
    """A stored run holds no permission to read its folder, so the command gives it again."""
    return f"moot resume {result.id}" + (f" --repo {shlex.quote(result.repo)}" if result.repo else "")
