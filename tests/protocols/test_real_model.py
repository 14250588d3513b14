"""Whole runs on the real 135M model. Its words are nonsense, so only the mechanics are checked."""

import json

import pytest

from tests.support import real_models
from tests.support.cli import moot_cli

DEBATE = [
    "debate",
    "Postgres or Kafka for a job queue?",
    "--option",
    "Postgres",
    "--option",
    "Kafka",
    "--json",
]
STEPS = ["answer", "answer", "critique", "critique", "revise", "revise", "conclude", "audit"]

pytestmark = pytest.mark.timeout(600)


def assert_whole(done):
    result = json.loads(done.stdout)
    steps = [turn["step"] for turn in result["rounds"]]
    # A seat with a high objection whose quote is not found gets a second chance.
    allowed = [[*STEPS[:4], *["requote"] * seats, *STEPS[4:]] for seats in range(3)]
    assert done.returncode == 0 and steps in allowed, done.stderr
    assert {position["final"] for position in result["positions"]} <= {"Postgres", "Kafka"}
    assert result["usage"]["outputTokens"] > 50
    return result


def test_a_debate_on_the_embedded_seat():
    result = assert_whole(moot_cli(*DEBATE, "-m", real_models.tiny_spec(), timeout=500))
    assert any("verdict is weak" in warning for warning in result["warnings"])
    assert result["confidence"] < 0.4
    assert result["usage"]["costUsd"] == 0


@pytest.mark.timeout(1800)
def test_a_debate_through_llama_cpps_own_server(write_config):
    """That server samples, so about one reply in ten rambles on to the limit or cannot be read.

    The run must then say so, and resume asks anew. No other fault is allowed, and every step must be read.
    """
    read = set()
    with real_models.llama_server() as url:
        write_config(f'[seats.tiny]\nmodel = "tiny@{url}"\noutput_tokens = 400\n')
        command = [*DEBATE, "-m", "tiny", "--rounds", 1]
        for _ in range(12):
            done = moot_cli(*command, timeout=600)
            result = json.loads(done.stdout)
            if faults := {turn["error"]["code"] for turn in result["rounds"] if turn["error"]}:
                assert faults <= {"TRUNCATED", "UNREADABLE"}, done.stderr
                assert (result["status"], done.returncode) in (("partial", 3), ("failed", 1))
            else:
                assert_whole(done)
            read |= {turn["step"] for turn in result["rounds"] if not turn["error"]}
            if read >= set(STEPS):
                break
            command = ["resume", result["id"], "--json"]
    assert read >= set(STEPS), done.stderr
    assert result["usage"]["outputTokens"] > 50 and result["usage"]["costUsd"] is None
