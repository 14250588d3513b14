import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import moot
from moot.settings import Settings
from tests.support.cli import moot_cli
from tests.support.vendor_server import Fail

HOSTILE = "\x1b[2J[red]x[/red] <script>alert(1)</script> ![i](http://example.com/i.png)"


def test_a_debate_is_reported_listed_shown_and_deleted(stage):
    assert json.loads(moot_cli("list", "--json").stdout) == []
    stage.play(
        {
            ("b", "answer"): {"reasoning": HOSTILE, "position": "Kafka"},
            ("b", "revise"): {"reasoning": HOSTILE, "position": "Kafka"},
        }
    )
    done = moot_cli("debate", "Which? 🎉", *stage.flags(), "--option", "Postgres", "--option", "Kafka")
    assert done.returncode == 0
    assert done.stderr.splitlines()[0].endswith("a (chair), b (auditor, referee)")
    order = [
        done.stdout.index(words)
        for words in ("Use Postgres.", "Confidence", "Who disagrees", "Status: decision")
    ]
    assert order == sorted(order)
    assert "\x1b" not in done.stdout + done.stderr
    assert r"\<script>" in done.stdout

    (run,) = json.loads(moot_cli("list", "--json").stdout)
    assert "Which? 🎉" in moot_cli("list", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert moot_cli("show", run["id"][:4]).stdout.startswith(done.stdout)
    assert moot_cli("delete", run["id"]).returncode == 0
    assert moot_cli("show", run["id"]).returncode == 2


@pytest.mark.parametrize(
    ("lines", "status", "code"), [({"b": Fail(401)}, "partial", 3), ({"answer": Fail(401)}, "failed", 1)]
)
def test_exit_codes(stage, lines, status, code):
    stage.play(lines)
    done = moot_cli("debate", "Which?", *stage.flags(), "--json")
    assert (json.loads(done.stdout)["status"], done.returncode) == (status, code)


@pytest.mark.parametrize(("mistake", "cure"), [(["--rounds", 0], "--rounds"), (["queue?"], "in quotes")])
def test_bad_input_exits_2_with_nothing_on_stdout(stage, mistake, cure):
    done = moot_cli("debate", "Which", *mistake, *stage.flags(), "--json")
    assert (done.returncode, done.stdout, cure in done.stderr, stage.calls) == (2, "", True, [])


@pytest.mark.parametrize(
    ("question", "options", "words"),
    [
        ("  ", {}, "question is empty"),
        ("\u200b \u2060\ufeff", {}, "question is empty"),
        ("x" * 20_001, {}, "limit is 20,000"),
        ("Q", {"models": ["opnai:m"]}, "Did you mean 'openai'"),
        ("Q", {"models": ["openai:m"]}, "OPENAI_API_KEY"),
        ("Q", {"models": "local"}, "Give a list"),
        ("Q", {"models": ["local"] * 9}, "1 to 8"),
        ("Q", {"rounds": 11}, "--rounds"),
        ("Q", {"timeout": float("nan")}, "--timeout"),
        ("Q", {"budget": -1}, "--budget"),
        ("Q", {"options": ["Only"]}, "two or more"),
        ("Q", {"options": ["A", "a"]}, "the same"),
        ("Q", {"context": "x" * 200_001}, "--context"),
        ("Q", {"files": ["missing.md"]}, "missing.md"),
        ("Q", {"base": "main"}, "not in a git repository"),
        ("Q", {"chair": "a", "auditor": "a"}, "its own conclusion"),
        ("Q", {"follow": "abc"}, "moot list"),
        ("Q", {"criterion": "x"}, "criteria"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_callers_mistake_names_cause_and_cure(stage, question, options, words):
    with pytest.raises(moot.UsageError, match=words):
        await moot.debate(question, **{"models": stage.models()} | options)
    assert not stage.calls


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("panel = [", "not valid TOML"),
        ("rounds =\xa02", "no-break spaces"),
        ("```toml\nrounds = 2\n```", "Remove the ```"),
        ("round = 2", "round is not a setting"),
        ("rounds = 0", "rounds in .*config.toml"),
        ('[seats.x]\nmodel = "local"\napi_key = "hunter2"', "api_key is not a setting"),
        ('panel = "x"\n[seats.x]\nmodel = "local"\ninput_price = 1', "both input_price and output_price"),
    ],
)
async def test_a_broken_config_is_named(write_config, config, words):
    write_config(config)
    with pytest.raises(moot.UsageError, match=words) as raised:
        await moot.debate("Q", dry_run=True)
    assert "hunter2" not in str(raised.value)


async def test_the_default_panel_is_the_config_then_keys_then_local(stage, home, monkeypatch):
    async def seats(**options):
        plan = await moot.debate("Q", dry_run=True, **options)
        return [seat.spec.partition(":")[0] for seat in plan.seats], plan.rounds

    assert await seats() == (["local", "local"], 1)
    for name, value in stage.env().items():
        monkeypatch.setenv(name, value)
    assert await seats() == (["openai", "anthropic", "google"], 3)
    home.mkdir()
    config = 'panel = "duo"\r\nrounds = 2\r\n'
    config += '[seats]\r\nfast = "openai:m"\r\n[panels]\r\nduo = ["fast", "xai:m"]\r\n'
    (home / "config.toml").write_bytes(config.encode("utf-16"))
    assert await seats() == (["fast", "xai"], 2)
    assert await seats(models=["duo", "groq:m"], rounds=5) == (["fast", "xai", "groq"], 5)


def test_a_dotenv_gives_its_keys_whatever_its_comments_are_saved_in():
    Path(".env").write_bytes("# naïve\r\nOPENAI_API_KEY=sk-from-dotenv\r\n# é".encode() + b"\r\n# Jos\xe9")
    assert Settings.load().env["OPENAI_API_KEY"] == "sk-from-dotenv"


async def test_a_dotenv_gives_keys_and_nothing_else(stage, monkeypatch):
    Path(".env").write_text(f'export OPENAI_API_KEY="sk-from-dotenv"\nANTHROPIC_BASE_URL={stage.root}\n')
    monkeypatch.setenv("OPENAI_BASE_URL", stage.url)
    await moot.debate("Q", quick=True)
    assert {call.headers["authorization"] for call in stage.calls} == {"Bearer sk-from-dotenv"}
    assert "ANTHROPIC_BASE_URL" not in Settings.load().env
    assert "OPENAI_API_KEY" not in os.environ


async def test_secrets_in_any_text_are_masked_unless_allowed(stage):
    token = "ghp_" + "a1B2" * 9
    masked = await moot.refine(
        f"Rotate {token}", context=token, draft=f"Use {token} now", models=stage.models()
    )
    assert (masked.conclusion, masked.drafts) == (f"Use {token} now", [f"Use {token} now"])
    assert token not in replace(masked, conclusion="", drafts=[]).to_json() + stage.calls[0].user
    stored = moot_cli("show", masked.id, "--json").stdout
    assert token not in stored and json.loads(stored)["conclusion"] == "Use [masked-1] now"
    await moot.refine(f"Rotate {token}", allow_secrets=True, models=stage.models())
    assert token in stage.calls[-1].user


async def test_a_tilde_that_names_no_user_is_part_of_the_path(stage, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", "~no-such-user")
    with pytest.raises(moot.UsageError, match="Cannot read"):
        await moot.refine("Mend it", draft="~no-such-user/draft.md", models=stage.models())
