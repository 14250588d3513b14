"""A model's Markdown as HTML. Emphasis, lists, tables and code are laid out; all else stays text."""

import re
from functools import cache

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from moot.report.request import title_of
from moot.report.text import one_line, plain
from moot.report.tokens import CELL_BREAK, blocks_in, spans_in

TITLE_CHARS = 200
_TAGS = {
    "p", "br", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li", "h4", "h5",
    "table", "thead", "tbody", "tr", "th", "td",
}  # fmt: skip
_MAY_HAVE_SPANS = re.compile(r"[`*]|\b_")
_BOLD_LINE = {"heading_open": "<p><strong>", "heading_close": "</strong></p>\n"}


def prose(text: str, *, headings: bool = False) -> Markup:
    """A heading becomes a bold line, so that a model cannot pass for the page.

    A draft, which is shown in a frame, keeps its `headings`, below the page's own.
    """
    tokens = blocks_in(text)
    for at, token in enumerate(tokens):
        if token.type in _BOLD_LINE and headings:
            token.tag = "h4" if token.tag == "h1" else "h5"
        elif token.type in _BOLD_LINE:
            token.type, token.content = "html_block", _BOLD_LINE[token.type]
        elif token.type == "hr":  # A live rule would pass for the end of a section.
            token.type, token.content = "html_block", "<p>---</p>\n"
        elif token.type == "inline":
            token.children = spans_in(token.content, _parser())
            if tokens[at - 1].tag in ("th", "td"):
                _break_lines(token.children)
    return _html(tokens)


def _break_lines(cell: list[Token]) -> None:
    """The stylesheet shows the newline."""
    for span in cell:
        if span.type == "text":
            span.content = CELL_BREAK.sub("\n", span.content)


def phrase(text: str) -> Markup:
    """One line, with its emphasis and code."""
    if not _MAY_HAVE_SPANS.search(text):
        return escape(plain(text))
    return _html([Token("inline", "", 0, children=spans_in(one_line(text)))])


def title(question: str) -> Markup:
    """As the Markdown report has it."""
    return _html([Token("inline", "", 0, children=spans_in(title_of(question, TITLE_CHARS), _parser()))])


def words(text: str) -> Markup:
    """For what is usually a sentence, where a leading "1." or ">" starts no block."""
    return prose(text) if "\n" in text.strip() else phrase(text)


@cache
def _parser() -> MarkdownIt:
    """For spans. With no rule for HTML, links or images, their source is escaped like any other text."""
    return MarkdownIt("zero", {"breaks": True}).enable(["backticks", "emphasis", "escape", "newline"])


def _html(tokens: list[Token]) -> Markup:
    html = _parser().renderer.render(tokens, _parser().options, {})
    return Markup(nh3.clean(html, tags=_TAGS, attributes={"*": set(), "ol": {"start"}}))
