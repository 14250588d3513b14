import json
import re

from moot.judging.reading import Allowed
from moot.protocols import all_steps
from tests.support.replies import read


def properties(step, small=True, **allowed):
    return all_steps()[step].reply.schema(Allowed(**allowed), small=small)["properties"]


def test_options_are_the_only_positions_and_come_after_the_reasons():
    answer = properties("answer", options=["A", "B"], small=False)
    assert (list(answer)[:2], answer["position"]["enum"]) == (["reasoning", "position"], ["A", "B"])


def test_a_small_model_can_only_quote_what_is_there():
    diff = "diff --git a/x.py b/x.py\n@@ -1 +1 @@\n+    return total / count\n }"
    objection = properties("inspect", quotable=[diff])["objections"]["items"]["properties"]
    assert objection["quote"]["enum"] == ["return total / count"]


def test_a_small_model_reasons_in_prose_but_may_answer_with_anything():
    answer = properties("answer")
    allowed = [
        bool(re.search(answer["reasoning"]["pattern"], text)) for text in ('{"a": 1}', "[1]", "理由 [1]")
    ]
    assert (allowed, "pattern" in answer["position"]) == ([False, False, True], False)


def test_a_small_chair_must_address_each_criterion_and_is_read():
    criteria = ["Upkeep", "Cost per job"]
    assert properties("conclude", offered=["A"], criteria=criteria)["rationale"]["required"] == criteria
    said = '{"position": "A", "rationale": {"Upkeep": "Little.", "Cost per job": "Low."}}'
    assert read(said, "conclude").rationale == ["Upkeep: Little.", "Cost per job: Low."]


def test_a_small_advocate_holds_a_whole_sentence_of_the_notes():
    long = "After " + "much " * 30 + "thought we should not migrate."
    advocate = properties("advocate", ids=["T1"], quotable=[f"The trial is over. {long}"])
    assert advocate["position"]["enum"] == ["The trial is over.", long]


def test_a_small_reviser_says_what_becomes_of_its_choice_and_gives_no_new_reasons():
    revise = properties("revise", ids=["O1"], offered=["A", "B"])
    offered = revise["responses"]["items"]["properties"]["decision"]["enum"]
    said = [{"responses": [{"id": "O1", "decision": word}], "position": "A"} for word in offered]
    decided = [read(json.dumps(each), "revise", ids=["O1"]).responses[0].decision for each in said]
    assert dict(zip(offered, decided, strict=True)) == {
        "change my choice": "accept",
        "keep my choice": "rebut",
    }
    assert list(revise) == ["responses", "position"]


def test_a_small_model_may_answer_with_a_bare_number():
    assert {"type": "number"} in properties("answer")["position"]["anyOf"]
    assert read('{"reasoning": "Twice 6.25.", "position": 12.50}', "answer").position == "12.50"
