"""Splits the text of a CSV or JSON file into rows, each with its line."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping

from moot.support.table_headers import SplitRow

MAX_BYTES = 50_000_000
MOST_BROKEN_LINES = 100
"""After these, a file is taken not to be JSON at all."""

_DELIMITERS = ",;\t|"
_QUOTED_OR_LINE = re.compile(r' *+"((?:[^"]++|"")*+)" *+(?:\n|\Z)|([^\n]*+)\n?')
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?:#|//)[^\n]*+)*+")

RawRow = tuple[int, Mapping[str, object] | str]
"""A row's line, and its cells by their headings as written, or what is wrong with it."""


def unfenced(text: str) -> str:
    """Without the code fence that a table copied from a chat comes in. Lines keep their numbers."""
    first, _, rest = text.partition("\n")
    inside, _, last = rest.rstrip().rpartition("\n")
    return f"\n{inside}" if first.startswith("```") and last.startswith("```") else text


def json_rows(text: str, suffixes: list[str]) -> Iterator[RawRow] | None:
    """None if the file is not JSON."""
    if re.match(r"\s*+\[\s*+[{\]]", text):
        return _json_values(text, text.index("[") + 1, closer="]")
    if not text.strip() or re.match(r"\s*+\{", text) or {".jsonl", ".ndjson"} & set(suffixes):
        return _json_values(text, 0, closer=None)
    return None


def _json_values(text: str, at: int, closer: str | None) -> Iterator[RawRow]:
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
            if closer or broken > MOST_BROKEN_LINES or (at := text.find("\n{", at)) < 0:
                return
        else:
            yield line, value if isinstance(value, dict) else "not a JSON object"
    if closer:
        yield line, "the JSON array is cut off after this row"


def csv_readings(text: str) -> dict[str | None, Iterator[SplitRow]]:
    """The first rows, split at each delimiter that the file may have."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.I)
    return {mark: csv_records(text[:200_000], mark) for mark in (declared[1] if declared else _DELIMITERS)}


def csv_records(text: str, delimiter: str | None) -> Iterator[SplitRow]:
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
