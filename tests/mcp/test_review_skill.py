"""The review skill's commands close the loop, each in a new shell, as an agent runs them."""

import os
import re
import subprocess

import skills_ref

from tests.mcp.test_review_loop import ADDS, SEES_A_FIX, change  # noqa: F401
from tests.release.surface import commands
from tests.support.needs import ROOT, program
from tests.workspace.conftest import git, write

SKILL = ROOT / "skills/moot-review"
PAGE = (SKILL / "SKILL.md").read_text("utf-8")


def test_it_passes_the_skills_validator_and_names_only_real_flags():
    assert skills_ref.validate(SKILL) == []
    flags = {flag for _, command in commands() for each in command.params for flag in each.opts}
    assert set(re.findall(r"--[a-z][a-z-]+", PAGE)) <= flags


def test_its_commands_review_and_review_again(stage, write_config, tmp_path):
    review, list_findings, again, list_runs = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    write_config(f"panel = {stage.models()}")
    (tools := tmp_path / "tools").mkdir()
    for name in ("mktemp", "head"):
        (tools / name).symlink_to(program(name))
    env = os.environ | {"PATH": f"{os.environ['PATH']}{os.pathsep}{tools}", "TMPDIR": str(tmp_path)}

    def shell(script):
        return subprocess.check_output(["sh", "-c", script], env=env, input="", text=True)

    said = shell(review)
    list_findings = list_findings.replace("REPORT", re.match(r"exit 4, report in (.*)", said)[1])
    assert "**O1, high, open** at add.sh:1" in said and "Drop the eval." in said
    assert re.findall(r"^\d+:\*\*(O\d)", shell(list_findings), re.MULTILINE) == ["O1", "O2"]
    id = re.search(r"Run `(\w+)`", said)[1]
    assert shell(list_runs).startswith(id)

    write({"add.sh": ADDS})
    stage.play(SEES_A_FIX)
    said = shell(again.replace("--follow ID", f"--follow {id}"))
    assert said.startswith("exit 4, report in ") and "1 fixed, 1 still open" in said
    assert git("status", "--short") == " M greet.sh\n"
