from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.report.markup import inline, paragraphs, table

PIECES = [
    "`",
    "```",
    "\\",
    "<b>",
    "<",
    "http://x.y>",
    "1@x.y>",
    "![a]",
    "(u)",
    "[a]",
    ": u",
    "**",
    "|",
    "#",
    "\n",
    " ",
    "a",
    "~~~",
    "&lt;",
    "- ",
    "1. ",
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
ACTIVE = {"html_inline", "html_block", "link_open", "image"}


def kinds(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return {token.type for block in blocks for token in [block, *(block.children or ())]}


@settings(max_examples=1500)
@given(HOSTILE, HOSTILE)
def test_other_peoples_text_never_becomes_html_a_link_or_an_image(first, second):
    for markdown in (
        f"- {inline(first)}: {inline(second)}",
        paragraphs(first),
        table(["A", "B"], [[first, second]]),
    ):
        assert not kinds(markdown) & ACTIVE, markdown


@settings(max_examples=500)
@given(HOSTILE)
def test_it_cannot_swallow_what_follows(text):
    assert "hr" in kinds(f"{paragraphs(text)}\n\n***")


def test_code_and_bold_stay_readable():
    assert inline("Use `a<b>` **now**, if 2**3 < 9") == r"Use `a<b>` **now**, if 2\*\*3 < 9"
