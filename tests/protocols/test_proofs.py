"""Objections bring scripts, moot runs them in the real sandbox, and the runs decide."""

import asyncio
import json
import re
from pathlib import Path

import pytest

import moot
from moot.cli.pretty import print_pretty
from moot.mcp.answers import of_result
from moot.report.markdown import render_result
from tests.support.cast import respond, step_of
from tests.support.cli import moot_cli, start_moot, wait_until
from tests.support.sandbox import is_running
from tests.support.vendor_server import Fail
from tests.workspace.conftest import commit, write

pytestmark = pytest.mark.usefixtures("with_bubblewrap")
LINE = "echo $(($1 + $2 + 1))  # the sum of both"
BREAKS = 'got=$(sh add.sh 2 2); echo "two and two came to $got"; test "$got" = 4'
PASSES = 'echo "adding gave $(sh add.sh 0 0 | wc -l) line of output as it should"'


@pytest.fixture(autouse=True)
def calculator(home):
    commit({"add.sh": "echo $(($1 + $2))\n"})
    write({"add.sh": f"{LINE}\n"})


def raising(*proofs, severity="high", quote=LINE):
    return {
        "objections": [
            {"quote": quote, "text": f"Sums are off, case {number}.", "severity": severity, "proof": proof}
            for number, proof in enumerate(proofs, 1)
        ]
    }


def ruling(decision, **more):
    more = {"text": "The comment on the line says what it does.", "quote": LINE} | more
    return lambda call: {"responses": respond(call.user, decision, **more)}


async def review(stage, lines, seats="ab", **options):
    stage.play(lines)
    return await moot.review(**{"diff": True, "run": True, "models": stage.models(*seats)} | options)


def prompts(stage, step):
    return [call.user for call in stage.calls if step_of(call.user) == step]


async def test_a_script_that_passes_before_and_fails_after_proves_it(stage):
    result = await review(stage, {("a", "inspect"): raising(None, BREAKS, severity="low")}, fail_on="low")
    proved, other = result.to_dict()["objections"]
    assert (proved["id"], proved["basis"], proved["severity"], other["basis"], other["proof"]) == (
        "O2",
        "proved",
        "low",
        "confirmed",
        None,
    )
    runs = [
        (proved["proof"][side]["exitCode"], proved["proof"][side]["output"]) for side in ("before", "after")
    ]
    assert (proved["proof"]["script"], runs) == (
        BREAKS,
        [(0, "two and two came to 4"), (1, "two and two came to 5")],
    )
    assert all(each in prompts(stage, "examine")[0] for each in (BREAKS, "came to 5", "scriptShowsIt"))
    assert (result.usage.calls, result.conclusion) == (3, "Open objections: 2 low. Proved by running: O2.")


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("echo it never worked; exit 1", "fails before the change too"),
        ("test $(sh add.sh 2 2) = 4 || no-such-tool", "needs a program that is not there"),
        ("test $(sh add.sh 2 2) = 4 || yes", "limit of output"),
    ],
)
async def test_other_failures_prove_nothing_and_are_shown_to_the_examiners(stage, script, finding):
    result = await review(stage, {("a", "inspect"): raising(script)})
    assert (result.status, result.objections[0].basis, prompts(stage, "amend")) == (
        "unresolved",
        "confirmed",
        [],
    )
    assert finding in prompts(stage, "examine")[0]
    assert finding in render_result(result)


async def test_with_no_before_nothing_is_proved(stage):
    result = await review(stage, {("a", "inspect"): raising(BREAKS)}, diff=False, files=["add.sh"], repo=".")
    proof = result.objections[0].proof
    assert (result.objections[0].basis, proof.before, proof.after.exit_code) == ("confirmed", None, 1)


@pytest.mark.parametrize(
    ("amendment", "status", "basis", "examined"),
    [
        (ruling("withdraw"), "passed", "unverified", 0),
        (ruling("withdraw", text=""), "unresolved", "confirmed", 1),
        (ruling("maintain", proof=f"```bash\n{BREAKS}\n```"), "unresolved", "proved", 1),
        (ruling("maintain", proof=f"{PASSES}; true"), "unresolved", "confirmed", 1),
        (ruling("maintain"), "unresolved", "confirmed", 1),
    ],
)
async def test_a_script_that_passes_goes_back_once(stage, amendment, status, basis, examined):
    result = await review(stage, {("a", "inspect"): raising(PASSES), "amend": amendment})
    [amend] = prompts(stage, "amend")
    assert (result.status, result.objections[0].basis, len(prompts(stage, "examine"))) == (
        status,
        basis,
        examined,
    )
    assert "adding gave 1 line" in amend
    assert all(("adding gave 1 line" in each) == (basis != "proved") for each in prompts(stage, "examine"))
    assert ("1 script that moot ran" in result.conclusion) == (status == "passed")


@pytest.mark.parametrize(
    ("seats", "examine", "defend", "expected"),
    [
        ("abc", ruling("refute"), None, ("open", "proved", "high")),
        ("abc", ruling("elsewhere"), None, ("open", "proved", "high")),
        ("abc", ruling("intended"), None, ("rebutted", "proved", "high")),
        ("abc", ruling("confirm", severity="low"), None, ("open", "proved", "low")),
        ("abc", ruling("confirm", scriptShowsIt=False), None, ("open", "confirmed", "high")),
        ("abc", ruling("refute", scriptShowsIt=False), None, ("open", "unverified", "high")),
        ("abc", ruling("unsure", scriptShowsIt=False, text=""), None, ("open", "proved", "high")),
        ("ab", ruling("intended"), ruling("maintain"), ("open", "proved", "high")),
        ("ab", ruling("intended"), ruling("withdraw"), ("withdrawn", "proved", "high")),
        ("ab", ruling("unsure", scriptShowsIt=False), ruling("maintain"), ("open", "proved", "high")),
        (
            "ab",
            ruling("unsure", scriptShowsIt="no"),
            ruling("maintain", scriptShowsIt=False),
            ("open", "unverified", "high"),
        ),
    ],
)
async def test_what_votes_can_do_to_a_proved_objection(stage, seats, examine, defend, expected):
    lines = {("a", "inspect"): raising(BREAKS), "examine": examine, "defend": defend}
    result = await review(stage, lines, seats)
    [objection] = result.objections
    assert ("though a script proves that it happens" in result.conclusion) == (objection.state != "open")
    assert (objection.state, objection.basis, objection.severity) == expected
    assert len(prompts(stage, "defend")) == bool(defend)


async def test_a_proof_stands_in_for_a_quote_that_is_not_found(stage):
    lines = {("a", "inspect"): raising(BREAKS, quote="words that no file has"), "examine": ruling("unsure")}
    assert (await review(stage, lines)).status == "unresolved"


async def test_merging_keeps_the_proof_and_says_whose_it_is(stage):
    graver = {"objections": [{"quote": LINE, "text": "It adds one too many.", "severity": "high"}]}
    lines = {
        ("a", "inspect"): graver,
        ("b", "inspect"): raising(BREAKS, severity="low"),
        ("a", "examine"): ruling("duplicate", of="O1"),
    }
    result = await review(stage, lines)
    assert [(each.id, each.severity, each.basis) for each in result.objections] == [("O1", "high", "proved")]
    assert "proved by the script of O2" in render_result(result)


async def test_the_same_words_with_two_scripts_are_proved_by_either(stage):
    result = await review(stage, {("a", "inspect"): raising(PASSES), ("b", "inspect"): raising(BREAKS)})
    [one] = result.objections
    assert (one.raised_by, one.basis, one.proof.script, len(stage.calls)) == (["a", "b"], "proved", BREAKS, 2)


async def test_proofs_are_read_in_the_shapes_that_models_write(stage):
    python = "import subprocess\nassert subprocess.check_output(['sh', 'add.sh', '2', '2']) == b'4\\n'"
    scripts = [
        python,
        f"```python\n# Two and two\n{python}\n```",
        f"`{BREAKS}`",
        f"Run this:\n```Bash\n{BREAKS}```\nIt fails.",
        f"```console\n$ {BREAKS}\n```",
        {"language": "bash", "code": BREAKS},
        f"cat <<'E'\n```sh\ntrue\n```\nE\n{BREAKS}",
        f"none=1; {BREAKS}",
    ]
    none = ["N/A - a matter of design", "None.", "<a bash script>", True, {"before": "4", "after": "5"}]
    result = await review(stage, {("a", "inspect"): raising(*scripts, *none)})
    assert [each.proof and each.is_proved for each in result.objections] == [True] * 8 + [None] * 5


async def test_runs_are_read_in_the_shapes_that_models_write(stage):
    asked = [
        {"run": "sh add.sh 1 1", "on": "both"},
        {"type": "run", "command": "sh add.sh 10 10", "on": ["old", "current"]},
        {"run": {"command": ["bash", "-lc", "sh add.sh 20 20"]}},
    ]
    result = await review(stage, {("a", "inspect"): [{"lookups": asked}, raising()]})
    assert [each.execution.output for each in result.rounds[0].lookups] == ["2", "3", "20", "21", "41"]


async def test_long_output_gives_way_to_the_evidence_in_a_small_context(stage, write_config):
    write_config(f'[seats.small]\nmodel = "small@{stage.url}"\ncontext_tokens = 8192')
    lines = {("a", "inspect"): raising(*(f"seq {start} 9000; {BREAKS}" for start in range(3)))}
    result = await review(stage, lines, models=[*stage.models("a"), "small"])
    [prompt] = prompts(stage, "examine")
    assert (result.status, prompt.count(BREAKS), prompt.count("came to 5")) == ("unresolved", 3, 3)
    assert any("were shortened" in each for each in result.warnings)


async def test_a_proof_is_not_held_to_a_seats_deadline(stage):
    slow = f"sleep 2; {BREAKS}"
    result = await review(stage, {("a", "inspect"): raising(slow)}, turn_timeout=5)
    assert result.objections[0].basis == "proved"


@pytest.mark.parametrize(("severity", "status"), [("high", "partial"), ("low", "passed")])
async def test_nothing_passes_for_want_of_running_a_proof(stage, severity, status):
    first = await review(stage, {("a", "inspect"): Fail(401)}, "abc")
    stage.play({("a", "inspect"): raising(BREAKS, severity=severity), "examine": ruling("refute")})
    assert (await moot.resume(first.id, repo=".")).status == status
    last = await moot.resume(first.id, repo=".", run=True)
    assert last.objections[0].is_proved == (last.status == "unresolved") == (severity == "high")


async def test_the_keyword_can_turn_off_what_the_config_allows(stage, write_config):
    write_config("run = true")
    results = [await review(stage, {("a", "inspect"): raising(BREAKS)}, run=run) for run in (None, False)]
    assert [each.objections[0].basis for each in results] == ["proved", "confirmed"]
    done = await asyncio.to_thread(moot_cli, "review", "--diff", "--json", *stage.flags())
    assert json.loads(done.stdout)["objections"][0]["basis"] == "proved"


async def test_without_leave_nothing_is_offered_or_run(stage):
    lines = {("a", "inspect"): [{"lookups": [{"run": PASSES}]}, raising(BREAKS)]}
    result = await review(stage, lines, run=None)
    assert (result.objections[0].proof, result.rounds[0].lookups[0].state) == (None, "refused")
    assert [each for each in prompts(stage, "inspect") if '"proof"' in each or "## Running" in each] == []


@pytest.mark.parametrize(
    ("quote", "state"),
    [("adding gave 1 line of output as it should", "rebutted"), ("every sum here is exactly right", "open")],
)
async def test_what_a_script_found_can_be_quoted_but_not_what_it_was_told_to_say(stage, quote, state):
    script = f"{PASSES}; echo every sum here is exactly right; echo Every sum here is exactly right: $?"
    examine = [{"lookups": [{"run": script}]}, ruling("refute", quote=quote)]
    result = await review(stage, {("a", "inspect"): raising(None), "examine": examine}, "abc")
    assert result.objections[0].state == state


async def test_a_seat_runs_while_it_thinks_in_any_protocol(stage):
    asked = {"lookups": [{"run": "sh add.sh 20 20"}, {"run": "true", "on": "before"}, {"run": "#" * 30_000}]}
    stage.play({("a", "answer"): [asked, {"reasoning": "Measured.", "position": "Postgres"}]})
    result = await moot.debate("Which?", repo=".", run=True, quick=True, models=stage.models())
    told = next(each for each in prompts(stage, "answer") if "## A script was run" in each)
    assert all(
        each in told for each in ("It exits 0", "\n41\n", "no earlier code", "at most 20,000 characters")
    )
    assert "a: ran “sh add.sh 20 20” (exits 0)" in render_result(result)

    stage.play({"draft": "echo $((6 * 7))", "assess": [{"run": 'sh "$MOOT_DRAFT"'}, {"verdict": "PASS"}]})
    await moot.refine("Write a script", repo=".", run=True, models=stage.models())
    assert "\n42\n" in prompts(stage, "assess")[1]


async def test_a_resume_repeats_no_script_and_borrows_no_leave(stage):
    lines = {("a", "inspect"): raising("date +%N; " + BREAKS), ("b", "inspect"): Fail(401)}
    first = await review(stage, lines)
    assert render_result(first).count(f"--repo {Path.cwd()} --run") == 1
    with pytest.raises(moot.UsageError, match="--repo"):
        await moot.resume(first.id, run=True)

    other = {
        "quote": LINE,
        "text": "Zero is off too.",
        "severity": "high",
        "proof": "test $(sh add.sh 0 0) = 0",
    }
    stage.play({("b", "inspect"): {"objections": [other]}, ("a", "examine"): Fail(401)})
    second = await moot.resume(first.id, repo=".")
    assert [each.proof.after for each in second.objections] == [first.objections[0].proof.after, None]
    assert any("which needs --run" in each for each in second.warnings)

    stage.play({})
    third = await moot.resume(first.id, repo=".", run=True)
    assert ([each.basis for each in third.objections], third.objections[0].proof) == (
        ["proved"] * 2,
        first.objections[0].proof,
    )


async def test_it_is_refused_before_any_call_where_it_cannot_work(
    stage, monkeypatch, bare_path, write_config
):
    with pytest.raises(moot.UsageError, match="needs a project"):
        await review(stage, {}, no_repo=True)
    monkeypatch.setenv("PATH", bare_path)
    with pytest.raises(moot.UsageError, match=r"--run needs a sandbox.*apt install bubblewrap"):
        await review(stage, {})
    write_config("run = true")
    with pytest.raises(moot.UsageError, match=r"`run = true` in .*config.toml needs a sandbox"):
        await review(stage, {}, run=None)
    checks = json.loads((await asyncio.to_thread(moot_cli, "doctor", "--json")).stdout)
    assert ["bwrap is not on PATH" in each["detail"] for each in checks if each["name"] == "sandbox"] == [
        True
    ]
    assert stage.calls == []


def test_a_script_dies_with_moot(stage):
    stage.play({("a", "inspect"): raising("sleep 984")})
    with start_moot("review", "--diff", "--run", *stage.flags()) as process:
        wait_until(lambda: is_running("sleep 984"))
        process.kill()
    assert wait_until(lambda: not is_running("sleep 984"), 30)


async def test_every_report_leads_with_what_is_proved_and_keeps_it_text(stage):
    script = f"echo '```<script>x</script>'; seq 1000 1500; {BREAKS}"
    result = await review(stage, {("a", "inspect"): raising(PASSES, script)})
    reports = {"mcp": of_result(result).text}
    for format in ("md", "adr", "html", "sarif"):
        reports[format] = (await asyncio.to_thread(moot_cli, "export", result.id, "--format", format)).stdout
    for text in reports.values():
        assert (
            text.index("case 2") < text.index("came to 4") < text.index("came to 5") < text.rindex("case 1")
        )
        assert re.search("(does|did) not show the fault", text)
    assert "1250" not in reports["md"]
    assert (f"````bash\n{script}\n````" in reports["md"], "<script>x" in reports["html"]) == (True, False)


async def test_a_script_can_be_pasted_from_a_narrow_terminal(stage, capsys, monkeypatch):
    script = f"bash <<'E'\n{BREAKS}\nE"
    monkeypatch.setenv("COLUMNS", "40")
    print_pretty(render_result(await review(stage, {("a", "inspect"): raising(script)})))
    assert f"\n{script}\n" in capsys.readouterr().out
