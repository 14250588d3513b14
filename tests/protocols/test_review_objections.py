"""The fate of a review's objections: where they are placed, what closes them, and when two are one."""

from pathlib import Path

import pytest

import moot
from tests.support.cast import respond, step_of, task_of
from tests.support.vendor_server import Fail

CODE = """\
import db

def find(name):
    name = db.escape_for_sql(name)
    rows = db.connect().run("SELECT * FROM t WHERE n = " + name)
    return rows

def is_admin(user):
    if user.role == "admin":
        return True
    if user.role is None:
        return True
"""
QUERY = 'rows = db.connect().run("SELECT * FROM t WHERE n = " + name)'
GUARD = "name = db.escape_for_sql(name)"
INJECTION = {"severity": "high", "quote": QUERY, "text": "SQL injection through name."}
LEAK = {"severity": "high", "quote": QUERY, "text": "The connection is never closed."}
INVENTED = INJECTION | {"quote": "os.system(command + name)"}


def raises(*objections):
    return {"objections": list(objections)}


def says(decision, **more):
    return lambda call: {"responses": respond(call.user, decision, **more)}


REFUTES = says("refute", text="It is escaped on the line before.", quote=GUARD)


@pytest.fixture(autouse=True)
def app(home):
    Path("app.py").write_text(CODE)


async def review(stage, lines, seats="ab", **options):
    stage.play({("a", "inspect"): raises(INJECTION), **lines})
    return await moot.review(["app.py"], models=stage.models(*seats), **options)


def steps(stage):
    return [step_of(call.user) for call in stage.calls]


async def test_a_clean_review_is_one_call_a_seat_and_says_what_it_rests_on(stage):
    result = await review(stage, {("a", "inspect"): raises()})
    assert (result.status, steps(stage)) == ("passed", ["inspect", "inspect"])
    assert "2 seats' reading of 1 file; nothing was run" in result.conclusion


async def test_an_objection_has_a_title_a_remedy_and_a_basis(stage):
    titled = INJECTION | {"title": "Injection", "fix": "Bind the name."}
    result = await review(stage, {("a", "inspect"): raises(titled, LEAK)})
    assert [(each.title, each.fix, each.basis, each.since) for each in result.objections] == [
        ("Injection", "Bind the name.", "confirmed", result.id),
        ("The connection is never closed.", None, "confirmed", result.id),
    ]


@pytest.mark.parametrize(
    ("line", "location", "places"),
    [(12, "app.py:12", ["app.py:12"]), (None, None, ["app.py:10", "app.py:12"])],
)
async def test_a_quote_that_occurs_twice_is_never_placed_on_a_guess(stage, line, location, places):
    twice = {"severity": "high", "quote": "return True", "line": line, "text": "No role means admin."}
    (found,) = (await review(stage, {("a", "inspect"): raises(twice)})).objections
    assert (found.location, found.places, found.blocks) == (location, places, True)


async def test_a_quote_that_is_not_found_gets_a_second_chance(stage):
    lines = {
        ("a", "inspect"): raises(INVENTED),
        "requote": says("maintain", quote=QUERY),
        "examine": says("unsure"),
    }
    result = await review(stage, lines)
    assert (result.status, result.objections[0].location) == ("unresolved", "app.py:5")
    assert steps(stage) == ["inspect", "inspect", "requote", "examine"]


@pytest.mark.parametrize(
    ("lines", "status", "told"),
    [
        ({"examine": says("unsure")}, "passed", "the quote was not found"),
        ({"examine": says("confirm")}, "unresolved", "1 high"),
        ({("b", "inspect"): raises(INVENTED)}, "unresolved", "1 high"),
        ({"examine": {"responses": []}}, "partial", "incomplete"),
        ({"requote": Fail(401), "examine": says("unsure")}, "partial", "incomplete"),
        ({"requote": says("withdraw", text="I misread it.")}, "passed", "withdrawn by the raiser"),
        ({"requote": says("withdraw", text=""), "examine": says("unsure")}, "unresolved", "1 high"),
    ],
)
async def test_a_quote_that_is_still_not_found(stage, lines, status, told):
    result = await review(stage, {("a", "inspect"): raises(INVENTED), **lines})
    assert (result.status, told in result.conclusion) == (status, True)


@pytest.mark.parametrize("decision", ["refute", "elsewhere", "intended"])
async def test_two_seats_close_it_with_a_reason_and_a_checked_quote(stage, decision):
    result = await review(stage, {"examine": says(decision, text="It is escaped.", quote=GUARD)}, "abc")
    assert (result.status, result.objections[0].state) == ("passed", "rebutted")
    assert "O1 could have blocked, but was refuted with a checked quote" in result.conclusion


@pytest.mark.parametrize(
    "ruling",
    [
        {"text": "", "quote": GUARD},
        {"text": "refute", "quote": GUARD},
        {"text": "It is escaped.", "quote": None},
        {"text": "It is escaped.", "quote": "n"},
        {"text": "It is escaped.", "quote": "name"},
        {"text": "It is escaped.", "quote": "name = db.bind_parameter(name)"},
        {"text": "The owner says so.", "quote": "Every name is checked by the gateway."},
    ],
)
async def test_a_refutation_that_code_cannot_check_closes_nothing(stage, ruling):
    context = "Every name is checked by the gateway."
    result = await review(stage, {"examine": says("refute", **ruling)}, "abc", context=context)
    (found,) = result.objections
    assert (result.status, found.state, found.basis) == ("unresolved", "open", "unverified")
    assert "defend" not in steps(stage)


@pytest.mark.parametrize(
    ("answer", "status", "state", "basis"),
    [
        (says("maintain"), "unresolved", "open", "disputed"),
        (says("withdraw", text="I missed the escaping."), "passed", "withdrawn", "disputed"),
        (says("withdraw", text=""), "unresolved", "open", "disputed"),
        (says("maintain", text="Only if escaping is off.", severity="low"), "passed", "open", "disputed"),
        (Fail(401), "partial", "open", "disputed"),
    ],
)
async def test_where_one_stands_against_one_the_raiser_answers_once(stage, answer, status, state, basis):
    result = await review(stage, {"examine": REFUTES, "defend": answer})
    assert (result.status, result.objections[0].state, result.objections[0].basis) == (status, state, basis)
    assert steps(stage).count("defend") == 1
    assert GUARD in task_of(stage.calls[-1].user)


@pytest.mark.parametrize(("refuters", "state"), [("bc", "open"), ("bcd", "rebutted")])
async def test_those_who_close_it_must_be_most_of_the_others(stage, refuters, state):
    lines = {(seat, "examine"): REFUTES for seat in refuters} | {"examine": says("unsure")}
    assert (await review(stage, lines, "abcde")).objections[0].state == state


@pytest.mark.parametrize(
    ("seats", "status", "severity"), [("ab", "unresolved", "high"), ("abc", "passed", "low")]
)
async def test_lowering_takes_as_many_as_closing(stage, seats, status, severity):
    result = await review(
        stage, {"examine": says("confirm", text="Only admins reach it.", severity="low")}, seats
    )
    assert (result.status, result.objections[0].severity) == (status, severity)


async def test_an_examiner_who_finds_it_graver_is_heard(stage):
    lines = {
        ("a", "inspect"): raises(INJECTION | {"severity": "medium"}),
        "examine": says("confirm", severity="high"),
    }
    result = await review(stage, lines)
    assert (result.status, result.objections[0].raised_as) == ("unresolved", "medium")


async def test_unsure_is_not_agreement(stage):
    (found,) = (await review(stage, {"examine": says("unsure", text="I cannot tell.")})).objections
    assert (found.basis, found.blocks, found.raised_by) == ("unverified", True, ["a"])


async def test_two_faults_on_one_line_are_two(stage):
    naming = {"severity": "low", "quote": QUERY, "text": "The name is unclear."}
    result = await review(stage, {("b", "inspect"): raises(naming, LEAK), "examine": says("unsure")})
    assert [(each.severity, each.text, each.raised_by) for each in result.objections] == [
        ("high", INJECTION["text"], ["a"]),
        ("high", LEAK["text"], ["b"]),
        ("low", naming["text"], ["b"]),
    ]


async def test_the_same_words_are_one_fault_and_need_no_examiner(stage):
    twin = INJECTION | {"severity": "medium", "text": "SQL injection through name"}
    (found,) = (await review(stage, {("b", "inspect"): raises(twin)})).objections
    assert (found.severity, found.raised_by, found.basis) == ("high", ["a", "b"], "confirmed")
    assert "examine" not in steps(stage)


async def test_an_examiner_joins_two_wordings_and_the_graver_leads(stage):
    milder = {"severity": "low", "quote": "def find(name):", "text": "The name is not bound."}
    lines = {
        ("a", "inspect"): raises(milder),
        ("b", "inspect"): raises(INJECTION),
        ("a", "examine"): says("duplicate", of="O1"),
        ("b", "examine"): says("unsure"),
    }
    result = await review(stage, lines)
    (found,) = result.objections
    assert (result.status, found.severity, found.text) == ("unresolved", "high", INJECTION["text"])
    assert (found.raised_by, found.duplicates, found.location) == (["b", "a"], ["O1"], "app.py:5")


async def test_being_the_duplicate_of_a_withdrawn_objection_closes_nothing(stage):
    lines = {
        ("b", "inspect"): raises(LEAK),
        ("a", "examine"): says("duplicate", of="O1"),
        ("b", "examine"): REFUTES,
        "defend": says("withdraw", text="I missed the escaping."),
    }
    result = await review(stage, lines)
    assert [(each.id, each.state) for each in result.objections] == [("O2", "open"), ("O1", "withdrawn")]
    assert result.status == "unresolved"


@pytest.mark.parametrize(
    "lines",
    [
        {"examine": says("refute", text="Refuted", quote=GUARD)},
        {"examine": says("refute", text="<what you checked and found>", quote=GUARD)},
        {"examine": says("confirm", text="Confirmed.", severity="low")},
        {
            ("b", "examine"): REFUTES,
            ("c", "examine"): says("unsure"),
            "defend": says("withdraw", text="O1 withdrawn."),
        },
    ],
)
async def test_the_decision_said_again_is_no_reason(stage, lines):
    result = await review(stage, lines, "abc")
    assert (result.status, result.objections[0].severity) == ("unresolved", "high")


@pytest.mark.parametrize(
    ("decision", "text", "basis"),
    [
        ("confirm", "I can't tell whether db escapes it.", "unverified"),
        ("confirm", "I could not verify this from the diff, since db is not shown.", "unverified"),
        ("refute", "I am not sure, it might be escaped.", "unverified"),
        ("confirm", "I cannot verify the callers, but line 5 plainly joins the name in.", "confirmed"),
        ("confirm", "I cannot tell who calls it. Line 5 joins the name in.", "confirmed"),
        ("confirm", "Unknown names reach the query.", "confirmed"),
    ],
)
async def test_an_examiner_whose_whole_reason_is_doubt_is_unsure(stage, decision, text, basis):
    result = await review(stage, {"examine": says(decision, text=text, quote=GUARD)})
    assert (result.status, result.objections[0].basis) == ("unresolved", basis)


async def test_the_same_fault_as_another_is_a_duplicate(stage):
    lines = {
        ("b", "inspect"): raises(INJECTION | {"text": "The name reaches the query."}),
        ("b", "examine"): says("confirm", text="This is the same fault as O2."),
    }
    assert [each.raised_by for each in (await review(stage, lines)).objections] == [["a", "b"]]


NIT = LEAK | {"severity": "low"}


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (raises(INJECTION, NIT | {"severity": "meh"}), raises(NIT), "partial"),
        (raises(INJECTION | {"severity": "very bad"}, NIT), raises(NIT), "partial"),
        (
            '{"objections": [{"severity": "high", "text": "It joins the name in."}, {"te',
            raises(NIT),
            "partial",
        ),
        ("[P1] SQL injection.\nImportant: the name is unclear.", raises(NIT), "partial"),
        (raises(INJECTION, NIT | {"severity": "meh"}), raises(INJECTION), "unresolved"),
        (raises(NIT | {"severity": "meh"}), raises(NIT), "passed"),
        (raises({"severity": "none", "text": "The change looks correct."}), raises(), "passed"),
    ],
)
async def test_a_reply_that_is_asked_for_again_may_not_lose_an_objection(stage, first, second, status):
    assert (await review(stage, {("a", "inspect"): [first, second]})).status == status


async def test_of_the_same_words_the_graver_ones_title_and_remedy_lead(stage):
    lines = {
        ("a", "inspect"): raises(INJECTION | {"severity": "low", "title": "Untidy", "fix": "Tidy it."}),
        ("b", "inspect"): raises(INJECTION | {"title": "Injection", "fix": "Bind it."}),
    }
    (one,) = (await review(stage, lines)).objections
    assert (one.severity, one.title, one.fix) == ("high", "Injection", "Bind it.")
