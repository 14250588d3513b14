import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.cli.pretty import print_pretty
from moot.report.markup import bullets, inline, paragraphs, table
from moot.report.prose import prose
from moot.report.request import title_of
from moot.report.text import after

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
    "*",
    "> ",
    "\n\n",
    "    ",
    "\n-|-\n",
    "`<b>`",
    "=",
    "_",
    "：",
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
ACTIVE = {"html_inline", "html_block", "link_open", "image", "heading_open"}


def kinds(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return {token.type for block in blocks for token in [block, *(block.children or ())]}


@settings(max_examples=1500)
@given(HOSTILE, HOSTILE)
def test_other_peoples_text_never_becomes_html_a_link_or_an_image(first, second):
    for markdown in (
        f"- {inline(first)}: {inline(second)}",
        paragraphs(first),
        bullets([after(f"{first}:", second), first]),
        after(f"**{inline(first)}**:", paragraphs(second)),
        table(["A", "B"], [[first, second]]),
    ):
        assert not kinds(markdown) & ACTIVE, markdown


@settings(max_examples=500)
@given(HOSTILE)
def test_it_cannot_swallow_what_follows(text):
    assert "hr" in kinds(f"{paragraphs(text)}\n\n***")
    last_item = MarkdownIt("commonmark").enable("table").parse(bullets([text, "ours"]))[-4]
    assert (last_item.content, last_item.level) == ("ours", 3)


def test_code_and_bold_stay_readable():
    assert inline("Use `a<b>` **now**, if 2**3 < 9") == r"Use `a<b>` **now**, if 2\*\*3 < 9"


@pytest.mark.parametrize(
    "text",
    [
        "| Option | Cost |\n| :--- | ---: |\n| `a\\|b` | **5** |",
        "- One\n  - Nested *well*\n    1. Deep\n    2. Deeper\n- Two",
        "3. Run:\n\n   ```sh\n   make <all>\n   ```\n\n4. Wait.",
        "```c++\nstd::vector<int> a;\n\n  # b\n```",
        "````md\n```\ninner\n```\n````",
        "> Quoted\n>\n> - point",
        "A line\nand `` a`b `` the next",
    ],
)
def test_layout_survives_as_it_was_written(text):
    assert paragraphs(text) == text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("# Plan\nGo.\n===", "**Plan**\n\nGo.\n\\==="),
        ("~~~c#\nopen", "```c#\nopen\n```"),
        ("    a = 1\n      b", "```\na = 1\n  b\n```"),
        ("Why?\n\ndef f():\n    a\n\n    b", "Why?\n\n```\ndef f():\n    a\n\n    b\n```"),
        ("a|b\n-|-\n1|2|3", "```\na|b\n-|-\n1|2|3\n```"),
        ("__init__ in src/*.py or lib/*.js", r"\_\_init__ in src/\*.py or lib/\*.js"),
    ],
)
def test_what_cannot_stay_as_it_is_loses_no_text(text, written):
    assert paragraphs(text) == written


def test_deep_nesting_hides_nothing():
    text = "- " * 30 + "deep"
    for markdown in (paragraphs(text), f"- {inline(text)}", bullets(["- " * 7 + "> deep\nx"])):
        html = MarkdownIt("commonmark").render(f"{markdown}\n\nafter")
        assert "deep" in html and "after" in html
    assert "deep" in prose(text)


@pytest.mark.parametrize(
    "globs",
    [
        "in **/*.py, “b” in **/*.py",
        "in *.py, “b” in src/*.js",
        "**/a/** or **/b/**",
        "*.md and docs/*",
        "**/*",
    ],
)
def test_globs_are_not_emphasis(globs):
    assert MarkdownIt().renderInline(inline(f"**See** {globs}")) == f"<strong>See</strong> {globs}"
    assert inline("**/api/users** and **.env**") == "**/api/users** and **.env**"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Why?\n\n    a = 1\n      b", "<pre><code>a = 1\n  b\n</code></pre>"),
        ("def f():\n    a < b", "<pre><code>def f():\n    a &lt; b\n</code></pre>"),
        ("a|b\n-|-\n1|2|3", "1|2|3"),
        ("2*3*4 in src/*.py or lib/*.js", "<p>2*3*4 in src/*.py or lib/*.js</p>"),
        ("One\n**two**\n\n***", "<p>One<br>\n<strong>two</strong></p>\n<p>---</p>"),
        ("**注意：**これは**「重要」**です", "<strong>注意：</strong>これは<strong>「重要」</strong>です"),
        ("`**注意：**`", "<code>**注意：**</code>"),
        ("_Only if_ __init__, _repr_html_ and a_b_", "<em>Only if</em> __init__, _repr_html_ and a_b_"),
        ("__Only if__ __init__ and __main__", "<strong>Only if</strong> __init__ and __main__"),
        ("a|b\n-|-\n1<br>2|`<br>`", "<td>1\n2</td>\n<td><code>&lt;br&gt;</code></td>"),
    ],
)
def test_html_loses_no_more_than_markdown_does(text, html):
    assert html in prose(text)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("Ship it? " * 30 + "Now?", "Ship it? " * 30 + "Now?"),
        ("Is this queue safe enough? " + "word " * 80, "Is this queue safe enough? …"),
        ("Is this safe?\n```\nrm -rf /\n```", "Is this safe? …"),
        ("# The plan\n\nGo.", "The plan …"),
        ("Postgres or Kafka?\nWe must decide by Friday.", "Postgres or Kafka? We must decide by Friday."),
        ("x" * 301, "x" * 119 + "…"),
    ],
)
def test_a_title_is_the_whole_question_or_plainly_its_start(question, title):
    assert title_of(question) == title


@pytest.mark.parametrize(
    "text",
    [
        "**Option A**  \nCheap.  \n**Option B**",
        "- One  \n  and more",
        "**read**/**write** or **Postgres**/Kafka, non-**blocking** [**sic**]",
        "**注意：**これは _only_",
    ],
)
def test_a_models_line_breaks_and_bold_words_are_kept(text):
    assert paragraphs(text) == text


@pytest.mark.parametrize("opening", ["Hi team,", "```py\nrun()\n```"])
def test_a_title_is_not_a_greeting_or_a_fence(opening):
    assert title_of(f"{opening}\n\nShould we move?") == "Should we move? …"


def test_a_break_stays_live_only_in_a_cell_of_a_models_table(capsys):
    written = paragraphs("x<br>y\n\na|b\n-|-\none<br/>two\\<br><b>|`<br>`")
    assert written.startswith(r"x\<br>y") and written.endswith(r"| one<br>two\\<br>\<b> | `<br>` |")
    print_pretty(written)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[-3:] == [["one", "<br>"], ["two\\"], ["<b>"]]
