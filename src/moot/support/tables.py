"""The one reader of rows: CSV, TSV, JSON Lines or a JSON array, as spreadsheets and scripts save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from moot.records.errors import UsageError
from moot.support.decoding import decode_text

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
HEADER_WITHIN = 30
"""How many rows are searched for the header."""
FAULTS_SHOWN = 10

_DELIMITERS = ",;\t|"
_QUOTED_OR_LINE = re.compile(r' *+"((?:[^"]++|"")*+)" *+(?:\n|\Z)|([^\n]*+)\n?')
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?:#|//)[^\n]*+)*+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

# A row's line, and its cells by heading, or what is wrong with it.
_Raw = tuple[int, Mapping[str, object] | str]


@dataclass(frozen=True)
class TableRow:
    line: int
    """Where the row starts in the file."""
    values: dict[str, object]
    """By canonical name. Text is trimmed, and an empty cell is left out."""


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> list[TableRow]:
    """`columns` maps each canonical name to its aliases, the preferred first. Other columns are ignored."""
    text = _unfenced(_read(path))
    headings = {name: [_key(alias) for alias in (name, *aliases)] for name, aliases in columns.items()}
    rows: list[TableRow] = []
    faults: list[str] = []
    for line, cells in _raw_rows(text, path, headings, required):
        if isinstance(cells, str):
            faults.append(f"line {line}: {cells}")
        elif any(map(_filled, cells.values())):
            values = _values(cells, headings)
            if missing := [name for name in required if name not in values]:
                faults.append(f"line {line}: no {' and no '.join(missing)}")
            rows.append(TableRow(line, values))
        if max(len(rows), len(faults)) > MAX_ROWS:
            raise UsageError(f"{path} has over {MAX_ROWS:,} rows. Split it into smaller files.")
    if faults:
        raise bad_rows(path, faults)
    if not rows:
        raise UsageError(f"{path} has no rows. Add at least one, with {' and '.join(required) or 'a value'}.")
    return rows


def bad_rows(path: Path, faults: Sequence[str]) -> UsageError:
    """Each fault starts with its line."""
    more = [f"and {len(faults) - FAULTS_SHOWN} more"] * (len(faults) > FAULTS_SHOWN)
    listed = "\n  ".join([*faults[:FAULTS_SHOWN], *more])
    return UsageError(f"{path} has bad rows. Correct or remove them:\n  {listed}")


def as_list(value: object) -> list[str]:
    """A list cell: a JSON array, or text split on the first of `|`, a line break or `;` that it holds."""
    if isinstance(value, str):
        value = _split(value)
    items = value if isinstance(value, list | tuple) else [value]
    texts = (item if isinstance(item, str) else json.dumps(item) for item in items if item is not None)
    return [_UNSTORABLE.sub("", text).strip() for text in texts if text.strip()]


def _split(text: str) -> object:
    if text.lstrip().startswith("["):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            pass
    return text.split(next((mark for mark in "|\n" if mark in text.strip()), ";"))


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UsageError(f"{path} is a damaged gzip file. Compress or download it again.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Name a CSV or JSON Lines file.") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} holds over {MAX_BYTES // 10**6} MB. Split it into smaller files.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or an archive. Save the sheet as CSV.")
    return decode_text(data, str(path))


def _unfenced(text: str) -> str:
    """Without the code fence that a table copied from a chat comes in. Lines keep their numbers."""
    first, _, rest = text.partition("\n")
    inside, _, last = rest.rstrip().rpartition("\n")
    return f"\n{inside}" if first.startswith("```") and last.startswith("```") else text


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def _filled(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _values(cells: Mapping[str, object], headings: Mapping[str, list[str]]) -> dict[str, object]:
    values = {}
    for name, keys in headings.items():
        value = next((cells[key] for key in keys if _filled(cells.get(key))), None)
        if value is not None:
            values[name] = _UNSTORABLE.sub("", value).strip() if isinstance(value, str) else value
    return values


def _raw_rows(
    text: str, path: Path, headings: Mapping[str, list[str]], required: Sequence[str]
) -> Iterator[_Raw]:
    if re.match(r"\s*+\[\s*+[{\]]", text):
        return _json_values(text, text.index("[") + 1, closer="]")
    if not text.strip() or re.match(r"\s*+\{", text) or {".jsonl", ".ndjson"} & set(path.suffixes):
        return _json_values(text, 0, closer=None)
    return _csv_rows(text, path, headings, required)


def _json_values(text: str, at: int, closer: str | None) -> Iterator[_Raw]:
    """The objects of an array, or one after another: a line each, or indented over several."""
    decoder = json.JSONDecoder()
    line, counted, broken = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if text[at] == closer:
            closer, at = None, at + 1
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            yield line, f"not valid JSON ({getattr(error, 'msg', 'too deep or too long')})"
            broken += 1
            if closer or broken > 10 * FAULTS_SHOWN or (at := text.find("\n{", at)) < 0:
                return
        else:
            is_object = isinstance(value, dict)
            yield line, {_key(key): item for key, item in value.items()} if is_object else "not a JSON object"
    if closer:
        yield line, "the JSON array is cut off after this row"


def _csv_rows(
    text: str, path: Path, headings: Mapping[str, list[str]], required: Sequence[str]
) -> Iterator[_Raw]:
    delimiter, header_line, header = _header(text, path, headings, required)
    known = {key for keys in headings.values() for key in keys}
    if twice := next((key for key in header if key in known and header.count(key) > 1), None):
        raise UsageError(f"{path}, line {header_line}: two columns are called {twice}. Rename or remove one.")
    width = max(at for at, key in enumerate(header, 1) if key)
    for line, cells in _records(text, delimiter if len(header) > 1 else None):
        if line <= header_line:
            continue
        if isinstance(cells, str):
            yield line, cells
        elif any(map(_filled, cells[width:])):
            yield line, f"more cells than headings; put quotes round text that holds {delimiter!r}"
        elif any(len(cell) > 80 or _key(cell) != key for cell, key in zip(cells, header, strict=False)):
            yield line, dict(zip(header, cells, strict=False))


def _header(
    text: str, path: Path, headings: Mapping[str, list[str]], required: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The delimiter and the row that name the most known columns; rows above it are titles."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.I)
    candidates = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        records = _records(text[:200_000], delimiter)
        for line, cells in islice((row for row in records if "".join(row[1]).strip()), HEADER_WITHIN):
            header = [] if isinstance(cells, str) else [_key(cell) for cell in cells]
            named = {name for name, keys in headings.items() if set(keys) & set(header)}
            if named and named >= set(required):
                candidates.append(((len(named), -line, len(header)), (delimiter, line, header)))
    if not candidates:
        wanted = " and ".join(f"a column called {' or '.join(dict.fromkeys(headings[n]))}" for n in required)
        raise UsageError(f"{path} has no header row with {wanted or 'a known column'}. Add one at the top.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _records(text: str, delimiter: str | None) -> Iterator[tuple[int, list[str] | str]]:
    """With no delimiter there is one column, whose text needs no quotes round its commas."""
    line = 1
    if delimiter is None:
        for record in _QUOTED_OR_LINE.finditer(text):
            yield line, [record[2] if record[1] is None else record[1].replace('""', '"')]
            line += record[0].count("\n")
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield line, 'a quotation mark is unmatched; inside a quoted cell, write it twice ("")'
        line = reader.line_num + 1
