"""What goes into a batch, and what comes out."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

from moot.batch.sheet import csv_line, result_cells
from moot.records.result import Result
from tests.support.vendor_server import Fail, Say


def test_each_row_is_a_run_of_its_kind_printed_in_input_order(batch, sheet, stage):
    sheet("The plan is to wing it.", "plan.md")
    rows = [
        {"question": "Slow one?", "options": ["Postgres", "Kafka"], "context": "We are two people."},
        {"kind": "Review", "files": "plan.md"},
        {"kind": "refine", "question": "Write a haiku"},
    ]
    stage.play({"answer": Say({"position": "Postgres"}, delay=0.3)})

    done = batch(sheet("\n".join(map(json.dumps, rows)), "rows.jsonl"))

    assert [(each["line"], each["kind"], each["status"]) for each in done.results] == [
        (1, "debate", "consensus"), (2, "review", "passed"), (3, "refine", "passed"),
    ]  # fmt: skip
    assert done.code == 0 and done.results[0]["choice"] == "Postgres"
    assert sum("wing it" in call.user for call in stage.calls) == 2
    assert sum("two people" in call.user for call in stage.calls) == 4
    assert "[3/3]" in done.err and "3 rows: 2 passed, 1 consensus" in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_by_a_spreadsheet_is_the_same_batch(batch, sheet, stage, encoding):
    clean = batch(sheet("question,options\nIs the café’s queue fine?,Postgres|Kafka\n"))
    saved = "Night batch;;\r\n;;\r\nQUESTION ;Kind;Options\r\n"
    saved += 'Is the café’s queue fine?;Debate;"Postgres; Kafka"\r\n'

    again = batch(sheet((saved + ";;\r\n").encode(encoding)))

    assert (again.column("id"), again.column("line"), len(stage.calls)) == (clean.column("id"), [4], 4)


def test_bad_rows_are_all_named_by_line_before_anything_is_spent(batch, sheet, stage, command):
    rows = [
        "Fine?,,,",
        "Odd?,duel,,",
        "One?,,Only,",
        "Gone?,,,lost.md",
        ",,A|B,",
        ",review,,",
        "Odd too?,duel,,",
    ]

    done = batch(sheet("\n".join(["question,kind,options,files", *rows])))

    assert (done.code, done.out, stage.calls) == (2, "", [])
    for complaint in (
        "lines 3, 8: There is no kind 'duel'",
        "line 4: the column options has one choice",
        "line 5: Cannot read",
        "line 6: The question is empty",
        "line 7: There is nothing to review",
    ):
        assert complaint in done.err
    assert json.loads(command("list", "--json").out) == []


@pytest.mark.parametrize(
    ("content", "flags", "complaint"),
    [
        ("name,age\nAnn,3", [], "no header row"),
        ("question\n", [], "no rows"),
        ('{"question": ["a"]}', [], "line 1: The question is not text"),
        (1, ["--budget", "1"], "price is unknown"),
        (1, ["--budget", "-1"], "Bad value for budget"),
        (1, ["--csv"], "not both"),
        (1, ["--queue"], "Set MOOT_DATABASE_URL"),
        (1, ["--queue", "--concurrency", "2"], "moot worker"),
    ],
)
def test_bad_usage_exits_2(batch, sheet, stage, content, flags, complaint):
    done = batch(sheet(content), *flags)
    assert (done.code, stage.calls) == (2, []) and complaint in done.err


def test_csv_and_plain_output_keep_text_as_text(command, sheet, stage):
    stage.play({"conclude": {"conclusion": '=HYPERLINK("x")\n\x1b[2J東京', "position": "Postgres"}})
    arguments = ["batch", sheet("question\n@me: why?\n-1 or +1?\n"), "--quick", *stage.flags()]

    out = command(*arguments, "--csv").out

    assert out.startswith("\ufeffline,id,")
    rows = list(csv.DictReader(io.StringIO(out[1:])))
    assert [row["question"] for row in rows] == ["'@me: why?", "'-1 or +1?"]
    assert (rows[0]["conclusion"], rows[0]["costUsd"]) == ('\'=HYPERLINK("x") \\x1b[2J東京', "")
    plain = command(*arguments).out
    assert len(plain.splitlines()) == 2 and "consensus" in plain and "\x1b" not in plain


@pytest.mark.parametrize(
    "text", ["\t=1+1", " +1", "x;=1+1", 'x;"=1+1', "x\r\n=1+1", "＝1", "=" + "x" * 40_000], ids=range(7)
)
@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_assumes(text, separator):
    line = csv_line(
        result_cells(2, Result(id="1", kind="debate", question=text, status="failed", conclusion=text))
    )
    [cells] = csv.reader(io.StringIO(line), delimiter=separator)
    assert not any(cell.strip().startswith(tuple("=+-@＝")) for cell in cells)
    assert separator == ";" or max(map(len, cells)) <= 32_767


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and named pipes")
@pytest.mark.parametrize("make", [lambda path: os.mkfifo(path), lambda path: path.symlink_to(path.name)])
def test_rows_that_a_rerun_could_not_find_again_are_refused(batch, stage, make):
    make(Path("rows.csv"))
    done = batch("rows.csv")
    assert done.code == 2 and "rows.csv is not a file" in done.err and not stage.calls


def test_flags_go_to_every_row_that_takes_them_and_add_to_its_cells(batch, sheet, stage):
    Path("policy.md").write_text("We never use brokers.")
    sheet("The plan is to wing it.", "plan.md")
    rows = sheet("question,kind,context,files\nWhich?,,We are two people.,\n,review,,plan.md\n")
    stage.play({"inspect": {"objections": [{"severity": "low", "text": "It is vague."}]}})

    done = batch(rows, "-f", "policy.md", "--context", "It is 2026.", "--chair", "b", "--fail-on", "low")

    assert done.column("status") == ["consensus", "unresolved"]
    assert all("never use brokers" in call.user and "It is 2026." in call.user for call in stage.calls)
    assert (sum("two people" in call.user for call in stage.calls), stage.cast.played["b", "conclude"]) == (
        4,
        1,
    )
    assert "stdin can be read only once" in batch(rows, "-f", "-").err


def test_a_protocols_own_columns_are_used_and_any_other_is_named(batch, sheet, stage):
    sheet("We ship soon.", "note.md")
    done = batch(sheet("question,kind,Draft,criteria,Owner\nMend it,refine,note.md,Brevity|Tact,Ann\n"))
    assert done.column("conclusion") == ["We ship soon."]
    assert "- Tact" in stage.calls[0].user and "Owner" in done.err


def test_a_decimal_comma_is_read_and_a_bad_cell_is_named_by_its_column(batch, sheet):
    rows = "question;kind;agreement_threshold\nGo?;challenge;0,85\nGo?;challenge;n/a"
    done = batch(sheet(rows))
    assert "line 3: Bad value for the column agreement_threshold" in done.err and "line 2" not in done.err


def test_missing_evidence_is_named_first_and_a_rerun_is_not_offered_as_its_cure(batch, sheet, stage):
    sheet(b"\x89PNG\r\n\x1a\n" + bytes(50), "chart.png")
    path = sheet("question,files\nFine?,\nIs the chart right?,chart.png\n")

    done = batch(path)

    assert (done.code, done.column("status")) == (3, ["consensus", "partial"])
    before = done.err.partition("[1/2]")[0]
    assert "line 3: Not shown: chart.png" in before and "--exclude" in before
    assert "will not complete line 3" in done.err and "same command again" not in done.err

    stage.play({"audit": Fail(400)})
    assert "same command again" in batch(sheet(path.read_text() + "New?,\n")).err


def test_a_row_of_totals_is_not_paid_for(batch, sheet, stage):
    done = batch(sheet("question,hours\nFine?,2\nTotal,2\n"))
    assert (done.code, stage.calls) == (2, []) and "line 3: 'Total' is a spreadsheet's total" in done.err


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("question,owner\nGo?,Ann\nStay?,Bo\n,\nPrices exclude VAT,\n", "line 5"),
        ("question\nGo?\nPick a queue\n* Prices exclude VAT\nAs of May\n", "lines 4, 5"),
        ("question,owner\nGo?,Ann\nStay?,Bo\nMove?,\n", None),
        ("question\n* Pick a queue\n* Pick a store\n", None),
    ],
)
def test_what_may_be_a_footnote_is_named(batch, sheet, text, named):
    done = batch(sheet(text), "--dry-run")
    said = " ".join((done.out + done.err).split())
    assert f"{named}: this may be a note" in said if named else "may be a note" not in said
