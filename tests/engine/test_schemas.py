import re

from moot.engine.schemas import schema_for
from moot.judging.reading import read_reply
from moot.protocols.floor import Ask
from moot.records.reply import Form


def properties(form, quotable=(), compact=True):
    return schema_for(Ask(seat="a", round=1, form=form, quotable=quotable), compact=compact)["properties"]


def test_options_are_the_only_positions_and_come_after_the_reasons():
    answer = properties(Form(step="answer", options=["A", "B"]), compact=False)
    assert (list(answer), answer["position"]["enum"]) == (["reasoning", "position"], ["A", "B"])


def test_a_small_model_can_only_quote_what_is_there():
    diff = "diff --git a/x.py b/x.py\n@@ -1 +1 @@\n+    return total / count\n }"
    objection = properties(Form(step="inspect"), [diff])["objections"]["items"]["properties"]
    assert objection["quote"]["enum"] == ["return total / count"]


def test_a_small_model_reasons_in_prose_but_may_answer_with_anything():
    answer = properties(Form(step="answer"))
    allowed = [
        bool(re.search(answer["reasoning"]["pattern"], text)) for text in ('{"a": 1}', "[1]", "理由 [1]")
    ]
    assert (allowed, "pattern" in answer["position"]) == ([False, False, True], False)


def test_a_small_chair_must_address_each_criterion_and_is_read():
    form = Form(step="conclude", held=["A"], criteria=["Upkeep", "Cost per job"])
    assert properties(form)["rationale"]["required"] == form.criteria
    said = '{"position": "A", "rationale": {"Upkeep": "Little.", "Cost per job": "Low."}}'
    assert read_reply(said, form).rationale == ["Upkeep: Little.", "Cost per job: Low."]


def test_a_small_advocate_holds_a_whole_sentence_of_the_notes():
    long = "After " + "much " * 30 + "thought we should not migrate."
    advocate = properties(Form(step="advocate", ids=["T1"]), [f"The trial is over. {long}"])
    assert advocate["position"]["enum"] == ["The trial is over.", long]
