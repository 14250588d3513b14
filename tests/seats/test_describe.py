"""A seat can be described on a machine that could not call it."""

from pathlib import Path

import pytest

from moot.engine.ports import Price
from moot.records.errors import UsageError
from moot.seats.agent_cli.programs import PROGRAMS
from moot.seats.catalog import describe, open_seat
from moot.seats.vendors import VENDORS
from moot.settings import Settings
from tests.support.fake_clis import FakeClis

CONFIG = """
[seats.mine]
model = "m@http://127.0.0.1:9/v1"
key_env = "MY_KEY"
input_price = 1
output_price = 2
context_tokens = 4000

[seats.agent]
model = "cli:codex/gpt-5"
key_env = "MY_KEY"
"""
NEED_SOMETHING = [name for name in VENDORS if name != "ollama"] + [f"cli:{name}" for name in PROGRAMS]
NEED_SOMETHING += ["openai:gpt-4o", "cli:claude/opus", "mine", "agent"]
NEED_NOTHING = ["ollama:m", "m@http://127.0.0.1:9/v1", "web:chatgpt", "web:gemini"]
NEED_NOTHING += ["local", "local:owner/repo", "local:model.gguf"]


@pytest.mark.parametrize("spec", NEED_SOMETHING + NEED_NOTHING)
def test_a_bare_machine_describes_the_seat_that_an_equipped_one_opens(
    spec, write_config, monkeypatch, tmp_path
):
    write_config(CONFIG)
    Path("model.gguf").write_bytes(b"GGUF")
    described = describe(spec, Settings.load())
    if spec in NEED_SOMETHING:
        with pytest.raises(UsageError, match=r"needs a key|not on PATH"):
            open_seat(spec, Settings.load())

    clis = FakeClis(tmp_path)
    for name in PROGRAMS:
        clis.install(name)
    monkeypatch.setenv("PATH", clis.path)
    for name in ("MY_KEY", *(name for vendor in VENDORS.values() for name in vendor.key_envs)):
        monkeypatch.setenv(name, "made-up")
    assert open_seat(spec, Settings.load()).traits == described


def test_the_config_gives_a_named_seat_its_name_price_and_limits(write_config):
    write_config(CONFIG)
    traits = describe("mine", Settings.load())
    assert (traits.name, traits.model, traits.provider) == ("mine", "m", "127.0.0.1:9")
    assert (traits.price, traits.context_tokens) == (Price(input=1, output=2), 4000)


@pytest.mark.parametrize(
    ("spec", "config", "words"),
    [
        ("opnai", "", "Did you mean 'openai'"),
        ("openai:", "", "no model name"),
        ("m@http://user:secret@127.0.0.1/v1", "", "password"),
        ("cli:vim", "", "no agent CLI"),
        ("cli:claude/--help", "", "not a model name"),
        ("web:bing", "", "no web seat"),
        ("web:chatgpt", "[browser.sites.chatgpt]\nmax_chars = 1", "max_chars must be"),
        ("web:gemini", '[browser]\ncdp_url = "nowhere"', "must be an address"),
        ("local:nonsense", "", "names no model"),
        ("local:absent.gguf", "", "Cannot read the model file"),
        ("x", '[seats.x]\nmodel = "local"\ncontext_tokens = 9999999', "context_tokens is"),
        ("x", '[seats.x]\nmodel = "openai"\ninput_price = 1', "both input_price and output_price"),
        ("x", '[seats.x]\nmodel = "openai"\nkey_env = "sk-secret"', "not the key"),
    ],
)
def test_a_bad_spec_or_config_is_refused(spec, config, words, write_config):
    write_config(config)
    with pytest.raises(UsageError, match=words) as caught:
        describe(spec, Settings.load())
    assert "secret" not in str(caught.value)
