"""What a revision changed, for the critic and for the user."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from moot.judging.alignment import Stretch, aligned, words_and_signs
from moot.judging.facts import altered_facts
from moot.judging.kinds import kind_of
from moot.records.brief import Brief
from moot.records.drift import Drift
from moot.records.result import Result
from moot.records.text import count

__all__ = ["altered_facts", "changes", "described"]

MOST_CHARS = 12_000
MOST_FACTS = 200
LONG_LINE = 240
"""In prose a line is often a paragraph. Of a longer one, only the words near a change are shown."""
NEAR = 60
_ROOM_FOR_THE_NOTE = 120


def described(result: Result, brief: Brief) -> Result:
    """With the name and kind of its draft, and how the final text differs from the user's own."""
    text = result.conclusion or "".join(result.drafts[-1:])
    compared = brief.draft is not None and result.conclusion
    return replace(
        result,
        draft_name=brief.draft_name,
        draft_language=kind_of(brief.draft_name, text).label or "markdown",
        drift=_drift(brief.draft, result.conclusion) if compared else None,
    )


@lru_cache(maxsize=8)  # A run is scored again after each turn.
def _drift(before: str, after: str) -> Drift:
    facts = altered_facts(before, after)
    return Drift(
        diff=changes(before, after), facts=facts[:MOST_FACTS], more_facts=max(len(facts) - MOST_FACTS, 0)
    )


def changes(before: str, after: str, most_chars: int = MOST_CHARS) -> str:
    """A diff for a reader, not for `patch`; empty if there is no change. It says so where it is cut.

    Each place is headed with its line in `after`, and has a line of context on either side.
    """
    old, new = before.rstrip("\n").split("\n"), after.rstrip("\n").split("\n")
    if old == new:
        return "" if before.endswith("\n") or not after.endswith("\n") else "[It now ends with a line end.]"
    places = [stretch for stretch in aligned(old, new) if not stretch.same]
    shown: list[str] = []
    room = most_chars - _ROOM_FOR_THE_NOTE
    for done, lines in enumerate(_places(old, new, places)):
        for line in lines:
            if len(line) >= room:
                left = f"{len(places) - done:,} of {count(len(places), 'changed place')}"
                part = [f"{line[: room - 1]}…"] if room > NEAR else []
                return "\n".join([*shown, *part, f"[This diff is cut here. Not shown in full: {left}.]"])
            shown.append(line)
            room -= len(line) + 1
    return "\n".join(shown)


def _places(old: list[str], new: list[str], places: list[Stretch]) -> Iterator[Iterator[str]]:
    """A place that only one line parts from the last one goes under the same heading."""
    ended = None
    for _, gone, come in places:
        above, below = new[max(come.start - 1, 0) : come.start], new[come.stop : come.stop + 1]
        head = [f"@@ line {come.start + 1} @@", *(f" {_end_of(line)}" for line in above if line.strip())]
        foot = [f" {_start_of(line)}" for line in below if line.strip()]
        yield chain(head if ended != come.start - 1 else (), _replaced(old[gone], new[come]), foot)
        ended = come.stop


def _replaced(old: list[str], new: list[str]) -> Iterator[str]:
    if len(old) == len(new):
        pairs = list(map(_near_the_changes, old, new))
        old, new = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    yield from (f"-{line}" for line in old)
    yield from (f"+{line}" for line in new)


def _near_the_changes(before: str, after: str) -> tuple[str, str]:
    if min(len(before), len(after)) <= LONG_LINE:
        return before, after
    old, new = words_and_signs(before), words_and_signs(after)
    removed, added = [], []
    for same, gone, come in aligned(old, new):
        was, now = "".join(old[gone]), "".join(new[come])
        if same and len(was) > 3 * NEAR:
            start = _start_of(was).removesuffix("…") if gone.start else ""
            was = now = start + (_end_of(was) if gone.stop < len(old) else "…")
        removed.append(was)
        added.append(now)
    return "".join(removed), "".join(added)


def _start_of(line: str) -> str:
    return line if len(line) <= 2 * NEAR else f"{line[:NEAR].rsplit(' ', 1)[0]} …"


def _end_of(line: str) -> str:
    return line if len(line) <= 2 * NEAR else f"… {line[-NEAR:].split(' ', 1)[-1]}"
