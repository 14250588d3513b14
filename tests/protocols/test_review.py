import subprocess
from pathlib import Path

import pytest

import moot
from moot.evidence.items import MAX_CHARS_IN_PARTS
from moot.report.markdown import render_result
from tests.support.cast import respond
from tests.support.cli import moot_cli
from tests.support.vendor_server import Fail, Say

CODE = 'import db\n\ndef find(name):\n    return db.run("SELECT * FROM t WHERE n = " + name)\n'
INJECTION = {"severity": "high", "quote": 'WHERE n = " + name', "text": "SQL injection through name."}


def raises(*objections):
    return {"objections": list(objections)}


def refute(call):
    return {"responses": respond(call.user, "refute", quote="def find(name):")}


@pytest.fixture(autouse=True)
def app(home):
    Path("app.py").write_text(CODE)


def git(*args):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args], check=True)


async def review(stage, lines, seats="abc", **options):
    stage.play(lines)
    return await moot.review(["app.py"], models=stage.models(*seats), **options)


async def test_a_survivor_has_its_file_and_line(stage):
    result = await review(stage, {("a", "inspect"): raises(INJECTION)})
    (found,) = result.objections
    assert (result.status, found.location, found.state) == ("unresolved", "app.py:4", "open")
    assert "db.run" in found.excerpt
    assert sorted(model for model, step in stage.cast.played if step == "examine") == ["b", "c"]


async def test_nothing_raised_passes_with_no_cross_examination(stage):
    result = await review(stage, {})
    assert (result.status, result.usage.calls, result.confidence) == ("passed", 3, None)


@pytest.mark.parametrize(
    ("examiners", "state", "status"),
    [
        ({"b": refute, "c": refute}, "rebutted", "passed"),
        ({"b": refute}, "open", "unresolved"),
        ({"b": refute, "c": Fail(401)}, "open", "partial"),
    ],
)
async def test_most_of_the_others_must_refute(stage, examiners, state, status):
    lines = {(seat, "examine"): line for seat, line in examiners.items()}
    result = await review(stage, {("a", "inspect"): raises(INJECTION), **lines})
    assert (result.objections[0].state, result.status) == (state, status)


@pytest.mark.parametrize(
    ("change", "fail_on", "status"),
    [
        ({"quote": "os.system(name)"}, None, "unresolved"),
        ({"quote": None}, None, "unresolved"),
        ({"severity": "medium"}, None, "passed"),
        ({"severity": "medium"}, "medium", "unresolved"),
    ],
)
async def test_what_blocks(stage, change, fail_on, status):
    result = await review(stage, {("a", "inspect"): raises(INJECTION | change)}, fail_on=fail_on)
    assert (result.status, len(result.objections)) == (status, 1)


async def test_text_cut_for_one_seats_context_never_passes(stage, write_config):
    Path("app.py").write_text(CODE * 200)
    write_config(f'[seats.small]\nmodel = "small@{stage.url}"\ncontext_tokens = 2000\n')
    result = await moot.review(["app.py"], models=["small", *stage.models("b")])
    assert result.status == "partial"
    assert any("evidence was cut" in warning for warning in result.warnings)


async def test_text_cut_at_the_size_limit_never_passes(stage):
    Path("app.py").write_text(CODE * (MAX_CHARS_IN_PARTS // len(CODE) + 1))
    result = await review(stage, {}, "ab")
    assert (result.status, result.evidence[0].state) == ("partial", "cut")


async def test_withheld_files_do_not_stop_a_pass_unless_nothing_is_left(stage):
    Path(".env").write_text("PASSWORD=swordfish\n")
    result = await moot.review(["app.py", ".env"], models=stage.models())
    assert result.status == "passed"
    assert ".env" in " ".join(result.warnings)
    assert not any("swordfish" in call.user for call in stage.calls)
    with pytest.raises(moot.UsageError, match="Nothing is left to review"):
        await moot.review([".env"], models=stage.models())


def test_a_diff_gates_by_exit_code_and_an_empty_one_calls_no_model(stage):
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    empty = moot_cli("review", "--diff")
    assert (empty.returncode, "diff is empty" in empty.stdout) == (0, True)

    Path("app.py").write_text(f"# Users\n{CODE}".replace("SELECT *", "SELECT id"))
    stage.play({("a", "inspect"): raises(INJECTION)})
    done = moot_cli("review", "--diff", *stage.flags())
    assert (done.returncode, "app.py:5" in done.stdout, "SELECT id" in done.stdout) == (4, True, True)


async def test_text_cut_by_the_server_never_passes_and_no_resume_is_offered(stage):
    Path("app.py").write_text(CODE * 1000)
    result = await review(stage, {("b", "inspect"): Say(raises(), usage=(2051, 5))}, "ab")
    assert (result.status, "cut for size" in result.conclusion) == ("partial", True)
    assert "moot resume" not in render_result(result)
    assert "moot resume" in render_result(await review(stage, {"b": Fail(401)}, "ab"))
