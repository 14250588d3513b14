"""A workbook's sheets as cells, for a command that works through their rows."""

import re

from moot.evidence.formats import reader_of
from moot.evidence.formats.extracted import TextBuilder
from moot.evidence.formats.number_formats import general
from moot.evidence.formats.recognition import binary_kind
from moot.evidence.formats.refusals import failures_as_damage
from moot.evidence.formats.sheet import Sheet
from moot.records.errors import UsageError
from moot.support.tables import WorkbookNumber

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d.*|-?\d+:\d\d.*")


class Unsaved(str):
    """A formula whose value is not in the file."""


class Grid(Sheet):
    """Keeps the cells that a `Sheet` would write out, without their comments and formulas."""

    def __init__(self, out: TextBuilder) -> None:
        super().__init__(out)
        self.name, self.hidden = "", False
        self.rows: dict[int, dict[int, str]] = {}
        self.hidden_rows: set[int] = set()

    def add_row(self, number: int, cells: dict[int, str], *, hidden: bool = False) -> None:
        if filled := {column: cell for column, cell in cells.items() if cell.strip()}:
            self._chars += sum(map(len, filled.values())) + 2 * len(filled)
            self._out.check_room(self._chars)
            self.rows[number] = filled
            if hidden:
                self.hidden_rows.add(number)

    def typed(self, shown: str, value: float | str) -> str:
        if isinstance(value, str):
            return value.removesuffix("T00:00:00").replace("T", " ").upper()
        if _MOMENT.fullmatch(shown):
            return shown
        number = WorkbookNumber(shown)
        number.exact = f"{general(100 * value)}%" if "%" in shown else general(value)
        return number

    def commented(self, shown: str, comment: str) -> str:
        return shown

    def formula(self, shown: str | None, formula: str) -> str:
        return Unsaved(f"={formula}") if shown is None else shown

    def write(self, name: str, *, hidden: bool) -> None:
        self.name, self.hidden = name, hidden


def grids_of(data: bytes, name: str) -> list[Grid]:
    """The sheets that hold something. Empty for a file that is no document."""
    if not (kind := binary_kind(data, name)):
        return []
    if kind not in ("xlsx", "xls", "ods"):
        raise UsageError(f"{name} is a .{kind} document, not a sheet. Give its rows as .xlsx or CSV.")
    grids: list[Grid] = []

    def new_grid(out: TextBuilder) -> Grid:
        grids.append(Grid(out))
        return grids[-1]

    with failures_as_damage(name):
        reader_of(kind)(data, TextBuilder(name), new_grid)
    if filled := [grid for grid in grids if grid.rows]:
        return filled
    raise UsageError(f"{name} has no rows: every sheet is empty. Add a header row, and rows below it.")
