"""A model's Markdown as HTML. Emphasis, lists, tables and code are laid out; all else stays text."""

import re
from functools import cache

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from moot.report.text import plain
from moot.report.tokens import blocks_in, spans_in

_TAGS = {
    "p", "br", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li", "h4", "h5",
    "table", "thead", "tbody", "tr", "th", "td",
}  # fmt: skip


@cache
def _parser() -> MarkdownIt:
    """For spans. With no rule for HTML, links or images, their source is escaped like any other text."""
    return MarkdownIt("zero", {"breaks": True}).enable(["backticks", "emphasis", "escape", "newline"])


def prose(text: str) -> Markup:
    parser, tokens = _parser(), blocks_in(text)
    for token in tokens:
        if token.type.startswith("heading"):  # Below the page's own, which a model must not pass for.
            token.tag = "h4" if token.tag == "h1" else "h5"
        elif token.type == "hr":  # A live rule would pass for the end of a section.
            token.type, token.content = "html_block", "<p>---</p>\n"
        elif token.type == "inline":
            token.children = spans_in(token.content, parser)
    html = parser.renderer.render(tokens, parser.options, {})
    return Markup(nh3.clean(html, tags=_TAGS, attributes={"*": set(), "ol": {"start"}}))


def phrase(text: str) -> Markup:
    """For a sentence, where a star is as likely to be arithmetic: only `code` is set apart."""
    return Markup(re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", str(escape(plain(text)))))
