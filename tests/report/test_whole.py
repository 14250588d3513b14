"""An export holds all that was asked, as it was laid out, and claims no more than the run earned."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from moot.api.history import result_so_far
from moot.mcp.summary import summary_of
from moot.records.errors import UsageError
from moot.records.objections import Objection
from moot.records.result import Audit
from moot.report.exports import FORMATS, format_for
from moot.report.markdown import render_result
from moot.report.objections import claim_of
from moot.store.history import History
from tests.report.realistic import CODE, CONTEXT, CPP, CRITERIA, OPTIONS, QUESTION, TABLE, run_of
from tests.support.decisions import NO_EMBEDDINGS, debate, dossier, open_runs
from tests.support.vendor_server import Fail

VIEWER = MarkdownIt("commonmark").enable("table")


def code_in(markdown):
    return [(token.info, token.content) for token in VIEWER.parse(markdown) if token.type == "fence"]


@pytest.mark.parametrize("kind", ["debate", "review", "refine", "challenge"])
async def test_an_export_holds_the_request_and_keeps_its_layout(stage, write_config, kind):
    write_config(NO_EMBEDDINGS)
    record = dossier(await run_of(stage, kind))
    options, date = OPTIONS * (kind == "debate"), record.result.created_at[:10]
    data = json.loads(FORMATS["json"].render(record))
    asked = [data[key] for key in ("question", "context", "criteria", "options")]
    assert asked == [QUESTION, CONTEXT, CRITERIA, options] and data["createdAt"].startswith(date)

    words = [*QUESTION.split("\n\n")[::3], "nobody on call", "one replica", *CRITERIA, *options]
    page = html.unescape(FORMATS["html"].render(record))
    assert all(each in page for each in [*words, "row = db.one(NEXT)", date[:4]])
    for name in ("md", "adr"):
        source = FORMATS[name].render(record)
        assert all(each in source for each in [*words, CONTEXT, date]), name
        assert ("", f"{CODE}\n") in code_in(source)
        shown = VIEWER.render(source)
        prose = re.sub(r"<pre>.*?</pre>", "", shown, flags=re.S)
        assert not any(mark in prose for mark in ("|", "```", "std::", "- on")), name
        # Each reply that is shown has one of each.
        blocks = code_in(source).count(("c++", CPP.removeprefix("```c++\n").removesuffix("```")))
        assert blocks == prose.count(">9 h</td>") == len(re.findall(r"index\s+<ul>\s+<li>on ", prose))
        assert blocks or (kind, name) == ("refine", "adr")


async def test_a_question_may_open_with_indented_code(stage):
    result = await debate(
        stage, question="\n    if a:\n        b()\n\nIs it safe?\n", context="\n    Two\n    of us"
    )
    record = dossier(result)
    assert ("", "if a:\n    b()\n") in code_in(FORMATS["md"].render(record))
    assert record.brief.context.startswith("Two")


@pytest.mark.parametrize(
    ("title", "text", "claim"),
    [
        ("It leaks", f"It leaks. See:\n\n{TABLE}", ("It leaks.", f"See:\n\n{TABLE}")),
        ("It leaks", f"It\nleaks\n{CPP}", ("It leaks", CPP)),
        ("It leaks: - a", "It leaks:\n- a", ("", "It leaks:\n- a")),
    ],
)
def test_a_title_is_taken_from_a_text_without_flattening_the_rest(title, text, claim):
    assert (
        claim_of(Objection(id="O1", by="a", against=None, round=1, severity="low", title=title, text=text))
        == claim
    )


async def test_only_an_earned_choice_is_bold(stage):
    upheld = dossier(await debate(stage))
    rejected = dossier(await debate(stage, {"audit": {"verdict": "rejected"}}))
    partial = dossier(await debate(stage, {"audit": Fail(401)}))
    unfinished = replace(upheld, result=replace(upheld.result, status="interrupted", audit=Audit()))
    for record in (upheld, rejected, partial, unfinished):
        for result in (
            record.result,
            replace(record.result, courses=[]),
        ):  # The second is as 0.1.0 stored it.
            earned = record is upheld
            markdown, adr = (FORMATS[name].render(replace(record, result=result)) for name in ("md", "adr"))
            for text in (markdown, render_result(result), "\n".join(summary_of(result))):
                assert ("Choice: Postgres" in text, "Leading: Postgres" in text) == (earned, not earned)
            assert ("Chosen option" in adr) == earned
            assert bool(re.search(r"^\*\*(Nothing|This is no|The run did not)", markdown, re.M)) != earned


async def test_an_unfinished_run_gives_no_reasons_for_a_conclusion_that_it_lacks(stage):
    record = dossier(await debate(stage))
    unfinished = replace(record, result=result_so_far(open_runs(), record.result.id, "interrupted"))
    for name in ("md", "adr"):
        assert "It is simple." in FORMATS[name].render(record)
        assert "It is simple." not in FORMATS[name].render(unfinished)


@pytest.mark.parametrize(("link", "evidence"), [("plan.md", "plan.md"), ("current", "current/plan.md")])
async def test_a_run_is_stale_once_a_link_to_its_evidence_points_elsewhere(stage, link, evidence):
    def point_at(version):
        Path(version).mkdir()
        Path(version, "plan.md").write_text(f"The plan, {version}.")
        Path(link).unlink(missing_ok=True)
        Path(link).symlink_to(f"{version}/plan.md" if link == evidence else version)

    point_at("v1")
    result = await debate(stage, files=[evidence])
    assert "Stale" not in FORMATS["md"].render(dossier(result))
    point_at("v2")
    assert f"since the seats read it: {evidence}" in FORMATS["md"].render(dossier(result))


async def test_an_adr_says_first_that_it_is_stale_or_turned_out_wrong(stage):
    Path("load.md").write_text("Forty jobs a day.")
    result = await debate(stage, files=["load.md"])
    Path("load.md").write_text("Forty thousand.")
    History(open_runs()).record_outcome(result.id, "wrong", "Three outages.")

    top = FORMATS["adr"].render(dossier(result)).partition("\n## ")[0]

    assert "**Stale.**" in top and "**Outcome: wrong.** Three outages." in top


@pytest.mark.parametrize("name", ["plan.pdf", "Plan.DOCX"])
def test_markdown_is_not_passed_off_as_a_document(name):
    with pytest.raises(UsageError, match=r"ends in \.html"):
        format_for("debate", None, name)
    assert format_for("debate", "md", name).title == "Markdown"
