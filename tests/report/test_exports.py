import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import moot
from moot.memory.decisions import is_marked
from moot.records.turn import Turn
from moot.report.adr import render_adr
from moot.report.draft_rows import changes_between
from moot.report.exports import FORMATS, format_of_file
from moot.report.html import render_html
from moot.report.layout import timeline_of
from moot.report.markdown import render_result
from moot.report.movement import picture_of
from moot.report.prose import phrase, prose
from moot.report.sarif import sarif_of
from moot.store.history import History
from tests.report.reviews import CONFIRM, UNSURE, rulings
from tests.support.cast import NITPICKS, ONE_COURSE, respond
from tests.support.decisions import (
    HOSTILE,
    HOSTILE_LINES,
    HOSTILE_NAME,
    KAFKA,
    NO_EMBEDDINGS,
    SCRIPT,
    SPLIT,
    WON_OVER,
    debate,
    dossier,
    hostile_runs,
    open_runs,
)
from tests.support.vendor_server import Fail


async def test_hostile_text_stays_text_in_every_format(stage, write_config):
    write_config(NO_EMBEDDINGS)
    for result in await hostile_runs(stage):
        History(open_runs()).record_outcome(result.id, "wrong", HOSTILE_LINES)
        record = dossier(result)
        for name in ("md", "adr"):
            source = FORMATS[name].render(record)
            html = MarkdownIt("commonmark").enable("table").render(source)
            assert not re.search(r"<(script|img|iframe|a|/textarea)\b", html), (result.kind, name)
            assert html.count("<h1>") == 1 and "&lt;script&gt;" in html and "\x1b" not in source
        assert not re.search(r"<(script|img|iframe|link)\b|url\(|@import", render_html(record))
        data = json.loads(FORMATS["json"].render(record))
        assert (data["outcomeNote"], data["changedFiles"]) == (HOSTILE_LINES, [HOSTILE_NAME])
        if result.kind == "review":
            finding, _unfound_but_raised_by_both = sarif_of(record)["runs"][0]["results"]
            uri = finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            assert re.fullmatch(r"[\w.%]+", uri) and unquote(uri) == HOSTILE_NAME
            text = finding["message"]["text"]
            assert SCRIPT in text and "](" not in text and "{{{{ 7 * 7 }}}}" in text


@given(
    st.lists(st.sampled_from([*HOSTILE.split(" "), *"`*_|\\\n#>-[]()", "```", "\n\n", "|-|\n"])).map("".join)
)
def test_no_markdown_makes_a_tag_of_its_own_choosing(text):
    harmless = r"</?(p|br|em|strong|code|pre|blockquote|ul|li|h4|h5|table|thead|tbody|tr|th|td)>"
    assert "<" not in re.sub(harmless, "", prose(text) + phrase(text))


def test_prose_lays_out_markdown_but_not_names_with_underscores():
    assert prose("**Mend** __init__\n\n- `a<b`") == (
        "<p><strong>Mend</strong> __init__</p>\n<ul>\n<li><code>a&lt;b</code></li>\n</ul>\n"
    )


async def test_an_adr_has_the_headings_of_madr(stage):
    chair = {
        "position": "Postgres",
        "conclusion": "Use it.",
        "rationale": ["Simple."],
        "remainingRisks": ["Bloat."],
    }
    result = await debate(stage, WON_OVER | {"conclude": chair}, context="Three of us.", criteria=["Upkeep"])
    adr = render_adr(dossier(result))
    assert adr.startswith(
        f'---\nstatus: proposed\ndate: {result.created_at[:10]}\nconsulted: ["a", "b"]\n---\n'
    )
    assert re.findall("^## (.*)", adr, re.MULTILINE) == [
        "Context and Problem Statement", "Decision Drivers", "Considered Options", "Decision Outcome",
        "Pros and Cons of the Options", "More Information",
    ]  # fmt: skip
    assert 'Chosen option: "Postgres"' in adr and "* Good, because: Simple.\n* Bad, because: Bloat." in adr
    assert "Bad, says a (high, accepted): We never replay." in adr.partition("### Kafka")[2]


@pytest.mark.parametrize(
    "lines", [{"audit": {"verdict": "rejected"}}, {"audit": Fail(401)}, {"answer": Fail(401)}]
)
async def test_an_adr_claims_no_decision_that_was_not_upheld(stage, lines):
    adr = render_adr(dossier(await debate(stage, lines)))
    assert "Nothing was decided" in adr and "Chosen option" not in adr


async def test_sarif_holds_the_survivors_with_their_lines(stage):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    Path("my app.py").write_text("a = 1\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    Path("my app.py").write_text("a = 1\nb = a / 0\nprint(b)\n")
    points = [
        {"severity": "high", "quote": "b = a / 0", "text": "It divides by zero."},
        {"severity": "low", "text": "There is no test."},
        {"severity": "high", "quote": "eval(user_input)", "text": "It calls eval."},
    ]
    quote = "a = 1\nb = a / 0\nprint(b)"
    refuted = {"objections": [{"severity": "high", "quote": "print(b)", "text": "Printing is slow."}]}
    verdicts = zip(points, [CONFIRM, CONFIRM, UNSURE], strict=True)
    stage.play(
        {
            ("a", "inspect"): {"objections": points},
            ("b", "inspect"): refuted,
            ("a", "examine"): lambda call: {"responses": respond(call.user, "refute", quote=quote)},
            ("b", "examine"): rulings(*verdicts),
            "defend": lambda call: {"responses": respond(call.user, "withdraw")},
        }
    )
    record = dossier(await moot.review(diff=True, models=stage.models()))
    log = sarif_of(record)
    [run] = log["runs"]
    assert (log["version"], run["invocations"][0]["executionSuccessful"]) == ("2.1.0", True)
    assert [(each["level"], each["message"]["text"]) for each in run["results"]] == [
        ("error", "It divides by zero.\n\nBasis: confirmed by another seat."),
        ("note", "There is no test.\n\nBasis: confirmed by another seat."),
    ]
    assert run["results"][0]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "my%20app.py"}, "region": {"startLine": 2}}}
    ]
    assert {each["ruleId"] for each in run["results"]} < {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    html = render_html(record)
    assert '<div class="line added"><span class="gutter">+</span><span class="text">b = a / 0<' in html
    assert str(Path.cwd()) not in html

    stage.play({"b": Fail(401)})
    [partial] = sarif_of(dossier(await moot.review(diff=True, models=stage.models())))["runs"]
    assert (partial["results"], partial["invocations"][0]["executionSuccessful"]) == ([], False)


def bands_of(result):
    return [(band.label, band.holders) for band in picture_of(dossier(result)).bands]


async def test_the_picture_agrees_with_the_score(stage):
    won = await debate(stage, WON_OVER)
    assert bands_of(won) == [("Postgres", 2), ("Kafka", 0)]
    steady, moved = picture_of(dossier(won)).trails
    assert steady.stops[0].y == steady.stops[1].y and moved.stops[1].y < moved.stops[0].y
    assert moved.stops[1].because == ["O1"]

    swapped = {("b", "answer"): KAFKA, ("a", "revise"): KAFKA, ("b", "revise"): {"position": "Postgres"}}
    assert bands_of(await debate(stage, swapped | NITPICKS, rounds=1)) == [("Kafka", 1), ("Postgres", 1)]
    reworded = {("b", "answer"): {"position": "Use PG"}, "sort": ONE_COURSE}
    assert bands_of(await debate(stage, reworded, options=None)) == [("Postgres", 2)]
    assert bands_of(await debate(stage, SPLIT | NITPICKS | {("b", "revise"): Fail(401)})) == [
        ("Postgres", 1),
        ("Kafka", 0),
    ]


def test_the_timeline_shortens_the_pause_before_a_resume():
    turn = Turn(step="answer", round=0, seat="a", started_at=1000, duration_ms=4000)
    bars = timeline_of([replace(turn, started_at=90_000), turn, replace(turn, duration_ms=2000)])
    assert [(bar.left, bar.width) for bar in bars] == [(0, 39.6), (0, 19.8), (59.4, 39.6)]


@given(*[st.lists(st.sampled_from(["one", "two", " ", "\n", ".", "東"])).map("".join)] * 2)
def test_a_diff_shows_every_line_that_came_or_went(before, after):
    rows = changes_between(before, after)
    for kind, here, there in (("removed", before, after), ("added", after, before)):
        shown = "\n".join("".join(text for text, _ in row.pieces) for row in rows if row.kind == kind)
        assert set(here.split("\n")) - {"", *there.split("\n")} <= set(shown.split("\n"))


def test_a_file_name_picks_the_format():
    names = ["a.HTML", "0001-queue.adr.md", "a.md", "a.sarif", "a.json", "notes"]
    assert [format_of_file(name).title for name in names] == [
        "HTML",
        "ADR",
        "Markdown",
        "SARIF",
        "JSON",
        "Markdown",
    ]


@pytest.mark.parametrize("name", ["md", "adr"])
async def test_a_markdown_export_ends_by_saying_that_models_wrote_it(stage, name):
    assert is_marked(FORMATS[name].render(dossier(await debate(stage))).splitlines()[-1])


async def test_an_open_debate_states_its_course_once(stage):
    result = await moot.debate("Which?", models=stage.models())
    course = result.courses[0].position
    assert f"**What to do: {course}**" in render_result(replace(result, conclusion="Go with the simpler."))
    assert "What to do" not in render_result(replace(result, conclusion=f"{course}, as it is simpler."))
    assert f"Leading: {course}" in render_result(replace(result, conclusion="Hmm.", status="disagreement"))
