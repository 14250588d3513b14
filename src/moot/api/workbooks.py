"""One sheet of a workbook as a table, read as the person who keeps it sees it."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from openpyxl.utils.cell import get_column_letter

from moot.evidence.formats.extracted import opening
from moot.evidence.formats.grids import Grid, Unsaved, grids_of
from moot.records.errors import UsageError
from moot.records.text import some_of
from moot.support.table_headers import Columns, Header, SplitRow
from moot.support.tables import FAULTS_SHOWN, NOTHING_TO_READ, Table, TableRow, error_in, no_header

MAX_CELLS = 5_000_000
"""A sheet's rows times its columns, of those that hold something."""

_STRUCK = opening("struck out")


def workbook_table(data: bytes, path: Path, columns: Columns, wanted: str | None) -> Table:
    if not (grids := grids_of(data, str(path))):
        raise UsageError(f"{path} is an archive or a damaged workbook. Save the sheet as .xlsx or CSV.")
    grid, header = _chosen(grids, path, columns, wanted)
    table = Table(path, columns)
    table.sheet = grid.name
    _fill(table, grid, header)
    if wanted is None and (others := [each for each in grids if each is not grid]):
        table.warnings.append(f"{path}: reading sheet {grid.name!r}, and not {_names(others)}.")
    return table


def _chosen(grids: list[Grid], path: Path, columns: Columns, wanted: str | None) -> tuple[Grid, Header]:
    """The sheet that is named, or else the only visible one that has the rows."""
    if wanted is None:
        choices = [each for each in grids if not each.hidden]
    else:
        choices = [each for each in grids if each.name.strip().casefold() == wanted.strip().casefold()]
        if not choices:
            raise UsageError(f"{path} has no sheet {wanted[:40]!r} with rows. It has {_names(grids)}.")
    headed = [(each, header) for each in choices if (header := columns.header_among({None: _records(each)}))]
    if not headed:
        hint = f" Its sheets are {_names(grids)}; --sheet chooses one." * (len(grids) > 1)
        raise UsageError(f"{no_header(str(path), columns)}{hint}")
    # A sheet of notes may well have a cell that says "Background", or an empty template its headings.
    headed = [each for each in headed if max(each[0].rows) > each[1].line] or headed
    headed = [each for each in headed if each[1].names & {"question", "files"}] or headed
    if len(headed) > 1:
        names = _names([grid for grid, _ in headed])
        raise UsageError(f"{path} has rows on several sheets: {names}. Choose one with --sheet NAME.")
    return headed[0]


def _names(grids: list[Grid]) -> str:
    return some_of([f"{each.name!r}{' (hidden)' * each.hidden}" for each in grids], 2 * FAULTS_SHOWN)


def _places(grid: Grid) -> list[int]:
    """The columns that hold something."""
    return sorted({column for cells in grid.rows.values() for column in cells})


def _records(grid: Grid) -> Iterator[SplitRow]:
    places = _places(grid)
    for line in sorted(grid.rows):
        yield line, [grid.rows[line].get(column, "") for column in places]


def _fill(table: Table, grid: Grid, header: Header) -> None:
    places = _places(grid)
    if len(places) * len(grid.rows) > MAX_CELLS:
        raise UsageError(
            f"{table.path} has over {MAX_CELLS:,} cells on one sheet. Split it, or remove columns."
        )
    table.name_columns(header, map(get_column_letter, places))
    hidden = [
        repr(heading)
        for heading, place in zip(table.headings, places, strict=True)
        if any(place in each for each in grid.hidden_columns) and table.used_in({heading: "?"})
    ]
    if hidden:
        table.warnings.append(f"{table.path}: hidden columns are read like any other: {', '.join(hidden)}.")
    banners = _banners(grid, header)
    last_of_header = max((rows[-1] for rows, _ in grid.merged if header.line in rows), default=header.line)
    _fill_merged_cells_down(grid)
    for line, cells in _records(grid):
        if line <= last_of_header or header.is_repeated_in(cells):
            continue
        shown = dict(zip(table.headings, cells, strict=True))
        live = {heading: cell for heading, cell in shown.items() if not _is_struck(cell)}
        used = table.used_in(live)
        if line in grid.hidden_rows:
            skipped = "Hidden, or filtered out."
        elif line in banners:
            skipped = "A heading that is merged across the columns."
        elif "question" in table.used_in(shown).keys() - used.keys():
            skipped = "Struck out."
        elif not used:
            skipped = NOTHING_TO_READ
        else:
            faults = (_fault_in(heading, live[heading]) for heading in used.values())
            table.add(line, " ".join(filter(None, faults)) or live, shown)
            continue
        table.skipped.append(TableRow(line, {}, shown, skipped))


def _banners(grid: Grid, header: Header) -> set[int]:
    """The rows that hold one cell, which is merged across several headings, as a section's title is."""
    headed = grid.rows[header.line]
    return {
        rows[0]
        for rows, across in grid.merged
        if len(rows) == 1
        and len(grid.rows.get(rows[0], ())) == 1
        and sum(column in across for column in headed) > 1
    }


def _fill_merged_cells_down(grid: Grid) -> None:
    """A cell that is merged down several rows belongs to each of them that holds something of its own."""
    lines = sorted(grid.rows)
    for rows, across in grid.merged:
        if cell := grid.rows.get(rows[0], {}).get(across[0]):
            for line in lines[bisect_left(lines, rows.start) : bisect_left(lines, rows.stop)]:
                grid.rows[line][across[0]] = cell


def _is_struck(cell: str) -> bool:
    """Whether all of it is."""
    text = cell.strip()
    return text.startswith(_STRUCK) and text.endswith("]") and text.count(_STRUCK) == 1


def _fault_in(heading: str, cell: str) -> str | None:
    if isinstance(cell, Unsaved):
        return (
            f"The column {heading[:40]!r} has a formula with no saved value. "
            "Open the workbook in a spreadsheet and save it."
        )
    return error_in(heading, cell)
