"""A debate on an open question: courses apart from conditions, and calls only where something is at stake."""

import re

import pytest

import moot
from moot.engine.prompts import Prompts
from moot.mcp.answers import of_result
from moot.protocols.debate import asks
from moot.protocols.scoring import transcript_of
from moot.report.adr import render_adr
from moot.report.html import render_html
from moot.report.markdown import render_result
from tests.support.cast import NITPICKS, ONE_COURSE, own_position, respond, sort_by, step_of, task_of
from tests.support.decisions import dossier
from tests.support.deployment import CHAIR, DEPLOYMENT, GATEWAY, IN_CI, QUEUE, covering
from tests.support.replies import read, refusal
from tests.support.vendor_server import Fail

BACKUPS = "Test a restore first."
REWORDED = {("b", "answer"): {"position": "Stay on Postgres"}}
HIGH = {"objections": [{"severity": "high", "text": "It loses jobs on failover."}]}


async def debate(stage, lines, seats="ab", **options):
    stage.play(lines)
    return await moot.debate("How should we do it?", models=stage.models(*seats), **options)


def steps(result):
    return [(turn.step, turn.seat) for turn in result.rounds]


def holding(*conditions, **more):
    return {"position": "Postgres", "conditions": list(conditions), **more}


async def test_three_seats_with_their_own_safeguards_are_one_course(stage):
    result = await debate(stage, DEPLOYMENT, "abc")
    assert (result.status, result.choice, result.disagreements) == ("decision", None, [])
    assert result.reservations == [f"c: {GATEWAY}"]
    assert result.conditions == [text for text, _ in CHAIR]
    assert [(each.position, each.blind, each.seats) for each in result.courses] == [
        (IN_CI, ["a", "b"], ["a", "b", "c"]),
        (QUEUE, ["c"], []),
    ]
    assert [(each.changed, each.unexplained) for each in result.positions] == [(False, False)] * 2 + [
        (True, False)
    ]
    assert 0.6 <= result.confidence <= 0.7
    assert result.usage.calls == 13


async def test_its_reports_open_with_the_decision_and_say_it_once(stage):
    result = await debate(stage, DEPLOYMENT, "abc")
    report, adr = render_result(result), render_adr(dossier(result))
    screen = report.partition("\n## ")[0]
    places = [
        screen.index(each) for each in (result.conclusion, CHAIR[0][0], "2 of 3 seats", "nobody", GATEWAY)
    ]
    assert places == sorted(places) and len(screen.splitlines()) <= 24
    for text in (report, adr):
        assert {text.count(each) for each in (*result.conditions, *result.rationale, GATEWAY)} == {1}
    assert len(adr.split()) < 700
    assert re.findall(r"^\* (.*)", adr.partition("Options\n")[2].partition("\n## ")[0], re.M) == [
        IN_CI,
        QUEUE,
    ]
    page = render_html(dossier(result)).partition("</section>")[0]
    assert GATEWAY in page and CHAIR[0][0] in page


async def test_seats_that_agree_and_raise_nothing_do_not_revise(stage):
    result = await debate(stage, REWORDED | {"sort": ONE_COURSE})
    assert [step for step, _ in steps(result)] == [
        *["answer"] * 2,
        *["critique"] * 2,
        "conclude",
        "audit",
        *["sort"] * 2,
    ]
    assert (result.status, result.confidence) == ("consensus", (await debate(stage, {})).confidence)
    first, second = (turn.about for turn in result.rounds if turn.step == "sort")
    assert first == second[::-1]


async def test_only_a_seat_with_an_objection_revises_and_the_other_keeps_its_vote(stage):
    result = await debate(stage, {("a", "critique"): NITPICKS["critique"]})
    assert [seat for step, seat in steps(result) if step == "revise"] == ["b"]
    assert [(each.counted, len(each.history)) for each in result.positions] == [(True, 2)] * 2
    assert result.status == "consensus"


async def test_a_second_round_is_only_for_the_raiser_who_has_not_heard_the_rebuttal(stage):
    lines = {
        ("c", "answer"): {"reasoning": "One node is plenty.", "position": "Postgres"},
        ("a", "critique"): [
            {"objections": [{"severity": "high", "quote": "One node is plenty", "text": "It will fail."}]},
            lambda call: {"responses": respond(call.user, "withdraw"), "objections": []},
        ],
        "revise": lambda call: {
            "responses": respond(call.user, "rebut"),
            "position": own_position(call.user),
        },
    }
    result = await debate(stage, lines, "abc")
    assert [(turn.step, turn.seat) for turn in result.rounds if turn.round == 2] == [
        ("critique", "a"),
        ("conclude", "a"),
        ("audit", "b"),
    ]
    assert (result.status, result.objections[0].state) == ("consensus", "withdrawn")


async def test_a_seat_that_changes_course_meets_those_who_hold_another(stage):
    lines = {
        ("b", "answer"): {"position": "Kafka"},
        ("c", "answer"): {"position": "Redis"},
        ("c", "revise"): {"position": "Postgres"},
    }
    result = await debate(stage, lines | NITPICKS, "abc")
    again = {
        turn.seat: set(turn.labels.values())
        for turn in result.rounds
        if (turn.step, turn.round) == ("critique", 2)
    }
    assert again == {"b": {"c"}, "c": {"b"}}


async def test_opposite_courses_stay_apart_with_their_own_words(stage):
    other = {"reasoning": "It is not ready.", "position": "Not Postgres", "conditions": [BACKUPS]}
    chair = {
        "position": "Postgres",
        "conclusion": "Use it.",
        "disagreements": ["A load test would settle it."],
    }
    result = await debate(stage, {("b", "answer"): other, "conclude": chair})
    assert (result.status, result.reservations) == ("decision", [])
    report = render_result(result)
    screen, _, rest = report.partition("\n## ")
    assert "- b: Not Postgres" in screen and "A load test" in screen
    assert "It is not ready." in rest and BACKUPS in rest and report.count("Not Postgres") == 1
    assert "It is not ready." in render_adr(dossier(result))


@pytest.mark.parametrize(
    "referee", [[ONE_COURSE, sort_by(str)], sort_by(lambda position: "x" if position == "Postgres" else None)]
)
async def test_a_referee_who_cannot_tell_or_says_both_joins_nothing(stage, referee):
    result = await debate(stage, REWORDED | {"sort": referee})
    assert (result.status, [each.unsure for each in result.courses]) == ("decision", [False, True])
    assert "could not tell" in result.warnings[-1]
    assert render_result(result).count("could not tell") == 1


async def test_one_unclear_position_casts_no_doubt_on_a_plain_dissenter(stage):
    lines = {("b", "answer"): {"position": "It depends"}, ("c", "answer"): {"position": "Kafka"}}
    referee = sort_by(lambda position: None if position == "It depends" else position)
    result = await debate(stage, lines | {"sort": referee}, "abc")
    assert [each.unsure for each in result.courses] == [False, True, False]


async def test_a_referee_whose_sorting_cannot_be_read_is_replaced(stage):
    result = await debate(stage, REWORDED | {"sort": ONE_COURSE, ("b", "sort"): {"courses": [["P1"]]}})
    assert (result.status, result.disagreements, len(result.courses)) == ("partial", [], 1)


@pytest.mark.parametrize(
    ("said", "courses"),
    [
        ({"courses": [{"course": "x", "positions": ["p1", "P3"]}], "unclear": ["P2"]}, [["P1", "P3"]]),
        ({"courses": [[1, 2], [3]]}, [["P1", "P2"], ["P3"]]),
        ({"courses": {"go": "P1, P2", "wait": ["P3"]}}, [["P1", "P2"], ["P3"]]),
        ({"courses": [], "unclear": ["P1", "P2", "P3"]}, []),
    ],
)
def test_a_sorting_is_read_in_any_layout(said, courses):
    assert read(said, "sort", ids=["P1", "P2", "P3"]).courses == courses


@pytest.mark.parametrize(
    "said",
    [
        {"courses": [["P1"]]},
        {"courses": [["P1", "P2"], ["P2"]]},
        {"courses": [["P1", "P2"]], "unclear": ["P2"]},
        {"courses": [["P1", "P2", "P9"]]},
        {"courses": ["P1", "P2"]},
        {"courses": "P1, P2"},
        {"courses": {"unclear": ["P1", "P2"]}},
        {"courses": [{"course": "Unclear", "positions": ["P1", "P2"]}]},
        {"courses": {"positions": [["P1"], ["P2"]]}},
        {"courses": [[["P1"], ["P2"]]]},
        '{"courses": [["P1", "P2"]]} or {"courses": [["P1"], ["P2"]]}',
        "They are the same.",
    ],
)
def test_a_sorting_that_can_be_read_two_ways_is_asked_for_again(said):
    assert refusal(said, "sort", ids=["P1", "P2"])


@pytest.mark.parametrize(
    ("chairs", "conditions", "reserved"),
    [
        ([{"from": ["C1"], "text": "Restore once."}], ["Restore once."], False),
        (["test a restore first"], ["test a restore first"], False),
        (["C1"], [BACKUPS], False),
        (["C1: Restore once."], ["Restore once."], False),
        ("- Restore once. (C1)\n- Tell them.", ["Restore once.", "Tell them."], False),
        ({"C1": "Restore once."}, ["Restore once."], False),
        ([{"from": [1], "text": "Restore once."}], ["Restore once."], False),
        ([{"id": "C1", "text": "Tell them."}], ["Tell them."], True),
        (["C7"], [], True),
        (["Restore once."], ["Restore once."], True),
        ([{"from": ["C7"], "text": "Restore once."}], ["Restore once."], True),
        ("None", [], True),
    ],
)
async def test_a_condition_that_the_conclusion_leaves_out_is_a_reservation(
    stage, chairs, conditions, reserved
):
    result = await debate(stage, {"answer": holding(BACKUPS), "conclude": holding() | {"conditions": chairs}})
    assert (result.conditions, result.reservations) == (conditions, [f"a, b: {BACKUPS}"] * reserved)
    assert (result.status, result.disagreements) == ("decision" if reserved else "consensus", [])


async def test_the_auditor_checks_what_the_chair_says_it_covers(stage):
    chair = lambda call: holding(covering(call, "Be careful.", BACKUPS))  # noqa: E731
    lines = {"answer": holding(BACKUPS), "conclude": chair, "audit": {"leftOut": ["C1"], "verdict": "upheld"}}
    result = await debate(stage, lines)
    assert (result.status, result.reservations) == ("decision", [f"a, b: {BACKUPS}"])
    assert f'Said to meet C1: "{BACKUPS}"' in stage.calls[-1].user


@pytest.mark.parametrize(("revision", "kept"), [({"position": "Postgres"}, [BACKUPS]), (holding(), [])])
async def test_a_condition_is_given_up_only_in_so_many_words(stage, revision, kept):
    result = await debate(stage, NITPICKS | {"answer": holding(BACKUPS), "revise": revision})
    assert [each.conditions for each in result.positions] == [kept] * 2


@pytest.mark.parametrize(
    ("before", "quote", "met"),
    [
        ([], BACKUPS, True),
        ([], None, False),
        ([], "Test", False),
        (["Test a restore first!"], BACKUPS, False),
    ],
    ids=["a new safeguard", "not named", "a word of it", "it was there already"],
)
async def test_a_safeguard_meets_a_high_objection_and_is_no_change_of_mind(stage, before, quote, met):
    lines = {
        "answer": holding(*before),
        ("a", "critique"): HIGH,
        "revise": lambda call: holding(BACKUPS, responses=respond(call.user, "accept", quote=quote)),
        "conclude": holding(BACKUPS),
    }
    result = await debate(stage, lines)
    assert (result.status, len(result.remaining_risks)) == (("consensus", 0) if met else ("decision", 1))
    assert not any(each.changed for each in result.positions)
    assert render_result(result).count("It loses jobs on failover") == 1


async def test_a_high_objection_is_a_risk_again_if_the_conclusion_drops_its_safeguard(stage):
    lines = {
        ("a", "critique"): HIGH,
        "revise": lambda call: holding(BACKUPS, responses=respond(call.user, "accept", quote=BACKUPS)),
        "conclude": holding(),
    }
    result = await debate(stage, {"answer": holding(), **lines})
    assert ["It loses jobs on failover" in risk for risk in result.remaining_risks] == [True]


async def test_what_a_chair_calls_a_disagreement_within_one_course_is_a_risk(stage):
    result = await debate(stage, {"conclude": holding(disagreements=["Whether one node will do."])})
    assert (result.disagreements, result.remaining_risks) == ([], ["Whether one node will do."])


@pytest.mark.parametrize(
    ("chair", "asked"), [({}, ["How big?"]), ({"openQuestions": ["How many GB?"]}, ["How many GB?"])]
)
async def test_the_seats_ask_and_the_report_shows_how_to_answer(stage, chair, asked):
    result = await debate(
        stage, {"answer": holding(openQuestions=["How big?"]), "conclude": holding(**chair)}
    )
    assert result.open_questions == asked
    assert result.confidence < (await debate(stage, {})).confidence
    command = f'moot debate --follow {result.id} --context "your answer"'
    assert command in render_result(result).partition("\n## ")[0]


async def test_a_lost_seat_costs_a_little_more_than_a_dissenter(stage):
    dissenter = await debate(stage, {("c", "answer"): {"position": "Kafka"}}, "abc")
    lost = await debate(stage, {"c": Fail(401)}, "abc")
    unread = await debate(stage, {("c", "critique"): "Hmm."}, "abc")
    assert (lost.status, unread.status) == ("partial", "partial")
    assert unread.confidence < lost.confidence < dissenter.confidence <= lost.confidence + 0.03


async def test_an_override_of_the_answers_still_shows_conditions(stage, home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts/answer.md").write_text('# Your turn: answer\n\nReply {"position": "..."}')
    await debate(stage, {"answer": holding(BACKUPS)})
    tasks = {step_of(call.user): task_of(call.user) for call in stage.calls}
    assert '"conditions"' in tasks["answer"] and BACKUPS in tasks["critique"]


@pytest.mark.parametrize(
    ("said", "left_out"), [([2], ["C2"]), ("C1, C2", ["C1", "C2"]), ([{"id": "C2"}], ["C2"]), ("None", [])]
)
def test_what_the_auditor_finds_left_out_is_read(said, left_out):
    assert read({"leftOut": said, "verdict": "upheld"}, "audit", conditions=["C1", "C2"]).left_out == left_out


@pytest.mark.parametrize("said", [[BACKUPS], "C1-C3", {"C1": False, "C2": True}, "None: C1 and C2 are met"])
def test_or_else_it_is_asked_for_again(said):
    assert refusal({"leftOut": said, "verdict": "upheld"}, "audit", conditions=["C1", "C2", "C3"])


@pytest.mark.parametrize("filler", ["None needed", "No open questions.", "特になし", "Keine", False, ""])
def test_a_way_of_saying_none_is_no_condition_or_question(filler):
    reply = read(holding(filler, "No payments code", openQuestions=[filler]))
    assert (reply.conditions, reply.open_questions) == (["No payments code"], [])


def test_conditions_in_prose_are_not_lost():
    assert refusal(f"It is simple.\n\nPosition: Postgres\n\nConditions:\n- {BACKUPS}", "answer")
    assert read("It is simple.\n\nPosition: Postgres\n\nConditions: none").position == "Postgres"


async def test_a_capital_can_be_the_thing_that_was_asked(stage):
    lines = {"answer": {"position": "Cap it at 10 MB"}, ("b", "answer"): {"position": "Cap it at 10 Mb"}}
    assert len((await debate(stage, lines | {"conclude": lines["answer"]})).disagreements) == 1


async def test_a_later_sorting_cannot_join_what_an_earlier_one_parted(stage):
    lines = {("b", "answer"): {"position": "Kafka"}, "conclude": {"position": "A table"}}
    result = await debate(stage, lines | {"sort": [sort_by(str), sort_by(str), ONE_COURSE]})
    assert result.status != "consensus" and "could not tell" in result.warnings[-1]


async def test_a_seat_that_is_lost_is_no_dissenter_for_its_wording(stage):
    lines = {
        ("c", "answer"): {"position": "Stay on Postgres"},
        ("c", "critique"): Fail(401),
        "sort": ONE_COURSE,
    }
    result = await debate(stage, lines, "abc")
    assert (result.disagreements, [each.unfinished for each in result.courses]) == ([], [["c"]])
    assert "nobody who finished" in render_result(result)


async def test_a_rewording_that_the_referee_cannot_judge_is_no_change_of_mind(stage):
    lines = {("a", "revise"): {"position": "Stay put"}, "sort": sort_by(lambda position: None)}
    result = await debate(stage, lines | NITPICKS)
    assert not any(each.unexplained for each in result.positions)
    assert max(turn.round for turn in result.rounds) == 1
    assert "a may only have reworded" in render_result(result)


@pytest.mark.parametrize("revision", [holding(BACKUPS), {"position": "Kafka"}], ids=["dropped", "left"])
async def test_a_high_objection_that_the_conclusion_does_not_meet_is_a_risk(stage, revision):
    lines = {
        ("a", "critique"): [HIGH, {"objections": []}],
        "revise": lambda call: revision | {"responses": respond(call.user, "accept", quote=BACKUPS)},
    }
    result = await debate(stage, lines)
    assert result.remaining_risks == [
        "O1 was accepted, and the conclusion does not meet it: It loses jobs on failover."
    ]
    assert "accepted objections" in [each.factor for each in result.confidence_basis]


async def test_an_agent_is_told_that_the_audit_rejected_it(stage):
    result = await debate(stage, {"audit": {"findings": ["It hides the cost."], "verdict": "rejected"}})
    text = of_result(result).text
    assert "the audit rejected it" in text and "It hides the cost." in text


@pytest.mark.parametrize(
    ("critique", "offered"), [(NITPICKS["critique"], ["Postgres"]), (HIGH, ["Postgres", "Kafka"])]
)
async def test_a_small_model_leaves_the_held_options_only_after_a_high_objection(stage, critique, offered):
    result = await debate(stage, {"critique": critique}, options=["Postgres", "Kafka"], rounds=1)
    before = [turn for turn in result.rounds if turn.step in ("answer", "critique")]
    ask = asks.revise(transcript_of(dossier(result).brief, before), "a", 1, peers=["a", "b"])
    assert ask.step.reply.schema(ask.allowed, small=True)["properties"]["position"]["enum"] == offered


@pytest.mark.parametrize("other", ["Postgres", "Kafka"])
async def test_small_seats_that_agree_defend_their_answer_and_the_chair_hears_of_no_advisers(stage, other):
    result = await debate(stage, {**NITPICKS, ("b", "answer"): {"position": other}}, rounds=1)
    brief = dossier(result).brief
    before = transcript_of(brief, [turn for turn in result.rounds if turn.step in ("answer", "critique")])
    revise, conclude = (
        Prompts(brief).build(ask, compact=True).task
        for ask in (asks.revise(before, "a", 1, peers=["a", "b"]), asks.conclude(before, "a", 1))
    )
    agree = other == "Postgres"
    assert ('why "Postgres" is still right' in revise, "Adviser" not in conclude) == (agree, agree)
    assert conclude.count('"Postgres"') == 1 and f'"{other}"' in conclude
