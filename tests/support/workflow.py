"""Runs the steps of `action.yml` as GitHub's runner would, with stand-ins for the actions that they use."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.github import commands_in
from tests.support.needs import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
GIT = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
DEPENDENCIES = sysconfig.get_path("purelib")
OFFLINE_PIP = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads it the other way round.
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_COMPILE": "0",
}
"""pip builds and installs moot itself, and takes its dependencies as given."""


def git(*arguments, cwd=None):
    command = [*GIT, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout.strip()


def commit(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    git("add", "--force", *files)
    git("commit", "-m", "Change")
    return git("rev-parse", "HEAD")


@dataclass
class Job:
    exit_code: int
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        return commands_in(self.log)


class Runner:
    """The working folder is the author's repository, on the pull request's branch.

    With `in_process`, nothing is installed, and that function is called in place of the review's script.
    """

    def __init__(self, folder, in_process=None):
        self.origin, self.in_process = Path.cwd(), in_process
        self.workspace, self.caches = folder / "workspace", folder / "caches"
        self.caches.mkdir(parents=True)
        self.jobs = 0

    def check_out(self, *flags):
        shutil.rmtree(self.workspace, ignore_errors=True)
        git("clone", *flags, self.origin.as_uri(), self.workspace)
        git("checkout", "--detach", cwd=self.workspace)

    def run(self, inputs=None, *, env=None, fork=False, event="pull_request", number=7, base=None):
        self.jobs += 1
        self.temp = self.workspace.with_name(f"temp-{self.jobs}")
        self.temp.mkdir()
        pull = {
            "number": number,
            "head": {"sha": git("rev-parse", "HEAD"), "repo": {"id": 2 if fork else 1}},
            "base": {"sha": base or git("rev-parse", "main"), "ref": "main", "repo": {"id": 1}},
        }
        (self.temp / "event").write_text(json.dumps({"pull_request": pull} if "pull" in event else {}))
        defaults = {name: each.get("default", "") for name, each in ACTION["inputs"].items()}
        assert (inputs or {}).keys() <= defaults.keys()
        self.context = {f"inputs.{name}": value for name, value in (defaults | (inputs or {})).items()} | {
            "runner.temp": self.temp,
            "github.event.pull_request.number": number,
            "github.run_id": self.jobs,
            "github.run_attempt": 1,
        }
        self.env = (
            OFFLINE_PIP
            | (env or {})
            | {
                "GITHUB_ACTIONS": "true",
                "GITHUB_ACTION_PATH": str(ROOT),
                "GITHUB_WORKSPACE": str(self.workspace),
                "GITHUB_EVENT_NAME": event,
                "GITHUB_EVENT_PATH": str(self.temp / "event"),
                "GITHUB_OUTPUT": str(self.temp / "output"),
                "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            }
        )
        self.exit_code, self.log = 0, ""
        (self.temp / "summary").touch()
        for step in ACTION["runs"]["steps"]:
            if self._holds(step["if"]) if "if" in step else not self.exit_code:
                outputs = self._script(step) if "run" in step else self._action(step)
                self.context |= {f"steps.{step.get('id')}.outputs.{name}": it for name, it in outputs.items()}
        outputs = {name: self._filled(each["value"]) for name, each in ACTION["outputs"].items()}
        return Job(self.exit_code, self.log, outputs, (self.temp / "summary").read_text("utf-8"))

    def _value(self, name):
        return str(self.context.get(name, "") if name.startswith("steps.") else self.context[name])

    def _filled(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self._value(found[1]), str(text))

    def _holds(self, condition):
        """The little of the expression language that the action uses."""
        python = re.sub(r"steps\.[\w.-]+", lambda found: repr(self._value(found[0])), condition[3:-2])
        return eval(python.replace("!cancelled()", "True").replace("&&", "and").replace("||", "or"), {})

    def _script(self, step):
        (self.temp / "output").write_text("")
        env = self.env | {name: self._filled(value) for name, value in step.get("env", {}).items()}
        cwd = self._filled(step.get("working-directory", self.workspace))
        if not self.in_process and step["id"] == "install" and self.jobs > 1:
            (self.temp / "moot-venv").symlink_to("../temp-1/moot-venv")  # Once is enough, and it is slow.
        elif not self.in_process:
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", self._filled(step["run"])]
            done = subprocess.run(
                command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8"
            )
            self.exit_code, self.log = done.returncode, self.log + done.stderr + done.stdout
        elif step["id"] == "review":
            self.exit_code, self.log = self.in_process(cwd, env)
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())

    def _action(self, step):
        given = {name: self._filled(value) for name, value in step["with"].items()}
        match step["uses"].partition("@")[0]:
            case "actions/setup-python":
                return {"python-path": self._python()}
            case "actions/cache/restore":
                fitting = [
                    each for each in self.caches.iterdir() if each.name.startswith(given["restore-keys"])
                ]
                if fitting:
                    shutil.copytree(max(fitting, key=os.path.getctime), given["path"])
                return {"cache-primary-key": given["key"]}
            case "actions/cache/save":
                shutil.copytree(given["path"], self.caches / given["key"])  # It fails if the key is taken.
                return {}
        raise AssertionError(f"There is no stand-in for {step['uses']}")

    def _python(self):
        """Its new environments borrow pip and moot's dependencies, but not moot, from the tests' own."""
        python, version = self.temp / "python", f"python{sysconfig.get_python_version()}"
        python.write_text(
            f'#!/bin/bash\n{shlex.quote(sys.executable)} "$@" --without-pip &&\n'
            f'echo {shlex.quote(DEPENDENCIES)} >"${{@: -1}}/lib/{version}/site-packages/borrowed.pth"\n'
        )
        python.chmod(0o755)
        return python
