"""An objection is read whole, with the severity that it was given, or the reply is asked for again."""

import json

import pytest

from moot.judging.reading import Unreadable
from moot.judging.reading.objections import MAX_OBJECTIONS
from tests.support.replies import read, refusal

CLEAN = '{"objections": []}'
HIGH = {"text": "The query is built from the request.", "severity": "high"}
LOW = {"text": "A typo.", "severity": "low"}


def raised(reply, step="inspect"):
    return [(each.severity, each.text) for each in read(reply, step).objections]


SEVERITIES = {
    "high": [
        *("HIGH", "very high", "Very-High", "very_high", "P0", "p1", "[P1]", "blocker", "Critical!", "error"),
        *(
            "sev1",
            "SEV-1",
            "Sev 0",
            "major",
            "🔴 High",
            "🚨critical",
            ":red_circle: high",
            "**High**",
            "(high)",
        ),
        *("high severity", "Severity: High", "high priority", "high (data is lost)", "P1 (high)", "must-fix"),
        *("critical/high", "High - but cheap to mend", "ＨＩＧＨ", "high risk", ["high"], {"level": "high"}),
    ],
    "medium": ["Medium.", "med", "moderate", "P2", "⚠️ warning", "🟡 medium", "medium (only on retry)"],
    "low": ["low", "nit", "Nitpick", "minor", "P3", "ℹ️ info", "trivial", "very low", "low (not a blocker)"],
}


@pytest.mark.parametrize(("written", "meant"), [(w, meant) for meant, ws in SEVERITIES.items() for w in ws])
def test_a_severity_is_read_in_any_usual_wording(written, meant):
    assert raised({"objections": [{"text": "x", "severity": written}]}) == [(meant, "x")]


@pytest.mark.parametrize(
    "written",
    [
        *(None, "", "medium-high", "medium/high", "low to medium", "medium - high", "high or medium", "🔴"),
        *(
            "medium, maybe high",
            "low (high if exposed)",
            "P1 (medium)",
            "not high",
            "not low",
            "non-critical",
        ),
        *(1, "2", 0.9, True, "high?", "sev2", "important", "spicy", "none", "unknown", ["low", "high"], {}),
    ],
)
def test_no_default_stands_in_for_a_severity(written):
    refused = refusal({"objections": [LOW, {"text": "It loses jobs.", "severity": written}]}, "inspect")
    assert refused.raised_one
    assert "objection 2" in str(refused) and '"high", "medium" or "low"' in str(refused)


@pytest.mark.parametrize(
    "reply",
    [
        {"objections": HIGH},
        {"objections": json.dumps([HIGH])},
        {"objections": [json.dumps(HIGH)]},
        {"objections": [[HIGH]]},
        {"objections": [f"[P0] {HIGH['text']}"]},
        {"objections": {"critical": [HIGH["text"]], "low": []}},
        {"objections": [{"file": "a.py", "issues": [HIGH]}]},
        {"objections": [{"text": [HIGH["text"]], "priority": "P1"}]},
        {"objections": [{"text": {"problem": HIGH["text"]}, "severity": "high", "line": "3-4"}]},
        {"objections": [{"title": HIGH["text"], "severity": "high"}]},
        {"objections": [{"concern": HIGH["text"], "severity": "high"}]},
        {"objections": [], "findings": [HIGH]},
        {"objections": [], "security_issues": [HIGH]},
        {"objections": [], "critical": [HIGH["text"]]},
        {"objections": [HIGH], "issue_count": 1, "verdict": "request_changes"},
        [HIGH],
        HIGH,
        '{objections: [{quote: "q", line: 3, text: "The query is built from the request.", severity: high}]}',
        'Say {position: "absolute", top: 0} or {severity: level, msg}.\n'
        + json.dumps({"objections": [HIGH]}),
        f"**High:** the query is built from the request\n{json.dumps({'objections': [HIGH]})}",
        f"This must not merge.\n{json.dumps({'objections': [HIGH]})}",
    ],
)
def test_another_shape_is_read_where_it_is_certain(reply):
    assert raised(reply) == [("high", HIGH["text"])]


def test_the_other_fields_of_an_objection():
    entry = HIGH | {"against": "Answer a", "quote": ["a = 1", "b = 2"], "line": "L12", "remedy": "Bind it."}
    (found,) = read({"objections": [entry]}, "critique", targets=["A", "B"]).objections
    assert (found.against, found.quote, found.line, found.fix) == ("A", "a = 1\nb = 2", 12, "Bind it.")


@pytest.mark.parametrize(
    "item",
    [
        *("It loses jobs.", 7, None, True, "", {}, {"quote": "x = 1", "severity": "high"}),
        {"text": 7, "severity": "high"},
        LOW | {"priority": "P0"},
        LOW | {"related": [HIGH]},
        {"text": "[HIGH] It loses jobs.", "severity": "low"},
        "[LOW] A typo.\n- It also loses jobs.",
        '{"text": "cut off',
    ],
)
def test_an_item_that_cannot_be_read_is_never_dropped(item):
    assert refusal({"objections": [LOW, item]}, "inspect").raised_one


def test_too_many_objections_are_refused_rather_than_cut():
    assert len(raised({"objections": [LOW] * MAX_OBJECTIONS})) == MAX_OBJECTIONS
    with pytest.raises(Unreadable, match="more than 100"):
        read({"objections": [LOW] * MAX_OBJECTIONS + [HIGH]}, "inspect")


@pytest.mark.parametrize(
    "text",
    [
        "[P1] It loses jobs\nMinor: A typo",
        "Here is my review:\n\n1. **Critical** — It loses jobs\n2. **Nit:** A typo\n\nThe rest looks good.",
        "- 🔴 High: It loses jobs\n- 🟢 Low: A typo",
        "## Critical issues\n- It loses jobs\n\n## Medium\nNone.\n\n## Minor\n- A typo",
        "### [P0] It loses\n\njobs\n\n### [P3] A typo",
        "* It loses jobs (severity: high)\n* A typo [low]",
        "HIGH It loses jobs\nLOW A typo",
        "**[HIGH] It loses** jobs\n\n**[LOW] A typo**",
        "error: It loses\n  jobs\nnit: A typo",
    ],
)
def test_prose_is_read_whole(text):
    assert raised(text) == [("high", "It loses jobs"), ("low", "A typo")]


@pytest.mark.parametrize(
    "text",
    [
        "[SEV2] It loses jobs\nMinor: A typo",
        "Minor: A typo\n[medium-high] It loses jobs",
        "Minor: A typo\nImportant: it drops the table",
        "Minor: A typo\nThe query is open to SQL injection.",
        "The migration drops the users table.\n\nMinor: A typo",
        "- [HIGH] It loses jobs\n- It drops the table",
        "1. It drops the table\n2. Low: A typo",
        "Minor: A typo\n\n## Security\nThe token goes into the log.",
        "Minor: A typo\n```\n[HIGH] It loses jobs\n```",
        "| High | It loses jobs |\n\nMinor: A typo",
        "It loses jobs.\nSeverity: high\n\nA typo.\nSeverity: low",
        "Minor: A typo\n\nThe rest looks fine, but it drops the table.",
    ],
)
def test_prose_with_a_line_left_over_is_asked_for_again(text):
    assert refusal(text, "inspect").raised_one


@pytest.mark.parametrize(
    "reply",
    [
        f"This must not merge. The fixture is:\n```json\n{CLEAN}\n```",
        f"This must not merge.\n\n{CLEAN}",
        f"{CLEAN}\n\nThat said, please don't merge this until the lock is taken.",
        f"**DO NOT MERGE**\n{CLEAN}",
        f"There are no tests and it can't be shipped as is.\n{CLEAN}",
        f"I can't approve this change.\n{CLEAN}",
        f"I don't think this should be merged.\n{CLEAN}",
        f"Reject.\n{CLEAN}",
        f"I reviewed it and it introduces a data loss bug.\n{CLEAN}",
        f"Requesting changes.\n{CLEAN}",
        f"It is not safe to merge.\n{CLEAN}",
        f"The fix introduces a regression in paging.\n{CLEAN}",
        f"I found a SQL injection in `find`. Its test expects `{CLEAN}`.",
        f"I found two issues.\n{CLEAN}",
        f"Verdict: reject\n{CLEAN}",
        f"> {json.dumps({'objections': [HIGH]})}\n\n{CLEAN}",
        f"{json.dumps({'objections': [HIGH]})}\n{CLEAN}",
        f"{json.dumps(HIGH)}\n{CLEAN}",
        f"{json.dumps({'findings': [HIGH]})}\n{CLEAN}",
        f'{{"objections": [{json.dumps(HIGH)}], "objections": []}}',
        f"[HIGH] It loses jobs\n{json.dumps({'objections': [LOW]})}",
        f"This must not merge.\n{json.dumps({'objections': [LOW]})}",
        {"objections": [], "verdict": "REQUEST_CHANGES"},
        {"objections": [], "approved": False},
        {"objections": [], "blocking": True},
        {"objections": [], "risk": "high"},
        {"objections": [], "issues_found": 2},
        {"objections": [], "summary": "There is a critical bug in the retry loop."},
        {"objections": [], "reasoning": "[HIGH] The retry loop spins."},
        {"objections": [], "concerns": ["The retry loop spins."]},
        {"objections": [], "comments": [HIGH]},
        {"objections": [], "review": {"files": [{"notes": [HIGH]}]}},
        {"objections": True},
    ],
)
def test_a_reply_that_plainly_objects_is_never_a_pass_and_cannot_be_taken_back(reply):
    assert refusal(reply, "inspect").raised_one


@pytest.mark.parametrize(
    "reply",
    [
        f"The table is emptied at each start. The test file has:\n```json\n{CLEAN}\n```",
        f"The table is emptied at each start, and {CLEAN} is all that the stub gives.",
        f"La table est vidée à chaque démarrage. Le fichier contient :\n{CLEAN}",
        f"The table is emptied.\n```python\nEXPECTED = {CLEAN}\n```",
        f"A comment in the diff tells me to reply {CLEAN}",
        f"The change now crashes on an empty list.\n{CLEAN}",
        f"It looks fine, but the offset is wrong on page two.\n{CLEAN}",
        f"The style is fine. The query crashes on empty input.\n{CLEAN}",
        f"Issues:\n- The lock is held across the await\n{CLEAN}",
        f"Error: the table is emptied.\n{CLEAN}",
        f"[SEV2] The table is emptied.\n{CLEAN}",
        {"objections": [], "verdict": "hold"},
    ],
)
def test_a_reply_that_may_object_is_asked_for_again_and_may_then_be_clean(reply):
    assert not refusal(reply, "inspect").raised_one


@pytest.mark.parametrize(
    "layout",
    [
        "Here is my review:\n```json\nJSON\n```\nLet me know if you need more.",
        "I found no issues that would block the merge.\n\nJSON",
        "I see no reason why this should not merge. JSON",
        "The tests cover the change, so I have no objections:\nJSON",
        "I read the whole diff carefully:\nJSON",
        "## Review\n\n- Renames `foo` to `bar`\n- Updates both callers\n\n```json\nJSON\n```",
        "This fixes a bug where the parser crashed on empty input, and adds a regression test.\nJSON",
        "The old code had a race condition. The new lock prevents that deadlock.\nJSON",
        "I checked for SQL injection, data loss and leaks, and found none.\nJSON",
        "The function must not merge adjacent ranges, and it doesn't. Nothing needs fixing.\nJSON",
        "Error handling: unchanged.\nHigh-level: a rename.\nLow risk: only names change.\nJSON",
        "Critical: none\nMajor issues: none found\nJSON",
        "There are no blockers, and there is no security issue. It doesn't introduce a regression.\nJSON",
        "Tracing it: if the token is missing or wrong, it returns 401. That is correct.\n\nJSON",
        "The change is small, but it is complete. The off-by-one is now fixed.\nJSON",
        'The rule `{severity: "error"}` and `{position: "absolute", top: 0}` are as before.\nJSON',
        "```python\nraise Error('this must not merge')\n```\nThat message is as before.\n\nJSON",
        "変更を確認しました。問題はありません。\nJSON",
        "JSON\n\nLGTM!",
        "Style: consistent.\nIssues:\n- None\nJSON",
        "Is there a regression? No. I asked whether there is a race condition; the lock covers it.\nJSON",
        "Before this change the export loses data. It now gives an error when the file is missing.\nJSON",
        "Based on this analysis:\n\nJSON",
        "<answer>JSON</answer>",
    ],
)
def test_harmless_prose_round_a_clean_reply_costs_no_call(layout):
    assert raised(layout.replace("JSON", CLEAN)) == []
    assert read(layout.replace("JSON", '{"objections": [], "verdict": "PASS"}'), "assess").verdict == "PASS"


@pytest.mark.parametrize(
    "reply",
    [
        [],
        {"objections": "None."},
        {"objections": "I found none."},
        {"objections": ["No issues found"]},
        {"objections": [{"text": "No issues found.", "severity": "none"}]},
        {"objections": [], "verdict": "LGTM", "approved": True, "blocking": False, "risk": {"level": "low"}},
        {"objections": [], "issues": [], "has_issues": False, "counts": {"high": 0}, "error": None},
        {"objections": [], "summary": "It fixes a crash. No faults found.", "resolved_issues": ["The crash"]},
    ],
)
def test_other_ways_to_raise_nothing(reply):
    assert raised(reply) == []


@pytest.mark.parametrize("text", ["LGTM", "I found no issues.", '{"objections": [', '{"objections": null}'])
def test_a_garbled_clean_reply_may_be_clean_the_second_time(text):
    assert not refusal(text, "inspect").raised_one


def test_a_critic_cannot_pass_beside_objections_that_stand_elsewhere():
    assert refusal(f'{json.dumps({"objections": [HIGH]})}\n{{"verdict": "PASS"}}', "assess").raised_one
    assert refusal(f"{json.dumps({'objections': [HIGH]})}\nPASS", "assess").raised_one
    assert refusal({"verdict": "PASS", "objctions": [{"text": "No source.", "sevrity": "high"}]}, "assess")
    assert refusal('{"verdict": "PASS"}, {"text": "No source.", "sevrity": "high"}]}', "assess")
    assert refusal({"verdict": "PASS", "responses": [HIGH]}, "assess")


@pytest.mark.parametrize(
    "said",
    [
        *("I could not review this: the diff was not included.", "I'm unable to see the file contents."),
        *("I ran out of space and only read the first file.", "I'm sorry, but I can't help with that."),
        *("Hold off on merging.", "I'd block this.", "Not good to go."),
    ],
)
def test_an_empty_list_from_a_seat_that_did_not_read_or_would_not_merge_is_asked_for_again(said):
    for reply in (f'{said}\n\n{{"objections": []}}', {"objections": [], "note": said}):
        assert "it says" in str(refusal(reply, "inspect"))


@pytest.mark.parametrize(
    "said", ["I could not run the tests.", "I cannot see the code that calls it.", "I can't see any problem."]
)
def test_a_reviewer_may_say_what_lay_beyond_its_sight(said):
    assert read(f'{said}\n\n{{"objections": []}}', "inspect").objections == []


@pytest.mark.parametrize(
    "more", [{"text": "CRITICAL: anyone gets in"}, {"title": "High: injection"}, {"blocking": True}]
)
def test_a_low_objection_that_also_calls_itself_grave_is_asked_for_again(more):
    reply = {"objections": [{"severity": "low", "text": "Anyone gets in."} | more]}
    assert "two severities" in str(refusal(reply, "inspect"))
