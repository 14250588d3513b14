"""Reads questions with known answers. Every row is checked before any model is called."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from string import ascii_lowercase

from moot.api.options import check_options, check_question
from moot.evaluation.grading import Form, as_number, spelling
from moot.judging.reading.choices import position_of
from moot.judging.reading.values import Unreadable, plain
from moot.records.errors import UsageError
from moot.records.text import storable
from moot.support.tables import TableRow, as_list, bad_rows, read_table

_COLUMNS = {
    "question": ("prompt", "input", "problem"),
    "gold": ("answer", "expected", "target", "correct answer"),
    "options": ("choices",),
}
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
    gold: str
    """One of the options, where there are any."""

    @property
    def hint(self) -> str:
        return _HOW_TO_ANSWER[self.form]

    @property
    def asked(self) -> str:
        return self.text + self.hint


def read_questions(path: Path) -> list[Question]:
    questions, faults = [], []
    seen: Counter[str] = Counter()
    for row in read_table(path, _COLUMNS, required=("question", "gold")):
        try:
            question = _question(row)
        except UsageError as error:
            faults.append(f"line {row.line}: {error}")
            continue
        shown = json.dumps([question.asked, question.options])
        seen[shown] += 1
        questions.append(replace(question, id=sha256(f"{shown}{seen[shown]}".encode()).hexdigest()[:16]))
    if faults:
        raise bad_rows(path, faults)
    return questions


def _question(row: TableRow) -> Question:
    text, known, listed = row.values["question"], row.values["gold"], row.values.get("options")
    if not isinstance(text, str) or isinstance(known, list | dict):
        raise UsageError("The question must be text, and the gold a single answer.")
    if isinstance(listed, dict):
        listed = [f"{letter}) {option}" for letter, option in listed.items()]
    options = as_list(listed)
    gold = storable(str(known)).rpartition("#### ")[2].strip()  # Where GSM8K's solutions put the number.
    if not options and plain(gold) in _YES_OR_NO:
        options = ["Yes", "No"]

    form: Form = "text"
    if options:
        check_options("debate", {"options": options})
        form, gold = "choice", _option_for(gold, options)
    elif (number := as_number(gold)) is not None:
        form, gold = "number", spelling(number)
    question = Question(line=row.line, text=text, form=form, options=options, gold=gold)
    check_question("debate", question.asked)
    return question


def _option_for(gold: str, options: list[str]) -> str:
    try:
        if option := position_of(gold, options):
            return option
    except Unreadable:
        pass
    if option := dict(zip(ascii_lowercase, options, strict=False)).get(plain(gold).strip("()")):
        return option
    raise UsageError(f"The gold {gold[:60]!r} is none of the options. Give an option's text or its letter.")
