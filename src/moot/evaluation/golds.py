"""What a gold means: which number or which option. One that can be read two ways is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from string import ascii_lowercase

from moot.evaluation.grading import as_number
from moot.judging.reading.choices import position_of
from moot.judging.reading.values import Unreadable, plain
from moot.records.errors import UsageError
from moot.support.tables import Table, WorkbookNumber

_THOUSANDS_OR_DECIMAL = re.compile(r"([-−]?[$€£¥]? ?[1-9]\d{0,2})([.,])(\d{3})( ?[%€])?")
_DECIMAL_COMMA = re.compile(r"[-−]?[$€£¥]?(?:\d+|\d{1,3}(?:[. \xa0\u202f]\d{3})+),\d+(?:\s?[%€])?")
_GROUPED = re.compile(r"[-−]?[$€£¥]?[1-9]\d{0,2}(?:['’\xa0\u202f]\d{3})+(?:\.\d+)?")
_INDEX = re.compile(r"(\d\d?)(?:\.0)?")


@dataclass(frozen=True)
class Conventions:
    """What the file as a whole says about how its golds are written."""

    from_a_sheet: bool
    semicolons: bool
    """Spreadsheets write them where the comma is the decimal mark."""
    decimal_commas: bool
    golds_are_texts: bool
    """Some gold is an option's text and cannot be its letter or number."""


def conventions_of(table: Table, options_by_row: Sequence[list[str]]) -> Conventions:
    golds = [(str(row.values["gold"]), options) for row, options in zip(table, options_by_row, strict=True)]
    from_a_sheet = table.delimiter is not None or table.sheet is not None
    return Conventions(
        from_a_sheet=from_a_sheet,
        semicolons=table.delimiter == ";",
        decimal_commas=from_a_sheet
        and any(
            _DECIMAL_COMMA.fullmatch(gold) and not _THOUSANDS_OR_DECIMAL.fullmatch(gold)
            for gold, options in golds
            if not options
        ),
        golds_are_texts=any(gold in options and not _by_place(gold, options) for gold, options in golds),
    )


def gold_number(gold: str, cell: object, conventions: Conventions) -> Decimal | None:
    """`gold` is the cell's text, or the end of it. None if it is no number."""
    if not isinstance(cell, WorkbookNumber):
        return as_number(_with_decimal_point(gold, conventions) if gold == cell else gold)
    if cell.is_rounded:
        raise UsageError(
            f"The gold is ambiguous: its cell shows {cell.shown} and holds {cell.exact}. "
            "Type the one that is meant, or show all its decimals."
        )
    return as_number(cell.exact)


def _with_decimal_point(gold: str, conventions: Conventions) -> str:
    if (conventions.semicolons or conventions.decimal_commas) and (
        found := _THOUSANDS_OR_DECIMAL.fullmatch(gold)
    ):
        whole, mark, rest = found[1], found[2], found[3]
        sign = "semicolons" if conventions.semicolons else "decimal commas"
        raise UsageError(
            f"The gold {gold!r} is ambiguous: in a file with {sign}, "
            f"{mark!r} may mark thousands or decimals. Write {whole}{rest} or {whole}.{rest}0."
        )
    is_below_one = gold.lstrip("-−$€£¥").startswith("0,")  # No number of thousands starts so.
    if (conventions.semicolons or is_below_one) and _DECIMAL_COMMA.fullmatch(gold):
        return re.sub(r"[.\s€]", "", gold).replace(",", ".")
    return re.sub(r"['’\s]", "", gold) if _GROUPED.fullmatch(gold) else gold


def option_for(gold: str, options: list[str], may_be_place: bool) -> str:
    try:
        named = position_of(gold, options)
    except Unreadable:
        named = None
    placed = _by_place(gold, options)
    rivals = [f"{option[:40]!r} ({how})" for how, option in placed.items() if option != named]
    if named and not (rivals and may_be_place):
        return named
    if not named and "by its letter" in placed:
        return placed["by its letter"]
    if not rivals:
        raise UsageError(
            f"The gold {gold[:60]!r} is none of the options. Give an option's text or its letter."
        )
    readings = " or ".join([f"{named[:40]!r} (by its text)", *rivals] if named else rivals)
    cure = "Give the option's letter, such as B."
    if "by its letter" in placed:
        cure = "Start each option with its letter, as in 'A) ...', and give the whole option as the gold."
    raise UsageError(f"The gold {gold!r} is ambiguous: it may be {readings}. {cure}")


def _by_place(gold: str, options: list[str]) -> dict[str, str]:
    """The options that a gold points to if it is a letter or a number, by how it is counted."""
    places = {}
    if index := _INDEX.fullmatch(gold):
        places = {"counting from 0": int(index[1]), "counting from 1": int(index[1]) - 1}
    elif len(letter := plain(gold).strip("()")) == 1 and letter in ascii_lowercase:
        own = [at for at, option in enumerate(options) if plain(option).lstrip("(").startswith(f"{letter})")]
        if own or not all(re.match(r"\(?[A-Za-z]\)", option) for option in options):
            places = {"by its letter": own[0] if own else ascii_lowercase.index(letter)}
    return {how: options[at] for how, at in places.items() if 0 <= at < len(options)}
