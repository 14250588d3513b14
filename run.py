#!/usr/bin/env python3
"""Run moot from this checkout, with nothing but Python installed.

    python3 run.py debate "Postgres or Kafka?"    any moot command
    python3 run.py test [PYTEST ARGS]             lint, types, import rules and tests

The first use makes `.venv` here and installs into it. Nothing is installed anywhere else.
"""

import hashlib
import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
TEST_EXTRAS = "[dev,team]"
CHECKS = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports", "--no-logo"]]
ALL_TESTS = ["-q", "-n", "2", "--dist", "loadfile", "--no-loadscope-reorder"]
"""In the order that tests/conftest.py gives, with the slow files first."""


def pip_command() -> "list[str]":
    """Debian's Python has no ensurepip, but its own pip, which refuses the system, can fill a venv."""
    if (BIN / ("pip3.exe" if os.name == "nt" else "pip3")).exists():
        return [str(PYTHON), "-m", "pip"]
    if subprocess.run([PYTHON, "-m", "ensurepip"], capture_output=True).returncode == 0:
        return [str(PYTHON), "-m", "pip"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    sys.exit("This Python has neither pip nor ensurepip. On Debian or Ubuntu: sudo apt install python3-venv")


def set_up(extras: str) -> None:
    """Installs again only when the dependencies have changed or the checkout has moved."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extras}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == state:
        return
    print(f"Installing moot into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
    install = [
        *pip_command(),
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--editable",
        f".{extras}",
    ]
    if subprocess.run(install, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit("The install failed; pip's message is above. Mend that and run this again.")
    for done in (stamp, VENV / "installed"):
        done.write_text(state)


def captured(command: "list[str]") -> "subprocess.CompletedProcess[bytes]":
    name, *args = command
    return subprocess.run([BIN / name, *args], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test(pytest_args: "list[str]") -> int:
    """The other checks run beside pytest, and what they print follows what it prints."""
    set_up(TEST_EXTRAS)
    with ThreadPoolExecutor(max_workers=1) as beside:
        checks = beside.map(captured, CHECKS)
        tests = subprocess.run([BIN / "pytest", *(pytest_args or ALL_TESTS)], cwd=ROOT)
        failed = ["pytest"] if tests.returncode else []
        for (name, *_), check in zip(CHECKS, checks, strict=True):
            sys.stdout.buffer.write(check.stdout)
            sys.stdout.flush()
            if check.returncode:
                failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def main(args: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"moot needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if args[:1] == ["test"]:
        return test(args[1:])
    set_up("")
    command = [str(BIN / "moot"), *args]
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:
            continue  # moot got the same Ctrl-C, and is saving its run.


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
