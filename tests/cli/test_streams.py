"""Pipes that are closed, full or never end."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.cli import MOOT
from tests.support.vendor_server import Hang

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes and signals")


def redirected(stage, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *MOOT, "debate", "Which?", *stage.flags(), "--json"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200)


@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null"], ids=["closed", "unwritable"])
def test_the_result_arrives_though_progress_cannot(stage, redirection):
    done = redirected(stage, redirection)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "consensus")


def test_a_result_that_cannot_be_printed_is_an_error_with_a_cure(stage):
    done = redirected(stage, "1</dev/null")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("moot: Cannot write to stdout")


@pytest.mark.parametrize("words", [["debate", "Q", "-f", "-"], ["refine", "T", "--draft", "-", "--dry-run"]])
def test_one_signal_ends_a_wait_for_stdin(stage, words):
    with subprocess.Popen(
        [*MOOT, *words, *stage.flags()], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdin.write(b"word " * 100_000)  # More than a pipe holds, so this returns once moot reads.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_a_signal_that_reaches_another_thread_wakes_an_idle_run():
    program = """
import asyncio, signal, threading
from moot.cli.signals import run_until_stopped

async def work():
    threading.Timer(0.5, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)).start()
    await asyncio.Event().wait()
run_until_stopped(work(), more_to_do=lambda: False)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 130


def test_closing_the_terminal_still_gives_what_there_is(stage):
    stage.play({"audit": Hang()})
    window, terminal = os.openpty()
    command = [*MOOT, "debate", "Which?", *stage.flags(), "--json"]
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=env) as process:
        os.close(terminal)
        while not stage.cast.played["b", "audit"]:
            assert os.read(window, 65536)
        os.close(window)
        process.terminate()
        assert (json.load(process.stdout)["status"], process.wait(60)) == ("interrupted", 130)
