"""The selectors and the Markdown, on pages saved from the real sites."""

import json
import re

import pytest

from moot.seats.browser.cdp import Connection
from moot.seats.browser.sites import load_site
from moot.seats.browser.tab import Tab
from moot.settings import Settings
from tests.support.needs import shared


@pytest.fixture
async def saved(replicas):
    """Opens a saved page, with no scripts and no network, and looks for the answer to each message."""
    connection = await Connection.open(replicas.browser.socket, 30)

    async def look(name, *openings, change=lambda html: html):
        site = replicas.gemini if name.startswith("gemini") else replicas.chatgpt
        site.saved = change(shared(f"pages/{name}.html").read_text(encoding="utf-8"))
        tab = await Tab.open(connection, load_site(site.name, Settings.load()))
        await tab.visit(site.url)
        while not (await tab.look()).loaded:
            pass
        return [await tab.look(opening) for opening in openings]

    yield look
    await connection.aclose()


def expected(name):
    return shared(f"pages/{name}.expected.md").read_text(encoding="utf-8").split("```\n", 1)[1].strip()


def fences(markdown):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)\n```$", markdown)


async def test_chatgpts_formatting(saved):
    (view,) = await saved("chatgpt-formatting-2026-07", "Reply with a short")
    assert view.composer and view.finished
    assert not (view.signed_out or view.bot_check or view.rate_limit or view.failed or view.generating)
    (python, program), (label, data) = fences(view.answer)
    assert (python, label, len(program.splitlines())) == ("python", "json", 7)
    assert list(json.loads(data)) == ["factory"]
    for shape in (r"^## ", r"^- .*\n  - ", r"^2\. ", r"^\| --- \| --- \| --- \|$", r"^> ", r"\$E = mc\^2\$"):
        assert re.search(shape, view.answer, re.MULTILINE)
    assert re.search(r"\n\$\$\n\\sum_.*\n\$\$\Z", view.answer)


async def test_every_line_of_long_code(saved):
    (view,) = await saved("chatgpt-longcode-2026-07", "Output one fenced")
    assert fences(view.answer) == [("python", "\n".join(f"x_{n:03} = {n:03}" for n in range(1, 161)))]


async def test_each_message_of_a_long_spanish_page_gets_its_own_answer(saved):
    views = await saved("chatgpt-real-capture", "Yes You can point", "History file and", "Many Smaller")
    assert all(view.finished for view in views) and len({view.answer for view in views}) == 3
    assert [label for label, _ in fences(views[0].answer)] == ["bash", "bash"]
    assert not any("Copiar" in view.answer for view in views)


async def test_citation_chips_are_dropped_and_nothing_else(saved):
    (view,) = await saved("defuddle-chatgpt-citations", "How do I choose")
    wanted = expected("defuddle-chatgpt-citations").split("**ChatGPT said**")[1].split("\n[^1]:")[0]
    assert re.findall(r"\w+", view.answer) == re.findall(r"\w+", re.sub(r"\[\^\d\]", "", wanted))


async def test_a_code_editor_matches_the_expected_markdown(saved):
    turn = '<p data-message-author-role="user">Ask</p><main data-response-body>'  # The file is a bare answer.
    (view,) = await saved(
        "defuddle-chatgpt-codemirror", "Ask", change=lambda html: html.replace("<main>", turn)
    )
    # The expected file demotes the heading, and folds the two blank lines that the page has in the code.
    wanted = expected("defuddle-chatgpt-codemirror").removeprefix("#").replace("\n\nfor", "\n\n\nfor")
    assert view.answer == wanted


async def test_geminis_tex_lists_and_canvas(saved):
    first, second, third = await saved(
        "gemini-real-capture-2026-07", "How does", "Why does", "Give me the HTML"
    )
    assert first.finished and first.answer.startswith("Lift is generated through two ")
    assert r"$KE = \\frac{1}{2}mv^2$" in second.answer  # The file's own attribute has the backslash twice.
    assert re.search(r"(?m)^- \*\*Palette:\*\*.*\n  - ", third.answer)
    assert [view.side_panel for view in (first, second, third)] == [False, False, True]


async def test_geminis_code_and_tables(saved):
    (view,) = await saved("gemini-table-2026-07", "Make a markdown table")
    assert view.composer and view.finished and not (view.signed_out or view.failed or view.generating)
    ((label, program),) = fences(view.answer)
    assert label == "python" and compile(program, "answer", "exec")
    assert re.findall(r"(?m)^\|(?: --- \|)+$", view.answer) == ["| --- | --- | --- | --- |", "| --- | --- |"]
