"""A team's own sheet: trying it out, and the sheet that comes back."""

import csv
import io
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from moot.batch.sheet import csv_line
from tests.support.batches import PRICED
from tests.support.workbooks import book_of, bytes_of

RELEASED = [
    "line", "id", "kind", "question", "status", "choice", "confidence", "conclusion",
    "disagreements", "openObjections", "stopReason", "errors", "costUsd",
]  # fmt: skip


@pytest.fixture
def tracker(sheet, stage):
    """A workbook with a title, a hidden row, and headings and cells that a careless writer would spoil."""
    sheet("We run 40 jobs a day.", "load.md")
    book = book_of(
        Tracker=[
            ["Decisions, May"],
            ["ID", "Question", "Status", "Status (yours)", "Files", "Delta", "Empty"],
            ["007", "Which queue?", "@Ann\nsoon", "x", "load.md", -5],
            ["008", "Hidden?"],
            ["009", "Which cache?", "#N/A"],
        ]
    )
    book.active.row_dimensions[4].hidden = True
    closing = {"conclusion": "=1+1", "position": "Postgres", "rationale": ["Simple", "Cheap"]}
    closing |= {"remainingRisks": ["Load"], "nextActions": ["Try it"]}
    stage.play({"conclude": closing, "audit": {"verdict": "upheld", "findings": ["Thin data"]}})
    return sheet(bytes_of(book), "tracker.xlsx")


def test_the_csv_keeps_the_released_columns_and_the_users_own(command, tracker, stage):
    done = command("batch", tracker, "--quick", "--csv", "-o", "out.csv", *stage.flags())

    heading, *rows = csv.reader(io.StringIO(done.out.removeprefix("\ufeff")))
    assert heading[:13] == RELEASED and Path("out.csv").read_bytes().decode() == done.out
    own = ["ID (yours)", "Question (yours)", "Status (yours) (yours)", "Status (yours)", "Files", "Delta"]
    assert heading[-7:] == [*own, "Empty"]
    assert [row[-7:] for row in rows] == [
        ["007", "Which queue?", "'@Ann\nsoon", "x", "load.md", "-5", ""],
        ["008", "Hidden?", "", "", "", "", ""],
        ["009", "Which cache?", "#N/A", "", "", "", ""],
    ]
    first, hidden, _ = (dict(zip(heading, row, strict=True)) for row in rows)
    added = [first[name] for name in ("rationale", "remainingRisks", "nextActions", "auditFindings")]
    assert added == ["Simple | Cheap", "Load", "Try it", "Thin data"]
    assert (hidden["line"], hidden["status"], done.code) == ("4", "skipped", 0)
    assert (len(stage.calls), sum("40 jobs" in call.user for call in stage.calls)) == (8, 4)


def test_the_workbook_that_comes_back_holds_exact_text_and_no_formula(batch, tracker):
    batch(tracker, "-o", "out.xlsx")

    results = load_workbook("out.xlsx").active
    heading, first, *others = results.values
    assert first[:7] == ("007", "Which queue?", "@Ann\nsoon", "x", "load.md", -5, None) and len(others) == 2
    assert (first[heading.index("conclusion")], first[heading.index("rationale")]) == (
        "=1+1",
        "Simple\nCheap",
    )
    assert {cell.data_type for row in results for cell in row} == {"s", "n"}


@pytest.mark.parametrize(("name", "complaint"), [(None, "overwrite the rows"), ("out.txt", "must end in")])
def test_a_bad_output_is_refused_before_anything_is_spent(batch, tracker, stage, name, complaint):
    done = batch(tracker, "-o", name or tracker)
    assert (done.code, stage.calls) == (2, []) and complaint in done.err


@pytest.mark.parametrize("text", ["=1", "a\n=1", "a\r=1", "a\t+1", 'a;"@b', "-1+1", "\n \n-A1"], ids=range(7))
@pytest.mark.parametrize("separator", ",;\t")
def test_none_of_the_users_cells_is_a_formula(text, separator):
    rows = csv.reader(io.StringIO(csv_line([1], [text])), delimiter=separator)
    assert not any(cell.strip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_json_rows_come_back_with_all_their_keys(command, sheet, stage):
    path = sheet('{"question": "A?", "tags": ["é"]}\n{"question": "B?", "done": false}', "rows.jsonl")
    out = command("batch", path, "--quick", "--csv", *stage.flags()).out
    rows = csv.DictReader(io.StringIO(out))
    assert [(row["tags"], row["done"]) for row in rows] == [('["é"]', ""), ("", "false")]


def test_a_trial_of_a_few_rows_is_not_paid_for_again(command, sheet, stage, write_config):
    write_config(PRICED.format(url=stage.url))
    path = sheet("question,Owner\nSame?,Ann\nSame?,Bo\nSame?,Cy\n")

    def plan(*flags):
        return json.loads(command("batch", path, "--quick", "--dry-run", "--json", *flags).out)

    one = json.loads(command("debate", "Same?", "--quick", "--dry-run", "--json").out)["usage"]
    whole = plan("--budget", 0.01)
    assert (whole["rows"], whole["toRun"], whole["unusedColumns"]) == (3, 3, ["Owner"])
    assert whole["usage"] == pytest.approx({key: 3 * value for key, value in one.items()})
    assert "may run out" in whole["warnings"][-1] and plan("--limit", 1)["usage"] == one
    assert stage.calls == [] and json.loads(command("list", "--json").out) == []

    trial = command("batch", path, "--quick", "--json", "--limit", 2)
    assert (trial.code, len(stage.calls)) == (0, 8) and "1 more row" in trial.err
    assert (plan()["finished"], plan()["usage"]) == (2, one)

    rest = command("batch", path, "--quick", "--json")
    assert (rest.column("id")[:2], len(stage.calls)) == (trial.column("id"), 12)


def test_a_dry_run_names_every_bad_row_of_every_kind(command, sheet, stage):
    lost = "".join(f"Lost?,gone{number}.md,\n" for number in range(12))
    path = sheet(f"question,files,Owner\nFine?,,Ann\nA, B, C, or D?,,\n{lost}")

    done, refused = (command("batch", path, *flag, *stage.flags()) for flag in (["--dry-run"], []))

    assert (done.code, refused.code, stage.calls) == (2, 2, [])
    for told in ("14 rows: 1 to run, 13 bad", "line 3: more cells", "line 15: Cannot read", "'Owner'"):
        assert told in done.out
    assert "line 3: more cells" in refused.err and "and 3 more\n  --dry-run lists them all" in refused.err


@pytest.mark.parametrize(
    "row",
    ["Go?,,data/costs.csv,", "Go?,,data,", "Mend,refine,,data/costs.csv"],
    ids=["file", "folder", "draft"],
)
def test_the_results_never_replace_a_file_that_a_row_reads(batch, sheet, stage, row):
    path = sheet(f"question,kind,files,draft\nFirst?\n{row}\n")
    (path.parent / "data").mkdir()
    costs = sheet("item,usd\nqueue,40\n", "data/costs.csv")

    done = batch(path, "-o", costs, "--limit", 1)

    assert (done.code, stage.calls, costs.read_text()) == (2, [], "item,usd\nqueue,40\n")
    assert "one of the files that this run reads" in done.err


def test_file_names_are_read_as_people_type_and_paste_them(batch, sheet, stage):
    path = sheet(
        'question,files\nA?,docs\\a.md\nB?,"""docs\\a.md"""\nC?,"docs/a.md, b.md"\nD?,"b.md, b.md"\n'
    )
    (path.parent / "docs").mkdir()
    for name in ("docs/a.md", "b.md", "b.md, b.md"):
        sheet("Some notes.", name)

    read = [sorted(each["name"] for each in receipts) for receipts in batch(path).column("evidence")]

    assert read == [["docs/a.md"], ["docs/a.md"], ["b.md", "docs/a.md"], ["b.md, b.md"]]
    assert "Cannot read b.md,:" in batch(sheet('question,files\nA?,"b.md,"\n')).err


def test_a_bulleted_file_and_a_name_from_a_mac_are_found(batch, sheet, stage):
    sheet("The lease.", "Zu\u0308rich.md")
    sheet("The offer.", "b.md")
    assert batch(sheet('question,files\nMove?,"- Z\u00fcrich.md\n- b.md"\n'), "--quick").code == 0
    assert "The lease." in stage.calls[0].user and "The offer." in stage.calls[0].user


def test_the_dashes_in_a_markdown_table_are_no_question(batch, sheet):
    done = batch(sheet("| Question | Owner |\n|:--- | ---:|\n| Go? | -- |\n", "rows.md"), "--dry-run")
    assert (done.code, json.loads(done.out)["rows"]) == (0, 1)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("Task,Question\nT-1,Go?\nT-2,", "line 3: Its question is empty, and in other rows 'Task' is not"),
        ("question,context\nGo?,#N/A", "line 2: The column 'context' has #N/A"),
        ('question,options\nGo?,"Now, Later"', "Put | between them."),
        ("question,kind\nGo?,Hiring", "If the column is your own, rename it."),
        ("Decision,Context\nGo?,Soon", "Put it in a column called question"),
    ],
)
def test_a_cell_that_cannot_mean_what_moot_would_take_it_for_is_named(
    batch, sheet, stage, content, complaint
):
    done = batch(sheet(content))
    assert (done.code, stage.calls) == (2, []) and complaint in done.err


def test_rows_may_take_turns_between_two_headings_for_the_question(batch, sheet):
    done = batch(sheet("question,task\nGo?,\n,Stay?\n"), "--dry-run")
    assert (done.code, json.loads(done.out)["rows"]) == (0, 2)


def test_a_csv_with_numbered_spare_rows_and_its_own_effort_runs(command, batch, sheet, stage):
    path = sheet("No,Question,Effort\n1,,\n2,Go?,3 days\n3,,\n")

    done = command("batch", path, "--quick", "--csv", *stage.flags())

    rows = [(row["No"], row["status"], row["Effort"]) for row in csv.DictReader(io.StringIO(done.out))]
    assert rows == [("1", "skipped", ""), ("2", "consensus", "3 days"), ("3", "skipped", "")]
    assert "skipping lines 2, 4" in done.err and "how hard the models think" not in done.err
    assert "how hard the models think" in batch(sheet("Question,Effort\nGo?,High\n"), "--dry-run").out
