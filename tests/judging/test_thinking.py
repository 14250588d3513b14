"""Thinking is told from the answer in the same way, whole or in pieces."""

import pytest

from moot.judging.reading import without_thinking
from moot.seats.streaming import StreamedReply
from tests.support.listener import Heard

ANSWER = "# Plan\n\nUse Postgres."
LEADING = [
    "<think>secret</think>\n\nANSWER",
    "\ufeff\n<THINKING>secret</THINKING>ANSWER",
    "<think>secret</think> <think> more secret</think>ANSWER",
    "<think>a secret about </thinking> tags </think>ANSWER",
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


def test_a_block_may_end_with_the_other_spelling():
    assert streamed("<think>secret</thinking>said", 4)[0] == "said"
