"""Reads questions with known answers. Every row is checked before any model is called."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from moot.api.options import check_options, check_question
from moot.evaluation.grading import Form, as_number, spelling
from moot.judging.reading.choices import position_of
from moot.judging.reading.values import Unreadable, plain
from moot.protocols.debate import DEBATE
from moot.records.errors import OptionName, UsageError
from moot.records.text import some_of, storable
from moot.support.tables import Table, TableRow, as_list, bad_rows, is_total, read_table, unused_warning

_LETTERS = ascii_uppercase[:20]
_COLUMNS = {
    "question": ("prompt", "input", "problem"),
    "gold": ("answer", "expected", "target", "correct answer", "answer key"),
    "options": ("choices",),
    "context": ("background", "passage"),
    **{letter: (f"option {letter}", f"choice {letter}", f"answer {letter}") for letter in _LETTERS},
    "S": (),  # Headings are compared without spaces, so "option S" would be "options".
}
_THOUSANDS_OR_DECIMAL = re.compile(r"([-−]?[$€£¥]? ?[1-9]\d{0,2})([.,])(\d{3})( ?[%€])?")
_DECIMAL_COMMA = re.compile(r"[-−]?[$€£¥]?(?:\d+|\d{1,3}(?:[. \xa0\u202f]\d{3})+),\d+(?:\s?[%€])?")
_GROUPED = re.compile(r"[-−]?[$€£¥]?[1-9]\d{0,2}(?:['’\xa0\u202f]\d{3})+(?:\.\d+)?")
_NEARLY_A_NUMBER = re.compile(r"\(?[-−]?[$€£¥]? ?\d[\d.,'’\s]*[%€]?[-)]?")
_SHEET_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|#{3,})")
_INDEX = re.compile(r"(\d\d?)(?:\.0)?")
_YES_OR_NO = ("true", "false", "yes", "no")
_HOW_TO_ANSWER: dict[Form, str] = {
    "choice": "",
    "number": "\n\nGive a single number as your position.",
    "text": "\n\nGive the answer alone as your position, in as few words as you can.",
}


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str = ""
    """Made from what the seats are shown, so it survives moving the file or correcting a gold."""
    line: int
    text: str
    form: Form
    options: list[str]
    context: str = ""
    gold: str
    """One of the options, where there are any."""

    @property
    def hint(self) -> str:
        return _HOW_TO_ANSWER[self.form]

    @property
    def asked(self) -> str:
        return self.text + self.hint


def read_questions(path: Path, warnings: list[str] | None = None) -> list[Question]:
    """Columns that no seat will see are named in `warnings`."""
    table = read_table(path, _COLUMNS, required=("question", "gold"))
    habits = _habits_of(table)
    questions, faults = [], []
    seen: Counter[str] = Counter()
    for row in table:
        try:
            question = _question(row, habits)
        except UsageError as error:
            faults.append(f"line {row.line}: {error.worded(_column_name)}")
            continue
        shown = json.dumps([question.asked, question.options, *filter(None, [question.context])])
        seen[shown] += 1
        questions.append(replace(question, id=sha256(f"{shown}{seen[shown]}".encode()).hexdigest()[:16]))
    if faults:
        raise bad_rows(path, faults)
    nearly = [each for each in questions if each.form == "text" and _NEARLY_A_NUMBER.fullmatch(each.gold)]
    if nearly and warnings is not None:
        golds = some_of([f"{each.gold[:40]!r} (line {each.line})" for each in nearly], 5)
        warnings.append(f"{path}: graded as text: {golds}. If a number is meant, write it as -1234.5.")
    strays = {letter for row in table if not _has_option_columns(row) for letter in _letters_of(row)}
    if (unused := table.unused + sorted(strays)) and warnings is not None:
        warnings.append(
            f"{unused_warning(path, unused)} Seats see only question, context, and options or A, B, C..."
        )
    return questions


@dataclass(frozen=True)
class _Habits:
    """What the file as a whole says about how its golds are written."""

    from_a_sheet: bool
    semicolons: bool
    """Spreadsheets write them where the comma is the decimal mark."""
    decimal_commas: bool
    golds_are_texts: bool
    """Some gold is an option's text and cannot be its letter or number."""


def _habits_of(table: Table) -> _Habits:
    golds = [(str(row.values["gold"]), _options_of(row)) for row in table]
    return _Habits(
        from_a_sheet=table.delimiter is not None,
        semicolons=table.delimiter == ";",
        decimal_commas=table.delimiter is not None
        and any(
            _DECIMAL_COMMA.fullmatch(gold) and not _THOUSANDS_OR_DECIMAL.fullmatch(gold)
            for gold, options in golds
            if not options
        ),
        golds_are_texts=any(gold in options and not _by_place(gold, options) for gold, options in golds),
    )


def _question(row: TableRow, habits: _Habits) -> Question:
    text, known = row.values["question"], row.values["gold"]
    if not isinstance(text, str) or isinstance(known, list | dict):
        raise UsageError("The question must be text, and the gold a single answer.")
    options, context = _options_of(row), _context_of(row)
    gold = storable(str(known)).rpartition("#### ")[2].strip()  # Where GSM8K's solutions put the number.
    if not options and _SHEET_ERROR.fullmatch(gold) and habits.from_a_sheet:
        raise UsageError(
            f"The gold is {gold}, a spreadsheet's error. Mend the cell, or give the row options."
        )
    if habits.from_a_sheet and is_total(text):
        raise UsageError(f"{text!r} is a spreadsheet's total, not a question. Remove the row.")
    if not options and plain(gold) in _YES_OR_NO:
        options = ["Yes", "No"]
    if options or context:
        check_options(DEBATE, {"options": options or None, "context": context})

    form: Form = "text"
    if options:
        may_be_place = not (isinstance(known, str) and habits.golds_are_texts)
        form, gold = "choice", _option_for(gold, options, may_be_place)
    elif (number := as_number(_with_decimal_point(gold, habits) if gold == known else gold)) is not None:
        form, gold = "number", spelling(number)
    question = Question(line=row.line, text=text, form=form, options=options, context=context, gold=gold)
    check_question(DEBATE, question.asked)
    return question


def _column_name(option: OptionName) -> str:
    return f"the column {option.keyword if option.keyword in _COLUMNS else 'context'}"


def _letters_of(row: TableRow) -> list[str]:
    return [letter for letter in _LETTERS if letter in row.values]


def _has_option_columns(row: TableRow) -> bool:
    return "options" not in row.values and "A" in row.values and len(_letters_of(row)) > 1


def _options_of(row: TableRow) -> list[str]:
    listed = row.values.get("options")
    if _has_option_columns(row):
        listed = {letter: row.values[letter] for letter in _letters_of(row)}
    if isinstance(listed, dict) and listed.keys() == {"label", "text"}:  # As in ARC and OpenBookQA.
        listed = dict(zip(as_list(listed["label"]), as_list(listed["text"]), strict=False))
    if isinstance(listed, dict):
        listed = [f"{letter}) {option}" for letter, option in listed.items()]
    return as_list(listed)


def _context_of(row: TableRow) -> str:
    context = row.values.get("context", "")
    return context if isinstance(context, str) else "\n\n".join(as_list(context))


def _with_decimal_point(gold: str, habits: _Habits) -> str:
    if (habits.semicolons or habits.decimal_commas) and (found := _THOUSANDS_OR_DECIMAL.fullmatch(gold)):
        whole, mark, rest = found[1], found[2], found[3]
        sign = "semicolons" if habits.semicolons else "decimal commas"
        raise UsageError(
            f"The gold {gold!r} is ambiguous: in a file with {sign}, "
            f"{mark!r} may mark thousands or decimals. Write {whole}{rest} or {whole}.{rest}0."
        )
    if habits.semicolons and _DECIMAL_COMMA.fullmatch(gold):
        return re.sub(r"[.\s€]", "", gold).replace(",", ".")
    return re.sub(r"['’\s]", "", gold) if _GROUPED.fullmatch(gold) else gold


def _option_for(gold: str, options: list[str], may_be_place: bool) -> str:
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
