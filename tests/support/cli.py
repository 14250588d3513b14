"""Runs `moot` as a user does: in a process of its own."""

import os
import subprocess
import sys
import time

from tests.support.warm import warm_command

MOOT = [sys.executable, "-m", "moot"]


def moot_cli(*args, env=None, stdin=None, timeout=200):
    env = {**os.environ, **(env or {})}
    command, keywords = warm_command(env) or (MOOT, {})
    done = subprocess.run(
        [*command, *map(str, args)],
        env=env,
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **keywords,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def start_moot(*args, env=None):
    return subprocess.Popen(
        [*MOOT, *map(str, args)],
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value
