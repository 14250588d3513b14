"""Table rows without their separators, so that a row can be quoted with other ones."""

import csv
import re
from dataclasses import replace

from moot.judging.quotes.sources import Source

_SEPARATOR = re.compile(r"[|│·]| [-–—/] ")
_DELIMITED = (".csv", ".tsv", ".psv")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def as_cells(source: Source) -> Source | None:
    """The source with only its cells to search. None if it has no table."""
    path = source.path.lower()
    if path.endswith(_DELIMITED):
        delimiter = max(",;\t|", key="\n".join(source.bare_lines[:20]).count)
        rows = [_bare(_split(line, delimiter)) for line in source.bare_lines]
    elif path.endswith(_SPREADSHEETS):
        rows = list(map(_bare, source.bare_lines))
    elif any(map(_is_table_row, source.bare_lines)):
        rows = [_bare(line) if _is_table_row(line) else "" for line in source.bare_lines]
    else:
        return None
    return replace(source, searched=rows)


def cell_texts(quote: str) -> list[str]:
    """`100,200` can be one number or two cells, so a quote is read both ways."""
    texts = [_bare(quote)]
    if re.search(r"\d,\d", quote) and not re.search(r"[|;\t]|, ", quote):
        texts.append("\n".join(_bare(_split(line, ",")) for line in quote.split("\n")))
    return texts


def _is_table_row(line: str) -> bool:
    return "|" in line and line.lstrip().startswith("|") and line.rstrip().endswith("|")


def _split(line: str, delimiter: str) -> str:
    try:
        return " ".join(next(csv.reader([line], delimiter=delimiter), []))
    except csv.Error:
        return line


def _bare(text: str) -> str:
    return _SEPARATOR.sub(" ", text)
