"""Reads the lines of code back out of an objection's excerpt, which may be clipped, masked or from a diff."""

import re
from collections.abc import Sequence

from moot.judging.reading.marks import MARK
from moot.records.objections import Objection, Remark

CLIP = "…"
_GAP = re.compile(rf"\A{CLIP}|{CLIP}\Z|{MARK}")
_DIFF_HEADER = re.compile(
    r"diff --git |(?:---|\+\+\+) (?:[ab]/|/dev/null)|@@ -\d|\\ No newline|rename (?:from|to) "
    r"|(?:new|deleted) file|(?:old|new) mode "
)


def bare(lines: Sequence[str]) -> list[str]:
    """Without indentation or blank lines, neither of which makes other code of it."""
    return [line.strip() for line in lines if line.strip()]


def as_written(excerpt: str) -> list[str]:
    return bare(excerpt.removesuffix(f"\n{CLIP}").split("\n"))


def as_diff(excerpt: str) -> tuple[list[str], list[str]]:
    """The lines that are there after the change, and those that it removes."""
    rows = [row for row in excerpt.removesuffix(f"\n{CLIP}").split("\n") if not _DIFF_HEADER.match(row)]
    kept = [row[1:] if row.startswith("+") else row for row in rows if not row.startswith("-")]
    return bare(kept), bare([row[1:] for row in rows if row.startswith("-")])


def fits(shown: str, line: str) -> bool:
    """Whether `shown` is this line, but for what was clipped or masked."""
    if CLIP not in shown and "[masked" not in shown:
        return shown == line
    first, *rest = _GAP.sub("\n", shown).split("\n")
    if not rest:
        return shown == line
    at = len(first) if line.startswith(first) else -1
    for part in rest[:-1]:
        at = found + len(part) if at >= 0 and (found := line.find(part, at)) >= 0 else -1
    return at >= 0 and line[at:].endswith(rest[-1])


def starts_of(shown: Sequence[str], lines: Sequence[str]) -> list[int]:
    """Each index of `lines` at which all of `shown` follows."""
    if not shown:
        return []
    # A review may look for hundreds of entries in each of its files, so most lines are passed over quickly.
    sure = max(_GAP.split(shown[0]), key=len)
    starts = [at for at, line in enumerate(lines) if sure in line and at + len(shown) <= len(lines)]
    return [at for at in starts if all(fits(each, lines[at + n]) for n, each in enumerate(shown))]


def length_of(quoting: Objection | Remark) -> int:
    """How many lines it quotes."""
    excerpt = quoting.excerpt or ""
    shown = excerpt.count("\n") + 1
    return max(shown, (quoting.quote or "").strip().count("\n") + 1) if excerpt.endswith(CLIP) else shown


def lines_of(objection: Objection) -> dict[str, list[int]]:
    """By file, each line at which its quote may begin. Empty where its place is a slide or the like."""
    if objection.path and objection.line:
        return {objection.path: [objection.line]}
    lines: dict[str, list[int]] = {}
    for path, _, number in (place.rpartition(":") for place in objection.places):
        if path and number.isdecimal():
            lines.setdefault(path, []).append(int(number))
    return lines
