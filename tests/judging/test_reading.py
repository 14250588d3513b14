import json
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.reading import HOSTILE, boolq_outcomes, crux_outcomes
from moot.judging.reading import Unreadable, without_thinking
from tests.support import needs
from tests.support.replies import read

OPTIONS = ["Postgres", "Kafka"]


@pytest.mark.parametrize(
    "text",
    [
        '{"position": "B"}',
        '\ufeffHere it is:\n```json\n{"reasoning": "a } b {", "position": "B"}\n```\nBye {smile}.',
        'Given {"retries": 3} and function() { return {a: 1 }: {"Position": "B"}',
        '{"ANSWER": "B", "confidence": 0.9}',
        '{"position": "B", "answer": "at more length"}',
        '{"reply": {"position": "B"}}',
        '[{"position": "B"}]',
        "{'reasoning': 'it's fine', 'position': 'B',}",
        '{reasoning: "x", position: "B"}',
        "{“reasoning”: “x”, “position”: “B”}",
        '{"reasoning": "the "fast", "cheap" one\nwins \\d", "position": "B"}',
        '{\n"reasoning": "x" // why\n"position": "B"\n}',
        '{"position": "b."} Again: {"position": "B"}',
        '> {"position": "A"}\n\n{"position": "B"}',
        'draft {"position":"A"}</think>{"position":"B"}',
        'draft {"position":"A</think>{"position":"B"}',
        '<think>{"position":"A"} or {"position":</think>\n{"position":"B"}',
        '{"reasoning": "Models write <think> and </think>\\n<think>", "position": "B"}',
        "Some reasons.\n\n**Position:** B",
        'Use {position: "absolute", top: 0} for it.\n{"position": "B"}',
        'Use `{position: "absolute"}`.\n```json\n{"position": "B"}\n```',
        '{"position": "B"}\nThat is, style={{ position: \'fixed\', zIndex: 10 }}.',
        '```css\n.a { position: sticky; top: 0 }\n```\n{"position": "B"}',
        '```js\nconst a = {"position": "top-left", "ms": 3};\n```\n{"position": "B"}',
        'With {"position": "absolute", "top": 0} it works.\n{"reasoning": "x", "position": "B"}',
        '{position: pos.x + 1, ...rest} and {answer: 42, id: 1} and {"name": "x" + y}\n{"position": "B"}',
        'Use {position: "absolute", top: 0}.\nPosition: B',
        '{position: "B", confidence: 0.9}',
    ],
)
def test_a_position_is_read_from_any_layout(text):
    assert read(text).position == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help with that.",
        '{"position": "A"} {"position": "B"}',
        '{"position": "A", "position": "B"}',
        '{"position": "A", "Position": "B"}',
        '{"position": "A"} No, wait: {"position": "B',
        '{"reasoning": "x", "example": {"position": "A"}, "position": ',
        '<think>{"position": "A"}',
        '{"position": "A"}\n<think>Wait',
        '{"agree": "false", "score": "N/A"}',
        "Position: A\nPosition: B",
        'Use {position: "absolute", top: 0} for it.',
        '{position: "A"} {"position": "B"}',
        *(json.dumps({"position": none}) for none in ("", " ", "N/A", "Abstain.", None, "...", [], {})),
    ],
)
def test_what_is_not_certain_is_unreadable(text):
    with pytest.raises(Unreadable, match=r"\w+"):
        read(text)


@pytest.mark.parametrize(
    ("said", "options", "option"),
    [
        ('"postgres".', OPTIONS, "Postgres"),
        ("**KAFKA**", OPTIONS, "Kafka"),
        ("Use Postgres", OPTIONS, "Postgres"),
        ("Postgres (it is simpler)", OPTIONS, "Postgres"),
        (True, ["Yes", "No"], "Yes"),
        (False, ["True", "False"], "False"),
        ("c++", ["C", "C++", "C#"], "C++"),
        ("none", ["Some", "None"], "None"),
        (42, ["41", "42"], "42"),
        ("(b)", ["A) 21", "B) 42"], "B) 42"),
        ("Kafka", ["1. Postgres", "2. Kafka"], "2. Kafka"),
        ("Kafka", ["- Postgres", "- Kafka"], "- Kafka"),
        ("kafka", ["•Postgres", "•Kafka"], "•Kafka"),
        ("「はい」。", ["はい", "いいえ"], "はい"),
    ],
)
def test_a_position_comes_out_as_exactly_one_option(said, options, option):
    assert read({"position": said}, options=options).position == option


@pytest.mark.parametrize(("said", "options"), [("5", ["- 5", "7"]), ("2", ["1. Postgres", "2. Kafka"])])
def test_a_sign_or_a_number_before_an_option_is_not_guessed_at(said, options):
    with pytest.raises(Unreadable, match="exactly one of"):
        read({"position": said}, options=options)


@pytest.mark.parametrize(
    "said",
    ["not Postgres", "Postgres or Kafka", "Postgres, then Kafka", "Redis", "Postgres (not advised)", OPTIONS],
)
def test_a_position_that_is_no_single_option_is_unreadable(said):
    with pytest.raises(Unreadable, match='"Postgres", "Kafka"'):
        read({"position": said}, options=OPTIONS)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("This cannot PASS yet.\nREVISE", "REVISE"),
        ("This cannot PASS yet. REVISE", "REVISE"),
        ("It lets users BYPASS the check.\n\n**Verdict: REVISE**", "REVISE"),
        ("<think>PASS</think>\nREVISE\n```\nPASS\n```\n> PASS", "REVISE"),
        ("Verdict: REVISE\n[LOW] A typo", "REVISE"),
        ("[MEDIUM] Too vague.\nREVISE (see above for what would PASS)", "REVISE"),
        ("[MEDIUM] Too vague.\n\nVerdict: revise - it will pass once that is mended", "REVISE"),
        ("REVISE\n\n[HIGH] It would not pass an audit.", "REVISE"),
        ("## Verdict\n\n❌ **REVISE**", "REVISE"),
        ("It reads well. The verdict is PASS.", "PASS"),
        ("✅ PASS — no high or medium objection remains.", "PASS"),
        ('{"verdict": "needs_revision"}', "REVISE"),
        ('{"verdict": "Approved"}', "PASS"),
        ("Nothing to REVISE.\n\n## PASS", "PASS"),
        ('{"reasoning": "failed before, fixed now", "verdict": "pass"}', "PASS"),
        ('It failed before, fixed now.\n{"verdict": "PASS", "objections": null}', "PASS"),
    ],
)
def test_a_critics_closing_verdict(text, verdict):
    assert read(text, "assess").verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        "Looks fine to me.",
        "Users can BYPASS",
        "This cannot PASS",
        "I would not say: PASS",
        'The draft ends so.\n"PASS"',
        "PASS\nOn second thought, the figures are wrong.",
        '{"verdict": "PASS or REVISE"}',
        '{"verdict": true}',
        '{"verdict": "N/A"}',
        '{"verdict": "PASS"}\nREVISE',
        '{"verdict":"PASS","objections":[',
        '{"verdict": "PASS", "objections": [] "quote": "x", "text": "No source"}',
        '{"verdict": "PASS", "objections" [{"text": "No source", "sevrity": "high"}]}',
        *("It does not\nPASS", "I would not say:\nPASS", "Only two of the checks\npass.", "NOT PASS"),
        *("I ran the examples. Passed.", "Should it go? I will. pass", "Pass: the value to the caller"),
        *("PASS?", "~~PASS~~", "❌ PASS", "PASS: no", "PASS, once the figures are mended", "PASS / REVISE"),
        *(
            "PASS (if you add a source)",
            "PASS - but only just",
            "Verdict: REVISE\n\nPASS",
            "Verdict: no pass",
        ),
        *("Verdict: PASS\nOn second thought, the figures are wrong.", "- No source is given\nPASS"),
        *('{"verdict": "PASS"}\nVerdict: not a PASS', 'This does not pass.\n{"verdict": "PASS"}'),
        *('{"verdict": "cannot pass"}', '{"verdict": ["PASS", "REVISE"]}', '{"verdict": "conditional pass"}'),
    ],
)
def test_no_certain_verdict_is_never_an_approval(text):
    with pytest.raises(Unreadable):
        read(text, "assess")


@pytest.mark.parametrize("step", ["assess", "inspect", "critique"])
def test_a_reply_cut_anywhere_is_unreadable(step):
    whole = json.dumps(
        {
            "verdict": "PASS",
            "sample": {"verdict": "PASS", "objections": []},
            "objections": [{"text": 'a "}" b', "severity": "high"}],
        }
    )
    assert read(whole, step).objections[0].text == 'a "}" b'
    for end in range(len(whole)):
        with pytest.raises(Unreadable):
            read(whole[:end], step)


@pytest.mark.parametrize(
    "text",
    [
        '{"verdict": "PASS", "objections": [{"severity": "high", "text": "No source"}]}',
        '{"verdict": "PASS", "issues": [{"Severity": "Critical", "issue": "No source"}]}',
        '{"verdict": "PASS", "objections": {"high": ["No source"]}}',
        "No source [HIGH]\nPASS",
        '[HIGH] No source\n{"verdict": "PASS"}',
        "1. **[HIGH]** No\n   source\nPASS",
    ],
)
def test_a_high_issue_beside_a_pass_reaches_the_ledger(text):
    assert [(point.severity, point.text) for point in read(text, "assess").objections] == [
        ("high", "No source")
    ]


def test_saying_that_there_is_no_high_issue_raises_none():
    assert read("No [HIGH] issues remain.\n\n[MEDIUM] None.\nPASS", "assess").objections == []


def test_inspect():
    assert read({"objections": []}, "inspect").objections == []
    reply = {"objections": [{"against": "src/App.py", "text": "x", "severity": "low"}]}
    assert read(reply, "inspect").objections[0].against == "src/App.py"
    assert [point.severity for point in read("[HIGH] a leak\n- [LOW] a typo", "inspect").objections] == [
        "high",
        "low",
    ]
    for text in ("LGTM", '{"objections": null}', '{"objections": "N/A"}', '{"objections": false}', "{}"):
        with pytest.raises(Unreadable):
            read(text, "inspect")


def test_unescaped_code_in_a_quote_loses_no_objection():
    text = (
        '{"objections": [{"quote": "row["id"] = f("a", "b")", "text": "one", "severity": "low"}, '
        '{"text": "two", "severity": "low"}]}'
    )
    first, second = read(text, "inspect").objections
    assert (first.quote, second.text) == ('row["id"] = f("a", "b")', "two")


def test_because_counts_as_accepted_unless_rebutted():
    reply = {"position": "x", "because": ["o1", "O2", "O7"], "responses": [{"id": "O2", "decision": "rebut"}]}
    found = read(reply, "revise", ids=["O1", "O2"]).responses
    assert {one.id: one.stands for one in found} == {"O1": True, "O2": False}


def test_conclude():
    said = {"remaining_risks": "load", "NextActions": ["a", ""], "conclusion": "Go.", "position": "kafka"}
    reply = read(said, "conclude", options=OPTIONS)
    assert (reply.position, reply.conclusion) == ("Kafka", "Go.")
    assert (reply.remaining_risks, reply.next_actions) == (["load"], ["a"])
    for declined in (None, "", "none", "Undecided"):
        assert read({"position": declined}, "conclude", options=OPTIONS).position is None
    with pytest.raises(Unreadable):
        read({"conclusion": "Go."}, "conclude")


def test_audit_referee_and_advocate():
    audit = read({"findings": ["a", {"claim": "b", "why": "c"}], "verdict": "Rejected."}, "audit")
    assert (audit.verdict, audit.findings) == ("rejected", ["a", "claim: b; why: c"])
    with pytest.raises(Unreadable):
        read('This conclusion must be rejected.\n{"verdict": "upheld"}', "audit")
    assert read("Same.", "referee").verdict == "same"
    with pytest.raises(Unreadable):
        read({"verdict": "not the same"}, "referee")
    cited = [{"id": "t1", "quote": "q", "stance": "Conflicts"}, "T9"]
    citations = read({"citations": cited, "position": "x"}, "advocate", ids=["T1"]).citations
    assert [(one.id, one.quote, one.stance) for one in citations] == [
        ("T1", "q", "conflicts"),
        ("T9", None, None),
    ]


@pytest.mark.parametrize(
    "draft",
    [
        '# Title\n\nA line  \n{"position": "x"}\n\n=== RESPONSES ===\nO1: fixed',
        "```markdown\none\n```\n\nand\n\n```markdown\ntwo\n```",
        "    indented code\n\ntext",
        "Models open with `<think>` and close with `</think>`.",
        "The <think> tag opens it, and the </think> tag closes it.",
        "A lone </think> also ends it.",
        "An example:\n\n```\n<think>\nhmm\n```\n\nEnd.",
    ],
)
def test_a_draft_is_kept_exactly(draft):
    assert read(f"\n\n{draft}\n", "draft").draft == draft
    assert without_thinking(draft) == draft


def test_a_redraft_is_parted_from_its_responses():
    draft = "# Title\n\n```sh\nls\n```"
    answers = "=== RESPONSES ===\nO1: fixed - added it\n- **o2**: Disputed — it is right\nO3: fixed in part"
    for text in (f"```md\n{draft}\n```\n{answers}", f"<think>x</think>```markdown\n{draft}\n{answers}\n```"):
        reply = read(text, "redraft", ids=["O1", "O2", "O3"])
        assert reply.draft == draft
        assert [(one.id, one.stands, one.text) for one in reply.responses] == [
            ("O1", True, "added it"),
            ("O2", False, "it is right"),
        ]
    with pytest.raises(Unreadable):
        read(answers, "redraft")


def test_peers_never_see_thinking():
    assert without_thinking("<think>a</think>\n<THINK>b</THINK> said") == "said"
    assert without_thinking("private\n</think>\n\nsaid") == "said"
    assert without_thinking("Sure. <thinking>private</thinking>\nsaid") == "Sure. \nsaid"
    assert without_thinking("<think> never closed") == ""


def test_nuls_and_lone_surrogates_never_come_out():
    reply = read('{"reasoning": "\ud83d a\0", "position": "b\\u0000\\ud800 \\ud83d\\ude00"}')
    assert (reply.reasoning, reply.position) == ("\ufffd a", "b\ufffd 😀")


KEYS = st.sampled_from(["position", "verdict", "objections", "responses", "citations", "id", "text", "high"])
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "PASS", "O1", "upheld", "same", "\0\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings(item)


@given(st.dictionaries(KEYS, VALUES), st.sampled_from(["", ",", '"', "}", "\\"]), st.integers(0, 200))
def test_any_reply_is_read_or_unreadable_and_storable(value, slip, at):
    text = json.dumps(value)
    for step in ("answer", "revise", "critique", "examine", "assess", "conclude", "audit", "advocate"):
        try:
            reply = read(text[:at] + slip + text[at:], step, ids=["O1"])
        except Unreadable:
            continue
        assert not any("\0" in said or "\ud800" in said for said in strings(astuple(reply)))


@pytest.mark.parametrize("unit", [*HOSTILE.values(), "9"])
def test_a_runaway_reply_is_unreadable(unit):
    with pytest.raises(Unreadable):
        read('{"verdict": "PASS", "objections": [' + unit * (20_000 // len(unit)), "assess")


def test_recorded_replies_of_real_models():
    boolq = boolq_outcomes(needs.shared_rows("recorded/boolq_replies"))
    assert boolq["wrong"] == 0
    assert boolq["right"] >= 0.99 * (boolq["right"] + boolq["missed"]) > 1000
    crux = crux_outcomes(needs.shared_rows("recorded/crux_replies"))
    assert crux["wrong"] == 0
    assert crux["right"] >= 0.99 * crux.total() > 1000
