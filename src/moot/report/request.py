"""What a run was asked, as Markdown, for a reader who did not ask it."""

import re
from collections.abc import Iterator

from moot.protocols import protocol_named
from moot.records.brief import Brief
from moot.report.markup import inline, paragraphs, titled
from moot.report.text import one_line, opening_of

TITLE_CHARS = 300
SHORT_TITLE_CHARS = 120
"""Of a question that is given whole further down."""

_SENTENCES = re.compile(r".{20,}(?:[.?!](?= )|[。？！])")


def title_of(question: str, width: int = TITLE_CHARS) -> str:
    """The whole question where it is a line that fits. Else its first sentences."""
    if is_whole_in_title(question, width):
        return inline(question)
    opening = one_line(opening_of(question) or question.lstrip("# ").partition("\n")[0])
    sentences = _SENTENCES.match(f"{opening} "[: SHORT_TITLE_CHARS - 1])
    return inline(f"{sentences[0] if sentences else opening} …", SHORT_TITLE_CHARS)


def is_whole_in_title(question: str, width: int = TITLE_CHARS) -> bool:
    return len(one_line(question)) <= width and "\n" not in question


def dateline(brief: Brief) -> str:
    day, _, time = brief.created_at.partition("T")
    return f"*moot {brief.kind}, {day} {time[:5]} UTC*"


def as_markdown(brief: Brief) -> Iterator[str]:
    """Nothing where the title says it all."""
    noun = protocol_named(brief.kind).subject.label
    texts = {noun: "" if is_whole_in_title(brief.question) else brief.question, "Context": brief.context}
    blocks = [f"**{label}:**\n\n{paragraphs(text)}" for label, text in texts.items() if text]
    lists = {
        "Earlier tasks, which still hold": brief.earlier_tasks,
        "Options": brief.options,
        "Criteria": brief.criteria,
    }
    blocks += [titled(label, items) for label, items in lists.items() if items]
    if blocks:
        yield from ("## What was asked", *blocks)
