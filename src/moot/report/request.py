"""What a run was asked, as Markdown, for a reader who did not ask it."""

import re
from collections.abc import Iterator

from moot.protocols import protocol_named
from moot.records.brief import Brief
from moot.report.markup import inline, paragraphs, titled
from moot.report.text import one_line, opening_of
from moot.report.tokens import blocks_in

TITLE_CHARS = 300
SHORT_TITLE_CHARS = 120
"""Of a question that is given whole further down."""

_SENTENCES = re.compile(r".{20,}(?:[.?!](?= )|[。？！])")


def title_of(question: str, width: int = TITLE_CHARS) -> str:
    """The whole question where it is a line that fits. Else its first sentences."""
    if _is_whole_in_title(question, width):
        return inline(question)
    opening = one_line(opening_of(question) or question.lstrip("# ").partition("\n")[0])
    if opening == one_line(question) and len(opening) <= SHORT_TITLE_CHARS:
        return inline(opening)
    if opening.endswith(",") or opening.startswith(("```", "~~~")):  # A greeting, or code.
        opening = one_line(_first_prose(question)) or opening
    sentences = _SENTENCES.match(f"{opening} "[: SHORT_TITLE_CHARS - 1])
    return inline(f"{sentences[0] if sentences else opening} …", SHORT_TITLE_CHARS)


def _first_prose(text: str) -> str:
    said = (token.content for token in blocks_in(text) if token.type == "inline" and token.level == 1)
    return next((each for each in said if not each.endswith(",")), "")


def _is_whole_in_title(question: str, width: int = TITLE_CHARS) -> bool:
    return len(one_line(question)) <= width and "\n" not in question


def as_markdown(brief: Brief) -> Iterator[str]:
    day, _, time = brief.created_at.partition("T")
    yield "## What was asked"
    yield f"**Date:** {day} {time[:5]} UTC"
    if not _is_whole_in_title(brief.question):
        yield f"**{protocol_named(brief.kind).subject.label}:**\n\n{paragraphs(brief.question)}"
    yield brief.context and f"**Context:**\n\n{paragraphs(brief.context)}"
    yield earlier_tasks(brief)
    yield titled("Options", brief.options)
    yield titled("Criteria", brief.criteria)


def earlier_tasks(brief: Brief) -> str:
    return titled("Earlier tasks, which still hold", brief.earlier_tasks)
