"""One sheet of a workbook, in any format, as a line for each row that holds something."""

from collections.abc import Callable

from openpyxl.utils.cell import get_column_letter

from moot.evidence.formats.extracted import TextBuilder, one_line

MAX_COLUMNS = 16_384


class Sheet:
    """Rows and columns count from 1. Each line starts with its row's number, so that a seat can cite it."""

    def __init__(self, out: TextBuilder) -> None:
        self.hidden_columns: list[range] = []
        self.merged: list[tuple[range, range]] = []
        """The rows and the columns of each merged cell."""
        self.unsaved_formulas = 0
        self._out = out
        self._rows: list[tuple[int, str]] = []
        self._chars = 0
        self._width = 0

    def add_row(self, number: int, cells: dict[int, str], *, hidden: bool = False) -> None:
        """`cells` holds those that are not empty, by column."""
        if not cells:
            return
        width = max(cells)
        if width > MAX_COLUMNS:
            raise ValueError(f"row {number} has over {MAX_COLUMNS:,} columns")
        self._chars += sum(map(len, cells.values())) + 2 * width
        self._out.check_room(self._chars)
        self._width = max(self._width, width)
        row = " | ".join([cells.get(column, "").replace("|", "\\|") for column in range(1, width + 1)])
        self._rows.append((number, one_line(f"{number}{' (hidden)' if hidden else ''} | {row}")))

    def typed(self, shown: str, value: float | str) -> str:
        """A cell that is no text: a number, or a date or truth value as its format spells it for programs."""
        return shown

    def commented(self, shown: str, comment: str) -> str:
        return f"{shown} {comment}".lstrip()

    def formula(self, shown: str | None, formula: str) -> str:
        """A cell's saved value, or None if it has none, followed by how it is worked out."""
        self.unsaved_formulas += shown is None
        return f"{'[no saved value]' if shown is None else shown} [={formula}]"

    def write(self, name: str, *, hidden: bool) -> None:
        self._out.begin(f"sheet {name}", "hidden" if hidden else "")
        if self._rows:
            self._out.write(" | ".join(["row", *map(self._heading, range(1, self._width + 1))]))
        for number, row in self._rows:
            self._out.write_numbered(f"sheet {name}, row", number, row)
        if self.unsaved_formulas:
            self._out.note(
                f"formulas on sheet {name} have no saved value ({self.unsaved_formulas:,}), so only "
                "the formula is shown. Open the workbook and save it to have them worked out."
            )

    def _heading(self, column: int) -> str:
        hidden = any(column in columns for columns in self.hidden_columns)
        return get_column_letter(column) + (" (hidden)" if hidden else "")


NewSheet = Callable[[TextBuilder], Sheet]
