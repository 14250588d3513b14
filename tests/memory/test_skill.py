import json
import os
import subprocess
import sys

import pytest
import skills_ref

from tests.support.cast import Cast
from tests.support.fake_clis import FakeClis
from tests.support.memories import AGAINST, QUESTION
from tests.support.needs import ROOT
from tests.support.vendor_server import VendorServer

SKILL = ROOT / "skills/dual-agent-debate"
STAY = {"position": "We should not migrate this service."}


def run(*args, env=None, python=()):
    done = subprocess.run(
        [sys.executable, *python, SKILL / "scripts/dual_agent_debate.py", *args],
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr


def test_it_passes_the_skills_validator():
    assert skills_ref.validate(SKILL) == []


def test_with_a_key_it_uses_openai_and_prints_the_skills_keys(brain):
    brain.thoughts.append((AGAINST, "1/2/2026"))
    advocate = STAY | {"reasoning": "You measured it.", "citations": [{"id": "T1", "quote": AGAINST}]}
    with VendorServer(Cast({"challenge": STAY, "advocate": advocate})) as vendor:
        env = vendor.env("openai") | {"OPENBRAIN_MCP_URL": brain.url, "OPENBRAIN_MCP_TOKEN": brain.key}
        code, output = run(f"--query=-- {QUESTION}", env=env | {"DEBATE_MODEL": "mine"})

    outcome = output["outcome"]
    assert (code, outcome["agreed"], outcome["query"], outcome["model"]) == (
        0,
        True,
        f"-- {QUESTION}",
        "mine",
    )
    assert outcome["rounds"] == [
        {"round": 1, "similarity": outcome["final_similarity"], "reply": STAY["position"]}
    ]
    assert outcome["rounds_executed"] == 1 and outcome["timestamp"] and 0 < outcome["final_similarity"] < 1
    assert set(output) == {"outcome", "store", "store_tool", "context_tool", "notes"}
    assert output["store"]["ok"] and outcome["run_id"] in brain.thoughts[-1][0]
    assert {call.model for call in vendor.calls} == {"mine"}
    assert outcome["advocate"] == STAY | {"case": "You measured it.", "replies": []}
    [cited] = outcome["thoughts"]
    assert (cited["quote"], cited["date"], cited["decides"]) == (AGAINST, "2026-01-02", True)
    assert outcome["passed_over"] == []


@pytest.mark.parametrize("panel", [False, True])
def test_it_uses_an_anthropic_key_alone_and_prefers_a_panel_to_openclaw(stage, write_config, tmp_path, panel):
    clis = FakeClis(tmp_path)
    if panel:
        clis.install("openclaw", reply=json.dumps(STAY))
        write_config('panel = ["anthropic:mine"]')
    code, output = run("--query", QUESTION, env=stage.env("anthropic") | {"PATH": clis.path})
    [call] = stage.calls
    assert (code, output["outcome"]["model"], clis.calls) == (0, f"anthropic:{call.model}", [])
    assert (call.model == "mine") == panel


def test_without_a_key_it_uses_openclaw_and_a_failed_write_exits_3(brain, tmp_path, encoder):
    clis = FakeClis(tmp_path)
    clis.install("openclaw", reply=json.dumps(STAY))
    env = {"PATH": clis.path, "OPENBRAIN_MCP_URL": brain.url}
    flags = ["--thoughts", AGAINST, "--rounds", "1", "--agreement-threshold", "0.99"]
    # Isolated from its packages, this Python has no moot, so the command on the PATH is used.
    code, output = run("--query", QUESTION, *flags, env=env, python=["-S"])

    assert (code, output["outcome"]["model"], output["outcome"]["agreed"]) == (3, "cli:openclaw", False)
    assert output["outcome"]["rounds_executed"] == 1
    assert not output["store"]["ok"] and "OPENBRAIN_MCP_TOKEN" in output["store"]["error"]
    assert any(AGAINST in call["prompt"] for call in clis.calls)


def test_with_neither_it_turns_to_the_embedded_model(tmp_path):
    empty = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf/hub")}
    code, output = run("--query", QUESTION, env=empty)
    assert (code, output["outcome"]["model"], output["store"]["ok"]) == (1, "local", False)
    assert any("SmolLM3" in note for note in output["notes"])


def test_bad_usage_and_a_missing_moot_exit_2():
    code, message = run("--query", QUESTION, "--rounds", "0")
    assert code == 2 and "rounds" in message
    code, message = run("--query", QUESTION, env={"PATH": ""}, python=["-S"])
    assert code == 2 and "moot is not installed" in message
