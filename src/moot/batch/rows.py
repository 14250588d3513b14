"""A batch file's rows, as the arguments of runs. Its columns come from the registry."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

from moot.api.sheets import paths_in, read_sheet
from moot.protocols import DEFAULT_PROTOCOL, PROTOCOLS, all_options, protocol_named
from moot.protocols.option_spec import Option
from moot.protocols.options import EFFORT, EXCLUDE, FILES, REFERENCE
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import OptionName, UsageError
from moot.support.tables import Table, TableRow, WorkbookNumber, as_list, lines_named, unused_warning

_ALWAYS_READ = ("context", "options", "files", "exclude")
"""Those that release 0.1.0 read, and the one that keeps files from being sent. A sheet may use another
option's heading for its own ends, as in a "Reference" that holds ticket numbers."""
_FOOTNOTE = re.compile(r"[*†‡¹²³]|[(\[]\d[)\]]|(?:foot)?notes?:|sources?:|n\.?b\b", re.IGNORECASE)


def row_options() -> list[Option]:
    """What a row is about. Seats and spending are for whoever runs the batch, not whoever wrote the file."""
    return [
        each
        for each in all_options().values()
        if each in (FILES, REFERENCE, EXCLUDE) or (each.in_brief and each.set_by != "owner")
    ]


def columns() -> dict[str, tuple[str, ...]]:
    """Each column, and its other headings."""
    fixed = {"question": ("questions", "task", "prompt"), "kind": ("protocol",)}
    return fixed | {each.name: each.aliases for each in row_options()}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, object]
    folder: Path
    """The batch file's, which paths are relative to."""

    @property
    def protocol(self) -> ProtocolSpec:
        return protocol_named(self._kind)

    @property
    def _kind(self) -> str:
        return str(self.cells.get("kind", "")).lower() or DEFAULT_PROTOCOL.name

    @property
    def question(self) -> str:
        return self._text("question")

    @property
    def files(self) -> list[str]:
        return as_list(self.cells.get(FILES.name))

    def options(self, flags: Mapping[str, Any]) -> dict[str, Any]:
        """Its own, with those of the batch's flags that its protocol takes."""
        taken = {option.name for option in self.protocol.options}
        options = {name: value for name, value in flags.items() if name in taken}
        for option in row_options():
            if own := self._value(option):
                shared = options.get(option.name) if option.adds_up else None
                options[option.name] = _joined(shared, own) if shared else own
        return options

    def can_use(self, option: Option) -> bool:
        """Whether the row has a cell that could be meant as this option."""
        protocol = PROTOCOLS.get(self._kind)
        if option.name not in self.cells or (protocol and option not in protocol.accepted_options):
            return False
        if option == EFFORT:  # Many a sheet has its own, in days or sizes.
            return str(self.cells[option.name]).lower() in option.choices
        return option.type != "path" or any(map(os.path.lexists, self._value(option)))

    def fault_of(self, error: UsageError) -> str:
        """In the words of a sheet, with the cure for a cell that is often written another way."""
        fault = error.worded(self._name_of)
        if self._kind not in PROTOCOLS:
            return f"{fault} If the column is your own, rename it."
        if fault.endswith("is empty. Give it as text, in quotes."):
            return "The question is empty. Put it in a column called question, or remove the row."
        if "the column options" in fault and len(as_list(self.cells.get("options"))) == 1:
            return f"{fault} Put | between them."
        return fault

    def _name_of(self, option: OptionName) -> str:
        """For an error: by its column if the row gave it, else by its flag."""
        return f"the column {option.keyword}" if option.keyword in self.cells else option.flag

    def _value(self, option: Option) -> Any:
        """Numbers and flags stay text here: the API checks and converts them."""
        cell = self.cells.get(option.name)
        if option.type == "path":
            return paths_in(cell, self.folder)
        if option.repeated:
            return as_list(cell)
        if option.type == "flag" and isinstance(cell, bool):
            return str(cell)
        if option.type == "number":  # As a spreadsheet writes it where the comma is the decimal mark.
            written = cell.exact if isinstance(cell, WorkbookNumber) else self._text(option.name)
            return re.sub(r"\A(-?0),(?=\d+\Z)|\A(-?\d+),(?=\d\d?\Z)", r"\1\2.", written)
        return self._text(option.name).lower() if option.type == "choice" else self._text(option.name)

    def _text(self, name: str) -> str:
        value = self.cells.get(name, "")
        if isinstance(value, dict | list | bool):
            raise UsageError(f"The {name} is not text. Put it in quotes.")
        return str(value)


def _joined(shared: Any, own: Any) -> Any:
    return f"{shared}\n\n{own}" if isinstance(own, str) else list(dict.fromkeys([*shared, *own]))


def real_path(path: Path) -> Path:
    """A batch is known by it. A pipe has none, so a rerun would pay for every row again."""
    if not os.path.isfile(path):  # noqa: PTH113
        raise UsageError(f"{path} is not a file. Save the rows as CSV or JSON Lines, and name that file.")
    return path.resolve()


def read_rows(
    path: Path, sheet: str | None = None, *, from_first_release: bool = False
) -> tuple[list[Row], Table]:
    """The rows, and the table that they come from, whose warnings name any column that is not used.

    A batch that release 0.1.0 began is read as it was then, or its finished rows would be paid for again.
    """
    known = columns()
    table = read_sheet(path, known, required=(), sheet=sheet)  # A review needs files and no question.
    folder = real_path(path).parent
    rows = [Row(found.line, found.values, folder) for found in table]
    newer = [
        each
        for each in row_options()
        if each.name not in _ALWAYS_READ and any(each.name in row.cells for row in rows)
    ]
    dropped = [
        each.name for each in newer if from_first_release or not any(row.can_use(each) for row in rows)
    ]
    rows = [replace(row, cells={k: v for k, v in row.cells.items() if k not in dropped}) for row in rows]
    table.unused |= dict.fromkeys(dropped)
    if table.unused:
        table.warnings.append(f"{unused_warning(path, table.unused)} A batch reads: {', '.join(known)}.")
    if notes := _footnotes(table):
        table.warnings.append(
            f"{path}, {lines_named(notes)}: this may be a note under the table, but it is run as a question. "
            "If it is a note, remove it."
        )
    if any(EFFORT.name in row.cells for row in rows):
        table.warnings.append(
            f"{path}: the column effort sets how hard the models think, and so the cost. "
            "If it means something else, rename it."
        )
    if from_first_release and dropped:
        table.warnings.append(
            "moot 0.1.0 began this batch with fewer columns. A copy under a new name reads them all."
        )
    return rows, table


def _footnotes(table: Table) -> list[int]:
    """The lines at a sheet's foot that have one cell and ask nothing, where they open as a note does or
    every row above has more cells. They may be questions all the same, so they are only named."""
    if not (table.delimiter or table.sheet):
        return []
    foot = [*takewhile(lambda row: _is_one_cell(row) and "?" not in _question_in(row), reversed(table))][::-1]
    above = table[: len(table) - len(foot)]
    if len(above) < 2 or any(map(_is_one_cell, above)):
        foot = [*dropwhile(lambda row: not _FOOTNOTE.match(_question_in(row)), foot)]
    return [row.line for row in foot] if len(foot) < len(table) else []


def _is_one_cell(row: TableRow) -> bool:
    return "question" in row.values and sum(bool(str(cell).strip()) for cell in row.cells.values()) == 1


def _question_in(row: TableRow) -> str:
    return str(row.values["question"])
