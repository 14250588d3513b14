"""A draft's secrets come back, and `-o` never costs the user a file."""

import base64
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import moot
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.batch.identity import run_id
from moot.batch.rows import Row
from moot.cli.main import build_app
from tests.support.cli import moot_cli
from tests.support.documents import saved
from tests.support.drafts import MENDED, SETUP, VALUE, has_leaked, revising
from tests.support.vendor_server import Fail

SOURCE = Path("setup.md")


@pytest.fixture
def cli():
    def run(*arguments, stdin=None):
        return CliRunner().invoke(build_app(), arguments, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture
def refine(cli, stage):
    SOURCE.write_text(SETUP)
    stage.play(revising())

    def run(*, given=("--draft", "setup.md"), output="setup.md", stdin=None):
        done = cli("refine", "Mend it", *given, "-o", output, "--json", *stage.flags(), stdin=stdin)
        return done, json.loads(done.stdout)

    return run


def beside(done, result):
    """The text that went elsewhere, with exit 3 and its place named."""
    name = f"setup.{result['id']}.md"
    assert done.exit_code == 3 and f"The text is in {name}" in done.stderr
    return Path(name).read_text()


def test_values_come_back_and_reach_no_seat_or_store(refine, stage, home):
    done, result = refine()
    assert (done.exit_code, SOURCE.read_text()) == (0, MENDED)
    assert (result["conclusion"], result["drafts"][0]) == (MENDED.strip(), SETUP)
    assert not has_leaked(stage, home)


async def test_values_come_back_in_python_and_its_last_event(stage, home):
    stage.play(revising())
    events = []
    result = await moot.refine("Mend it", draft=SETUP, models=stage.models(), on_event=events.append)
    assert result.conclusion == MENDED.strip() and events[-1].result == result
    assert not has_leaked(stage, home)
    again = await moot.resume(result.id)
    assert "[masked-1]" in again.conclusion and "was not a file" in again.warnings[-1]


def test_a_batch_gives_the_values_back_on_a_rerun_too(cli, stage, home):
    stage.play(revising())
    Path("My Setup.md").write_text(SETUP)
    Path("rows.csv").write_text("task,kind,draft\nMend it,refine,My Setup.md\n")
    for _ in range(2):
        assert (
            json.loads(cli("batch", "rows.csv", "--json", *stage.flags()).stdout)["conclusion"]
            == MENDED.strip()
        )
    assert len(stage.calls) == 3 and not has_leaked(stage, home)


@pytest.mark.parametrize(
    ("mark", "why"),
    [
        ("[MASKED-1]", "where the draft had"),
        ("[masked]", "without the number"),
        ("[masked-7]", "a mark that the draft did not have"),
    ],
)
def test_a_redraft_that_alters_a_mark_is_asked_for_again_once(refine, stage, mark, why):
    stage.play(revising(mark))
    done, result = refine()
    assert (result["status"], result["conclusion"], SOURCE.read_text()) == ("partial", SETUP, SETUP)
    assert stage.cast.played["a", "redraft"] == 2 and why in stage.calls[-1].user

    stage.cast.played.clear()
    stage.play(revising() | {"redraft": [MENDED.replace(VALUE, each) for each in (mark, "[masked-1]")]})
    done, _ = refine()
    assert (done.exit_code, SOURCE.read_text()) == (0, MENDED)


def test_a_mark_that_is_dropped_overwrites_nothing(refine, stage):
    mark, why = "PASSWORD", "lacks what"
    stage.play(revising(mark))
    SOURCE.chmod(0o600)
    done, result = refine()
    assert beside(done, result) == MENDED.replace(VALUE, mark) and SOURCE.read_text() == SETUP
    assert why in done.stderr and why in result["warnings"][-1]
    assert {each.stat().st_mode for each in Path().iterdir()} == {SOURCE.stat().st_mode}
    done, _ = refine(output="new.md")
    assert (done.exit_code, Path("new.md").read_text()) == (3, MENDED.replace(VALUE, mark))


@pytest.mark.parametrize("mark", ["[masked]", "PASSWORD"])
def test_a_file_that_was_masked_as_evidence_is_kept(refine, stage, mark):
    stage.play({"draft": MENDED.replace(VALUE, mark)})
    done, result = refine(given=("-f", "setup.md"))
    assert mark in beside(done, result) and SOURCE.read_text() == SETUP


def test_a_mark_of_the_users_own_is_written(refine, stage):
    SOURCE.write_text("Logs show [masked] for a key.\n")
    Path("out.md").write_text("Old.")
    stage.play({})
    assert refine(output="out.md")[0].exit_code == 0 and Path("out.md").read_text() == SOURCE.read_text()


def test_a_mark_is_only_a_word_where_nothing_was_masked(refine, stage):
    stage.play({"draft": "Logs show [masked] for a key."})
    assert refine(given=())[0].exit_code == 0 and SOURCE.read_text() == "Logs show [masked] for a key.\n"


async def test_a_batch_row_keeps_the_id_that_it_had_with_unnumbered_marks(stage):
    brief = await Launcher().brief("refine", "Mend it", {"draft": SETUP, "models": stage.models()}, Sources())
    released = replace(brief, draft=SETUP.replace(VALUE, "[masked]"), draft_source=None)
    row = Row(2, {}, Path())
    assert brief.draft != released.draft and run_id("b", row, brief) == run_id("b", row, released)


@pytest.mark.parametrize("text", [SETUP, SETUP.replace(f":{VALUE}", "")])
@pytest.mark.parametrize("edit", ["", "My later edit.\n"])
def test_a_resume_in_another_process(refine, stage, home, text, edit):
    SOURCE.write_text(text)
    lines = revising()
    mended = text.replace("Conect", "Connect")
    lines["redraft"] = [Fail(401), mended.replace(VALUE, "[masked-1]")]
    stage.play(lines)
    done, result = refine()
    assert (done.exit_code, list(Path().iterdir())) == (3, [SOURCE])
    SOURCE.write_text(text + edit)
    done = moot_cli("resume", result["id"], "-o", SOURCE)
    assert (done.returncode, SOURCE.read_text()) == ((3, text + edit) if edit else (0, mended))
    assert ("has changed" in done.stderr) == bool(edit) and not has_leaked(stage, home)


def test_an_edit_during_the_run_is_kept(refine, stage):
    stage.play(revising() | {"redraft": lambda call: SOURCE.write_text("Mine.") and revising()["redraft"]})
    done, result = refine()
    assert beside(done, result) == MENDED and SOURCE.read_text() == "Mine."


@pytest.mark.parametrize("draft", ["setup.md", "-"])
def test_a_partial_run_leaves_its_source(refine, draft):
    Path("plan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    done, result = refine(given=("--draft", draft, "-f", "plan.png"), stdin=SETUP)
    assert (result["status"], beside(done, result), SOURCE.read_text()) == ("partial", MENDED, SETUP)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_the_source_keeps_its_encoding_line_ends_link_and_mode(refine, encoding):
    real = Path("real.md")
    real.write_text(SETUP, encoding, newline="\r\n")
    real.chmod(0o750)
    SOURCE.unlink()
    SOURCE.symlink_to(real)
    assert refine()[0].exit_code == 0
    assert real.read_bytes() == MENDED.replace("\n", "\r\n").encode(encoding)
    assert SOURCE.is_symlink() and real.stat().st_mode & 0o777 == 0o750


MAIL = b"From: ann@example.com\nSubject: Terms\n\nNet 30.\n"


@pytest.mark.parametrize(
    ("name", "data"), [("a.docx", saved("contract.docx")), ("terms", saved("accepted.rtf")), ("a.eml", MAIL)],
    ids=["docx", "misnamed", "mail"],
)  # fmt: skip
def test_plain_text_never_replaces_a_document(cli, stage, name, data):
    Path(name).write_bytes(data)
    with pytest.raises(moot.UsageError, match="-o writes plain text"):
        cli("refine", "Mend it", "--draft", name, "-o", name, *stage.flags())
    assert not stage.calls
    id = json.loads(cli("refine", "Mend it", "--draft", name, "--json", *stage.flags()).stdout)["id"]
    assert moot_cli("resume", id, "-o", name).returncode == (2 if name == "a.docx" else 3)
    assert Path(name).read_bytes() == data


def test_an_export_keeps_the_marks_and_the_draft(refine, cli):
    _, result = refine(output="out.md")
    exported = cli("export", result["id"])
    assert "[masked-1]" in exported.stdout and VALUE not in exported.stdout
    with pytest.raises(moot.UsageError, match=f"moot resume {result['id']} -o setup.md"):
        cli("export", result["id"], "-o", "setup.md")
    assert SOURCE.read_text() == SETUP
    assert cli("resume", result["id"], "-o", "setup.md").exit_code == 0 and SOURCE.read_text() == MENDED


async def test_a_draft_that_is_read_in_part_earns_no_pass(stage):
    Path("a.eml").write_bytes(
        b"From: a@example.com\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n"
        b"--B\n\nSee it.\n"
        b'--B\nContent-Disposition: attachment; filename="terms.docx"\n'
        b"Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(saved("contract.docx")[:2000])
        + b"--B--\n"
    )
    result = await moot.refine("Mend it", draft="a.eml", models=stage.models())
    assert result.status == "partial" and "terms.docx" in result.evidence[0].reason


def test_text_in_place_of_a_file_name_is_refused_without_being_echoed(stage):
    done = moot_cli("refine", "Mend it", "--draft", SETUP, *stage.flags())
    assert done.returncode == 2 and "--draft takes a file's name" in done.stderr and VALUE not in done.stderr
