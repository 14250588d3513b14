"""Takes apart a unified diff that came as an ordinary file: piped in, or saved."""

import re
from pathlib import PurePosixPath

from moot.judging.quotes.sources import HUNK, Source

_OPENING = re.compile(r"\s*(?:diff -|--- |Index: |@@ -|(?:From|commit) [0-9a-f]{7})")
_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{40}\b")
_OCTAL = re.compile(rb"\\([0-3][0-7]{2})")


def split_patch(source: Source) -> list[Source]:
    """A source for each file's changes and each commit message. Any other text comes back as it is."""
    document, lines = source.document, source.lines
    named_so = PurePosixPath(document.name).suffix.lower() in (".diff", ".patch", "")
    if document.kind != "file" or not (named_so or _OPENING.match(document.text)):
        return [source]
    if not any(map(HUNK.match, lines)):
        return [source]
    starts = _starts(lines)
    parts = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        rows = lines[start:end]
        if path := _path(rows):
            parts.append(Source(document, path, rows, is_diff=True))
        elif any(map(HUNK.match, rows)):
            # With no file named, the only place that a reader can go to is the line of the diff itself.
            bare = Source(document, document.name, rows, is_diff=True).bare_lines
            parts.append(Source(document, document.name, rows, False, start + 1, searched=bare))
        else:
            parts.append(Source(document, document.name, rows, False, start + 1))
    return parts


def _starts(lines: list[str]) -> list[int]:
    starts, in_header = [0], False
    for row, line in enumerate(lines):
        opens = line.startswith(("diff -", "Index: "))
        if opens or _COMMIT.match(line) or (not in_header and _names_files(lines, row)):
            starts += [row] if row else []
            in_header = opens
        elif line.startswith("@@"):
            in_header = False
    return starts


def _names_files(lines: list[str], row: int) -> bool:
    """A removed line can begin with `--- ` too, so the next two rows must fit."""
    return lines[row].startswith("--- ") and [line[:4] for line in lines[row + 1 : row + 3]] == [
        "+++ ",
        "@@ -",
    ]


def _path(rows: list[str]) -> str | None:
    header = next((row for row in range(len(rows)) if _names_files(rows, row)), None)
    if header is None:
        return None
    old, new = (_unquoted(line[4:].partition("\t")[0].strip()) for line in rows[header : header + 2])
    path = old if new == "/dev/null" else new
    # Git's prefixes differ between the sides. Where they are the same, they are a real folder.
    return path[2:] if re.match("[abciwo]/", path) and old[:2] != new[:2] else path


def _unquoted(path: str) -> str:
    """Git writes a name with unusual characters in quotation marks, with its bytes in octal."""
    if not path.startswith('"'):
        return path
    written = path[1:-1].encode(errors="replace")
    return (
        _OCTAL.sub(lambda byte: bytes([int(byte[1], 8)]), written)
        .decode(errors="replace")
        .replace('\\"', '"')
    )
