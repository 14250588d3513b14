"""What needs no browser: settings, finding Chrome, and cutting a prompt into messages."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.engine.ports import Request
from moot.records.errors import SeatError, UsageError
from moot.seats.browser import checks, make_seat
from moot.seats.browser.chrome import find_chrome
from moot.seats.browser.deltas import DeltaEmitter
from moot.seats.browser.messages import MANNERS, capacity, compose
from moot.seats.browser.sites import load_site
from moot.settings import SeatConfig, Settings
from tests.support.replicas.calls import ask, failure


def seat_for(spec):
    return make_seat(SeatConfig(model=spec), Settings.load())


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("sites.claude.url = 'https://a.example'", "no key claude"),
        ("sites.gemini.ulr = 'https://a.example'", "no key ulr"),
        ("sites.gemini.selectors.composr = 'p'", "no key composr"),
        ("sites.gemini.selectors.composer = 3", "composer must be a CSS selector"),
        ("sites.gemini.selectors = 'p'", "selectors must be a table"),
        ("sites.gemini.url = 'gemini.example'", "url must be an address"),
        ("sites.gemini.max_chars = 10", "max_chars must be a whole number"),
        ("sites.gemini.patience = true", "patience must be a number"),
        ("sites.gemini.conversation_path = '('", "conversation_path must be a regular expression"),
        ("cdp_url = '9222'", "such as http://127.0.0.1:9222"),
    ],
)
def test_a_bad_setting_is_named(write_config, config, named):
    write_config(f"[browser]\n{config}")
    with pytest.raises(UsageError, match=named):
        seat_for("web:gemini")
    (check,) = checks(Settings.load())
    assert not check.ok and named in check.detail


def test_an_unknown_site_is_refused():
    with pytest.raises(UsageError, match="web:chatgpt or web:gemini"):
        seat_for("web:claude")


def test_the_environment_outranks_the_config(write_config, monkeypatch):
    write_config("[browser.sites.gemini]\nurl = 'http://127.0.0.1:1/config'")
    assert load_site("gemini", Settings.load()).url.endswith("/config")
    monkeypatch.setenv("MOOT_GEMINI_URL", "http://127.0.0.1:1/env")
    assert load_site("gemini", Settings.load()).url.endswith("/env")


def test_web_seats_import_no_vendor_sdk():
    code = "import sys, moot.seats.browser; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openai", "anthropic", "google.genai", "pydantic_ai"} & set(loaded)


@pytest.mark.parametrize(
    ("platform", "place"),
    [
        ("linux", "bin/chromium"),
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "Google/Chrome/Application/chrome.exe"),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="a real Chrome in its usual place would be found first")
def test_chrome_is_found_where_each_system_keeps_it(monkeypatch, tmp_path, platform, place):
    for name, folder in {"HOME": tmp_path, "LOCALAPPDATA": tmp_path, "PATH": tmp_path / "bin"}.items():
        monkeypatch.setenv(name, str(folder))
    with pytest.raises(SeatError, match="Install Chrome"):
        find_chrome(Settings.load(), platform)
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch(0o755)
    assert find_chrome(Settings.load(), platform) == str(tmp_path / place)


def test_a_chrome_in_the_working_folder_is_used_only_when_it_is_named(monkeypatch, write_config):
    Path("chromium").touch(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    with pytest.raises(SeatError, match="Install Chrome"):
        find_chrome(Settings.load(), "linux")
    write_config('browser.chrome = "./chromium"')
    assert find_chrome(Settings.load(), "linux") == str(Path("chromium").absolute())


def test_a_path_in_the_home_of_nobody_is_no_crash(monkeypatch, write_config):
    monkeypatch.setenv("BROWSER_AI_PROFILE_DIR", "~no-such-user/profile")
    write_config('browser.chrome = "~no-such-user/chrome"')
    [check] = checks(Settings.load())
    assert not check.ok and "is not a program" in check.detail


async def test_a_prompt_past_the_limit_is_refused_before_any_browser(monkeypatch):
    monkeypatch.setenv("BROWSER_AI_CDP_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("MOOT_GEMINI_URL", "http://127.0.0.1:1")
    error = await failure(ask(seat_for("web:gemini"), "x" * 200_000))
    assert error.code == "PROMPT_TOO_LARGE" and "max_parts" in str(error)


@given(st.lists(st.tuples(st.sampled_from(["a", " ", "\n", "😀", "語"]), st.integers(1, 900)), max_size=20))
def test_whatever_is_within_capacity_is_sent_whole_and_within_the_limit(runs):
    site = replace(load_site("chatgpt", Settings.load()), max_chars=1000, max_parts=5)
    text = ("x" + "".join(piece * times for piece, times in runs)).encode()[: capacity(site)]
    task = text.decode(errors="ignore")
    messages = compose(Request(system="", rest=(task,)), (), site)
    assert all(len(f"(moot abcd-999)\n{message}".encode("utf-16-le")) <= 2000 for message in messages)
    assert "".join(re.sub(r"\APart \d.*\n\n", "", message) for message in messages) == f"{MANNERS}\n\n{task}"


@pytest.mark.parametrize(
    ("drawings", "kept"),
    [
        (["```\n{\n```", '```\n{"a"\n```', '```\n{"a": 1\n```'], '```\n{"a": 1\n```'),
        (["Top\n**bo", "Top\n**bol", "Top\n`bold` end"], "Top\n**bo\n\n`bold` end"),
    ],
)
def test_a_redrawn_answer_is_passed_on_to_its_end(drawings, kept):
    deltas = []
    emitter = DeltaEmitter(deltas.append)
    for drawing in drawings:
        emitter.update(drawing)
    assert deltas
    emitter.flush()
    assert "".join(deltas) == kept
