"""What `read`, `search` and `list` answer. A refusal is a short sentence that the seat can act on."""

import posixpath
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from moot.evidence.exclusions import Exclusions
from moot.evidence.items import shown
from moot.evidence.secrets import is_secret_file
from moot.evidence.secrets.marks import MARK
from moot.records.errors import UsageError
from moot.records.evidence import Document, Evidence
from moot.records.lookups import Excerpt, Lookup, Project
from moot.records.text import count
from moot.workspace.files import Kept, Refusal
from moot.workspace.gate import Gate
from moot.workspace.given import GivenFiles
from moot.workspace.opening import files_of

MOST_LINES = 500
READ_WIDTH = 2000
HIT_WIDTH = 240
HITS_IN_A_FILE = 10
FILES_WITH_HITS = 20
MOST_ENTRIES = 200
MOST_WILDCARDS = 8

_LINES = re.compile(r"(?i)\s*L?(\d{1,9})?\s*(?:(-|–|:|,|\.\.|to)\s*L?(\d{1,9}|end)?)?\s*")
_LINES_AFTER_PATH = re.compile(r"(.+)(?::|#L)(\d{1,9}(?:-L?\d{1,9})?)")
_ALTERNATIVES = re.compile(r"([^{}]*)\{([^{}]*)\}([^{}]*)")


class _Verbs:
    """The engine's Workspace. Nothing is listed or read before the first look-up."""

    def __init__(self, project: Project, gate: Gate | GivenFiles) -> None:
        self._project, self._gate = project, gate
        self._listing = threading.Lock()

    def look(self, asked: Lookup, room: int) -> Lookup:
        verb = {"read": self._read, "search": self._search, "list": self._list}[asked.verb]
        try:
            with self._listing:  # Seats ask at once, and the first lists the files for all.
                if not self._gate.names:
                    raise Refusal("The project has no files that may be read.")
            return replace(verb(asked, room), state="done")
        except Refusal as refusal:
            return replace(asked, state="refused", note=str(refusal))
        except (UsageError, OSError):  # What these say is for the user, and may name what seats may not see.
            return replace(asked, state="refused", note="The project can no longer be read as it was.")

    def document(self, name: str) -> Document | None:
        """All of a file, masked, for moot's own checks. None if it cannot be had."""
        with suppress(Refusal, UsageError, OSError):
            if name in self._gate.names:
                whole = self._gate.read(name)
                return Document(
                    name=name, text="\n".join(line for _, line in whole.lines), places=whole.places
                )
        return None

    def _read(self, asked: Lookup, room: int) -> Lookup:
        path, lines = asked.target, asked.scope
        if not lines and not self._file(path) and (written := _LINES_AFTER_PATH.fullmatch(path)):
            path, lines = written.groups()
        if not (name := self._file(path)):
            raise self._no_file(path)
        whole = self._gate.read(name)
        total = whole.lines[-1][0] if whole.lines else 0
        first, last = _range(lines, total)
        if first > total:
            raise Refusal(f"It has only {count(total, 'line')}." if total else "It is empty.")
        wanted = list(islice((each for each in whole.lines if first <= each[0] <= last), MOST_LINES))
        if not wanted:
            raise Refusal("The diff does not show those lines.")
        width = min(READ_WIDTH, room // 5)
        kept = _within([(number, _clipped(line, 0, width)) for number, line in wanted], room, 0)
        end = kept[-1][0]
        note = f"Lines {first}-{end} of {total}." + " Read on for the rest." * (end < min(last, total))
        return replace(asked, target=name, scope=f"{first}-{end}", excerpts=[_part(whole, kept)], note=note)

    def _search(self, asked: Lookup, room: int) -> Lookup:
        text = asked.target.strip()
        # The mark is not in the file itself, so the file is found by the words beside it.
        literal = max(re.split(MARK, text), key=len)
        if len(literal) < 2 or re.search(r"[\0\r\n]", text):
            raise Refusal("Search for two characters or more, on one line.")
        any_case = text.isascii() and text == text.lower()
        pattern, in_scope = re.compile(re.escape(text), re.I if any_case else 0), self._scope(asked.scope)
        names, unsearched = self._gate.holding(literal, any_case=any_case)
        excerpts, more = list[Excerpt](), False
        for name in self._gate.showable(filter(in_scope, names)):
            with suppress(Refusal):
                whole = self._gate.read(name)
                matches = ((number, line, pattern.search(line)) for number, line in whole.lines)
                hits = [(number, _clipped(line, at.start(), HIT_WIDTH)) for number, line, at in matches if at]
                has_room = len(excerpts) < FILES_WITH_HITS
                kept = _within(hits[:HITS_IN_A_FILE], room, len(name.encode()) + 1) if has_room else []
                more |= len(kept) < len(hits)
                if hits and not kept:
                    break
                excerpts += [_part(whole, kept)] * bool(kept)
                room -= len(replace(asked, excerpts=[_part(whole, kept)]).text.encode()) + 1
        notes = [
            "There are more matches: narrow the search, or read the file." if more else "",
            "" if excerpts or more else "No match. The text is taken literally, not as a pattern.",
            f"{count(unsearched, 'file')} could not be searched." if unsearched else "",
        ]
        return replace(asked, excerpts=excerpts, note=" ".join(filter(None, notes)))

    def _list(self, asked: Lookup, room: int) -> Lookup:
        """As deep as there is room for, so that one look-up gives the lie of a project."""
        folder = self._folder(asked.target)
        if folder is None and "*" in asked.target:
            return self._listed(asked, filter(self._scope(asked.target), self._gate.names), room)
        if folder is None:
            is_file = self._file(asked.target)
            raise Refusal(
                "That is a file: read it." if is_file else 'There is no such folder. List "." for the top.'
            )
        below = [name[len(folder) :].split("/") for name in self._gate.names if name.startswith(folder)]
        entries = _entries(folder, below, 1)
        for depth in range(2, 7):
            deeper = _entries(folder, below, depth)
            if len(deeper) > MOST_ENTRIES or len(_within(enumerate(deeper), room, 0)) < len(deeper):
                break
            entries = deeper
        return self._listed(replace(asked, target=folder or "."), entries, room)

    def _listed(self, asked: Lookup, entries: Iterable[str], room: int) -> Lookup:
        numbered = list(enumerate(islice(self._gate.showable(entries), MOST_ENTRIES + 1)))
        kept = [entry for _, entry in _within(numbered[:MOST_ENTRIES], room, 0)]
        note = (
            "There are more: list a narrower glob, such as src/**/a*.py." if len(kept) < len(numbered) else ""
        )
        return replace(asked, entries=kept, note=note)

    def _spellings(self, path: str) -> list[str]:
        """A path is only ever compared with the names that may be reached. It is never opened."""
        written = shown(path.strip().strip("`"))
        plain = posixpath.normpath(written.replace("\\", "/").removeprefix(self._project.path) or ".").lstrip(
            "/"
        )
        prefix = self._project.prefix
        return [written, plain, prefix + plain, re.sub("^[ab]/", "", plain)]

    def _file(self, path: str) -> str | None:
        return next(
            self._gate.showable(each for each in self._spellings(path) if each in self._gate.names), None
        )

    def _folder(self, path: str) -> str | None:
        """With a slash at its end, or empty for the top."""
        if self._spellings(path)[1] in (".", ""):
            return ""
        folders = (f"{each}/" for each in self._spellings(path))
        return next(
            (each for each in folders if any(name.startswith(each) for name in self._gate.names)), None
        )

    def _no_file(self, path: str) -> Refusal:
        """The same whether a file is missing, ignored, linked or set aside."""
        if is_secret_file(path):
            return Refusal("Files of secrets are never shown.")
        if self._folder(path) is not None:
            return Refusal("That is a folder: list it.")
        ending = "/" + posixpath.basename(self._spellings(path)[1])
        alike = list(
            islice(self._gate.showable(name for name in self._gate.names if f"/{name}".endswith(ending)), 5)
        )
        cure = f"Did you mean {' or '.join(alike)}?" if alike else "List its folder, or search."
        return Refusal(f"There is no such file among those that may be read. {cure}")

    def _scope(self, glob: str | None) -> Callable[[str], bool]:
        if not glob or self._spellings(glob)[1] in (".", ""):
            return lambda name: True
        if glob in self._gate.names:
            return glob.__eq__
        choice = _ALTERNATIVES.fullmatch(glob)
        globs = [choice[1] + each + choice[3] for each in choice[2].split(",")] if choice else glob.split(",")
        unusable = Refusal("That glob cannot be used. Write one such as src/**/*.py.")
        if len(globs) > MOST_WILDCARDS or any(each.count("*") > MOST_WILDCARDS for each in globs):
            raise unusable
        try:
            globbed = Exclusions([each.strip() for each in globs if each.strip()], Path(self._project.path))
        except UsageError:
            raise unusable from None

        def matches(name: str) -> bool:
            return globbed.covers(name, self._gate.names[name])

        if not any(self._gate.showable(filter(matches, self._gate.names))):
            raise Refusal("No file that may be read matches that glob.")
        return matches


class OpenProject(_Verbs):
    _gate: Gate

    def __init__(self, project: Project, kept: Kept) -> None:
        super().__init__(project, Gate(project, files_of(project, kept)))

    def keeps_back(self, name: str) -> bool:
        """Whether a file of this name would be secret or set aside."""
        return not list(self._gate.let_through([name.removeprefix(self._project.prefix)]))


class OpenEvidence(_Verbs):
    """It reads only what is stored with the run, so it needs no permission."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(Project(path=""), GivenFiles(evidence))


def _range(lines: str | None, total: int) -> tuple[int, int]:
    if not lines or lines.lower() == "all":
        return 1, total
    if not (written := _LINES.fullmatch(lines)):
        raise Refusal('Give the lines as one range, such as "10-80".')
    first = max(int(written[1] or 1), 1)
    if not (written[3] or "").isdigit():
        return first, total if written[2] else first
    last = max(int(written[3]), 1)
    return min(first, last), max(first, last)


def _clipped(line: str, at: int, width: int) -> str:
    start = max(at - width // 4, 0) if len(line) > width else 0
    return "…" * (start > 0) + line[start : start + width] + "…" * (start + width < len(line))


def _within(lines: Iterable[tuple[int, str]], room: int, extra: int) -> list[tuple[int, str]]:
    """Those that fit, when each is shown after its number and `extra` more bytes."""
    kept = []
    for number, line in lines:
        if (room := room - len(f"{number}: {line}\n".encode()) - extra) < 0:
            break
        kept.append((number, line))
    return kept


def _part(whole: Excerpt, lines: list[tuple[int, str]]) -> Excerpt:
    """It keeps the places that begin by its last line, less those that end before its first."""
    first, last = (lines[0][0], lines[-1][0]) if lines else (0, 0)
    before = [place for place in whole.places if place[0] <= first]
    inside = [place for place in whole.places if first < place[0] <= last]
    masked = sum(len(re.findall(MARK, line)) for _, line in lines) if whole.masked else 0
    return replace(whole, lines=lines, places=[*before[-1:], *inside], masked=masked)


def _entries(folder: str, below: list[list[str]], depth: int) -> list[str]:
    sizes = Counter("/".join(parts[:depth]) + "/" * (len(parts) > depth) for parts in below)
    return [
        folder + name + (f" ({count(size, 'file')})" if name.endswith("/") else "")
        for name, size in sizes.items()
    ]
