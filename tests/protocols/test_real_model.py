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
    assert (done.returncode, [turn["step"] for turn in result["rounds"]]) == (0, STEPS), done.stderr
    assert {position["final"] for position in result["positions"]} <= {"Postgres", "Kafka"}
    assert result["usage"]["outputTokens"] > 50
    return result


def test_a_debate_on_the_embedded_seat():
    result = assert_whole(moot_cli(*DEBATE, "-m", real_models.tiny_spec(), timeout=500))
    assert any("verdict is weak" in warning for warning in result["warnings"])
    assert result["confidence"] < 0.4
    assert result["usage"]["costUsd"] == 0


def test_a_debate_through_llama_cpps_own_server(write_config):
    """With that server's sampling, about one reply in ten rambles on. The limit ends it; resume asks anew."""
    with real_models.llama_server() as url:
        write_config(f'[seats.tiny]\nmodel = "tiny@{url}"\noutput_tokens = 400\n')
        done = moot_cli(*DEBATE, "-m", "tiny", "--rounds", 1)
        for _ in range(4):
            result = json.loads(done.stdout)
            if {turn["error"]["code"] for turn in result["rounds"] if turn["error"]} != {"TRUNCATED"}:
                break
            done = moot_cli("resume", result["id"], "--json")
    assert assert_whole(done)["usage"]["costUsd"] is None
