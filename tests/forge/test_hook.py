"""`.pre-commit-hooks.yaml`, installed by the real pre-commit and run by `git commit`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.report.reviews import AUTH, CONFIRM, INJECTION, rulings
from tests.support.needs import ROOT, program
from tests.support.workflow import DEPENDENCIES, GIT, OFFLINE_PIP, commit, git


def try_to_commit():
    done = subprocess.run([*GIT, "commit", "-m", "Auth"], capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


def test_the_hook_stops_a_commit_until_what_is_staged_passes(stage, tmp_path, monkeypatch):
    """pre-commit builds moot into an environment of its own. Only the dependencies are borrowed."""
    source = tmp_path / "moot"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    for command in ("init", "add .", "commit -m Release", "tag v1.0"):
        git(*command.split(), cwd=source)
    ours = {
        "PYTHONPATH": DEPENDENCIES,
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "VIRTUALENV_NO_SEED": "1",
        "VIRTUALENV_OVERRIDE_APP_DATA": str(tmp_path / "virtualenv"),
    }
    for name in ("sed", "basename"):  # git's own scripts need them.
        (tmp_path / name).symlink_to(program(name))
    ours["PATH"] = f"{os.environ['PATH']}{os.pathsep}{tmp_path}"
    for name, value in (OFFLINE_PIP | ours).items():
        monkeypatch.setenv(name, value)

    git("init")
    repo = {"repo": str(source), "rev": "v1.0", "hooks": [{"id": "moot-review", "args": stage.flags()}]}
    commit({".pre-commit-config.yaml": yaml.safe_dump({"repos": [repo]})})
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)

    Path("auth.py").write_text(AUTH)
    git("add", "auth.py")
    Path("auth.py").write_text(f"{AUTH}not_staged = True\n")
    stage.play({("a", "inspect"): {"objections": [INJECTION]}, "examine": rulings((INJECTION, CONFIRM))})
    exit_code, said = try_to_commit()
    assert exit_code == 1 and "exit code: 4" in said and INJECTION["title"] in said, said
    assert list(tmp_path.glob("pre-commit/*/py_env*/bin/moot"))
    assert not any("not_staged" in call.user for call in stage.calls)

    stage.play({})
    exit_code, said = try_to_commit()
    assert exit_code == 0 and "No objection was raised." in said, said
    assert git("show", "HEAD:auth.py") == AUTH.strip() and "not_staged" in Path("auth.py").read_text()
