"""`moot init`, on stand-ins alone: no test reaches Ollama's or LM Studio's own port."""

import os
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import moot
from moot.api.launch import Launcher
from moot.cli.init_dialogue import set_up
from moot.cli.main import build_app
from moot.doctor.survey import survey
from moot.records.errors import MootError, UsageError
from moot.records.events import Notice
from moot.settings import Settings
from moot.settings.editing import ConfigEdit
from tests.support.fake_clis import FakeClis
from tests.support.model_server import ModelServer
from tests.support.vendor_server import Fail, Raw, Say


@pytest.fixture(autouse=True)
def ollama(home, monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.port}")
        yield server


@pytest.fixture(autouse=True)
def studio(home, monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("LMSTUDIO_BASE_URL", server.root)
        yield server


@pytest.fixture
def clis(home, tmp_path, monkeypatch):
    clis = FakeClis(tmp_path)
    monkeypatch.setenv("PATH", clis.path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return clis


@pytest.fixture
def answer(monkeypatch, capsys):
    """Runs it as at a terminal, with these answers."""

    def run(*answers):
        left = list(answers)
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setattr("builtins.input", lambda question: left.pop(0))
        set_up(asking=True)
        assert not left

    return run


def test_it_seats_three_makers_and_says_the_cost_first(home, ollama, studio, clis, monkeypatch, capsys):
    said_by_then = []
    ollama.script = lambda call: said_by_then.append(capsys.readouterr().out) or "ready"
    key = ollama.env("openai")
    monkeypatch.setenv("OPENAI_BASE_URL", key["OPENAI_BASE_URL"])
    Path(".env").write_text(f"OPENAI_API_KEY={key['OPENAI_API_KEY']}")
    clis.install("claude", reply="ready")
    clis.install("codex", signed_out=True)
    ollama.list("nomic-embed-text:latest", "gpt-oss:20b")
    studio.list("text-embedding-bge-m3", "qwen/qwen3-4b")
    set_up(asking=False)
    assert "at most $0.0" in said_by_then[0] and "one message on the account" in said_by_then[0]
    assert "only in this folder's .env" in said_by_then[0] and "embed" not in said_by_then[0]
    assert "not signed in. First run `codex login`" in said_by_then[0]
    written = (home / "config.toml").read_text()
    assert tomllib.loads(written) == {
        "panel": ["openai:gpt-6.2-sol", "cli:claude", "qwen3-4b"],
        "seats": {"qwen3-4b": {"model": f"qwen/qwen3-4b@{studio.url}", "input_price": 0, "output_price": 0}},
    }
    assert [call.model for call in ollama.calls + studio.calls] == ["gpt-6.2-sol", "qwen/qwen3-4b"]
    set_up(asking=False)
    assert (home / "config.toml").read_text() == written and "already" in capsys.readouterr().out


def test_a_seat_that_fails_gives_way_to_the_next(ollama, capsys):
    ollama.list("qwen3:235b", "qwen3:8b", "llama3.2")
    ollama.script = lambda call: Fail(404) if call.model == "qwen3:235b" else "ready"
    assert CliRunner().invoke(build_app(), ["init", "--yes"]).exit_code == 0
    assert Settings.load().config.panel == ["ollama:llama3.2", "ollama:qwen3:8b"]
    assert len(ollama.calls) == 3


def test_a_model_that_thinks_for_longer_than_the_check_allows_is_seated(ollama):
    ollama.list("qwen3:8b")
    ollama.script = lambda call: Say(None, thinking="Hm. " * 1024, finish="length")
    assert CliRunner().invoke(build_app(), ["init", "--yes"]).exit_code == 0
    assert (Settings.load().config.panel, len(ollama.calls)) == (["ollama:qwen3:8b"], 1)


def test_cloud_models_come_last_and_one_makers_models_count_once(ollama, write_config, capsys):
    write_config("budget = 1")
    ollama.list("gpt-oss:120b-cloud", "phi4", "phi4-mini", "olmo2:7b", "olmo2:13b")
    set_up(asking=False)
    assert Settings.load().config.panel == ["ollama:phi4", "ollama:olmo2:7b", "ollama:gpt-oss:120b-cloud"]
    said = capsys.readouterr().out.partition("Checking")[0]
    assert "would leave this machine" in said and said.count("has a budget, which refuses") == 1


def test_nothing_is_written_without_a_seat_that_works(home, ollama, studio, monkeypatch, capsys):
    studio.listing = Raw("<html>Another program</html>", "text/html")
    with pytest.raises(MootError, match="Nothing was found"):
        set_up(asking=False)
    said = capsys.readouterr().out
    assert "has no chat model" in said and "gives no list of models" in said and "moot login" in said
    ollama.list("llama3.2")
    ollama.script = lambda call: Fail(500)
    monkeypatch.setenv("LMSTUDIO_BASE_URL", f"http://me:hunter2@127.0.0.1:{studio.port}")
    with pytest.raises(MootError, match="No seat passed"):
        set_up(asking=False)
    assert "hunter2" not in capsys.readouterr().out and not home.exists()


def test_what_can_be_refused_is_refused_before_any_call(home, ollama, write_config):
    ollama.list("llama3.2")
    with pytest.raises(UsageError, match=r"no terminal.*--yes"):
        set_up(asking=True)
    write_config("rounds = ")
    with pytest.raises(UsageError, match="not valid TOML"):
        set_up(asking=False)
    assert (home / "config.toml").read_text() == "rounds = "
    (home / "config.toml").unlink()
    (home / "config.toml").mkdir()
    with pytest.raises(UsageError, match="it is a folder"):
        set_up(asking=False)
    assert not ollama.calls


def test_the_default_panel_changes_only_when_the_user_agrees(ollama, write_config, answer):
    ollama.list("llama3.2", "qwen3", "gemma3")
    write_config('panel = [\n  "openai",  # mine\n]\n')
    with pytest.raises(MootError, match="Stopped"):
        answer("n")
    assert not ollama.calls
    set_up(asking=False)
    config = Settings.load().config
    assert (config.panel, len(config.panels["found"])) == (["openai"], 3)
    answer("7", "3, 1", "", "y")
    config = Settings.load().config
    assert (config.panel, config.panels["earlier"]) == (["ollama:gemma3", "ollama:llama3.2"], ["openai"])
    assert "# mine" in Settings.load().config_file.read_text()


def test_chat_sites_are_offered_once_there_is_a_profile(home, answer, capsys):
    (home / "browser-profile/Default").mkdir(parents=True)
    with pytest.raises(MootError, match="Stopped"):
        answer("n")
    said = capsys.readouterr().out
    assert said.count("two messages on your account") == 2 and "unofficial" in said


LAYOUTS = [
    "# Réglages for José's café\n\nrounds = 2  # two\n\n# The office\n[seats.office]\nmodel = 'openai'\n"
    "\n# Mine\n[panels]\nfound = ['office']\n\n# Last\n[server]\nqueue = false",
    "# Only a comment",
    "# The seats\n[seats]\nfast = 'openai'\n[server]\n[seats.slow]\nmodel = 'google'\n",
    "panels.daily = ['openai']\nseats.fast = 'openai'\n[server]\n",
    "seats = { fast = 'openai' }\npanels = {}\n",
]


def edited(path):
    edit = ConfigEdit(path)
    seat = edit.add_free_seat("qwen 3.5", "qwen@http://localhost:1/v1", reserved=[])
    panel = edit.add_panel("found", [seat, "google"])
    edit.set_default(["openai", seat])
    edit.save()
    return seat, panel


@pytest.mark.parametrize("text", LAYOUTS)
def test_an_edit_only_adds(tmp_path, text):
    (path := tmp_path / "config.toml").write_text(text, "utf-8")
    seat, panel = edited(path)
    after = path.read_text("utf-8")
    data = tomllib.loads(after)
    assert data.pop("panel") == ["openai", seat] and data["panels"].pop(panel) == [seat, "google"]
    assert data["seats"].pop(seat)["input_price"] == 0
    assert data == {"seats": {}, "panels": {}} | tomllib.loads(text)
    lines = iter(after.splitlines())
    assert all(line in lines for line in text.splitlines() if "{" not in line)
    for comment in ("# The office\n[seats.office]", "# The seats\n[seats]", "# Last\n[server]"):
        assert (comment in text) == (comment in after)


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_stays_as_it_was_saved(tmp_path, encoding):
    clean, real, link = tmp_path / "clean.toml", tmp_path / "real.toml", tmp_path / "config.toml"
    clean.write_text(LAYOUTS[0], "utf-8")
    real.write_text(LAYOUTS[0], encoding, newline="\r\n")
    real.chmod(0o640)
    link.symlink_to(real)
    assert edited(link) == edited(clean)
    assert real.read_bytes() == clean.read_text("utf-8").replace("\n", "\r\n").encode(encoding)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


async def test_a_user_with_agent_clis_and_no_key_is_told_so(clis, monkeypatch):
    async def told(**options):
        plan = await moot.debate("Which?", dry_run=True, **options)
        return [each for each in plan.warnings if "moot init" in each]

    assert not await told()
    clis.install("claude")
    clis.install("codex")
    [warning] = await told()
    assert "-m cli:claude -m cli:codex" in warning
    assert any(warning in check.detail for check in survey(Settings.load()))
    events = []
    await Launcher(events.append).start("debate", "Which?", {})
    assert events == [Notice(text=warning)]
    assert not await told(models=["local"])
    monkeypatch.setenv("OPENAI_API_KEY", "sk-fake")
    assert not await told() and not clis.calls
