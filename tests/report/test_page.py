"""What the page and the HTML export say of a run."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

import moot
from moot.records.lookups import Lookup
from moot.records.objections import Dismissal, HouseRule
from moot.records.result import SinceLast
from moot.records.turn import Turn, busy_ms
from moot.report.html import render_html
from moot.report.layout import excerpt_of, time_of
from moot.report.prose import phrase, prose, words
from tests.report.reviews import review
from tests.support.decisions import dossier
from tests.support.vendor_server import Fail
from tests.web import long_runs
from tests.workspace.conftest import commit


def part(html, name):
    markup = html.partition(f'id="part-{name}">')[2].partition('<div id="part-')[0]
    return " ".join(unescape(re.sub("<[^>]+>", " ", markup)).split())


async def test_an_export_has_all_that_was_asked_right_after_the_verdict(stage):
    options = [long_runs.STAY, long_runs.MOVE]
    result = await long_runs.debate(stage, options=options)
    html = render_html(dossier(result))
    assert re.findall(r'id="part-(\w+)"', html)[:4] == ["heading", "verdict", "links", "asked"]
    for text in (long_runs.QUESTION, "with one replica", "Little upkeep", long_runs.MOVE):
        assert text in part(html, "asked")
    assert result.created_at[:4] in part(html, "heading")
    assert "How far back must finance" in part(html, "verdict") and 'href="/' not in html


@pytest.mark.parametrize(
    ("audit", "label"),
    [({"verdict": "rejected", "findings": ["No."]}, "Nothing was decided"), (Fail(401), "No verdict")],
)
async def test_a_choice_that_was_not_earned_is_only_leading(stage, audit, label):
    html = render_html(dossier(await long_runs.debate(stage, {"audit": audit})))
    assert 'class="choice' not in html and "What to do" not in html
    assert re.search(f"{label}.* Leading: Keep the queue", part(html, "verdict"))


async def test_a_challenge_whose_advocate_failed_has_no_empty_column(stage):
    stage.play({"advocate": Fail(401)})
    html = render_html(dossier(await moot.challenge("Go?", thoughts="Wait.", models=stage.models())))
    assert "The challenger says Postgres" in part(html, "verdict") and 'class="side"' not in html


async def test_a_follow_up_is_set_beside_the_run_that_it_follows(stage):
    first = await long_runs.debate(stage)
    chair = {"position": long_runs.MOVE, "conclusion": "Move.", "conditions": ["Cap the bill."]}
    moved = dict.fromkeys(["answer", "revise"], long_runs.FOR_MOVING) | {
        ("c", "critique"): {"objections": []}
    }
    second = await long_runs.debate(stage, moved | {"conclude": chair}, "And with a year?", follow=first.id)
    changes = part(render_html(dossier(second)), "changes")
    assert f"SKIP LOCKED . {long_runs.MOVE} Status decision consensus Confidence 0.50" in changes
    assert "Dissent c nobody Conditions now Cap the bill. Conditions then Alert when" in changes
    assert "Since the earlier" not in render_html(dossier(first))


async def test_a_finding_shows_its_standing_dismissal_and_rule(stage):
    record = dossier(await long_runs.findings(stage))
    fixed, dismissed, old, new = record.result.objections
    objections = [
        replace(fixed, state="accepted", since="0123456789ab"),
        replace(dismissed, state="dismissed", dismissal=Dismissal(why="It is <b>public</b>.")),
        replace(old, predates=True),
        replace(new, rule=HouseRule(path="AGENTS.md", quote="Log no secret.")),
    ]
    news = SinceLast(fixed=[fixed.id], new=[new.id], unchanged=["db.py"])
    html = render_html(replace(record, result=replace(record.result, objections=objections, since_last=news)))
    for text in (
        "1 fixed, 1 dismissed, 1 not from this change, 1 new.",
        "Dismissed: It is <b>public</b>.",
        "House rule in AGENTS.md: “Log no secret.”",
        "first raised in run 0123456789ab",
    ):
        assert text in part(html, "ledger")
    assert re.search(
        "Fixed SQL injection.* New Passwords are logged.* not read again db.py", part(html, "changes")
    )


async def test_that_a_review_is_incomplete_is_in_its_headline(stage):
    html = render_html(dossier(await review(stage, lines={("b", "inspect"): Fail(401)})))
    assert "<p>No objection was raised. The review is incomplete.</p>" in html


@pytest.mark.parametrize(
    ("diff", "quote", "shown"),
    [
        (False, "five = 55", ["3 three = 3", "4 four = 4", "5 five = 55 <", "6 six = 6"]),
        (False, "one = 1", ["1 one = 1 <", "2 two = 2", "3 three = 3"]),
        (True, "five = 55", ["four = 4", "- five = 5", "+ five = 55 <", "six = 6"]),
        (True, "two = 2", ["two = 2 <", "three = 3", "four = 4"]),
    ],
)
async def test_a_findings_code_stands_among_its_neighbours_except_in_an_export(stage, diff, quote, shown):
    text = "one = 1\ntwo = 2\nthree = 3\nfour = 4\nfive = 5\nsix = 6\n"
    commit({"n.py": text})
    Path("n.py").write_text(text.replace("5", "55"))
    stage.play({("a", "inspect"): {"objections": [{"severity": "high", "quote": quote, "text": "Wrong."}]}})
    record = dossier(await moot.review([] if diff else ["n.py"], diff=diff, models=stage.models()))
    rows = excerpt_of(record.result.objections[0], record, around=True)
    assert [f"{row.label} {row.pieces[0][0]} {'' if row.around else '<'}".strip() for row in rows] == shown
    ledger = part(render_html(record), "ledger")
    assert quote in ledger and not re.search("three|four", ledger)


def test_markdown_is_laid_out_in_a_sentence_but_makes_no_heading():
    assert phrase("**Lock** `a<b`, as 2*3*4 and src/*.py do") == (
        "<strong>Lock</strong> <code>a&lt;b</code>, as 2*3*4 and src/*.py do"
    )
    assert phrase("_Only_ if") == "<em>Only</em> if"
    assert words("1. of *two*") == "1. of <em>two</em>" and "<li>" in words("Both:\n- one\n- two")
    assert prose("# Confidence\n\n0.99") == "<p><strong>Confidence</strong></p>\n<p>0.99</p>\n"
    assert prose("# Notice", headings=True) == "<h4>Notice</h4>\n"


def test_a_turns_time_covers_its_look_ups_and_a_runs_time_no_pause():
    asked = [Lookup(verb="read", target="a.py", step=step) for step in (1, 2)]
    turn = Turn(step="inspect", round=1, seat="a", lookups=asked, started_at=110, duration_ms=1000)
    first = replace(turn, looking=True, lookups=asked[:1], started_at=100, duration_ms=4000)
    second = replace(first, lookups=asked[1:], started_at=104, duration_ms=2000)
    calls = [first, second, replace(first, part=2, duration_ms=5000), turn]
    assert (time_of(turn, calls), busy_ms(calls)) == (7000, 7000)
