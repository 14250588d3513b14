"""`action.yml`: linted, and run step by step on a pull request."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from check_jsonschema.builtin_schemas import get_builtin_schema
from jsonschema import validate
from typer.testing import CliRunner

from moot.cli import action
from moot.cli.main import build_app
from tests.report.reviews import AUTH, CONFIRM, INJECTION, rulings
from tests.support.cast import respond
from tests.support.github import page_of
from tests.support.needs import ROOT, program
from tests.support.vendor_replies import Fail
from tests.support.workflow import ACTION, Runner, commit, git

FINDS_IT = {("a", "inspect"): {"objections": [INJECTION]}, "examine": rulings((INJECTION, CONFIRM))}
EXAMPLES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def pull_request(stage):
    """It adds auth.py, and its base has since moved on. The value is the inputs that seat the stage."""
    git("init", "-b", "main")
    commit({"README.md": "A shop.\n"})
    git("branch", "feature")
    commit({"later.py": "added_to_main = True\n"})
    git("checkout", "feature")
    commit({"auth.py": AUTH})
    stage.play(FINDS_IT)
    return {"models": ",\n".join(stage.models())}


@pytest.fixture
def runner(pull_request, tmp_path, capsys):
    def in_process(cwd, env):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(cwd)
            for name, value in env.items():
                patch.setenv(name, value)
            exit_code = action.main()
        return exit_code, "".join(reversed(capsys.readouterr()))

    runner = Runner(tmp_path, in_process)
    runner.check_out()
    return runner


def result_of(job):
    return json.loads(Path(job.outputs["json-file"]).read_text())


def refusal(job, stage):
    [command] = job.commands
    assert (job.exit_code, job.outputs["status"], command.name, stage.calls) == (2, "failed", "error", [])
    assert page_of(job.summary).h2.text == "❌ moot did not review this change"
    return command.message


def test_two_pushes_through_the_real_scripts(pull_request, stage, tmp_path):
    trap = "raise SystemExit('the pull request ran')\n"
    commit(dict.fromkeys(["moot/__init__.py", "pip.py", "venv.py", "sitecustomize.py"], trap))
    runner, context = Runner(tmp_path), '"; exit 9; $(exit 9) `exit 9`'
    inputs, env = pull_request | {"context": context}, {"PYTHONPATH": str(tmp_path / "workspace")}
    runner.check_out()
    (runner.workspace / "credentials.txt").write_text("left by an earlier step\n")
    first = runner.run(inputs, env=env)
    assert first.exit_code == 4, first.log
    assert [(each.name, each.properties["file"], each.properties["line"]) for each in first.commands] == [
        ("error", "auth.py", "2")
    ]
    assert [first.outputs[name] for name in ("status", "findings", "blocking")] == ["unresolved", "1", "1"]
    assert INJECTION["title"] in page_of(first.summary).h3.text
    assert len(json.loads(Path(first.outputs["sarif-file"]).read_text())["runs"][0]["results"]) == 1
    prompts = "".join(call.user for call in stage.calls)
    assert context in prompts and "added_to_main" not in prompts and "by an earlier step" not in prompts

    bound = 'db.execute("SELECT * FROM users WHERE name = ?", [name])'
    commit({"auth.py": AUTH.replace(INJECTION["quote"], bound)})
    stage.play({"recheck": lambda call: {"responses": respond(call.user, "fixed", quote=bound)}})
    runner.check_out()
    second = runner.run(inputs, env=env)
    assert (second.exit_code, second.commands, second.outputs["status"]) == (0, [], "passed"), second.log
    assert result_of(second)["follows"] == first.outputs["run-id"]
    page = page_of(second.summary)
    assert (page.p.text[:7], page.summary.text) == ("1 fixed", "Fixed (1)") and "O1" in page.details.text


def test_only_a_whole_verdict_on_this_pull_request_is_followed(runner, pull_request, stage):
    first = runner.run(pull_request, number=71).outputs["run-id"]
    assert result_of(runner.run(pull_request, number=7))["follows"] is None
    assert result_of(runner.run(pull_request | {"name": "other"}, number=71))["follows"] is None

    commit({"more.py": "more = 1\n"})
    runner.check_out()
    stage.play({"b": Fail(401)})
    partial = runner.run(pull_request, number=71)
    assert (partial.exit_code, partial.outputs["status"], partial.outputs["sarif-file"]) == (3, "partial", "")
    assert partial.commands[0].properties["title"] == "moot has no verdict"
    stage.play({})
    assert result_of(runner.run(pull_request, number=71))["follows"] == first


@pytest.mark.parametrize("damaged", ["moot.db", "last-verdict"])
def test_a_damaged_cache_means_a_first_review(runner, pull_request, damaged):
    runner.run(pull_request)
    [cache] = runner.caches.iterdir()
    for file in cache.glob(f"{damaged}*"):
        file.write_bytes(b"\xff not what it was" * 50)
    job = runner.run(pull_request)
    assert (job.exit_code, result_of(job)["follows"]) == (4, None) and "This is a first review" in job.log
    assert result_of(runner.run(pull_request))["follows"] == job.outputs["run-id"]


def test_the_change_is_what_the_author_wrote_whatever_the_base_has_done(runner, pull_request):
    def reviewed(**event):
        runner.check_out()
        evidence = result_of(runner.run(pull_request, **event))["evidence"]
        return [each["name"] for each in evidence if each["changed"]]

    git("merge", "main")
    assert reviewed(base=git("rev-parse", "main^")) == ["auth.py"]
    before_merging = git("rev-parse", "main")
    git("branch", "--force", "main", "feature")
    assert reviewed(base=before_merging, number=8) == ["auth.py"]


def test_a_checkout_that_cannot_be_reviewed_is_refused_with_the_cure(runner, pull_request, stage):
    assert "on: pull_request" in refusal(runner.run(pull_request, event="push"), stage)
    git("merge", "origin/main", cwd=runner.workspace)
    assert "not the pull request's head" in refusal(runner.run(pull_request), stage)
    runner.check_out("--single-branch")
    assert "lacks the base branch" in refusal(runner.run(pull_request), stage)
    runner.check_out("--depth=1")
    message = refusal(runner.run(pull_request), stage)
    assert "shallow" in message and "fetch-depth: 0" in message


def test_with_no_key_it_fails_and_takes_none_from_the_pull_request(runner, stage):
    commit({".env": "OPENAI_API_KEY=sk-of-the-pull-request\n", "config.toml": 'panel = "local"\n'})
    runner.check_out()
    env = stage.env("openai") | {"OPENAI_API_KEY": ""}  # A secret that is withheld is empty.
    assert "such as OPENAI_API_KEY" in refusal(runner.run(env=env), stage)
    for inputs in ({}, {"models": "openai"}):
        job = runner.run(inputs, env=env, fork=True)
        assert "no secrets to a pull request from a fork" in refusal(job, stage)


@pytest.mark.parametrize(
    ("name", "value"),
    [("budget", "$2"), ("run", "yes"), ("fail-on", "never"), ("timeout", "-1"), ("config", "panel = [")],
)
def test_a_bad_input_is_named(runner, pull_request, stage, name, value):
    assert f"`{name}`" in refusal(runner.run(pull_request | {name: value}), stage)


def test_the_inputs_shape_the_review(runner, pull_request, stage):
    commit({"dist/a b.js": "built()\n"})
    runner.check_out()
    stage.play(FINDS_IT | {("a", "inspect"): {"objections": [INJECTION | {"severity": "low"}]}})
    config = f"panel = {json.dumps(stage.models())}"
    assert runner.run({"config": config, "exclude": "\n dist/a b.js\n", "fail-on": "low"}).exit_code == 4
    assert not any("built()" in call.user for call in stage.calls)


def test_a_forks_code_is_never_run(runner, pull_request):
    job = runner.run(pull_request | {"run": "true", "config": "run = true"}, fork=True)
    assert job.exit_code == 4 and "is ignored" in job.log, job.log
    assert result_of(job)["scriptsAllowed"] is False


def test_the_summarys_command_dismisses_a_finding_but_a_fork_cannot_dismiss_its_own(runner, pull_request):
    [command] = page_of(runner.run(pull_request).summary).select("pre[lang=sh]")
    words = shlex.split(command.text.replace("...", "Names come from a fixed list."))
    assert CliRunner().invoke(build_app(), words[1:]).exit_code == 0  # This store does not have the run.
    git("add", ".moot")
    git("commit", "-m", "Dismiss")
    runner.check_out()
    own = runner.run(pull_request)
    assert own.exit_code == 0 and "Dismissed by this change: Names come from" in own.summary, own.log
    assert runner.run(pull_request, fork=True, number=8).exit_code == 4
    assert runner.run(pull_request | {"base-dismissals": "true"}, number=9).exit_code == 4


def test_with_run_the_summary_has_the_proof(runner, pull_request, stage, with_bubblewrap):
    proved = INJECTION | {"proof": "! grep -s SELECT auth.py"}
    stage.play(FINDS_IT | {("a", "inspect"): {"objections": [proved]}})
    assert not result_of(runner.run(pull_request | {"run": "false", "config": "run = true"}, number=8))[
        "scriptsAllowed"
    ]
    assert result_of(runner.run(pull_request | {"config": "run = true"}, number=9))["scriptsAllowed"]
    job = runner.run(pull_request | {"run": "true"})
    assert "proved" in job.commands[0].properties["title"], job.log
    assert [each["lang"] for each in page_of(job.summary).select("pre[lang]")] == ["diff", "bash", "sh"]


def test_actionlint_accepts_the_action_its_steps_and_the_manuals_workflows():
    """actionlint reads no steps of an action, so they are also given to it as those of a workflow."""
    validate(ACTION, get_builtin_schema("vendor.github-actions"))
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    job = {
        "runs-on": "ubuntu-latest",
        "outputs": {name: each["value"] for name, each in ACTION["outputs"].items()},
        "steps": ACTION["runs"]["steps"],
    }
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    workflows = [yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})]
    workflows += [re.sub(r"OWNER/moot@\S+", "./", each) for each in EXAMPLES if "runs-on" in each]
    assert len(workflows) == 3
    git("init")
    files = {f".github/workflows/{number}.yml": text for number, text in enumerate(workflows)}
    commit(files | {"action.yml": (ROOT / "action.yml").read_text("utf-8")})
    command = [program("actionlint"), "-shellcheck", program("shellcheck")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_manuals_gitlab_job_fits_gitlabs_schema_and_follows_its_last_verdict(
    pull_request, stage, tmp_path
):
    [pipeline] = (yaml.safe_load(each) for each in EXAMPLES if "codequality" in each)
    validate(pipeline, get_builtin_schema("vendor.gitlab-ci"))
    job, head = pipeline["moot"], git("rev-parse", "HEAD")
    (tmp_path / "awk").symlink_to(program("awk"))
    script = "\n".join(job["script"][1:])  # The first line installs moot.
    script = script.replace("-m openai -m anthropic --budget 2", shlex.join(stage.flags()))
    env = os.environ | {
        "PATH": f"{os.environ['PATH']}{os.pathsep}{tmp_path}",
        "MOOT_HOME": job["variables"]["MOOT_HOME"].replace("$CI_PROJECT_DIR", str(Path.cwd())),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": git("merge-base", "main", head),
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOT_HOME", env["MOOT_HOME"])
        review = ["review", "--base", "main", *stage.flags(), "--json"]
        first = json.loads(CliRunner().invoke(build_app(), review).stdout)
        stage.play({"inspect": Fail(401)})
        assert json.loads(CliRunner().invoke(build_app(), review).stdout)["status"] == "failed"

    stage.play({})
    git("merge", "main")  # As in a pipeline for merged results.
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=env, input=b"", capture_output=True)
    assert done.returncode == 4, done.stderr
    result = json.loads(Path(*job["artifacts"]["paths"]).read_text())
    assert (result["follows"], result["sinceLast"]["stillOpen"]) == (first["id"], ["O1"])
    assert not any("added_to_main" in call.user for call in stage.calls)
    [entry] = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())
    assert entry["location"] == {"path": "auth.py", "lines": {"begin": 2}}
    assert [Path(env["MOOT_HOME"])] == [Path.cwd() / each for each in job["cache"]["paths"]]
