"""The notes in one file: a page of Markdown or text, or the rows of a table."""

import re
from datetime import date
from pathlib import Path

from moot.memory.chunks import without_encoded_data
from moot.memory.note_documents import note_text
from moot.memory.notes import MAX_NOTE_CHARS, Note, fingerprint
from moot.records.dates import looks_dated, read_date
from moot.records.errors import UsageError
from moot.records.text import storable
from moot.support.files import cannot_read
from moot.support.tables import read_table

PAGE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
TITLE_CHARS = 150
DATE_WITHIN_CHARS = 600

_COLUMNS = {
    "text": ["content"],
    "id": [],
    "title": [],
    "date": ["created_at", "created", "timestamp"],
}
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_NAMES = re.compile(r"^(?:title|tags|aliases):(.*(?:\n *- .*)*)", re.M | re.I)
# As front matter in YAML or TOML, Markdown, Logseq, Org, reStructuredText and AsciiDoc write it.
_DATE_LINE = re.compile(
    r"^[-*> #+:]*+(?:date(?:[-_ ]?created)?|created(?:[-_ ]?(?:at|on|date|time))?|creation[-_ ]?date|revdate)"
    r"\**(?: ?:| = )(.*)",
    re.M | re.I,
)
_OTHER_DATE_LINE = re.compile(
    r"^[-*> #+:]*+(?:pub(?:lish(?:ed)?)?(?:[-_ ]?(?:at|on|date))?|posted|written|datum|fecha|日付|日期"
    r"|(?:last[-_ ]?)?(?:updated|modified|mod)(?:[-_ ]?(?:at|on))?)\**(?: ?[:：]| = )(.*\d.*)",
    re.M | re.I,
)


def origin_of(path: Path) -> str:
    return storable(str(path.resolve()))


def read_notes(path: Path, source: str, warnings: list[str]) -> list[Note]:
    """`source` is the name that the notes are shown under. Raises UsageError."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (*TABLE_SUFFIXES, ".json"):
        return _rows(path, storable(source), warnings)
    return _page(path, storable(source), warnings)


def _page(path: Path, source: str, warnings: list[str]) -> list[Note]:
    try:
        whole = storable(note_text(path, warnings))
        modified = date.fromtimestamp(path.stat().st_mtime).isoformat()
    except OSError as error:
        raise cannot_read(path, error) from None
    front = _FRONT_MATTER.match(whole)
    fields, text = (front[0], whole[front.end() :].strip()) if front else ("", whole.strip())
    if not text:
        return []
    # Decision records are often named by their number alone, in a folder that says what they are.
    numbered = path.stem[:1].isdigit() and path.resolve().parent.name.lower() in ("adr", "adrs", "decisions")
    names = [("ADR " if numbered else "") + storable(path.stem), *_NAMES.findall(fields)]
    title = " ".join(" ".join(names).split())[:TITLE_CHARS]
    opening = text[:DATE_WITHIN_CHARS] + text[DATE_WITHIN_CHARS:].partition("\n")[0]
    stated, unread = _stated_date(fields + opening, storable(path.stem))
    if unread:
        warnings.append(
            f"{path}: the date {unread[:40]!r} cannot be read for certain, so the note "
            f"{f'is dated {stated}' if stated else 'has none'}. Write it as YYYY-MM-DD and import again."
        )
    written = stated or (None if unread else modified)
    origin = origin_of(path)
    note = Note(
        id=fingerprint(origin),
        text=text,
        title=title,
        date=written,
        source=source,
        origin=origin,
        digest=fingerprint(title, text, stated or unread),  # So a file that was only touched keeps its date.
    )
    return [note]


def _stated_date(opening: str, file_name: str) -> tuple[str | None, str | None]:
    """The first date of a page that can be read, and the first before it that cannot."""
    given = [value for line in _DATE_LINE.findall(opening) if (value := line.strip(" \t*:\"'"))]
    unread = None
    for value in [*given, *[file_name] * looks_dated(file_name), *_OTHER_DATE_LINE.findall(opening)]:
        if stated := read_date(value):
            return stated, unread
        unread = unread or value.strip()
    return None, unread


def _rows(path: Path, source: str, warnings: list[str]) -> list[Note]:
    origin = origin_of(path)
    notes: dict[str, Note] = {}
    unread = []
    for row in read_table(path, _COLUMNS, required=["text"]):
        text, key = row.values["text"], row.values.get("id")
        if isinstance(text, list | dict):
            raise UsageError(f"{path}, line {row.line}: the text is not a string. Make it one.")
        text = without_encoded_data(str(text).replace("\r\n", "\n"))
        if len(text) > MAX_NOTE_CHARS:
            raise UsageError(f"{path}, line {row.line}: over {MAX_NOTE_CHARS:,} characters. Split that row.")
        title = str(row.values.get("title", ""))[:TITLE_CHARS]
        stated = str(row.values.get("date", ""))
        written = read_date(stated)
        if stated and not written:
            unread.append(f"line {row.line} has {stated[:40]!r}")
        digest = fingerprint(title, text, written)
        note_id = fingerprint(origin, str(key))
        if key is None or note_id in notes:
            note_id = fingerprint(origin, digest)
        name = source if key is None else f"{source}#{key}"
        notes[note_id] = Note(
            id=note_id, text=text, title=title, date=written, source=name, origin=origin, digest=digest
        )
    if unread:
        warnings.append(
            f"{path}: {len(unread):,} of its dates cannot be read for certain ({unread[0]}), so those notes "
            "have none. Write them as YYYY-MM-DD and import again."
        )
    return list(notes.values())
