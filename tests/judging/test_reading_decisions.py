"""A decision on an objection is read in any usual wording, never as its opposite, or is asked for again."""

import pytest

from tests.support.replies import read, refusal

IDS = {"ids": ["O1", "O2"], "own_ids": ["O3"]}
WORDINGS = {
    ("examine", "confirm"): [
        "CONFIRMED",
        "agree",
        "I agree.",
        "✅ valid",
        "true positive",
        "confirm (I ran it)",
    ],
    ("examine", "refute"): ["False positive", "false_positive", "disagree", "I don't agree", "not a bug"],
    ("examine", "elsewhere"): ["pre-existing", "Preexisting", "out-of-scope", "not in this change"],
    ("examine", "intended"): ["by design", "It is intentional", "working as intended"],
    ("examine", "unsure"): [
        "I cannot tell",
        "can’t tell",
        "I'm not sure",
        "cannot confirm",
        "unable to verify",
    ],
    ("revise", "accept"): ["Accepted", "I concede", "agree"],
    ("revise", "rebut"): ["rejected", "disagree", "I do not accept it"],
    ("defend", "maintain"): ["maintained", "I stand by it", "still stands", "not withdrawn"],
    ("defend", "withdraw"): ["Withdrawn.", "I retract my objection", "concede"],
    ("assess", "fixed"): ["resolved", "now fixed", "Fixed - the source is there", ["fixed"]],
    ("assess", "open"): [
        "still open",
        "STILL_OPEN",
        "not fixed",
        "isn't fixed",
        "partly fixed",
        "❌ unresolved",
    ],
    ("audit", "objection"): ["the objection", "objection stands"],
    ("audit", "rebuttal"): ["The rebuttal is right", "overruled"],
}
UNCLEAR = {
    "examine": [
        *("not a duplicate", "not a duplicate of O2", "not confirmed", "cannot refute", "not intended", True),
        *(
            "confirm/refute",
            "confirm or refute",
            "partly confirm",
            "refute?",
            "refute, probably",
            "yes",
            None,
        ),
        *("refute (but only in part)", "confirm: no", "duplicate", "duplicate of O9", "duplicate of O1", ""),
        *("duplicate of O2?", "maybe a duplicate of O2", "duplicate of O2 or O3", "not pre-existing", 1),
    ],
    "revise": ["partly accept", "cannot rebut", "noted"],
    "defend": ["agree", "cannot withdraw", "withdraw if it is tested", "withdraw, unless it is public"],
    "assess": [
        "fixed?",
        "mostly fixed",
        "fixed, but not everywhere",
        "fixed: false",
        "will be fixed",
        "~~fixed~~",
    ],
    "audit": ["both", "not the rebuttal"],
}


def reply_with(step, *responses):
    rest = {"assess": {"verdict": "REVISE"}, "audit": {"verdict": "upheld"}, "revise": {"position": "x"}}
    return {"responses": list(responses), **rest.get(step, {})}


def examined(**entry):
    (response,) = read(reply_with("examine", {"id": "O1", **entry}), "examine", **IDS).responses
    return response


@pytest.mark.parametrize(
    ("step", "meant", "written"), [(*key, w) for key, ws in WORDINGS.items() for w in ws]
)
def test_a_decision_is_read_in_any_usual_wording(step, meant, written):
    (response,) = read(
        reply_with(step, {"id": "o1", "decision": written, "text": "why"}), step, **IDS
    ).responses
    assert (response.id, response.decision, response.text) == ("O1", meant, "why")


@pytest.mark.parametrize(("step", "written"), [(step, w) for step, ws in UNCLEAR.items() for w in ws])
def test_an_unclear_decision_is_asked_for_again(step, written):
    assert "O1" in str(refusal(reply_with(step, {"id": "O1", "decision": written}), step, **IDS))


@pytest.mark.parametrize(
    ("entry", "of"),
    [
        ({"decision": "duplicate", "of": "o2"}, "O2"),
        ({"decision": "dup", "of": 2}, "O2"),
        ({"decision": "Duplicate of O2"}, "O2"),
        ({"decision": "duplicate_of_O2"}, "O2"),
        ({"decision": "duplicate (O2)", "of": None}, "O2"),
        ({"decision": "same as #2"}, "O2"),
        ({"decision": "confirm, duplicate of O2"}, "O2"),
        ({"decision": "duplicate of mine"}, "O3"),
        ({"decision": "duplicate of my O3"}, "O3"),
        ({"decision": "duplicate", "of": "mine"}, "O3"),
        ({"decision": "duplicate", "text": "O1 is the fault that O3 names."}, "O3"),
        ({"decision": "confirm", "text": "Duplicate of mine."}, "O3"),
    ],
)
def test_a_duplicate_names_its_original(entry, of):
    response = examined(**entry)
    assert (response.decision, response.of) == ("duplicate", of)


def test_mine_is_no_id_where_the_seat_raised_two():
    reply = reply_with("examine", {"id": "O1", "decision": "duplicate of mine"})
    assert '"of"' in str(refusal(reply, "examine", ids=["O1"], own_ids=["O2", "O3"]))


def test_the_reason_is_weighed_with_the_decision():
    assert examined(decision="confirm", text="I cannot tell.").decision == "unsure"
    assert examined(decision="confirm", text="Not a duplicate of O2.").decision == "confirm"
    assert examined(decision="confirm", text="Same as O2's line, but another fault.").decision == "confirm"
    assert refusal(
        reply_with("assess", {"id": "O1", "decision": "fixed", "text": "Not fixed."}), "assess", **IDS
    )


@pytest.mark.parametrize(
    ("written", "meant"), [("P0", "high"), ("Nit", "low"), (None, None), ("null", None), ("unchanged", None)]
)
def test_a_proposed_severity(written, meant):
    assert examined(decision="confirm", severity=written).severity == meant


@pytest.mark.parametrize("written", ["medium-high", "lower", 2, "not high"])
def test_an_unclear_proposed_severity_is_asked_for_again(written):
    reply = reply_with("examine", {"id": "O1", "decision": "confirm", "severity": written})
    assert "severity" in str(refusal(reply, "examine", **IDS))


@pytest.mark.parametrize(
    "reply",
    [
        reply_with("examine", {"id": "O1", "decision": "confirm"}, {"id": "O1", "decision": "refute"}),
        reply_with("examine", {"id": "O1", "decision": "confirm"}, {"id": "O1", "decision": "unsure"}),
        reply_with("examine", {"id": "O1", "decision": "refute", "status": "confirmed"}),
        '{"responses": {"O1": "confirm", "O1": "refute"}}',
        'O1: confirmed\n{"responses": {"O1": "refute"}}',
        "O1: confirm\nO1: refute",
        "O1: it depends\nO2: confirm",
        reply_with("examine", {"id": "O9", "decision": "confirm"}),
        reply_with("examine", {"decision": "confirm"}),
        reply_with("examine", "They all hold."),
        {"objections": ["A new one."]},
        {"verdict": "refute"},
        {"reasoning": "hm"},
    ],
)
def test_decisions_that_disagree_or_have_no_objection_are_asked_for_again(reply):
    assert not refusal(reply, "examine", **IDS).raised_one


@pytest.mark.parametrize(
    "reply",
    [
        {"responses": {"O1": "agree", "O2": {"decision": "by design"}}},
        {"responses": ["O1: agree", "O2 - by design"]},
        {"objections": [{"id": 1, "status": "agree"}, {"id": "#2", "status": "by design"}]},
        [{"id": "O1", "decision": "agree"}, {"id": "O2", "decision": "by design"}],
        "- **O1**: Agree. It does.\n- **O2** (high): By design — see the comment",
        {"responses": {"O1": "agree", "O2": "by design", "O3": "mine", "O9": "refute"}},
    ],
)
def test_decisions_in_another_shape(reply):
    found = read(reply, "examine", **IDS).responses
    assert [(each.id, each.decision) for each in found] == [("O1", "confirm"), ("O2", "intended")]


def test_silence_is_no_decision_and_is_refused_only_where_one_is_required():
    assert read({"responses": []}, "examine", **IDS).responses == []
    assert "O2" in str(refusal({"responses": {"O1": "confirm"}}, "examine", **IDS, required=["O2"]))


@pytest.mark.parametrize("text", ["Still not fixed; the date is missing.", "Partially addressed: no date."])
def test_fixed_with_a_reason_that_says_otherwise_is_asked_for_again(text):
    reply = {"responses": [{"id": "O1", "decision": "fixed", "text": text}], "verdict": "PASS"}
    assert "disagree" in str(refusal(reply, "assess", ids=["O1"]))
