"""`--check`: the owner's commands run on every draft in the real sandbox, and no seat outweighs them."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import pytest

import moot
from moot.mcp.answers import of_result
from moot.report.markdown import render_result
from moot.support.tokens import tokens_in
from tests.mcp.conftest import connect  # noqa: F401
from tests.support.batches import command, sheet  # noqa: F401
from tests.support.cast import step_of
from tests.support.vendor_server import Fail
from tests.workspace.conftest import commit, write

pytestmark = pytest.mark.usefixtures("with_bubblewrap")
WRONG, RIGHT = "echo $(($1 - $2))", "echo $(($1 + $2))"
TEST = 'got=$(sh add.sh 2 2); echo "two and two came to $got"; test "$got" = 4\n'
CHECK = "sh test.sh"


@pytest.fixture
def project():
    commit({"add.sh": f"{WRONG}\n", "test.sh": TEST})


async def refine(stage, lines, **options):
    stage.play(lines)
    options = {"draft": Path("add.sh"), "check": CHECK, "models": stage.models()} | options
    return await moot.refine("Make it add", **options)


def steps(stage):
    return [step_of(call.user) for call in stage.calls]


async def test_a_failing_draft_goes_to_the_reviser_before_any_critic_is_paid(project, stage, command):  # noqa: F811
    result = await refine(stage, {"redraft": RIGHT}, check=[CHECK, "test -s $MOOT_DRAFT"])

    assert (result.status, result.conclusion.strip(), steps(stage)) == (
        "passed",
        RIGHT,
        ["redraft", "assess"],
    )
    assert "two and two came to 0" in stage.calls[0].user
    assert not any("lookups" in call.user for call in stage.calls) and result.repo is None
    (objection,) = result.objections
    assert (objection.severity, objection.basis, objection.state) == ("high", "proved", "accepted")
    assert [(each.passed, each.execution.output) for each in result.checks] == [
        (True, "two and two came to 4"),
        (True, ""),
    ]
    assert Path("add.sh").read_text() == f"{WRONG}\n"
    assert "2 checks that moot ran" in result.rests_on
    assert f"passed: {CHECK}" in of_result(result).text
    for format, line in (("md", "`{}` passed"), ("adr", "`{}` passed"), ("html", "<code>{}</code> passed")):
        assert line.format(CHECK) in await asyncio.to_thread(export, command, result.id, format)


def export(run, id, format):
    return run("export", id, "--format", format).out


async def test_no_word_closes_a_failing_check(project, stage):
    answer = "\n=== RESPONSES ===\nO1: disputed - the test is wrong"
    result = await refine(stage, {"redraft": [f"echo 5{answer}", f"echo 6{answer}"]})
    assert (result.status, steps(stage)) == ("unresolved", ["redraft", "redraft"])
    assert [(each.state, each.proof.after.output) for each in result.objections] == [
        ("open", "two and two came to 6")
    ]
    assert f"`{CHECK}` failed (exit 1)" in render_result(result)


async def test_a_revision_that_breaks_a_check_does_not_replace_a_draft_that_passed(project, stage):
    fault = {"objections": [{"severity": "medium", "text": "No comment."}], "verdict": "REVISE"}
    result = await refine(stage, {"assess": fault, "redraft": [RIGHT, f"# Adds.\n{WRONG}"]})
    assert (result.status, result.conclusion.strip(), result.checks[0].passed) == ("unresolved", RIGHT, True)
    assert "The newest draft fails a check, so the one before it is returned." in result.warnings
    assert [(each.by, each.state) for each in result.objections] == [
        ("sandbox", "accepted"),
        ("b", "open"),
        ("sandbox", "open"),
    ]


async def test_the_checks_reported_are_those_of_the_text_returned(project, stage):
    fault = {"objections": [{"severity": "high", "text": "No comment."}], "verdict": "REVISE"}
    lines = {"assess": [fault, Fail(401)], "redraft": "echo second"}
    result = await refine(stage, lines, check="cat $MOOT_DRAFT")
    assert (result.status, result.conclusion.strip(), result.checks[0].execution.output) == (
        "partial",
        WRONG,
        WRONG,
    )


async def test_an_unchanged_failing_draft_ends_the_run(project, stage):
    result = await refine(stage, {"redraft": WRONG}, rounds=10)
    assert (result.status, steps(stage), result.checks[0].outcome) == (
        "unresolved",
        ["redraft"],
        "failed (exit 1)",
    )
    assert "changed nothing" in result.stop_reason


@pytest.mark.parametrize("has_git", [True, False])
async def test_the_copy_is_the_project_as_it_stands(stage, has_git, monkeypatch):
    if has_git:
        commit({"README": "Adds.\n"})
    write(
        {
            "lib/add.sh": "echo 4\n",
            "lib/test.sh": TEST,
            ".gitignore": "*.log\n",
            "lib/a.log": "",
            "lib/.env": "A=1",
        }
    )
    write(
        {"lib/private.txt": "Mine.", "venv/pyvenv.cfg": "", "venv/bin/tool": "#!/bin/sh\necho from the venv"}
    )
    Path("venv/bin/tool").chmod(0o755)
    Path("lib/link.sh").symlink_to("test.sh")
    check = "cd lib; sh link.sh && tool && ls -A"
    result = await refine(stage, {}, draft=Path("lib/add.sh"), check=check, exclude=["private.txt"])
    assert result.checks[0].execution.output.split("\n")[1:] == [
        "from the venv",
        "add.sh",
        "link.sh",
        "test.sh",
    ]


async def test_a_check_starts_in_the_folder_that_the_user_is_in(stage, monkeypatch):
    commit({"lib/add.sh": RIGHT, "lib/test.sh": TEST, "top.txt": "Here."})
    monkeypatch.chdir("lib")
    assert (await refine(stage, {}, check=f"{CHECK} && test -f ../top.txt")).status == "passed"


def test_a_new_text_takes_the_place_of_its_output_file(stage, command):  # noqa: F811
    commit({"test.sh": TEST})
    stage.play({"draft": WRONG, "redraft": RIGHT})
    done = command("refine", "Add two numbers", "-o", "add.sh", "--check", CHECK, *stage.flags())
    assert (done.code, Path("add.sh").read_text()) == (0, f"{RIGHT}\n")
    assert steps(stage) == ["draft", "redraft", "assess"] and "with the draft as" in done.err


async def test_a_typed_draft_is_checked_alone(project, stage):
    result = await refine(stage, {}, draft="Two words", check=['wc -w <"$MOOT_DRAFT"', "ls"])
    assert [each.execution.output for each in result.checks] == ["2", "draft"]
    assert ["“ls”" in each for each in result.warnings if "may not see the draft" in each] == [True]


async def test_the_home_is_no_project(stage, monkeypatch):
    write({"mail.md": "Dear Ada.\n", "diary.md": "Private.\n"})
    monkeypatch.setenv("HOME", str(Path.cwd()))
    result = await refine(stage, {}, draft=Path("mail.md"), check="ls; cat ~/diary.md $MOOT_DRAFT; true")
    assert re.fullmatch(r"mail.md\n.*No such file.*\nDear Ada.", result.checks[0].execution.output)


async def test_a_check_gets_the_files_own_bytes_and_the_seats_no_secret(stage):
    secret, saved = "Xk29fLq8Zp1mW7vB", "# caf\xe9 cr\xe8me, 25\xb0C\r\npassword = '{}'\r\n"
    Path("conf.py").write_bytes(saved.format(secret).encode("cp1252"))
    Path("expected.bin").write_bytes(Path("conf.py").read_bytes())
    checks = ["cmp conf.py expected.bin", "grep -a password conf.py | cut -d\\' -f2; exit 1"]
    result = await refine(stage, {"redraft": Fail(401)}, draft=Path("conf.py"), check=checks)
    assert [(each.passed, each.execution.output) for each in result.checks] == [
        (True, ""),
        (False, "[masked-1]"),
    ]
    assert stage.calls and not any(secret in call.user for call in stage.calls)


async def test_a_check_that_cannot_run_costs_no_call_and_a_resume_tries_it_again(project, stage):
    result = await refine(stage, {}, check="./verify")
    assert (result.status, stage.calls, result.checks[0].passed) == ("failed", [], False)
    assert f"moot resume {result.id} --check ./verify" in render_result(result)

    Path("verify").write_text("#!/bin/sh\n")
    Path("verify").chmod(0o755)
    assert (await moot.resume(result.id, check="./verify")).status == "passed"


async def test_a_program_that_only_a_revision_misses_is_the_revisions_fault(project, stage):
    result = await refine(
        stage, {"redraft": ["no-such-program", "true"]}, check="sh add.sh 1 1 && ! grep -q 2 add.sh"
    )
    assert (result.status, steps(stage)) == ("passed", ["redraft", "redraft", "assess"])


async def test_a_check_that_times_out_is_no_pass(project, stage, write_config):
    write_config("[sandbox]\nseconds = 1")
    result = await refine(stage, {}, check=["sleep 30", "git status"], rounds=1)
    assert any("git's history" in each for each in result.warnings)
    assert (result.status, stage.calls, result.checks[0].outcome) == ("unresolved", [], "ran out of time")
    assert result.objections[0].basis == "unverified" and any("`seconds`" in each for each in result.warnings)


async def test_a_resume_runs_a_mended_check_again_and_repeats_no_call(project, stage):
    Path("test.sh").write_text("false\n")
    stalled = await refine(
        stage, {"redraft": f"{WRONG}\n=== RESPONSES ===\nO1: disputed - the test is wrong"}
    )
    assert f"`moot resume {stalled.id} --check '{CHECK}'`" in stalled.next_actions[-1]
    Path("test.sh").write_text("true\n")
    assert (await moot.resume(stalled.id)).status == "unresolved"

    result = await moot.resume(stalled.id, check=CHECK)
    assert (result.status, steps(stage)) == ("passed", ["redraft", "assess"])
    assert any("both passed and failed" in each for each in result.warnings)


async def test_a_pass_from_before_the_tests_changed_does_not_count_and_a_critique_does(project, stage):
    Path("test.sh").write_text("true\n")
    fault = {"objections": [{"severity": "high", "text": "No comment."}], "verdict": "REVISE"}
    lines = {("b", "assess"): fault, "c": Fail(401)}
    stopped = await refine(stage, lines, critic=stage.models("b", "c"), rounds=1)
    Path("test.sh").write_text(TEST)

    result = await moot.resume(stopped.id, check=CHECK)
    assert (stopped.status, result.status, len(stage.calls)) == ("partial", "unresolved", 2)
    assert [each.by for each in result.objections if each.blocks] == ["sandbox", "b"]


def test_a_misspelt_command_and_a_missing_line_end_are_the_drafts_to_mend(stage, command):  # noqa: F811
    Path("hi.sh").write_text("ecoh hi")
    stage.play({"redraft": "echo hi"})
    flags = ["--draft", "hi.sh", "-o", "hi.sh", "--check", 'sh hi.sh && test -z "$(tail -c1 hi.sh)"']
    done = command("refine", "Mend it", *flags, *stage.flags())
    assert (done.code, Path("hi.sh").read_text()) == (0, "echo hi\n")


async def test_a_check_that_mends_its_copy_does_not_pass_the_draft(stage):
    write({".gitignore": "add.sh\n", "add.sh": f"{WRONG}\n"})
    Path("add.sh").chmod(0o755)
    result = await refine(stage, {"redraft": RIGHT}, check="sed -i 's/-/+/' add.sh && ./add.sh 2 2 | grep 4")
    assert (result.status, steps(stage)) == ("passed", ["redraft", "assess"])
    assert f"-{WRONG}\n+{RIGHT}" in stage.calls[0].user


async def test_a_check_with_an_open_quote_is_refused_before_any_call(stage):
    with pytest.raises(moot.UsageError, match="is not valid bash"):
        await moot.refine("Write", check="grep 'Ada $MOOT_DRAFT", models=stage.models())
    assert stage.calls == []


async def test_a_resume_needs_the_same_checks_from_its_own_process(project, stage, tmp_path, monkeypatch):
    check = "sh  'test.sh' &&\n\ttest -s `echo \\/$MOOT_DRAFT`"
    result = await refine(stage, {"redraft": RIGHT}, check=check, rounds=1)
    hint = re.search("`` (moot resume .*) ``", render_result(result))[1]
    pasted = await asyncio.to_thread(
        subprocess.check_output, ["bash", "-c", f"printf '%s|' {hint}"], text=True
    )
    assert pasted == f"moot|resume|{result.id}|--check|{check}|--rounds|3|"

    for given in (None, "true"):
        with pytest.raises(moot.UsageError, match="same ones again: --check"):
            await moot.resume(result.id, rounds=3, check=given)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path / "sandbox")
        with pytest.raises(moot.UsageError, match="Resume it from that folder"):
            await moot.resume(result.id, rounds=3, check=check)
    assert (await moot.resume(result.id, rounds=3, check=check)).status == "passed"

    followed = await moot.refine("Shorter", follow=result.id, models=stage.models())
    assert followed.checks == [] and any("had checks" in each for each in followed.warnings)


async def test_a_check_is_not_run_with_a_mark_in_place_of_its_secret(project, stage):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    checks = [f"TOKEN={secret} {CHECK}", "! grep -F '[masked]' $MOOT_DRAFT"]
    result = await refine(stage, {"redraft": RIGHT}, check=checks, rounds=1)
    copied = [each.command for each in result.checks]
    assert copied == [f"TOKEN=[masked] {CHECK}", checks[1]]
    with pytest.raises(moot.UsageError, match="Put it back"):
        await moot.resume(result.id, rounds=3, check=copied)
    with pytest.raises(moot.UsageError, match="Put it back"):
        await moot.refine("Shorter", follow=result.id, check=copied, models=stage.models())
    assert (await moot.resume(result.id, rounds=3, check=checks)).status == "passed"


async def test_no_tool_call_gives_a_check_or_borrows_one(project, stage, connect):  # noqa: F811
    stopped = await refine(stage, {"redraft": Fail(401)})
    async with connect() as agent:
        assert "only the user" in (await agent.call("refine", task="Add", check="true")).error
        assert "no permission" in (await agent.call("get_run", id=stopped.id, resume=True)).error
        assert "check" not in json.dumps([each["inputSchema"] for each in agent.tools])


def test_a_batch_takes_checks_from_its_flag_and_never_from_a_cell(stage, command, sheet):  # noqa: F811
    rows = sheet("question,kind,check\nWrite,refine,false\n")
    assert command("batch", rows, "--json", *stage.flags()).column("checks") == [[]]
    checked = command("batch", rows, "--json", "--check", "grep -q first $MOOT_DRAFT", *stage.flags())
    assert [each["passed"] for each in checked.column("checks")[0]] == [True]
    assert "may not see the draft" not in checked.err
    assert "may not see the draft" in command("batch", rows, "--check", "true", *stage.flags()).err


async def test_without_a_sandbox_it_is_refused_before_any_call(project, stage, monkeypatch, bare_path):
    monkeypatch.setenv("PATH", bare_path)
    with pytest.raises(moot.UsageError, match="needs a sandbox"):
        await refine(stage, {})
    assert stage.calls == []


async def test_long_output_stays_within_a_tools_answer(project, stage):
    result = await refine(stage, {}, check=[f"seq {n} 9000; false" for n in range(4)], rounds=1)
    answer = of_result(result)
    assert tokens_in(answer.data) + tokens_in(answer.text) < 6000
    assert answer.text.count("failed (exit 1): seq") == 4
