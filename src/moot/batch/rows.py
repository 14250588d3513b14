"""A batch file's rows, as the arguments of runs."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

from moot.records.brief import Kind
from moot.records.errors import UsageError
from moot.support.tables import as_list, read_table

COLUMNS = {
    "question": ("questions", "task", "prompt"),
    "kind": ("protocol",),
    "context": ("background",),
    "options": ("option", "choices"),
    "files": ("file",),
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, object]
    folder: Path
    """The batch file's, which paths are relative to."""
    copy: int
    """How many rows above it say the same. Each gets a run of its own."""

    def arguments(self) -> tuple[Kind, str, dict[str, Any]]:
        kind = self._text("kind").lower() or "debate"
        if kind not in get_args(Kind):
            raise UsageError(f"There is no kind {kind[:40]!r}. Use one of: {', '.join(get_args(Kind))}.")
        files = [self.folder / os.path.expanduser(name) for name in self.files]  # noqa: PTH111
        options = {
            "context": self._text("context"),
            "options": as_list(self.cells.get("options")),
            "files": files,
        }
        return cast(Kind, kind), self._text("question"), {name: v for name, v in options.items() if v}

    @property
    def files(self) -> list[str]:
        return as_list(self.cells.get("files"))

    def _text(self, name: str) -> str:
        value = self.cells.get(name, "")
        if isinstance(value, dict | list | bool):
            raise UsageError(f"The {name} is not text. Put it in quotes.")
        return str(value)


def real_path(path: Path) -> Path:
    """A batch is known by it. A pipe has none, so a rerun would pay for every row again."""
    if not os.path.isfile(path):  # noqa: PTH113
        raise UsageError(f"{path} is not a file. Save the rows as CSV or JSON Lines, and name that file.")
    return path.resolve()


def read_rows(path: Path) -> list[Row]:
    try:
        table = read_table(path, COLUMNS, required=())  # A review needs files and no question.
    except UsageError as error:
        raise UsageError(f"{error}\nA batch's columns are: {', '.join(COLUMNS)}.") from None
    rows, seen, folder = [], Counter[str](), real_path(path).parent
    for found in table:
        cells = found.values
        meaning = json.dumps([_meaning(name, cells.get(name)) for name in COLUMNS])
        rows.append(Row(found.line, cells, folder, seen[meaning]))
        seen[meaning] += 1
    return rows


def _meaning(name: str, cell: object) -> object:
    if name in ("options", "files"):
        return as_list(cell)
    return str(cell or "debate").lower() if name == "kind" else str(cell or "")
