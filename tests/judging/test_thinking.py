"""Thinking is told from the answer in the same way, whole or in pieces."""

import pytest

import moot
from moot.judging.reading import without_thinking
from moot.judging.reading.thinking import MARKS
from moot.seats.streaming import StreamedReply
from tests.support.listener import Heard
from tests.support.replies import read

ANSWER = "# Plan\n\nUse Postgres."
LEADING = [
    "<think>secret</think>\n\nANSWER",
    "\ufeff\n<THINKING>secret</THINKING>ANSWER",
    "<think>secret</think> <think> more secret</think>ANSWER",
    "<think>a secret about </thinking> tags </think>ANSWER",
    "<thought>\nsecret\n</thought>\n\nANSWER",
    "<Thought>secret</Thought><thought>more secret</thought>ANSWER",
    "<reasoning> the secret </reasoning>\nANSWER",
    "<thoughts>secret</thoughts>\nANSWER",
    "<scratchpad>\nsecret\n</scratchpad>\nANSWER",
    "<|inner_prefix|>secret<|inner_suffix|>ANSWER",
    "[THINK]secret[/THINK]ANSWER",
    "◁think▷secret◁/think▷ANSWER",
    "<seed:think>secret</seed:think>ANSWER",
    "<mm:think>secret</mm:think>ANSWER",
    "<|channel>thought\nsecret<channel|>ANSWER",
    "<|begin_of_thought|>secret<|end_of_thought|>ANSWER",
    "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>ANSWER",
    "<|channel|>final<|message|>ANSWER",
]


def streamed(text, size):
    heard = Heard()
    reply = StreamedReply(heard)
    for at in range(0, len(text), size):
        reply.add(text[at : at + size])
    return reply.whole(), heard


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize("layout", LEADING)
def test_leading_thinking_is_a_sign_of_life_and_never_text(layout, size):
    text = layout.replace("ANSWER", ANSWER)
    whole, heard = streamed(text, size)
    assert whole == without_thinking(text) == ANSWER
    assert "".join(heard.deltas) == ANSWER
    assert heard.calls.count("alive") + len(heard.deltas) == len(range(0, len(text), size))


@pytest.mark.parametrize("layout", LEADING)
def test_thinking_is_no_part_of_a_redraft(layout):
    text = layout.replace("ANSWER", f"{ANSWER}\n=== RESPONSES ===\nO1: fixed")
    assert read(text, "redraft", ids=["O1"], draft="A plan.").draft == ANSWER


def test_a_block_may_end_with_the_other_spelling():
    assert streamed("<think>secret</thinking>said", 4)[0] == "said"


@pytest.mark.parametrize(
    "layout",
    [
        "secret\n</thought>\n\nANSWER",
        "secret</seed:think>ANSWER",
        "secret<|END_THINKING|><|START_RESPONSE|>ANSWER<|END_RESPONSE|>",
        "<|START_THINKING|>secret<|END_THINKING|><|START_TEXT|>ANSWER<|END_TEXT|>",
        "<|begin_of_thought|>secret<|end_of_thought|>\n<|begin_of_solution|>\nANSWER\n<|end_of_solution|>\n",
        "<|start|>assistant<|channel|>analysis<|message|>secret<|end|>"
        "<|start|>assistant<|channel|>final<|message|>ANSWER<|return|>",
    ],
)
def test_a_prefilled_opener_and_marks_round_the_answer(layout):
    assert without_thinking(layout.replace("ANSWER", ANSWER)) == ANSWER


@pytest.mark.parametrize("marks", MARKS, ids=lambda marks: marks.opener)
def test_thinking_alone_is_no_answer(marks):
    assert without_thinking(f'{marks.opener}\nMaybe {{"position": "A"}}') == ""
    assert without_thinking(f'{marks.opener}\nMaybe {{"position": "A"}}{marks.closer}\n') == ""


@pytest.mark.parametrize("marks", MARKS, ids=lambda marks: marks.opener)
@pytest.mark.parametrize(
    "layout",
    [
        "Models open with `OPEN` and close with `CLOSE`.",
        "The OPEN mark opens it, and the CLOSE mark closes it.",
        "A lone CLOSE also ends it.",
        "An example:\n\n```\nOPEN\nhmm\nCLOSE\n```\n\nEnd.",
        "It wrote:\n\n> OPENHmm.CLOSE\n\nEnd.",
        '{"quote": "OPENHmm.CLOSE", "position": "B"}',
        '<?xml version="1.0"?>\n<log>\n  OPEN\n    Hmm.\n  CLOSE\n  <done/>\n</log>',
        "<!DOCTYPE html>\n<html><body>\nOPENHmm.CLOSE\n</body></html>",
    ],
)
def test_a_mark_that_is_mentioned_or_part_of_a_document_is_text(marks, layout):
    text = layout.replace("OPEN", marks.opener).replace("CLOSE", marks.closer)
    assert without_thinking(text) == streamed(text, 2)[0] == text
    assert without_thinking(f"<think>secret</think>\n{text}") == text


@pytest.mark.parametrize(
    "text",
    [
        "<reasoning>\n  <step>One.</step>\n</reasoning>\n=== RESPONSES ===\nO1: fixed",
        "<reasoning>Because.</reasoning>\n<answer>42</answer>",
        '<thought id="1">\nHmm.\n</thought>\n',
        '<log>\n<thinking id="1">Hmm.</thinking>\n</log>',
        "Answer in this form:\n<reasoning>\nWhy.\n</reasoning>\n<thought>\nHmm.\n</thought>\nThanks.",
        "<reasoning> opens the block, and </reasoning> closes it.",
        "<thought> is the element to use.",
        "[THINK](https://example.com) is a campaign.",
        "[think]\nbudget = 3",
        "# Lesson\n\n[THINK] What do you see?",
    ],
)
def test_ordinary_marks_in_a_draft_are_text(text):
    assert without_thinking(text) == streamed(text, 2)[0] == text


@pytest.mark.parametrize("page", ["<!DOCTYPE html>\n<p>Hi</p>", "<html><p>Hi</p></html>", "<?xml ?><a/>"])
def test_thinking_before_a_document_is_taken_out(page):
    assert without_thinking(f"<thought>secret</thought>\n{page}") == page


async def test_thinking_never_reaches_a_refined_draft_or_its_critic(stage):
    stage.play({"draft": f"[THINK]xyzzy[/THINK]{ANSWER}"})
    result = await moot.refine("Write a plan.", models=stage.models())
    assert result.conclusion == ANSWER
    assert not any("xyzzy" in call.user for call in stage.calls)
