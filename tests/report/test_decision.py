"""The words in which a debate's report tells its vote and its objections."""

import re
from dataclasses import replace

import pytest

import moot
from moot.report.html import render_html
from moot.report.markdown import render_result
from tests.support.cast import NITPICKS, respond, sort_by
from tests.support.decisions import dossier


async def debate(stage, lines, seats="ab"):
    stage.play(lines)
    return await moot.debate("Which?", models=stage.models(*seats), rounds=1)


def moves_to(position):
    return lambda call: {"responses": respond(call.user, "accept"), "position": position}


async def test_a_seat_that_chose_the_course_blind_and_left_it_is_counted_as_both(stage):
    result = await debate(stage, {**NITPICKS, ("b", "revise"): moves_to("Kafka")})
    assert "Both seats chose this independently and 1 kept to it" in render_result(result)


async def test_seats_that_leave_and_seats_that_come_round_are_told_apart(stage):
    lines = {
        **NITPICKS,
        ("b", "revise"): moves_to("Kafka"),
        ("c", "answer"): {"position": "Redis"},
        ("c", "revise"): moves_to("Postgres"),
    }
    report = render_result(await debate(stage, lines, "abc"))
    assert "2 of 3 seats chose this independently, 1 kept to it and 1 came round to it" in report


async def test_seats_that_swap_courses_are_not_said_to_have_begun_elsewhere(stage):
    lines = {
        **NITPICKS,
        ("a", "revise"): moves_to("Kafka"),
        ("b", "answer"): {"position": "Kafka"},
        ("b", "revise"): moves_to("Postgres"),
    }
    report = render_result(replace(await debate(stage, lines), rationale=[]))
    assert "## The reasons that a gave at first" in report
    assert "1 of 2 seats chose this independently, none kept to it and 1 came round to it" in report
    assert "**Status: decision**, not consensus, since the chair had to choose between the seats." in report


async def test_a_course_that_no_seat_began_with_says_so(stage):
    lines = {**NITPICKS, "answer": {"position": "Kafka"}, "revise": moves_to("Postgres")}
    report = render_result(await debate(stage, lines))
    assert "2 of 2 seats ended on this, and none of them began with it" in report


@pytest.mark.parametrize(("words", "is_quoted"), [("Keep the database", True), ("postgres.", False)])
async def test_a_seat_that_agrees_in_other_words_is_quoted(stage, words, is_quoted):
    lines = {("b", "answer"): {"position": words}, "sort": sort_by(lambda position: "one course")}
    report = render_result(await debate(stage, lines))
    assert "**Status: consensus**. " in report
    assert re.findall("- (.*) is taken to agree, in other words: (.*)", report) == [("b", words)] * is_quoted


async def test_where_the_chair_gives_no_reasons_those_of_a_seat_that_chose_the_course_are_shown(stage):
    lines = {
        ("a", "answer"): {"position": "Kafka", "reasoning": "It streams."},
        ("b", "answer"): {"position": "Postgres", "reasoning": "50 a second is 3,000 a minute."},
    }
    result = await debate(stage, lines)
    assert "3,000 a minute" not in render_result(result)
    report = render_result(replace(result, rationale=[]))
    assert "## The reasons that b gave\n\n50 a second is 3,000 a minute.\n" in report


@pytest.mark.parametrize(
    ("course", "conclusion"),
    [("No", "Nobody needs it."), ("Harbor", "Harbor is in the EU."), ("3", "3.5 would be too many.")],
)
async def test_a_conclusion_that_only_begins_like_the_course_keeps_the_headline(stage, course, conclusion):
    result = await debate(stage, {"answer": {"position": course}, "conclude": {"position": course}})
    assert f"**What to do: {course}**" in render_result(replace(result, conclusion=conclusion))


async def test_a_short_objection_with_no_title_is_shown_whole(stage):
    text = "It may be slow. But the other is slower."
    lines = {
        ("a", "critique"): {"objections": [{"severity": "low", "text": text}]},
        ("b", "critique"): {"objections": [{"severity": "low", "title": "Cost", "text": "It is dear."}]},
        "revise": lambda call: {"responses": respond(call.user, "rebut"), "position": "Postgres"},
    }
    report = render_result(await debate(stage, lines))
    assert f"- a objected (O1, low, rebutted): {text} b kept its course, and replied: I rebut it." in report
    assert "- b objected (O2, low, rebutted): Cost. a kept its course, and replied: I rebut it." in report


async def test_an_objection_with_no_title_is_shown_with_what_it_quotes(stage):
    claim = "One table and a row lock are all that the queue needs."
    lines = {
        "answer": {"position": "Postgres", "reasoning": claim},
        ("a", "critique"): {"objections": [{"severity": "low", "quote": claim, "text": "This is wrong."}]},
    }
    assert f"(O1, low, open), quoting “{claim}”: This is wrong. " in render_result(await debate(stage, lines))


async def test_a_target_that_gives_way_is_not_said_to_confirm_the_objection(stage):
    lines = {
        ("a", "critique"): {"objections": [{"severity": "high", "text": "It loses jobs."}]},
        ("b", "revise"): moves_to("Kafka"),
    }
    report = render_result(await debate(stage, lines))
    assert "**Basis:** granted by the seat that it was aimed at." in report


async def test_a_serious_objection_that_was_granted_in_vain_is_why_there_is_no_consensus(stage):
    lines = {
        ("a", "critique"): {"objections": [{"severity": "high", "text": "It loses jobs."}]},
        ("b", "revise"): moves_to("Postgres"),
    }
    report = render_result(result := await debate(stage, lines))
    assert "**Status: decision**, not consensus, since a serious objection still stands." in report
    assert "no high objection" not in report
    assert "· granted" in (page := render_html(dossier(result))) and "· confirmed" not in page


@pytest.mark.parametrize(("decision", "fate"), [("rebut", "b did not give way."), ("accept", "b agreed.")])
async def test_a_long_reply_is_left_out_rather_than_cut(stage, decision, fate):
    def revise(call):
        return {"responses": respond(call.user, decision, text="It is short. " * 40), "position": "Postgres"}

    report = render_result(await debate(stage, {**NITPICKS, "revise": revise}))
    assert f"It could be shorter. {fate}\n" in report


async def test_a_reply_that_belies_its_decision_is_not_called_agreement(stage):
    text = "The objection is incorrect."

    def revise(call):
        return {"responses": respond(call.user, "accept", text=text), "position": "Postgres"}

    report = render_result(await debate(stage, {**NITPICKS, "revise": revise}))
    assert f"low, accepted): It could be shorter. b kept its course, and replied: {text}\n" in report


async def test_a_seat_that_moved_is_not_said_to_have_kept_its_course(stage):
    report = render_result(await debate(stage, {**NITPICKS, ("b", "revise"): moves_to("Kafka")}))
    assert "It could be shorter. b replied: " in report and "- b changed course after O" in report
