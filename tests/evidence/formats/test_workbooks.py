import io
import json
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.utils.datetime import MAC_EPOCH

from moot.evidence.formats import extract
from moot.evidence.formats.number_formats import builtin_code, display_for
from moot.records.errors import UsageError
from moot.records.places import place_at
from tests.support.documents import edited, found, saved

SHEET = "xl/worksheets/sheet1.xml"
BUDGET = [
    ("sheet Costs", "row | A | B | C | D (hidden) | E"),
    ("sheet Costs, row 4", "4 | Hosting | $1,200.50 | 2026-03-04 | Acme | 12.5%"),
    ("sheet Costs, row 5", "5 (hidden) | Rebate | -$200.00"),
    ("sheet Costs, row 6", "6 | [struck out: Old licence]"),
    ("sheet Costs, row 15", "15 | Net \\| gross second line"),
    ("sheet Side deals", "[sheet Side deals, hidden]"),
    ("sheet Side deals, row 1", "1 | Kickback | 5000"),
]


def read(book):
    file = io.BytesIO()
    book.save(file)
    return extract(file.getvalue(), "book.xlsx")


@pytest.mark.parametrize("name", ["budget.xlsx", "budget.ods", "budget.xls"])
def test_cells_read_as_a_person_sees_them_and_nothing_hidden_is_lost(name):
    budget = extract(saved(name), name)
    assert [found(budget, line) for _, line in BUDGET] == BUDGET
    formula = "" if name.endswith(".xls") else " [=SUM(B4:B5)]"
    total = f"14 | Total | $1,000.50{formula} [comment by Finance: Tax is not included.]"
    assert found(budget, "Total") == ("sheet Costs, row 14", total)
    assert found(budget, "#DIV/0!")[0] == "sheet Costs, row 16"
    assert budget.unseen is None
    assert ["without formulas" in note for note in budget.notes] == ([] if formula else [True])


def test_a_formula_that_was_never_worked_out_is_shown_and_noted():
    book = Workbook()
    book.active.append([2, 3, "=A1*B1"])
    product = read(book)
    assert found(product, "A1*B1")[1] == "1 | 2 | 3 | [no saved value] [=A1*B1]"
    assert "have no saved value (1)" in product.notes[0]


def test_a_formula_that_was_filled_down_points_to_its_first_cell():
    rows = (
        '<row r="20"><c r="A20"><f t="shared" ref="A20:A21" si="0">B4*2</f><v>1</v></c></row>'
        '<row><c><f t="shared" si="0"/><v>2</v></c><c t="inlineStr"><is><t>a_x000D_b</t></is></c></row>'
    )
    budget = extract(edited("budget.xlsx", (SHEET, "</sheetData>", f"{rows}</sheetData>")), "budget.xlsx")
    assert found(budget, "as in") == ("sheet Costs, row 21", "21 | 2 [=as in A20] | a b")


def test_rarer_things_in_a_sheet_are_kept():
    book = Workbook()
    book.epoch = MAC_EPOCH
    sheet = book.active
    sheet.append([date(2026, 3, 4), True, CellRichText("Pay ", TextBlock(InlineFont(strike=True), "twice"))])
    sheet["B9"].comment = Comment("Why blank?", "Ann")
    sheet["A1048576"] = "last"
    sheet.oddFooter.center.text = "R&&D only"
    sheet = read(book)
    assert found(sheet, "Pay")[1] == "1 | 2026-03-04 | TRUE | Pay [struck out: twice]"
    assert found(sheet, "Why") == ("sheet Sheet, row 9", "9 | | [comment by Ann: Why blank?]")
    assert found(sheet, "last")[0] == "sheet Sheet, row 1048576"
    assert found(sheet, "footer") == ("sheet Sheet", "[page footer: R&D only]")


def test_places_stay_few_and_survive_json():
    book = Workbook()
    for number in range(1, 2001):
        book.active.append([f"item {number}."])
    rows = read(book)
    assert len(rows.places) == 2
    line = rows.text.split("\n").index("1234 | item 1234.") + 1
    assert place_at(json.loads(json.dumps(rows.places)), line) == "sheet Sheet, row 1234"


def test_a_row_repeated_without_end_is_refused():
    text = f"<text:p>{'x' * 99}</text:p>"
    cell = f'<table:table-cell table:number-columns-repeated="9000">{text}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="999999999">{cell}</table:table-row></table:table>'
    with pytest.raises(UsageError, match="over 20,000,000 characters"):
        extract(edited("budget.ods", ("content.xml", "</table:table>", row)), "budget.ods")


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 123456789012345.0, "123456789012345"),
        ("0", 999999999999999.0, "999999999999999"),
        ("0%", 0.125, "13% [unrounded: 12.5%]"),
        ("0.00", 1.005, "1.01"),
        ("00000", 501, "00501"),
        ("0.##", 2.5, "2.5"),
        ('#,##0,"k"', 45000, "45k"),
        ('0.0,,"M"', 2_450_000, "2.5M [unrounded: 2450000]"),
        ('0"%"', 12, "12%"),
        ("$#,##0.00;($#,##0.00)", -1234.5, "($1,234.50)"),
        ("0.00;[Red]0.00", -2, "-2.00"),
        ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €"),
        (builtin_code(44), -1234.5, "(1,234.50)"),
        ("0.00E+00", 45000, "45000"),
        ("# ?/?", 0.5, "0.5"),
        (";;;", 7, "7"),
        ("[>100]0.0;0", 2.25, "2.25"),
        (builtin_code(14), 46085, "2026-03-04"),
        (builtin_code(31), 46085, "2026-03-04"),
        (builtin_code(22), 46085.625, "2026-03-04 15:00"),
        ("h:mm:ss AM/PM", 0.625, "15:00:00"),
        ("[h]:mm", 1.5, "36:00:00"),
        ("yyyy-mm-dd", 1e9, "1000000000"),
        ("$0.00", -0.004, "-$0.00 [unrounded: -0.004]"),
        ("0.0", 7.52, "7.5"),
    ],
)
def test_number_formats(code, value, shown):
    assert display_for(code)(value) == shown


def test_a_superscript_stays_one_and_a_comment_may_have_no_author():
    book = Workbook()
    book.active["A1"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
    book.active["A1"].comment = Comment("Roughly.", " ")
    assert "1 | 10⁶ [comment: Roughly.]" in read(book).text


def test_opendocument_rounding_does_not_hide_a_value():
    budget = extract(edited("budget.ods", ("content.xml", ">12.5%<", ">13%<")), "budget.ods")
    assert found(budget, "Hosting")[1].endswith("| 13% [unrounded: 12.5%]")
