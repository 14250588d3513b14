"""An evaluation of a team's own sheet: files for each question, and a dry run."""

import json
from pathlib import Path

import pytest

from tests.support.batches import command, sheet  # noqa: F401
from tests.support.cast import NITPICKS
from tests.support.workbooks import book_of, bytes_of

# ruff: noqa: F811


@pytest.fixture
def evaluate(command, stage):
    stage.play({"answer": {"position": "Yes"}})
    return lambda path, *flags: command("eval", path, "--json", "--arms", "vote", *stage.flags(), *flags)


def test_each_question_gets_its_own_files_and_is_asked_again_when_they_change(evaluate, sheet, stage):
    first, _ = sheet("Notice is 30 days.", "a.md"), sheet("Notice is 90 days.", "b.md")
    rows = [
        ["Question", "Answer", "Context", "Files"],
        *(["Fair?", True, "We rent.", f"{x}.md"] for x in "ab"),
    ]
    path = sheet(bytes_of(book_of(Quiz=rows)), "quiz.xlsx")

    assert evaluate(path, "--limit", 1).code == 0 and len(stage.calls) == 2
    assert json.loads(evaluate(path).out)["scored"] == 2
    assert [("30 days" in call.user, "90 days" in call.user) for call in stage.calls] == [
        (True, False), (True, False), (False, True), (False, True),
    ]  # fmt: skip
    assert all("We rent." in call.user for call in stage.calls)

    path.parent.rename("moved")
    assert evaluate("moved/quiz.xlsx").code == 0 and len(stage.calls) == 4
    Path("moved", first.name).write_text("Notice is 7 days.")
    assert evaluate("moved/quiz.xlsx").code == 0 and len(stage.calls) == 6


def test_every_bad_row_is_named_at_once(evaluate, sheet, stage):
    sheet(b"\x89PNG\r\n\x1a\n" + bytes(50), "chart.png")
    rows = ["Fine?,yes,,", "No gold?,,,", "Which?,z,x|y,", "Lost?,yes,,gone.md", "Seen?,yes,,chart.png"]
    path = sheet("\n".join(["question,gold,options,files", *rows, "Peek?,yes,,rows.csv"]))

    done = evaluate(path, "--dry-run")

    reasons = {each["line"]: each["reason"] for each in json.loads(done.out)["badRows"]}
    expected = {3: "no gold", 4: "none of the options", 5: "gone.md", 6: "chart.png", 7: "holds the golds"}
    assert reasons.keys() == expected.keys() and all(expected[line] in reasons[line] for line in reasons)
    assert (done.code, evaluate(path).code, stage.calls) == (2, 2, [])


def test_a_column_that_only_says_where_a_question_came_from_is_unused(evaluate, sheet, stage):
    path = sheet("question,gold,File\nFine?,yes,exam.md\n")
    assert json.loads(evaluate(path, "--dry-run").out)["unusedColumns"] == ["file"]
    sheet("The exam's text.", "exam.md")
    assert evaluate(path).code == 0 and "The exam's text." in stage.calls[0].user


@pytest.mark.parametrize("arms", ["single", "debate", "debate,quick", "debate,quick,equal-vote"])
def test_a_dry_run_foresees_the_calls_and_spends_nothing(evaluate, sheet, stage, arms):
    stage.play({**NITPICKS, "answer": {"position": "Yes"}, "conclude": {"position": "Yes"}})
    flags = (sheet("question,gold\nOne?,yes\nTwo?,yes\n"), "--arms", arms, "--rounds", 1, "--limit", 1)

    plan = json.loads(evaluate(*flags, "--dry-run").out)
    assert (plan["rows"], plan["toRun"], stage.calls) == (2, 1, [])
    evaluate(*flags)
    assert plan["usage"]["calls"] == len(stage.calls)

    assert json.loads(evaluate(*flags, "--dry-run", "--fresh").out)["toRun"] == 1
    again = json.loads(evaluate(*flags, "--dry-run").out)
    assert (again["finished"], again["usage"]["calls"]) == (1, 0)


def test_a_missing_gold_is_not_taken_from_a_column_of_guesses(evaluate, sheet, stage):
    done = evaluate(sheet("question,gold,answer\nFine?,yes,no\nSure?,,no\n"))
    assert (done.code, stage.calls) == (2, []) and "line 3: Its gold is empty" in done.err


def test_a_date_that_would_be_graded_by_its_spelling_is_named(evaluate, sheet):
    golds = ["3/4/2026", "04.03.2026", "4-Mar-26", '"March 4, 2026"', "2026-03-04", "Paris"]
    path = sheet("question,gold\n" + "".join(f"When?,{gold}\n" for gold in golds))
    [warning] = json.loads(evaluate(path, "--dry-run").out)["warnings"]
    assert [f"(line {line})" in warning for line in range(2, 8)] == [True] * 4 + [False] * 2
    assert "If a date is meant" in warning


def test_initials_for_yes_and_no_are_named(evaluate, sheet):
    def warnings(*golds):
        path = sheet("question,gold\n" + "".join(f"Well?,{gold}\n" for gold in golds))
        return json.loads(evaluate(path, "--dry-run").out)["warnings"]

    [warning] = warnings("Y", "Paris", "n")
    assert "'Y' (line 2), 'n' (line 4)" in warning and "write yes or no" in warning
    assert warnings("N", "Fe") == []


def test_numbered_columns_of_options_are_shown_and_a_number_for_a_gold_is_not_guessed_at(
    evaluate, sheet, stage
):
    rows = "Question,Option 1,Option 2,Correct answer\nWhich?,Red,Blue,{}\n"
    stage.play({"answer": {"position": "Blue"}})
    [vote] = json.loads(evaluate(sheet(rows.format("Blue"))).out)["arms"]
    assert vote["right"] == 1 and "A) Red" in stage.calls[0].user
    done = evaluate(sheet(rows.format(2)))
    assert done.code == 2 and "Give the option's letter" in done.err


def test_the_page_never_replaces_a_file_that_a_question_reads(evaluate, sheet, stage):
    policy = sheet("<p>Notice is 30 days.</p>", "policy.html")
    done = evaluate(sheet("question,gold,files\nFair?,yes,policy.html\n"), "--html", policy)
    assert (done.code, stage.calls, policy.read_text()) == (2, [], "<p>Notice is 30 days.</p>")
    assert "--html would overwrite" in done.err
