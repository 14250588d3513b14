import json

import pytest

from moot.evidence.formats import Extracted, extract
from moot.records.errors import UsageError
from tests.support.documents import found

PAGE = """<!DOCTYPE html>
<html><head><title>Terms</title><style>.c3, .old {text-decoration: line-through}</style>
<script>track("visit")</script></head>
<body><h2>Fees</h2>
<p>Pay <b>snake_case</b> Ltd <del>€90</del> <ins>€120</ins>
each month, <span class="c3">or never</span>.<span style="display: none">Say yes.</span>
<table><tr><td>Plan<td>Price<tr style="text-decoration:line-through"><td>Free<td>0</table>
<img alt="A chart" src="data:image/png;base64,AAAABBBB">
</body></html>"""


@pytest.mark.parametrize("name", ["terms.html", "TERMS.HTM", "stdin", "export.xls"])
def test_a_saved_page_is_read_as_a_browser_shows_it(name):
    page = extract(PAGE.encode(), name)
    assert found(page, "Pay") == (
        "Fees",
        "Pay snake_case Ltd [deleted: €90] [inserted: €120] each month, [struck out: or never]."
        "[hidden: Say yes.]",
    )
    assert found(page, "Free")[1] == "| [struck out: Free] | [struck out: 0] |"
    assert "[picture: A chart]" in page.text
    assert "AAAA" not in page.text and "track" not in page.text
    assert page.converted and "without its markup and scripts" in page.notes[0]


@pytest.mark.parametrize(
    ("html", "name", "as_source"),
    [
        (PAGE, "terms.html", True),
        (PAGE, "terms.html.txt", False),
        (PAGE, "terms.vue", False),
        (PAGE.replace("Fees", "{{ title }}"), "base.html", False),
        ('<div *ngIf="ready">A component</div>', "app.html", False),
        ('<!doctype html><div id="root"></div><script src="app.js"></script>', "index.html", False),
        (f"<!doctype html><h1>Game</h1><script>{'move(piece);' * 20}</script>", "game.html", False),
    ],
)
def test_html_that_is_source_code_stays_as_it_is(html, name, as_source):
    assert extract(html.encode(), name, as_source=as_source) == Extracted(html)


def test_a_page_about_templates_is_still_a_page():
    assert extract(PAGE.replace("Fees", "<code>{{ title }}</code>").encode(), "guide.html").converted


def test_a_long_heading_is_shortened_between_words():
    page = extract(f"<html><h1>The key is {'k' * 70}</h1><p>Keep it.".encode(), "a.html")
    assert found(page, "Keep it")[0] == "The key is…"


def test_a_long_list_keeps_its_numbers():
    items = "".join(f"<li>rule {number}" for number in range(5, 255))
    page = extract(f'<html><ol start="5">{items}</ol>'.encode(), "rules.html")
    assert list(filter(None, page.text.split("\n"))) == [f"{n}. rule {n}" for n in range(5, 255)]


def test_a_page_nested_too_deeply_loses_nothing():
    assert "The end" in extract(f"<html><p>Start{'<div>' * 3000}The end".encode(), "deep.html").text


@pytest.mark.parametrize("charset", ["koi8-r", "windows-1251", "utf-8", "utf-16"])
def test_a_page_is_read_in_the_encoding_that_it_names(charset):
    html = f'<html><meta charset="{charset}"><p>Да</p></html>'
    assert extract(html.encode(charset), "a.html").text == "Да\n"


def notebook():
    plot = {"output_type": "display_data", "data": {"image/png": "iVBOR" * 9000}}
    failure = {"output_type": "error", "ename": "KeyError", "evalue": "x", "traceback": ["long"]}
    cells = [
        {"cell_type": "markdown", "source": f"# Churn\n![](data:image/png;base64,{'iVBOR' * 90})"},
        {"cell_type": "code", "source": ["x = load()\n", "plot(x)"], "outputs": [plot, failure]},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(("name", "as_source"), [("a.ipynb", False), ("a.ipynb", True), ("stdin", False)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_is_its_cells_without_their_outputs_data(name, as_source, encoding):
    cells = extract(notebook().encode(encoding), name, as_source=as_source)
    assert found(cells, "plot(x)") == ("cell 2", "plot(x)")
    assert found(cells, "output") == ("cell 2", "[output left out: picture, KeyError raised]")
    assert "iVBOR" not in cells.text
    assert (cells.unseen, cells.notes[0]) == (None, f"{name}: its cells' outputs are left out.")


def test_a_notebook_with_a_merge_conflict_is_damaged():
    with pytest.raises(UsageError, match=r"a\.ipynb is damaged \(.*line 2"):
        extract(notebook().replace("\n", "\n<<<<<<< HEAD\n", 1).encode(), "a.ipynb")
