"""Workbooks as people keep them, as `batch` and `eval` read them."""

import io
import zipfile
from datetime import date
from pathlib import Path

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from moot.batch.rows import read_rows
from moot.evaluation.questions import questions_and_table
from moot.records.errors import UsageError
from tests.support.documents import saved
from tests.support.pdfs import pdf
from tests.support.workbooks import book_of, bytes_of


def write(content, name="rows.xlsx"):
    Path(name).write_bytes(content if isinstance(content, bytes) else bytes_of(content))
    return Path(name)


def cells_in(book, sheet=None):
    rows, table = read_rows(write(book), sheet)
    return {row.line: row.cells for row in rows}, table


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_format_gives_the_same_questions(suffix):
    """Written by XlsxWriter, xlwt and odfpy; the last with German numbers and dates."""
    questions, table = questions_and_table(Path(__file__).with_name("saved") / f"quiz.{suffix}")

    assert [(each.line, each.form, each.gold, each.context) for each in questions] == [
        (4, "number", "1200.5", "Shared\nterms"),
        (5, "number", "12.5", "Shared\nterms"),
        (7, "text", "2026-03-04", ""),
        (8, "choice", "Yes", ""),
    ]
    assert "percentage" in questions[1].asked and "YYYY-MM-DD" in questions[2].asked
    assert ([row.line for row in table.skipped], table.faults) == ([6], {})


def test_a_title_comments_and_stray_cells_change_nothing():
    book = book_of(
        Rows=[
            [None, "Questions"],
            [],
            [None, "No.", "Question", "Notes", "Notes"],
            [None, 1, " Which? ", "a", "b", None, "aside"],
            [None, "No.", "Question", "Notes", "Notes"],
            [None, 2, "Why?"],
        ]
    )
    book.active["C4"].comment = Comment("Ask Ann", "Bo")
    book.active["C9"].comment = Comment("On an empty cell", "Bo")

    cells, table = cells_in(book)

    assert cells == {4: {"question": "Which?"}, 6: {"question": "Why?"}}
    assert list(table.unused) == ["No.", "Notes", "Notes (column E)", "column G"]


@pytest.mark.parametrize("label", ["Task", "Background"])
def test_a_form_above_the_header_is_not_the_header(label):
    book = book_of(Rows=[[label, "Choose vendors"], [], ["No.", "Question", "Type"], [1, "Which?", "Task"]])
    assert cells_in(book)[0] == {4: {"question": "Which?"}}


def test_rows_that_are_not_meant_to_be_run_are_skipped_and_named():
    rows = [["Question", "Context", "Owner"], ["Platform"], ["Hidden?"], ["Struck?"], ["Live?", "Old"]]
    book = book_of(Rows=[*rows, [None, None, "Ann"]])
    book.active.merge_cells("A2:C2")
    book.active.row_dimensions[3].hidden = True
    book.active["A4"].font = book.active["B5"].font = Font(strike=True)

    cells, table = cells_in(book)

    assert cells == {5: {"question": "Live?"}}
    for reason in ("line 2: A heading", "line 3: Hidden", "line 4: Struck", "line 6: Nothing"):
        assert any(reason in warning for warning in table.warnings)


def test_merged_cells_belong_to_each_of_their_rows():
    book = book_of(
        Rows=[["Question", "Context", "Due"], [None, None, "Week"], ["A?", "Both"], ["B?"], [], ["C?"]]
    )
    for cells in ("A1:A2", "B1:B2", "B3:B4", "A4:A5"):
        book.active.merge_cells(cells)
    book.active.column_dimensions["B"].hidden = True

    cells, table = cells_in(book)

    assert cells[3] == {"question": "A?", "context": "Both"} and list(cells) == [3, 4, 6]
    assert (cells[4], cells[6]) == ({"question": "B?", "context": "Both"}, {"question": "C?"})
    assert "hidden columns are read like any other: 'Context'" in table.warnings[0]


def test_the_one_visible_sheet_with_rows_is_chosen_and_several_are_not_guessed_between():
    old, notes = [["Question"], ["Old?"]], [["Background"], ["Fill in each row."]]
    book = book_of(Notes=notes, Old=old, Template=[["Question"]], May=[["Question"], ["New?"]])
    with pytest.raises(UsageError, match=r"several sheets: 'Old', 'May'.*--sheet"):
        cells_in(book)

    book["Old"].sheet_state = "hidden"
    cells, table = cells_in(book)
    assert cells == {2: {"question": "New?"}} and "not 'Notes', 'Old' (hidden)" in table.warnings[0]
    assert cells_in(book, "old")[0] == {2: {"question": "Old?"}}
    with pytest.raises(UsageError, match=r"no sheet 'June'.*'May'"):
        cells_in(book, "June")


@pytest.mark.parametrize("saved_value", [b"<v></v>", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_a_formula_with_no_value_is_a_bad_row_only_where_it_is_read(saved_value):
    rows = [["Question", "Context", "Sum"], ["A?", "=C2"], ["B?", None, "=1+1"], ["C?", "#REF!"]]
    source, edited = zipfile.ZipFile(io.BytesIO(bytes_of(book_of(Rows=rows)))), io.BytesIO()
    with zipfile.ZipFile(edited, "w") as copy:
        for part in source.namelist():
            copy.writestr(part, source.read(part).replace(b"<v></v>", saved_value))
    assert saved_value in zipfile.ZipFile(edited).read("xl/worksheets/sheet1.xml")

    cells, table = cells_in(edited.getvalue())

    assert list(cells) == [3] and "no saved value" in table.faults[2] and "#REF!" in table.faults[4]


def test_a_number_is_read_whole_and_a_gold_that_is_shown_rounded_is_not_guessed_at():
    heading = ["question", "gold", "kind", "agreement_threshold", "context"]
    book = book_of(Rows=[heading, ["Pi?", 3.14159, "challenge", 0.85, date(2026, 3, 4)], ["Eggs?", 1125]])
    for cell, code in (("B2", "0.00"), ("D2", "0.0"), ("B3", "#,##0")):
        book.active[cell].number_format = code

    questions, table = questions_and_table(write(book))
    options = read_rows(write(book))[0][0].options({})

    assert [each.gold for each in questions] == ["1125"] and "shows 3.14 and holds 3.14159" in table.faults[2]
    assert (options["agreement_threshold"], options["context"]) == ("0.85", "2026-03-04")


@pytest.mark.parametrize(
    ("content", "sheet", "message"),
    [
        (lambda: saved("locked.xlsx"), None, "encrypted"),
        (lambda: bytes_of(book_of(A=[["question"], ["Why?"]]))[:900], None, "damaged"),
        (lambda: bytes_of(book_of(A=[])), None, "every sheet is empty"),
        (lambda: bytes_of(book_of(A=[["Frage"], ["Wie?"]])), None, "no header row.*rename a column"),
        (lambda: pdf("Terms"), None, "not a sheet"),
        (lambda: b"question\nWhy?", "May", "Leave --sheet out"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, sheet, message):
    with pytest.raises(UsageError, match=message):
        cells_in(content(), sheet)
