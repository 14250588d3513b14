"""The one reader of rows: CSV, TSV, JSON Lines or a JSON array, as spreadsheets and scripts save them."""

import ast
import gzip
import io
import json
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from moot.records.errors import UsageError
from moot.records.text import numbered, some_of, without_unstorable
from moot.support.decoding import decode_text
from moot.support.table_headers import Columns, Header, key_of
from moot.support.table_text import MAX_BYTES, RawRow, csv_readings, csv_records, json_rows, unfenced

MAX_ROWS = 100_000
FAULTS_SHOWN = 10
NOTHING_TO_READ = "Nothing in a column that moot reads."
SHEET_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|#{3,})")

_PYTHON_TEXT = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PYTHON_LIST = re.compile(rf"\[\s*+(?:(?:{_PYTHON_TEXT})[\s,]*+)++\]")


class WorkbookNumber(str):
    """A number as its cell shows it. `exact` is the value with no rounding, marks or unit but a `%`."""

    exact: str

    @property
    def shown(self) -> str:
        return self.partition(" [unrounded: ")[0]

    @property
    def is_rounded(self) -> bool:
        shown, exact = (re.sub(r"[eE][-+]\d+|\D", "", each).strip("0") for each in (self.shown, self.exact))
        return shown != exact


@dataclass(frozen=True)
class TableRow:
    line: int
    """Where the row starts in the file."""
    values: dict[str, object]
    """By canonical name. Text is trimmed, and an empty cell is left out."""
    cells: Mapping[str, object]
    """All of the row as it was written, by heading."""
    skipped: str = ""
    """Why a row of a workbook is left out."""


class Table(list[TableRow]):
    """The sound rows of a file, and what was learnt in reading them."""

    def __init__(self, path: Path, columns: Columns, delimiter: str | None = None) -> None:
        self.path, self._columns = path, columns
        self.delimiter = delimiter
        """None for JSON and for a workbook."""
        self.sheet: str | None = None
        """Its name in a workbook."""
        self.headings: dict[str, None] = {}
        """Of all the columns, in their order, as written."""
        self.faults: dict[int, str] = {}
        """What is wrong with each bad row, by its line."""
        self.skipped: list[TableRow] = []
        self.warnings: list[str] = []
        self.unused: dict[str, None] = {}
        """The headings of the columns that hold something which is in no row's `values`."""

    def add(
        self, line: int, cells: Mapping[str, object] | str, shown: Mapping[str, object] | None = None
    ) -> None:
        """`cells` may be what is wrong with the row. `shown` has them as written, where that differs."""
        if isinstance(cells, str):
            self.faults[line] = cells
        elif any(map(_filled, cells.values())):
            used = self.used_in(cells)
            self.unused |= {
                each: None for each in cells if _filled(cells[each]) and each not in used.values()
            }
            if missing := [name for name in self._columns.required if name not in used]:
                self.faults[line] = f"no {' and no '.join(missing)}"
            else:
                values = {name: _trimmed(cells[heading]) for name, heading in used.items()}
                self.append(TableRow(line, values, shown or cells))
        if len(self) + len(self.faults) > MAX_ROWS:
            raise UsageError(f"{self.path} has over {MAX_ROWS:,} rows. Split it into smaller files.")

    def used_in(self, cells: Mapping[str, object]) -> dict[str, str]:
        """The headings of the cells that are read, by canonical name."""
        by_key = {key_of(heading): heading for heading, value in cells.items() if _filled(value)}
        return {
            name: by_key[present[0]]
            for name, keys in self._columns.keys.items()
            if (present := [key for key in keys if key in by_key])
        }

    def name_columns(self, header: Header, places: Iterable[object]) -> None:
        """Gives each column a heading of its own. One that has none is named by its place."""
        seen: set[str] = set()
        for cell, place in zip(header.cells, places, strict=True):
            heading, key = cell.strip() or f"column {place}", key_of(cell)
            if key in seen and key in self._columns.known:
                raise UsageError(
                    f"{self.path}, line {header.line}: two columns are called {key}. Rename or remove one."
                )
            seen.add(key)
            while heading in self.headings:
                heading += f" (column {place})"
            self.headings[heading] = None

    def refuse_if_empty(self) -> None:
        if not (self or self.faults):
            needed = " and ".join(self._columns.required) or "a value"
            raise UsageError(
                " ".join([*self.warnings, f"{self.path} has no rows. Add at least one, with {needed}."])
            )


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Table:
    """`columns` maps each canonical name to its aliases, the preferred first. Raises for bad rows."""
    table = text_table(read_bytes(path), path, Columns(columns, required))
    if table.faults:
        raise bad_rows(path, table.faults)
    return table


def text_table(data: bytes, path: Path, columns: Columns) -> Table:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or an archive. Save the sheet as CSV.")
    text = unfenced(decode_text(data, str(path)))
    if objects := json_rows(text, path.suffixes):
        table = Table(path, columns)
        for line, cells in objects:
            table.add(line, cells)
        table.headings = {heading: None for row in table for heading in row.cells}
    elif header := columns.header_among(csv_readings(text)):
        table = Table(path, columns, header.delimiter)
        table.name_columns(header, range(1, len(header.cells) + 1))
        for line, cells in _csv_rows(text, header, list(table.headings)):
            table.add(line, cells)
    else:
        raise no_header(str(path), columns)
    table.refuse_if_empty()
    return table


def no_header(where: str, columns: Columns) -> UsageError:
    return UsageError(
        f"{where} has no header row with {columns.wanted}. Add one at the top, or rename a column."
    )


def unused_warning(path: Path, unused: Iterable[str]) -> str:
    """A sentence that names the columns, to which the caller adds the ones that it reads."""
    headings = [repr(heading[:40]) for heading in unused]
    names = some_of(headings, 2 * FAULTS_SHOWN)
    return f"{path}: {'this column is' if len(headings) == 1 else 'these columns are'} not used: {names}."


def bad_rows(path: Path, faults: Mapping[int, str], more: str = "") -> UsageError:
    """`faults` is by line. `more` says how to see those for which there is no room."""
    listed = by_lines(faults.items(), FAULTS_SHOWN)
    if len(listed) > FAULTS_SHOWN:
        listed[FAULTS_SHOWN:] = [f"and {len(listed) - FAULTS_SHOWN} more"]
    is_cut = len(faults) > FAULTS_SHOWN
    lines = "\n  ".join([*listed, *[more] * bool(more and is_cut)])
    return UsageError(f"{path} has bad rows. Correct or remove them:\n  {lines}")


def by_lines(remarks: Iterable[tuple[int, str]], most: int = MAX_ROWS) -> list[str]:
    """Each remark once, after the lines that it is about, of which `most` are named."""
    lines: dict[str, list[int]] = {}
    for line, remark in sorted(remarks):
        lines.setdefault(remark, []).append(line)
    return [f"{lines_named(its_lines, most)}: {remark}" for remark, its_lines in lines.items()]


def lines_named(lines: list[int], most: int = FAULTS_SHOWN) -> str:
    return numbered("line", lines, most)


def error_in(heading: str, cell: str) -> str | None:
    if SHEET_ERROR.fullmatch(cell):
        return f"The column {heading[:40]!r} has {cell}, a spreadsheet's error. Mend the cell."
    return None


def is_total(cell: str) -> bool:
    """Whether it labels the row of sums that a spreadsheet adds."""
    return len(cell) < 20 and key_of(cell) in ("total", "grandtotal", "sum")


def as_list(value: object) -> list[str]:
    """A list cell: a JSON or Python list, or text split on the first it holds of `|`, a line break, `;`."""
    if isinstance(value, str):
        value = _split(value)
    items = value if isinstance(value, list | tuple) else [value]
    texts = (item if isinstance(item, str) else json.dumps(item) for item in items if item is not None)
    return [without_unstorable(text).strip() for text in texts if text.strip()]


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


def read_bytes(path: Path) -> bytes:
    """Unpacked, if it is gzipped."""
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
    return data


def _filled(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _trimmed(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, WorkbookNumber)
    return without_unstorable(str(value)).strip() if is_text else value


def _is_rule(cells: list[str]) -> bool:
    """Whether the row is only a line of dashes, as under the headings of a Markdown table."""
    return all(re.fullmatch(r"(?::?-{2,}:?|:-:?|-:)?", cell.strip()) for cell in cells)


def _csv_rows(text: str, header: Header, headings: list[str]) -> Iterator[RawRow]:
    width = max(at for at, cell in enumerate(header.cells, 1) if key_of(cell))
    for line, cells in csv_records(text, header.delimiter if len(headings) > 1 else None):
        if line <= header.line:
            continue
        if isinstance(cells, str):
            yield line, cells
        elif any(map(_filled, cells[width:])):
            yield (
                line,
                (
                    f"more cells than headings; put quotes round text that holds {header.delimiter!r}, "
                    "or give the last column a heading"
                ),
            )
        elif not (header.is_repeated_in(cells) or _is_rule(cells)):
            yield line, dict(zip(headings, cells, strict=False))
