"""Every report says what an objection is, where it is, and what each seat really said about it."""

import csv
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import moot
from moot.batch.sheet import csv_line, result_cells
from moot.mcp.answers import of_result
from moot.records.reply import RawObjection
from moot.records.scripts import Execution, Proof
from moot.report.exports import FORMATS
from moot.report.html import render_html
from moot.report.markdown import render_result
from moot.report.markup import inline
from moot.report.objections import claim_of
from moot.report.progress import step_label
from moot.report.proofs import sides_of
from tests.report.reviews import (
    AUTH,
    BANNED,
    CONFIRM,
    INJECTION,
    INVENTED,
    ON_PURPOSE,
    SESSION,
    UNSURE,
    findings,
    reports,
    review,
    rulings,
)
from tests.support.cast import respond
from tests.support.decisions import HOSTILE, HOSTILE_LINES, SCRIPT, WON_OVER, debate, dossier
from tests.support.documents import saved
from tests.support.drafts import SETUP, revising

WITH_REMARKS = ("md", "html")


@pytest.mark.parametrize(
    ("ruling", "basis"), [(CONFIRM, "confirmed"), (ON_PURPOSE, "disputed"), (UNSURE, "unverified")]
)
async def test_an_objection_has_its_title_remedy_and_basis_once(stage, ruling, basis):
    result = await review(stage, (SESSION, ruling))
    for name, text in reports(result).items():
        assert [text.count(SESSION[key]) for key in ("title", "text", "fix")] == [1, 1, 1], name
        assert re.findall(r"(?<!seat )\b(confirmed|disputed|unverified)\b", text) == [basis], name


def test_a_script_that_ends_alike_on_both_sides_shows_its_output_once():
    crash, other = Execution(exit_code=1, output="No module."), Execution(exit_code=1, output="Wrong sum.")
    assert sides_of(Proof(script="x", before=crash, after=crash)) == [
        ("Before and after the change: exits 1", crash)
    ]
    assert [run for _, run in sides_of(Proof(script="x", before=crash, after=other))] == [crash, other]


async def test_a_long_duplicate_is_given_by_its_title(stage):
    again = INJECTION | {"title": "The name is not escaped", "text": "It goes straight into the SQL. " * 9}
    duplicate = {"responses": [{"id": "O1", "decision": "duplicate", "of": "O2", "text": "The same."}]}
    Path("auth.py").write_text(AUTH)
    raised = {("a", "inspect"): {"objections": [INJECTION]}, ("b", "inspect"): {"objections": [again]}}
    stage.play(raised | {("b", "examine"): duplicate})
    result = await moot.review(["auth.py"], models=stage.models("a", "b"))
    assert "b raised it too: The name is not escaped\n" in render_result(result)
    assert result.objections[0].remarks[0].text == again["text"].strip()


async def test_several_findings_are_listed_before_they_are_told(stage):
    result = await review(stage, (INJECTION, CONFIRM), (BANNED, CONFIRM), (INVENTED, UNSURE))
    index, told = render_result(result).split("## Objections")
    assert f"| O1 | high | open | {inline(INJECTION['title'])} | auth.py:2 |" in index
    assert index.count("\n| O") == 3 and INJECTION["text"] in told
    assert "| open, quote not found, so this blocks nothing | Passwords are logged |" in index


@pytest.mark.parametrize(
    ("title", "text", "claim"),
    [
        ("It leaks", "A file stays open.", ("It leaks", "A file stays open.")),
        ("It leaks", "It leaks.", ("It leaks.", "")),
        ("it leaks", "It leaks, e.g. on retry. Close it.", ("It leaks, e.g. on retry.", "Close it.")),
        ("It le…", "It leaks a lot", ("It leaks a lot", "")),
        ("漏れる。", "漏れる。閉じて。", ("漏れる。", "閉じて。")),
        (None, "It leaks. Close it.", ("", "It leaks. Close it.")),
    ],
)
def test_a_title_that_opens_the_text_is_not_said_twice(title, text, claim):
    assert claim_of(RawObjection(severity="low", title=title, text=text)) == claim


@pytest.mark.parametrize(
    ("ruling", "words", "caveat"),
    [
        (CONFIRM, "b confirms it: I traced it.", None),
        (CONFIRM | {"severity": "low"}, "b confirms it, and rates it low", None),
        (UNSURE, "b is unsure", None),
        (ON_PURPOSE, "b says it is intended", None),
        (ON_PURPOSE | {"decision": "elsewhere"}, "b says it is outside what is under review", None),
        (ON_PURPOSE | {"decision": "refute", "quote": None}, "b says it is wrong", "nothing was quoted"),
        (ON_PURPOSE | {"quote": "# Nobody wrote this line here."}, "b says it is", "the quote was not found"),
        (ON_PURPOSE | {"text": "n/a"}, "b says it is intended", "no reason was given"),
    ],
)
async def test_a_remark_is_worded_by_its_decision(stage, ruling, words, caveat):
    result = await review(stage, (SESSION, ruling))
    for name, text in reports(result, *WITH_REMARKS).items():
        assert words in text and "agrees" not in text, name
        assert f"does not count: {caveat}" in text if caveat else "does not count" not in text, name
    assert words.removeprefix("b ").partition(":")[0] in render_html(dossier(result)).partition("Cross-ex")[2]


async def test_a_duplicate_keeps_both_wordings(stage):
    again = INJECTION | {"severity": "medium", "title": "Unescaped name", "text": "The name is not escaped."}
    duplicate = {"decision": "duplicate", "of": "O2", "text": "Mine."}
    result = await review(stage, (INJECTION, duplicate), (again, CONFIRM))
    for name, text in reports(result, *WITH_REMARKS).items():
        assert "merged with O2" in text and "a also put it this way: The name is not escaped." in text, name


async def test_accepting_an_objection_without_moving_does_not_settle_it(stage):
    stays = {("b", "revise"): lambda call: {"responses": respond(call.user, "accept"), "position": "Kafka"}}
    for text in reports(await debate(stage, WON_OVER | stays, rounds=1), *WITH_REMARKS).values():
        assert "b accepts it" in text and "This does not settle it: the seat kept its position." in text
    for text in reports(await debate(stage, WON_OVER), *WITH_REMARKS).values():
        assert "b accepts it" in text and "This does not" not in text


async def test_a_fix_that_is_not_in_the_draft_is_not_confirmed(stage):
    typo = {"severity": "high", "quote": "We ship on Fryday.", "text": "There is no such day."}
    fixed = {"responses": [{"id": "O1", "decision": "fixed", "text": "Looks right."}], "verdict": "PASS"}
    for redraft, words in [("Friday.", "b confirms the fix"), ("Fryday. Honest.", "could not find the fix")]:
        stage.cast.played.clear()
        stage.play(
            {
                "draft": "We ship on Fryday.",
                "assess": [{"objections": [typo], "verdict": "REVISE"}, fixed | {"objections": []}],
                "redraft": f"We ship on {redraft}",
            }
        )
        result = await moot.refine("Write it.", models=stage.models(), rounds=2)
        for text in reports(result, *WITH_REMARKS).values():
            assert words in text and ("confirms the fix" in text) == (result.status == "passed")


async def test_a_quote_that_occurs_twice_has_every_place_unless_its_line_is_given(stage):
    doubtful = await review(stage, (BANNED, CONFIRM))
    for name, text in reports(doubtful).items():
        assert "auth.py:7 or auth.py:9" in text, name
    [finding] = findings(doubtful)
    assert finding["locations"] == [{"physicalLocation": {"artifactLocation": {"uri": "auth.py"}}}]
    assert [each["physicalLocation"]["region"]["startLine"] for each in finding["relatedLocations"]] == [7, 9]
    assert not re.search(r'class="gutter">\d', render_html(dossier(doubtful)))

    placed = await review(stage, (BANNED | {"line": 9}, CONFIRM))
    assert not any("auth.py:7" in text for text in reports(placed).values())
    assert findings(placed)[0]["locations"][0]["physicalLocation"]["region"] == {"startLine": 9}
    assert 'class="gutter">9<' in render_html(dossier(placed))


async def test_a_place_in_a_workbook_is_not_taken_for_a_line(stage):
    Path("budget.xlsx").write_bytes(saved("budget.xlsx"))
    point = {"severity": "high", "quote": "Hosting | $1,200.50 | 2026-03-04 | Acme", "text": "Too dear."}
    result = await review(stage, (point, CONFIRM), files=["budget.xlsx"])
    for name, text in reports(result).items():
        assert "budget.xlsx, sheet Costs, row 4" in text, name
    assert findings(result)[0]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "budget.xlsx"}}}
    ]
    assert not re.search(r'class="gutter">\d', render_html(dossier(result)))


async def test_a_saved_diff_is_placed_in_the_file_that_it_changes(stage):
    Path("fix.patch").write_text(
        "--- a/app.py\n+++ b/app.py\n@@ -10,2 +10,2 @@\n"
        " total = 0\n-mean = total / count\n+mean = total / zero\n"
    )
    point = {"severity": "high", "quote": "mean = total / zero", "text": "It divides by zero."}
    result = await review(stage, (point, CONFIRM), files=["fix.patch"])
    assert findings(result)[0]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": 11}}}
    ]
    assert '<div class="line added">' in render_html(dossier(result))


async def test_a_quote_that_is_not_found_says_whether_it_blocks(stage):
    backed = await review(stage, (INVENTED, CONFIRM))
    assert [each["level"] for each in findings(backed)] == ["error"]
    for name, text in reports(backed).items():
        assert "not found, but the objection still counts" in text and "blocks nothing" not in text, name

    alone = await review(stage, (INVENTED, UNSURE))
    assert (alone.status, findings(alone)) == ("passed", [])
    for name, text in reports(alone).items():
        assert ("since the quote was not found" if name == "sheet" else "so this blocks nothing") in text, (
            name
        )


@pytest.mark.parametrize(
    ("gate", "levels"),
    [("high", ["warning", "note"]), ("medium", ["error", "note"]), ("low", ["error", "error"])],
)
async def test_sarifs_errors_are_what_fails_the_review(stage, gate, levels):
    on_one_line = INJECTION | {"severity": "low", "title": "Unclear name", "text": "What is db?"}
    pairs = (INJECTION | {"severity": "medium"}, CONFIRM), (on_one_line, CONFIRM)
    result = await review(stage, *pairs, fail_on=gate)
    assert [each["level"] for each in findings(result)] == levels
    assert ("error" in levels) == (result.status == "unresolved")
    assert len({each["partialFingerprints"]["mootQuote/v1"] for each in findings(result)}) == 2


async def test_the_second_chance_and_the_raisers_answer_have_plain_labels(stage):
    withdraws = {"defend": rulings((SESSION, {"decision": "withdraw", "text": "I missed the comment."}))}
    result = await review(stage, (SESSION, ON_PURPOSE), (INVENTED, UNSURE), lines=withdraws)
    assert [step_label(turn.step, turn.round) for turn in result.rounds[2:]] == [
        "quote again 1", "examine", "defend",
    ]  # fmt: skip
    transcript = render_html(dossier(result)).partition('id="transcript"')[2].partition("</section>")[0]
    assert len(re.findall("<summary>", transcript)) == 4 and "O1, withdraws it" in transcript
    assert "requote" not in re.sub(r"<[^>]*>", "", transcript)


@pytest.mark.parametrize("fix", [HOSTILE, HOSTILE_LINES], ids=["a line", "lines"])
async def test_titles_remedies_and_the_examiners_quotes_stay_text(stage, fix):
    point = SESSION | {"title": f"**{HOSTILE};=1+1", "fix": fix}
    result = await review(stage, (point, ON_PURPOSE | {"text": HOSTILE, "quote": f"`` {HOSTILE_LINES} `"}))
    record = dossier(result)
    pages = [render_html(record)]
    for name in ("md", "adr"):
        pages.append(MarkdownIt("commonmark").enable("table").render(FORMATS[name].render(record)))
        assert pages[-1].count("<h1>") == 1 and "<a " not in pages[-1]
    for page in pages:
        assert not re.search(r"<(script|img|iframe|/textarea)\b", page) and page.count("&lt;script&gt;") >= 2
    message = findings(result)[0]["message"]["text"]
    assert SCRIPT in message and "](" not in message
    [row] = csv.reader([csv_line(result_cells(1, result))])
    assert ";'=1+1" in row[9]
    for text in (*pages, of_result(result).text, *row, message):
        assert "\x1b" not in text and "\u202e" not in text


async def test_an_objection_that_was_fixed_is_not_called_unverified(stage):
    stage.play(revising())
    result = await moot.refine("Mend it.", draft=SETUP, models=stage.models())
    assert [each.state for each in result.objections] == ["accepted"]
    for report in (render_result(result), render_html(dossier(result)).partition("<body")[2]):
        assert "A typo." in report and "unverified" not in report


async def test_a_finding_with_no_line_is_reported_at_its_file(stage):
    Path("a.patch").write_text("--- a/a.py\n+++ b/a.py\n@@ -40 +40 @@ def mean(total, count):\n-1\n+2\n")
    fault = {"severity": "high", "text": "It is misnamed.", "quote": "def mean(total, count):"}
    stage.play({"inspect": {"objections": [fault]}})
    result = await moot.review(["a.patch"], models=stage.models())
    assert [(each.location, each.line, each.blocks) for each in result.objections] == [("a.py", None, True)]
    for name, text in reports(result).items():
        assert "It is misnamed." in text and "a.py:" not in text.replace("a.py: ", ""), name
