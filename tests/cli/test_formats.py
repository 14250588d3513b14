"""`--format` and `-o` on the protocols and on `resume`, and the same from Python."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import moot
from moot.cli.main import build_app
from tests.support.decisions import NO_EMBEDDINGS, debate, open_runs
from tests.support.drafts import MENDED, SETUP, VALUE, revising
from tests.support.vendor_server import Fail

FAULT = {"objections": [{"severity": "high", "quote": "return total / 0", "text": "It divides by zero."}]}
DRAFT = ("refine", "Mend it", "--draft", "setup.md")


def cli(*arguments, stdin=None):
    return CliRunner().invoke(build_app(), arguments, input=stdin, catch_exceptions=False)


def newest():
    return open_runs().newest(1)[0].id


@pytest.fixture
def run(stage, write_config):
    write_config(NO_EMBEDDINGS)
    Path("src").mkdir()
    Path("src/a.py").write_text("def mean(total):\n    return total / 0\n")
    Path("setup.md").write_text(SETUP)
    stage.play(revising() | {"inspect": FAULT})
    return lambda *arguments, stdin=None: cli(*arguments, *stage.flags(), stdin=stdin)


@pytest.mark.parametrize(
    ("arguments", "format", "code"),
    [
        (("debate", "Which?"), "adr", 0),
        (("review", "src"), "sarif", 4),
        (DRAFT, "html", 0),
        (("challenge", "Which?", "--thoughts", "Postgres does all that we need."), "json", 0),
    ],
)
def test_a_protocol_prints_what_export_would(run, arguments, format, code):
    done = run(*arguments, "--format", format)
    assert (done.exit_code, done.stdout) == (code, cli("export", newest(), "--format", format).stdout)
    assert VALUE not in done.stdout


def test_a_file_takes_the_export_and_stdout_still_has_the_result(run, stage):
    done = run("review", "src", "-o", "found.sarif", "--json")
    assert (done.exit_code, json.loads(done.stdout)["status"]) == (4, "unresolved")
    assert json.loads(Path("found.sarif").read_text())["runs"][0]["results"][0]["level"] == "error"

    stage.play({"audit": Fail(401)})
    done = run("debate", "Which?", "-o", "run.adr.md")
    assert done.exit_code == 3 and "Status: partial" in done.stdout
    assert "Nothing was decided" in Path("run.adr.md").read_text()
    stage.play({})
    assert cli("resume", newest(), "-o", "run.adr.md").exit_code == 0
    assert "Nothing was decided" not in Path("run.adr.md").read_text()
    cli("resume", newest(), "-o", "alone.md")
    cli("resume", newest(), "-o", "report.md", "--format", "md")
    assert Path("alone.md").read_text() == "Use Postgres.\n"
    assert Path("report.md").read_text() == cli("export", newest()).stdout


def test_a_refinement_gives_its_text_unless_a_format_is_named(run):
    printed = run(*DRAFT, "--format", "text")
    assert printed.stdout == MENDED and "Status: passed" in printed.stderr
    exported = cli("export", newest(), "--format", "text")
    assert exported.stdout == MENDED.replace(VALUE, "[masked-1]") and "keeps the marks" in exported.stderr
    assert cli("resume", newest(), "-o", "-").stdout == MENDED
    cli("export", newest(), "-o", "report.txt")
    assert Path("report.txt").read_text().startswith("# Mend it")

    run(*DRAFT, "--format", "html", "-o", "report.html")
    assert "<html" in Path("report.html").read_text() and Path("setup.md").read_text() == SETUP
    run(*DRAFT, "--format", "text", "-o", "setup.md")
    assert Path("setup.md").read_text() == MENDED


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (("debate", "Which?", "--format", "pdf"), None, "no format 'pdf'. Use one of: md, adr"),
        (("debate", "Which?", "--format", "text"), None, "for `moot refine`, and this run is a debate"),
        (("debate", "Which?", "-o", "a.sarif", "--dry-run"), None, "for `moot review`"),
        (("debate", "Which?", "--format", "md", "--json"), None, "would both go to stdout"),
        (("debate", "Which?", "-o", "no/folder.md"), None, "Cannot write to"),
        (("debate", "Which?", "-o", "src"), None, "it is a folder"),
        (("debate", "Which?", "-f", "setup.md", "-o", "./src/../setup.md"), None, "that this run reads"),
        (("review", "src", "-o", "src/a.py"), None, "that this run reads"),
        (("review", "-", "-o", "setup.md"), SETUP, "that this run reads"),
        ((*DRAFT, "--format", "md", "-o", "setup.md"), None, "is this run's draft"),
        (
            ("refine", "Mend it", "--draft", "-", "--format", "md", "-o", "setup.md"),
            SETUP,
            "this run's draft",
        ),
    ],
)
def test_what_could_not_be_delivered_is_refused_before_any_call(run, stage, arguments, stdin, cause):
    with pytest.raises(moot.UsageError, match=cause):
        run(*arguments, stdin=stdin)
    assert not stage.calls and not open_runs().newest(1) and Path("setup.md").read_text() == SETUP


def test_a_resume_is_refused_before_any_call_too(run, stage):
    stage.play({"assess": Fail(401)})
    run(*DRAFT)
    stage.calls.clear()
    for flags, cause in [(("sarif",), "is a refine"), (("adr", "-o", "setup.md"), "this run's draft")]:
        with pytest.raises(moot.UsageError, match=cause):
            cli("resume", newest(), "--format", *flags)
    assert not stage.calls and open_runs().summary(newest()).status == "failed"


def test_a_failed_write_loses_nothing(run, stage):
    def remove_the_folder(call):
        Path("out").rmdir()
        return {"verdict": "upheld"}

    Path("out").mkdir()
    stage.play({"audit": remove_the_folder})
    done = run("debate", "Which?", "-o", "out/run.html")
    assert done.exit_code == 3 and "Use Postgres." in done.stdout
    assert "Cannot write to" in done.stderr and f"`moot export {newest()}`" in done.stderr


def test_text_from_a_run_that_has_none(run, stage):
    stage.play({"draft": Fail(401)})
    done = run("refine", "Write it", "--format", "text")
    assert (done.exit_code, done.stdout) == (1, "") and "There is no final text" in done.stderr
    with pytest.raises(moot.UsageError, match="has no final text"):
        cli("export", newest(), "--format", "text")


async def test_python_exports_as_the_command_does(stage):
    Path("plan.md").write_text("The plan.")
    id = (await debate(stage, files=["plan.md"])).id
    assert await moot.export(id[:6]) == cli("export", id).stdout
    assert await moot.export(id, output="-") == await moot.export(id) and not Path("-").exists()
    adr = await moot.export(id, output="0001.adr.md")
    assert adr == Path("0001.adr.md").read_text() == cli("export", id, "--format", "adr").stdout
    for bad in ({"format": "sarif"}, {"format": 1}, {"output": "plan.md"}, {"output": ""}):
        with pytest.raises(moot.UsageError):
            await moot.export(id, **bad)
    assert Path("plan.md").read_text() == "The plan."
