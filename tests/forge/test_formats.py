"""A review as GitHub's annotations and summary, GitLab's Code Quality report, and SARIF for code scanning."""

import json
import os
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from typer.testing import CliRunner

import moot
from moot.cli.main import build_app
from moot.records.objections import Dismissal, HouseRule
from moot.records.result import SinceLast
from moot.records.scripts import Execution, Proof
from moot.report.dismissing import command_to_dismiss
from moot.report.exports import FORMATS
from moot.report.github import render_annotations, write_summary
from moot.report.github_summary import MAX_SUMMARY_BYTES, summary_of
from moot.report.gitlab import code_quality_of
from moot.report.sarif import sarif_of
from tests.report.reviews import (
    AUTH,
    BANNED,
    CONFIRM,
    INJECTION,
    INVENTED,
    SESSION,
    UNSURE,
    commit_all,
    review,
    rulings,
)
from tests.support.decisions import HOSTILE_LINES, dossier
from tests.support.github import LINKED, commands_in, live_text, page_of
from tests.support.needs import installed
from tests.support.vendor_replies import Fail

OMISSION = {"severity": "low", "title": "No test", "text": "Nothing tests any of this."}
ACTIVE = (
    "100%0A, a: b\n::add-mask::x\r::stop-commands::y\n \t::error::z ##[error]old @octocat @org/team #12 "
    "o/r#3 GH-4 https://a.invalid www.b.invalid me@c.invalid [x](//d.invalid) \\@escaped &#64;entity `@code`"
)
PROOF = Proof(
    script="python check.py",
    before=Execution(exit_code=0),
    after=Execution(exit_code=1, output="AssertionError: 2 rows"),
    again=Execution(exit_code=1),
)


@pytest.fixture
async def reviewed(stage):
    """Findings with a line, with a place in doubt, and with no place."""
    points = OMISSION, BANNED | {"severity": "medium"}, INJECTION
    return dossier(await review(stage, *((each, CONFIRM) for each in points)))


def with_objections(record, objections, **more):
    return replace(record, result=replace(record.result, objections=objections, **more))


def sarif_results(record):
    log = json.loads(FORMATS["sarif"].render(record))
    jsonschema.validate(log, json.loads(installed("forge/sarif-schema.json").read_text("utf-8-sig")))
    return log["runs"][0]["results"]


def places(record):
    """The files of the findings, by each format."""
    return (
        [each.properties.get("file") for each in commands_in(render_annotations(record))],
        [each["location"]["path"] for each in code_quality_of(record)],
        [
            each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            for each in sarif_results(record)
        ],
    )


def test_annotations_lead_with_the_gravest_and_state_no_line_on_a_guess(reviewed):
    high, medium, low = commands_in(render_annotations(reviewed))
    assert (high.name, medium.name, low.name) == ("error", "warning", "notice")
    assert high.properties == {
        "file": "auth.py",
        "line": "2",
        "title": "O3, high: SQL injection in find_user",
    }
    assert high.message.endswith(
        "Fix: Pass the name as a bound parameter.\n\nBasis: confirmed by another seat."
    )
    assert "line" not in medium.properties and medium.message.endswith("At auth.py:7 or auth.py:9.")
    assert "line" not in low.properties


def test_annotations_keep_within_the_runners_caps_and_the_log_has_the_rest(reviewed):
    high = reviewed.result.objections[0]
    many = [replace(high, id=f"O{n}", severity="medium", text="😀" * 3000) for n in range(1, 13)]
    record = with_objections(reviewed, [*many, replace(high, id="O13")], status="partial")
    log = render_annotations(replace(record, brief=replace(record.brief, fail_on="medium")))
    commands = commands_in(log)
    assert [each.name for each in commands] == ["error"] * 10
    assert [each.properties["title"][:8] for each in commands[:2]] == ["moot has", "O13, hig"]
    assert max(len(each.message.encode("utf-16-le")) for each in commands) <= 2 * 4096
    assert "for 4 more findings:\nO9, medium: SQL injection in find_user (auth.py:2)\n" in log


def test_the_summary_gives_each_finding_whole_and_folds_away_the_rest(reviewed):
    high, medium, low = reviewed.result.objections
    rule = HouseRule(path="AGENTS.md", quote="Bind every parameter.")
    objections = [
        replace(high, proof=PROOF, basis="proved", rule=rule),
        replace(medium, state="accepted"),
        replace(low, state="dismissed", dismissal=Dismissal(why="Tested upstream.", by_this_change=True)),
        replace(high, id="O4", title="An old fault", predates=True),
    ]
    since = SinceLast(fixed=[medium.id], still_open=[high.id])
    record = with_objections(reviewed, objections, since_last=since)
    page = page_of(summary_of(record))
    assert page.find(True).text == "❌ moot: 1 finding to fix"
    assert [each.text for each in page("h3")] == ["🔴 O3: SQL injection in find_user"]
    folded = {each.summary.text: each.extract().text for each in page("details")}
    for words in ("still open", "auth.py:2", INJECTION["quote"], INJECTION["fix"], "proved by", rule.quote):
        assert words in page.text
    proof = next(text for title, text in folded.items() if title.startswith("Proof."))
    assert "python check.py" in proof and "AssertionError: 2 rows" in proof
    assert command_to_dismiss(record.result, objections[0]) in folded["Dismiss"]
    assert BANNED["title"] in folded["Fixed (1)"] and BANNED["title"] not in page.text
    assert "Dismissed by this change: Tested upstream." in folded["Dismissed (1)"]
    assert "An old fault" in folded["Not from this change (1)"]

    assert len(commands_in(render_annotations(record))) == len(code_quality_of(record)) == 1
    assert [each["properties"]["objectionId"] for each in sarif_results(record)] == ["O3"]
    notices = json.dumps(sarif_of(record)["runs"][0]["invocations"])
    assert "Tested upstream." in notices and "Not from this change" in notices


def test_the_summary_fits_beside_what_the_step_wrote_and_names_every_finding(reviewed, monkeypatch):
    high = reviewed.result.objections[0]
    record = with_objections(reviewed, [replace(high, id=f"O{n}", text="é" * 5000) for n in range(1, 21)])
    file, before = Path("summary.md"), "x" * (MAX_SUMMARY_BYTES - 50_000)
    file.write_text(before)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(file))
    write_summary(record)
    assert file.stat().st_size <= MAX_SUMMARY_BYTES
    page = page_of(file.read_text("utf-8").removeprefix(before))
    assert 0 < len(page("h3")) < 20 and "shortened or left out" in page.text
    assert all(f"O{n}" in page.text for n in range(1, 21))
    assert all(len(summary_of(record, room).encode()) <= room for room in (0, 300, 600, 1500))


@pytest.mark.parametrize(("lost", "status"), [("b", "partial"), ("inspect", "failed")])
async def test_a_review_with_no_verdict_never_looks_clean(stage, lost, status):
    Path("auth.py").write_text(AUTH)
    stage.play({lost: Fail(401)})
    record = dossier(await moot.review(["auth.py"], models=stage.models()))
    [command] = commands_in(render_annotations(record))
    assert command.name == "error" and status in command.message and "b: " in command.message
    summary = summary_of(record)
    assert summary.startswith(f"## ❌ moot has no verdict ({status})") and "✅" not in summary
    [entry] = code_quality_of(record)
    assert (entry["severity"], entry["location"]["path"]) == ("blocker", "auth.py")


async def test_a_pass_says_what_it_rests_on_and_what_it_set_aside(stage):
    record = dossier(await review(stage, (INVENTED, UNSURE)))
    page = page_of(summary_of(record))
    assert page.h2.text.startswith("✅") and record.result.rests_on in page.text
    assert INVENTED["title"] in page.details.text
    assert (commands_in(render_annotations(record)), code_quality_of(record)) == ([], [])


def test_code_quality_has_what_gitlab_requires(reviewed):
    """By "Code Quality report format" in GitLab's manual, and its parser's codeclimate.json."""
    entries = json.loads(FORMATS["gitlab"].render(reviewed))
    assert [(each["check_name"], each["severity"], each["location"]) for each in entries] == [
        ("moot/high", "blocker", {"path": "auth.py", "lines": {"begin": 2}}),
        ("moot/medium", "major", {"path": "auth.py", "lines": {"begin": 1}}),
        ("moot/low", "minor", {"path": "auth.py", "lines": {"begin": 1}}),
    ]
    assert entries[1]["description"].endswith("At auth.py:7 or auth.py:9.")
    assert len({each["fingerprint"] for each in entries}) == 3


def test_sarif_has_what_code_scanning_requires_even_of_a_finding_with_no_file(reviewed):
    *placed, low = reviewed.result.objections
    record = with_objections(reviewed, [*placed, replace(low, against=None, proof=PROOF)])
    assert places(record) == (["auth.py", "auth.py", None], ["auth.py"] * 3, ["auth.py"] * 3)
    assert "It is about no one file." in sarif_results(record)[2]["locations"][0]["message"]["text"]
    rules = {each["id"]: each for each in sarif_of(record)["runs"][0]["tool"]["driver"]["rules"]}
    for result in sarif_results(record):
        assert all(
            rules[result["ruleId"]][key]["text"] for key in ("shortDescription", "fullDescription", "help")
        )


async def test_a_fingerprint_is_distinct_and_outlasts_moved_lines_new_words_and_a_neighbours_fix(stage):
    def fingerprints(record):
        results = sarif_results(record)
        found = {
            it["properties"]["objectionId"]: it["partialFingerprints"]["primaryLocationLineHash"]
            for it in results
        }
        assert set(found.values()) == {each["fingerprint"] for each in code_quality_of(record)}
        return found

    second = INJECTION | {"title": "Every column is read", "text": "That includes the hash."}
    first = fingerprints(dossier(await review(stage, (INJECTION, CONFIRM), (second, CONFIRM))))
    assert len(set(first.values())) == 2
    Path("auth.py").write_text(f"import os\n\n{AUTH}")
    later = dossier(await review(stage, (INJECTION | {"text": "Reworded."}, CONFIRM), (second, CONFIRM)))
    assert later.result.objections[0].line == 4 and fingerprints(later) == first
    fixed, kept = later.result.objections
    assert fingerprints(with_objections(later, [kept, replace(fixed, state="accepted")])) == {
        "O2": first["O2"]
    }


@pytest.mark.parametrize("given", [{"diff": True}, {"files": ["auth.py"]}, {"files": ["../app/auth.py"]}])
async def test_paths_are_from_the_top_of_the_repository(stage, given):
    commit_all()
    Path("src/app").mkdir(parents=True)
    os.chdir("src/app")
    record = dossier(await review(stage, (INJECTION, CONFIRM), **{"files": []} | given))
    assert places(record) == (["src/app/auth.py"],) * 3
    assert "src/app/auth.py:2" in summary_of(record)


@pytest.fixture
def hostile(stage, monkeypatch):
    """Runs a command as a step of a job, with active text in a file's name and in all that the seats say."""
    name, text = "::error::a,b %0A ##[error] @octocat #1.py", f"{ACTIVE}\n\n{HOSTILE_LINES}\n</details>"
    Path(name).write_text("::error::the quoted line ##[error] @octocat ```\n")
    point = {"severity": "high", "title": ACTIVE, "text": text, "fix": text, "quote": Path(name).read_text()}
    unfound = SESSION | {"title": ACTIVE, "text": f"Other. {ACTIVE}"}
    answers = rulings(({"text": "Other."}, UNSURE), ({"text": "<iframe"}, CONFIRM | {"text": text}))
    stage.play({("a", "inspect"): {"objections": [point, unfound]}, "examine": answers})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    return name, lambda *flags: CliRunner().invoke(build_app(), ["review", name, *stage.flags(), *flags])


def test_no_text_becomes_a_command_a_mention_or_a_link(hostile):
    name, run = hostile
    done = run("--format", "github")
    [command] = commands_in(done.stdout + done.stderr)
    assert (done.exit_code, command.name, command.properties["file"]) == (4, "error", name)
    assert "100%0A, a: b" in command.properties["title"] and "@ octocat" in command.message
    assert not commands_in(command.message)  # The runner writes it to the log again.
    assert not LINKED.search(f"{command.properties['title']} {command.message} {done.stderr}")

    page = page_of(Path("summary.md").read_text("utf-8"))
    assert not page(["a", "img", "script", "iframe", "h1"]) and len(page("h2")) == len(page("h3")) == 1
    assert not [text for text in live_text(page) if LINKED.search(text)]
    assert "@octocat @org/team #12 o/r#3 GH-4 https://a.invalid" in page.text
    assert page.sub.parent.parent is page  # Nothing before the last line was left open.


@pytest.mark.parametrize(
    "text",
    [
        '<a title=">" href="//e.invalid">x</a> <IMG\nSRC=//e.invalid> <https:e.invalid> <ab::c> <!-- rest',
        "[x][1] ![y][<img src=z>]\n\n[1]: //e.invalid\n\n> - [<img src=z>]: /e",
        "[a\\]\nb]: /e\n\n[a\\] b]",
        "&commat;octocat &#x40;octocat &num;12 @&#x6f;ctocat",
    ],
)
def test_a_message_that_is_read_as_markdown_has_no_link_or_image(reviewed, text):
    code = "if rows[0]: return List<int>(a<b) &amp; Map<K, V>"
    record = with_objections(reviewed, [replace(reviewed.result.objections[0], text=text, fix=code)])
    message = sarif_results(record)[0]["message"]["text"]
    page = page_of(message)
    assert not page(["a", "img"]) and not LINKED.search(page.text)
    assert code in message and "Basis:" in page.text


async def test_a_finding_on_removed_code_says_so_since_its_line_now_holds_other_code(stage):
    Path("auth.py").write_text(AUTH)
    commit_all()
    Path("auth.py").write_text(AUTH.replace(SESSION["quote"], "return seconds_of(user.role)"))
    added = BANNED | {"quote": "return seconds_of(user.role)"}
    record = dossier(await review(stage, (SESSION, CONFIRM), (added, CONFIRM), files=[], diff=True))
    removed, kept = commands_in(render_annotations(record))
    assert removed.message.endswith(f"code that this change removes: {SESSION['quote']}")
    assert "removes" not in kept.message


@pytest.mark.parametrize("flags", ["", "--json", "--format md", "--format sarif", "--format gitlab"])
def test_no_other_report_holds_a_workflow_command(hostile, flags):
    name, run = hostile
    done = run(*flags.split())
    assert (done.exit_code, commands_in(done.stdout + done.stderr)) == (4, [])
    if flags == "--json":
        assert json.loads(done.stdout)["objections"][0]["path"] == name
    elif flags == "--format sarif":
        assert not LINKED.search(json.loads(done.stdout)["runs"][0]["results"][0]["message"]["text"])
    elif flags == "--format gitlab":
        assert not LINKED.search(json.loads(done.stdout)[0]["description"])


def test_a_summary_that_cannot_be_written_loses_no_annotation(hostile, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "no/folder.md")
    done = hostile[1]("--format", "github")
    assert (done.exit_code, len(commands_in(done.stdout))) == (3, 1)
    assert "Check GITHUB_STEP_SUMMARY" in done.stderr
