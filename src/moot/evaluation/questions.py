"""Reads questions with known answers. Every row is checked before any model is called."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from string import ascii_uppercase

from moot.api.options import check_options, check_question
from moot.api.sheets import paths_in, read_sheet, refuse_total
from moot.evaluation.golds import Conventions, conventions_of, gold_number, option_for
from moot.evaluation.grading import Form, spelling
from moot.judging.reading.values import plain
from moot.protocols.debate import DEBATE
from moot.records.errors import OptionName, UsageError
from moot.records.text import some_of, storable
from moot.support.tables import SHEET_ERROR, Table, TableRow, as_list, unused_warning

_LETTERS = ascii_uppercase[:20]
_COLUMNS = {
    "question": ("prompt", "input", "problem"),
    "gold": ("answer", "expected", "target", "correct answer", "answer key"),
    "options": ("choices",),
    "context": ("background", "passage"),
    "files": (),
    "file": (),  # Apart, since many a data set says under this heading where a question came from.
    **{
        letter: (f"option {letter}", f"choice {letter}", f"answer {letter}", f"option {n}", f"choice {n}")
        for n, letter in enumerate(_LETTERS, 1)
    },
    "S": ("option 19", "choice 19"),  # Without its space, "option S" would be the heading "options".
}
_NEARLY_A_NUMBER = re.compile(r"\(?[-−]?[$€£¥]? ?\d[\d.,'’\s]*[%€]?[-)]?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LOCAL_DATE = re.compile(
    r"\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ](?:\d\d){1,2}"
    r"|\d{4}[/.]\d\d?[/.]\d\d?|[A-Za-z]{3,9} \d\d?, \d{4}"
)
"""As a spreadsheet writes one into CSV. A seat is unlikely to spell it the same way."""
_YES_OR_NO = ("true", "false", "yes", "no")
_NEARLY_YES_OR_NO = (
    {"y", "n"}, {"t", "f"}, {"wahr", "falsch"}, {"vrai", "faux"}, {"verdadero", "falso"}, {"vero", "falso"},
)  # fmt: skip
"""Initials, and what a spreadsheet in another language writes for TRUE and FALSE."""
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
    files: list[Path] = field(default_factory=list)
    evidence_hash: str = ""
    """Of the files' text when they were checked."""
    gold: str
    """One of the options, where there are any."""
    hint: str = ""
    """How the seats are asked to write their answer."""

    @property
    def asked(self) -> str:
        return self.text + self.hint


def questions_and_table(path: Path, sheet: str | None = None) -> tuple[list[Question], Table]:
    """The sound questions, and their table, which has the bad rows and the warnings."""
    table = read_sheet(path, _COLUMNS, required=("question", "gold"), sheet=sheet)
    conventions = conventions_of(table, [_options_of(row) for row in table])
    folder = path.absolute().parent
    names_files = any(os.path.lexists(file) for row in table for file in _paths_in(row, "file", folder))
    questions = []
    seen: Counter[str] = Counter()
    for row in table:
        try:
            question = _question(row, conventions)
        except UsageError as error:
            table.faults[row.line] = error.worded(column_name)
            continue
        files = _paths_in(row, "files", folder) + (_paths_in(row, "file", folder) if names_files else [])
        names = [file.name for file in files]
        shown = json.dumps([question.asked, question.options, *filter(None, [question.context, names])])
        seen[shown] += 1
        questions.append(replace(question, id=short_hash(f"{shown}{seen[shown]}"), files=files))
    dates = [each for each in questions if each.form == "text" and _LOCAL_DATE.fullmatch(each.gold)]
    for doubted, cure in (
        (_meant_as_numbers(questions), "If a number is meant, write it as -1234.5."),
        (dates, "If a date is meant, write it as 2026-03-24."),
        (_meant_as_yes_or_no(questions), "If yes or no is meant, write yes or no."),
    ):
        if golds := some_of([f"{each.gold[:40]!r} (line {each.line})" for each in doubted], 5):
            table.warnings.append(f"{path}: graded as text: {golds}. {cure}")
    strays = {letter for row in table if not _has_option_columns(row) for letter in _letters_of(row)}
    table.unused |= dict.fromkeys(sorted(strays))
    if not names_files and any("file" in row.values for row in table):
        table.unused["file"] = None
    if table.unused:
        seen_by_seats = "Seats see only question, context, files, and options or A, B, C..."
        table.warnings.append(f"{unused_warning(path, table.unused)} {seen_by_seats}")
    return questions, table


def _meant_as_numbers(questions: list[Question]) -> list[Question]:
    """Those with a text for a gold that looks like a number, or that stands among numbers, as "n/a" may."""
    texts = [each for each in questions if each.form == "text" and not _LOCAL_DATE.fullmatch(each.gold)]
    if sum(each.form == "number" for each in questions) >= 3 * len(texts):
        return texts
    return [each for each in texts if _NEARLY_A_NUMBER.fullmatch(each.gold)]


def _meant_as_yes_or_no(questions: list[Question]) -> list[Question]:
    """Only where a file has both of a pair, since "N" alone may well be the answer."""
    texts = [each for each in questions if each.form == "text"]
    golds = {plain(each.gold) for each in texts}
    doubted = {gold for pair in _NEARLY_YES_OR_NO if pair <= golds for gold in pair}
    return [each for each in texts if plain(each.gold) in doubted]


def short_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _paths_in(row: TableRow, column: str, folder: Path) -> list[Path]:
    return paths_in(row.values.get(column), folder)


def _question(row: TableRow, conventions: Conventions) -> Question:
    text, known = row.values["question"], row.values["gold"]
    if not isinstance(text, str) or isinstance(known, list | dict):
        raise UsageError("The question must be text, and the gold a single answer.")
    options, context = _options_of(row), _context_of(row)
    gold = storable(str(known)).rpartition("#### ")[2].strip()  # Where GSM8K's solutions put the number.
    if not options and SHEET_ERROR.fullmatch(gold) and conventions.from_a_sheet:
        raise UsageError(
            f"The gold is {gold}, a spreadsheet's error. Mend the cell, or give the row options."
        )
    if conventions.from_a_sheet:
        refuse_total(text)
    if not options and plain(gold) in _YES_OR_NO:
        options = ["Yes", "No"]
    if options or context:
        check_options(DEBATE, {"options": options or None, "context": context})

    form: Form = "text"
    if options:
        may_be_place = not (isinstance(known, str) and conventions.golds_are_texts)
        form, gold = "choice", option_for(gold, options, may_be_place)
    elif (number := gold_number(gold, known, conventions)) is not None:
        form, gold = "number", spelling(number)
    hint = _hint(form, str(known))
    question = Question(
        line=row.line, text=str(text), form=form, options=options, context=context, gold=gold, hint=hint
    )
    check_question(DEBATE, question.asked)
    return question


def _hint(form: Form, written: str) -> str:
    """A percentage and a date each have several right spellings, of which code can grade one."""
    if form == "number" and written.endswith("%"):
        return "\n\nGive a single percentage as your position."
    if form == "text" and _DATE.fullmatch(written):
        return "\n\nGive a date alone as your position, as YYYY-MM-DD."
    return _HOW_TO_ANSWER[form]


def column_name(option: OptionName) -> str:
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
    return str(context) if isinstance(context, str) else "\n\n".join(as_list(context))
