"""The transcript, the timeline and excerpts, arranged for the templates."""

from dataclasses import dataclass, replace
from itertools import groupby, islice, takewhile
from textwrap import dedent

from moot.judging.agreement import position_ids
from moot.judging.quotes.sources import HUNK
from moot.protocols import step_named
from moot.records.evidence import Document
from moot.records.objections import Objection
from moot.records.turn import Turn
from moot.report.dossier import Dossier
from moot.report.places import spots_of

LONGEST_PAUSE_SECONDS = 2.0
LINES_AROUND = 2
LONGEST_LINE_AROUND = 160


@dataclass(frozen=True)
class Scene:
    """The turns of one step, to be shown side by side."""

    key: str
    title: str
    round: int | None
    turns: list[Turn]


def scenes_of(turns: list[Turn]) -> list[Scene]:
    return [
        Scene(
            f"{step}-{round}", title, round if round and step_named(step).every_round else None, list(group)
        )
        for (step, round), group in groupby(turns, lambda turn: (turn.step, turn.round))
        if (title := step_named(step).title)
    ]


def positions_in(sorting: Turn, ids: list[str]) -> list[str]:
    return [position for id, position in position_ids(sorting.about).items() if id in ids]


def time_of(turn: Turn, calls: list[Turn]) -> int:
    """In milliseconds, with the calls in which it asked for its look-ups."""
    if not turn.lookups:
        return turn.duration_ms
    steps = {
        each.lookups[0].step: each.duration_ms
        for each in calls
        if each.looking and each.name == turn.name and each.started_at <= turn.started_at
    }
    return turn.duration_ms + sum(steps.get(step, 0) for step in {each.step for each in turn.lookups})


@dataclass(frozen=True)
class Bar:
    turn: Turn
    left: float
    width: float
    """In percent of the time that calls were under way."""


def timeline_of(calls: list[Turn]) -> list[Bar]:
    """A pause with no call in flight, as before a resume, is shortened."""
    starts: list[tuple[Turn, float]] = []
    skipped = end = 0.0
    for turn in sorted((turn for turn in calls if turn.started_at), key=lambda turn: turn.started_at):
        pause = turn.started_at - skipped - end
        skipped += max(pause - LONGEST_PAUSE_SECONDS, 0) if starts else pause
        starts.append((turn, turn.started_at - skipped))
        end = max(end, starts[-1][1] + turn.duration_ms / 1000)
    scale = 99 / max(end, 0.001)
    return [
        Bar(turn, round(start * scale, 2), round(max(turn.duration_ms / 1000 * scale, 0.7), 2))
        for turn, start in starts
    ]


@dataclass(frozen=True)
class Row:
    """A line of an excerpt or a diff."""

    kind: str
    """One of "same", "added", "removed" and "gap"."""
    label: str
    pieces: list[tuple[str, bool]]
    """The text, and whether each piece is what changed or was quoted."""
    around: bool = False
    """It is no part of the quote, and only shows where that stands."""


def excerpt_of(objection: Objection, dossier: Dossier, *, around: bool = False) -> list[Row]:
    """Lines are numbered only where the place is certain and is a line of a file.

    `around` adds the neighbouring lines. An export goes without, so that it holds only what was quoted.
    """
    documents, quoted = dossier.brief.evidence.documents, (objection.excerpt or "").split("\n")
    spots = spots_of(objection, documents)
    above, below = _neighbours(objection, quoted, documents) if around else ([], [])
    lines = [*above, *quoted, *below]
    if spots and _is_in_diff(objection.path or spots[0].path, objection, documents):
        rows = list(map(_row_of_diff, lines))
    else:
        first = spots[0].line if objection.location else None
        rows = [
            Row("same", "" if line == "…" or first is None else str(at), _marked(line, objection.quote or ""))
            for at, line in enumerate(dedent("\n".join(lines)).split("\n"), (first or 0) - len(above))
        ]
    return [replace(row, around=not 0 <= at < len(quoted)) for at, row in enumerate(rows, -len(above))]


def _row_of_diff(line: str) -> Row:
    if kind := {"+": "added", "-": "removed"}.get(line[:1]):
        return Row(kind, line[0], [(line[1:], False)])
    code = line[header.end() :] if (header := HUNK.match(line)) else line
    return Row("same", "", [(code.removeprefix(" "), False)])


def _neighbours(objection: Objection, quoted: list[str], documents: list[Document]) -> list[list[str]]:
    """The lines above and the lines below, within a hunk. None where the quoted ones cannot be placed."""
    document = next((each for each in documents if each.name in (objection.against, objection.path)), None)
    if not (document and objection.location) or HUNK.match(quoted[0]):
        return [[], []]
    lines = document.text.removesuffix("\n").split("\n")
    starts = [
        at for at, line in enumerate(lines) if line == quoted[0] and lines[at : at + len(quoted)] == quoted
    ]
    if not _is_in_diff(objection.path or "", objection, documents) and objection.line:
        starts = [at for at in starts if at + 1 == objection.line]
    if len(starts) != 1:
        return [[], []]

    def nearest(side: list[str]) -> list[str]:
        ends = ("@@ ", "diff --git ", "\\ No newline")
        kept = takewhile(lambda line: len(line) <= LONGEST_LINE_AROUND and not line.startswith(ends), side)
        return list(islice(kept, LINES_AROUND))

    return [nearest(lines[: starts[0]][::-1])[::-1], nearest(lines[starts[0] + len(quoted) :])]


def _is_in_diff(path: str, objection: Objection, documents: list[Document]) -> bool:
    """A piped or saved diff is an ordinary file, whose places name the files that it changes."""
    named = {each.name: each for each in documents}
    if holder := named.get(objection.against or "") or named.get(path):
        return holder.kind == "diff" or holder.name != path
    return any(path in each.text and "\n@@ " in each.text for each in documents)


def _marked(line: str, quote: str) -> list[tuple[str, bool]]:
    """The quoted words, where they are only a part of their line."""
    quote = quote.strip()
    if not quote or quote == line.strip():
        return [(line, False)]
    before, found, after = line.partition(quote)
    return [(text, marked) for text, marked in ((before, False), (found, True), (after, False)) if text]
