"""However a reply that objects is damaged, it is read with its gravest objection or not at all."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from moot.judging.reading import Unreadable
from tests.support.replies import read

GRAVE = {"quote": "db.run(sql + name)", "text": "The name goes into the query", "severity": "high"}
SLIGHT = {"quote": None, "text": "A typo", "severity": "low"}

STEPS = st.sampled_from(["inspect", "assess", "critique"])
MARKS = st.sampled_from([*"{}[]\",:'\\\n `x0", "", "null", "//", "```", "<think>", "</think>", "{}", "[]"])
RETYPED = st.sampled_from(
    [
        *(lambda value, other=other: other for other in (None, True, 0, 3, "", [], {}, "?")),
        lambda value: [value],
        lambda value: {"value": value},
        json.dumps,
        repr,
    ]
)
many = settings(max_examples=300)


@st.composite
def objecting(draw):
    """Its verdict is PASS, so only the objection keeps the work from passing."""

    def shuffled(mapping):
        return dict(draw(st.permutations(list(mapping.items()))))

    entries = draw(st.permutations([GRAVE, *[SLIGHT] * draw(st.integers(0, 2))]))
    return shuffled({"objections": [shuffled(entry) for entry in entries], "verdict": "PASS"})


@st.composite
def written(draw):
    text = json.dumps(draw(objecting()), indent=draw(st.sampled_from([None, 1])))
    return draw(st.sampled_from(["%s", "Here it is:\n```json\n%s\n```"])) % text


def assert_still_objects(reply, step):
    try:
        found = read(reply, step).objections
    except Unreadable:
        return
    assert "high" in [each.severity for each in found]
    assert not any(each.text.startswith(("{", "[")) for each in found if not isinstance(reply, str))


@given(written(), STEPS)
def test_order_and_layout_change_nothing(text, step):
    assert GRAVE["text"] in [each.text for each in read(text, step).objections if each.severity == "high"]


@many
@given(written(), STEPS, st.data())
def test_garbled(text, step, data):
    for _ in range(data.draw(st.integers(1, 2))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(MARKS) + text[at + data.draw(st.integers(0, 3)) :]
    assert_still_objects(text, step)


@settings(max_examples=15)
@given(written(), STEPS)
def test_cut_at_either_end(text, step):
    for at in range(len(text)):
        assert_still_objects(text[:at], step)
        if '"high"' in text[at:] and "The name" in text[at:]:
            assert_still_objects(text[at:], step)


@many
@given(objecting(), STEPS, RETYPED, st.sampled_from(["text", "severity", "quote", "entry"]))
def test_retyped(reply, step, retype, part):
    def changed(entry):
        return retype(entry) if part == "entry" else entry | {part: retype(entry[part])}

    entries = [changed(each) if each == GRAVE else each for each in reply["objections"]]
    assert_still_objects(reply | {"objections": entries}, step)


@many
@given(objecting(), STEPS, st.from_regex(r"[a-z_]{1,12}", fullmatch=True), st.booleans())
def test_moved_to_any_other_key(reply, step, key, nested):
    moved = {"inner": reply["objections"]} if nested else reply["objections"]
    assert_still_objects(reply | {"objections": [], key: moved}, step)


@many
@given(
    st.sampled_from(["[P1] It drops rows", "Blocker: it drops rows", json.dumps({"objections": [GRAVE]})]),
    st.lists(
        st.sampled_from(
            [
                "Minor: a typo",
                "- [LOW] a name",
                "Looks good.",
                "PASS",
                "",
                '{"objections": [], "verdict": "PASS"}',
            ]
        ),
        max_size=4,
    ),
    STEPS,
    st.data(),
)
def test_set_among_lines_that_approve(objection, others, step, data):
    assert_still_objects("\n".join(data.draw(st.permutations([objection, *others]))), step)
