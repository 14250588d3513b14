"""The one reader of rows: CSV, TSV, JSON Lines or a JSON array, as spreadsheets and scripts save them."""

import ast
import csv
import gzip
import io
import json
import re
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from moot.records.errors import UsageError
from moot.records.text import some_of
from moot.support.decoding import decode_text

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
HEADER_WITHIN = 30
"""How many rows are searched for the header."""
FAULTS_SHOWN = 10

_DELIMITERS = ",;\t|"
_QUOTED_OR_LINE = re.compile(r' *+"((?:[^"]++|"")*+)" *+(?:\n|\Z)|([^\n]*+)\n?')
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?:#|//)[^\n]*+)*+")
_PYTHON_TEXT = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PYTHON_LIST = re.compile(rf"\[\s*+(?:(?:{_PYTHON_TEXT})[\s,]*+)++\]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

# A row's line, and its cells by their headings as written, or what is wrong with it.
_Raw = tuple[int, Mapping[str, object] | str]


@dataclass(frozen=True)
class TableRow:
    line: int
    """Where the row starts in the file."""
    values: dict[str, object]
    """By canonical name. Text is trimmed, and an empty cell is left out."""


class Table(list[TableRow]):
    """The rows of a file, and what was learnt in reading them."""

    def __init__(self, delimiter: str | None) -> None:
        self.delimiter = delimiter
        """None for JSON."""
        self.unused: list[str] = []
        """The headings, as written, of the columns that hold something which is in no row's `values`."""


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    cells: list[str]
    names: set[str]
    """The canonical names of the columns that it has."""
    unknown: int
    """How many of its cells hold something else."""


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Table:
    """`columns` maps each canonical name to its aliases, the preferred first."""
    text = _unfenced(_read(path))
    headings = {name: [_key(alias) for alias in (name, *aliases)] for name, aliases in columns.items()}
    delimiter, raw_rows = _raw_rows(text, path, headings, required)
    rows = Table(delimiter)
    unused: dict[str, None] = {}
    faults: list[str] = []
    for line, cells in raw_rows:
        if isinstance(cells, str):
            faults.append(f"line {line}: {cells}")
        elif any(map(_filled, cells.values())):
            values, left_over = _values(cells, headings)
            unused |= dict.fromkeys(left_over)
            if missing := [name for name in required if name not in values]:
                faults.append(f"line {line}: no {' and no '.join(missing)}")
            rows.append(TableRow(line, values))
        if max(len(rows), len(faults)) > MAX_ROWS:
            raise UsageError(f"{path} has over {MAX_ROWS:,} rows. Split it into smaller files.")
    if faults:
        raise bad_rows(path, faults)
    if not rows:
        raise UsageError(f"{path} has no rows. Add at least one, with {' and '.join(required) or 'a value'}.")
    rows.unused = list(unused)
    return rows


def unused_warning(path: Path, unused: Sequence[str]) -> str:
    """A sentence that names the columns, to which the caller adds the ones that it reads."""
    names = some_of([repr(heading[:40]) for heading in unused], 2 * FAULTS_SHOWN)
    return f"{path}: {'this column is' if len(unused) == 1 else 'these columns are'} not used: {names}."


def bad_rows(path: Path, faults: Sequence[str]) -> UsageError:
    """Each fault starts with its line."""
    more = [f"and {len(faults) - FAULTS_SHOWN} more"] * (len(faults) > FAULTS_SHOWN)
    listed = "\n  ".join([*faults[:FAULTS_SHOWN], *more])
    return UsageError(f"{path} has bad rows. Correct or remove them:\n  {listed}")


def is_total(cell: str) -> bool:
    """Whether it labels the row of sums that a spreadsheet adds."""
    return len(cell) < 20 and _key(cell) in ("total", "grandtotal", "sum")


def as_list(value: object) -> list[str]:
    """A list cell: a JSON or Python list, or text split on the first it holds of `|`, a line break, `;`."""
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
        if _PYTHON_LIST.fullmatch(text.strip()):  # As pandas saves one; from NumPy, it has no commas.
            with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
                return [ast.literal_eval(item) for item in re.findall(_PYTHON_TEXT, text)]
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


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def _filled(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _values(
    cells: Mapping[str, object], headings: Mapping[str, list[str]]
) -> tuple[dict[str, object], list[str]]:
    """The values by canonical name, and the headings of the cells that were left over."""
    filled = {heading: value for heading, value in cells.items() if _filled(value)}
    by_key = {_key(heading): heading for heading in filled}
    values = {}
    for name, keys in headings.items():
        if present := [by_key[key] for key in keys if key in by_key]:
            value = cells[present[0]]
            values[name] = _UNSTORABLE.sub("", value).strip() if isinstance(value, str) else value
            filled.pop(present[0], None)
    return values, list(filled)


def _raw_rows(
    text: str, path: Path, headings: Mapping[str, list[str]], required: Sequence[str]
) -> tuple[str | None, Iterator[_Raw]]:
    if re.match(r"\s*+\[\s*+[{\]]", text):
        return None, _json_values(text, text.index("[") + 1, closer="]")
    if not text.strip() or re.match(r"\s*+\{", text) or {".jsonl", ".ndjson"} & set(path.suffixes):
        return None, _json_values(text, 0, closer=None)
    header = _header(text, path, headings, required)
    return header.delimiter, _csv_rows(text, path, headings, header)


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
            yield line, value if isinstance(value, dict) else "not a JSON object"
    if closer:
        yield line, "the JSON array is cut off after this row"


def _csv_rows(text: str, path: Path, headings: Mapping[str, list[str]], header: _Header) -> Iterator[_Raw]:
    keys = [_key(cell) for cell in header.cells]
    known = {key for aliases in headings.values() for key in aliases}
    if twice := next((key for key in keys if key in known and keys.count(key) > 1), None):
        raise UsageError(f"{path}, line {header.line}: two columns are called {twice}. Rename or remove one.")
    width = max(at for at, key in enumerate(keys, 1) if key)
    written = [cell.strip() or f"column {at}" for at, cell in enumerate(header.cells, 1)]
    for line, cells in _records(text, header.delimiter if len(keys) > 1 else None):
        if line <= header.line:
            continue
        if isinstance(cells, str):
            yield line, cells
        elif any(map(_filled, cells[width:])):
            yield line, f"more cells than headings; put quotes round text that holds {header.delimiter!r}"
        elif any(len(cell) > 80 or _key(cell) != key for cell, key in zip(cells, keys, strict=False)):
            yield line, dict(zip(written, cells, strict=False))


def _header(text: str, path: Path, headings: Mapping[str, list[str]], required: Sequence[str]) -> _Header:
    """The first row that names the required columns, unless a later one shows it to be a title."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.I)
    known = {key for aliases in headings.values() for key in aliases}
    candidates = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        records = _records(text[:200_000], delimiter)
        for line, cells in islice((row for row in records if "".join(row[1]).strip()), HEADER_WITHIN):
            if isinstance(cells, str):
                continue
            keys = {_key(cell) for cell in cells} - {""}
            names = {name for name, aliases in headings.items() if keys.intersection(aliases)}
            if names and names >= set(required):
                candidates.append(_Header(line, delimiter, cells, names, unknown=len(keys - known)))
    if not candidates:
        wanted = " and ".join(f"a column called {' or '.join(dict.fromkeys(headings[n]))}" for n in required)
        raise UsageError(f"{path} has no header row with {wanted or 'a known column'}. Add one at the top.")
    header, *later = sorted(candidates, key=lambda each: (each.line, -len(each.names), -len(each.cells)))
    for candidate in later:
        if _is_title(header, candidate):
            header = candidate
    return header


def _is_title(row: _Header, later: _Header) -> bool:
    """Whether `row` only stands above the header `later`. If not, `later` is data that holds such words."""
    if len(later.names) <= len(row.names):
        return False
    if len(row.cells) > 1:
        if later.delimiter != row.delimiter:
            return len(row.names) == 1 and not any(row.delimiter in cell for cell in later.cells)
        if len(later.names) + later.unknown > len(row.names) + row.unknown:
            return True
    return later.names > row.names or not later.unknown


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
