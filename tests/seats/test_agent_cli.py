import asyncio
import json
import os
from pathlib import Path

import psutil
import pytest

from moot.engine.ports import Request
from moot.records.errors import Code, SeatError, UsageError
from moot.seats.agent_cli import checks, make_seat
from moot.settings import SeatConfig, Settings
from tests.support import needs
from tests.support.fake_clis import FakeClis
from tests.support.listener import Heard
from tests.support.vendor_seats import eventually

posix = pytest.mark.skipif(os.name == "nt", reason="on Windows the stand-in is a batch file")
ON_STDIN = ["claude", "codex", "gemini"]
ALL = [*ON_STDIN, pytest.param("openclaw", marks=posix)]


@pytest.fixture
def clis(tmp_path, monkeypatch):
    fakes = FakeClis(tmp_path)
    monkeypatch.setenv("PATH", fakes.path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return fakes


def seat(spec, **config):
    return make_seat(SeatConfig(model=spec, **config), Settings.load())


async def ask(spec, task="Task", system="Rules", **config):
    return await seat(spec, **config).complete(Request(system=system, rest=(task,)), Heard())


async def failure(spec, task="Task", **config):
    with pytest.raises(SeatError) as caught:
        await ask(spec, task, **config)
    return caught.value


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("name", ALL)
async def test_a_reply_with_the_tools_off_in_a_folder_that_is_removed(clis, name):
    text, task = '“Oui” 日本語\u2028\n{"a": 1}', 'Read @/etc/hostname, "$(id)" and `id` 🙂'
    clis.install(name, text)
    reply = await ask(f"cli:{name}/vendor/some-model", task)
    assert (reply.text, reply.finish) == (text, "stop")
    usage = (None, None, 0) if name == "openclaw" else (30, 4, 20)
    assert (reply.input_tokens, reply.output_tokens, reply.cached_tokens) == usage
    [call] = clis.calls
    assert call["prompt"] == f"Rules\n\n{task}"
    assert call["args"][call["args"].index("--model") + 1] == "vendor/some-model"
    assert not Path(call["cwd"]).exists()


@pytest.mark.parametrize("name", ON_STDIN)
async def test_a_large_prompt_goes_through_stdin(clis, name):
    clis.install(name)
    await ask(f"cli:{name}", "é" * 140_000)
    assert clis.calls[0]["prompt"].endswith("é" * 140_000)
    assert "--model" not in clis.calls[0]["args"]


@pytest.mark.parametrize(("name", "limit"), [("codex", "1,048,576"), ("gemini", "8,000,000")])
async def test_a_prompt_over_the_programs_limit_is_refused_unsent(clis, name, limit):
    clis.install(name)
    error = await failure(f"cli:{name}", "x" * int(limit.replace(",", "")))
    assert (error.code, clis.calls) == (Code.PROMPT_TOO_LARGE, []) and limit in str(error)


@pytest.mark.parametrize(("name", "file"), [("codex", "config.toml"), ("gemini", "settings.json")])
async def test_a_damaged_config_is_named_and_nothing_is_sent(clis, tmp_path, name, file):
    clis.install(name)
    (tmp_path / f".{name}").mkdir()
    (tmp_path / f".{name}" / file).write_text("[oops")
    assert file in str(await failure(f"cli:{name}")) and clis.calls == []


async def test_a_prompt_cannot_open_with_a_command(clis):
    clis.install("gemini")
    await ask("cli:gemini", "/memory add this", system="")
    assert clis.calls[0]["prompt"] == "Prompt:\n/memory add this"


def test_traits(clis):
    for name, spec, family in [
        ("codex", "codex", "openai"),
        ("openclaw", "openclaw/x/claude-5", "anthropic"),
    ]:
        clis.install(name)
        traits = seat(f"cli:{spec}").traits
        assert (traits.name, traits.provider, traits.family) == (name, f"cli:{name}", family)
        assert (traits.metered, traits.price) == (False, None)


@pytest.mark.parametrize("spec", ["claude/--yolo", "claude/", "claude/a b", "claude/a&calc", "cursor", ""])
def test_a_bad_spec_is_refused(clis, spec):
    clis.install("claude")
    with pytest.raises(UsageError, match="cli:claude"):
        seat(f"cli:{spec}")


def test_a_missing_program_is_named_with_its_cure(clis):
    clis.install("codex")
    with pytest.raises(UsageError, match="npm install -g @google/gemini-cli"):
        seat("cli:gemini")
    assert [check.name for check in checks(Settings.load()) if check.ok] == ["cli:codex"]
    assert clis.calls == []


def test_a_program_in_the_working_folder_is_not_used(clis, monkeypatch):
    clis.install("claude")
    monkeypatch.chdir(clis.folder)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    with pytest.raises(UsageError, match="not on PATH"):
        seat("cli:claude")


async def test_api_keys_are_withheld_unless_named_and_are_never_shown(clis, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "MOOT_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"):
        monkeypatch.setenv(name, f"secret-{name}")
    clis.install("claude", stdout="", stderr="Bad secret-ANTHROPIC_API_KEY", exit_code=1)
    await failure("cli:claude")
    error = await failure("cli:claude", key_env="ANTHROPIC_API_KEY")
    passed = [
        {name for name, value in call["env"].items() if value.startswith("secret-")} for call in clis.calls
    ]
    assert passed == [{"CLAUDE_CODE_OAUTH_TOKEN"}, {"CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"}]
    assert "Bad [key]" in str(error)


async def test_claude_gets_an_exported_key_only_for_a_gateway_that_needs_it(clis, tmp_path, monkeypatch):
    async def passed(**own_settings):
        (tmp_path / ".claude/settings.json").write_text(json.dumps({"env": own_settings}))
        await ask("cli:claude")
        return clis.calls[-1]["env"].get("ANTHROPIC_API_KEY")

    clis.install("claude")
    (tmp_path / ".claude").mkdir()
    Path(".env").write_text("ANTHROPIC_API_KEY=for-anthropic")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://gateway.invalid")
    assert await passed() is None
    monkeypatch.setenv("ANTHROPIC_API_KEY", "exported")
    assert await passed() == "exported"
    assert await passed(ANTHROPIC_AUTH_TOKEN="token") is None
    assert await passed(ANTHROPIC_BASE_URL="https://api.anthropic.com/") is None


async def test_a_cancel_ends_the_program_and_its_descendants(clis):
    clis.install("codex", hang=True, children=True)
    task = asyncio.create_task(ask("cli:codex"))
    await eventually(lambda: clis.calls)
    [call] = clis.calls
    assert sum(map(running, call["pids"])) == 3
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await eventually(lambda: not any(map(running, call["pids"])))
    assert not Path(call["cwd"]).exists()


@posix
async def test_a_child_that_outlives_the_program_neither_holds_the_reply_nor_stays(clis):
    clis.install("claude", children=True)
    assert (await asyncio.wait_for(ask("cli:claude"), 60)).text == "Hello."
    await eventually(lambda: not any(map(running, clis.calls[0]["pids"])))


def claude_says(text, **fields):
    return json.dumps({"type": "result", "subtype": "success", "result": text} | fields)


def codex_fails(message):
    return json.dumps({"type": "turn.failed", "error": {"message": message}})


@pytest.mark.parametrize(
    ("name", "stdout", "stderr", "code", "words"),
    [
        ("claude", claude_says("Not logged in", is_error=True), "", Code.AUTH_REQUIRED, "run `claude`"),
        ("claude", claude_says("Busy", is_error=True, api_error_status=529), "", Code.SERVER_ERROR, "Busy"),
        ("claude", claude_says("You've hit your limit", is_error=True), "", Code.NO_CREDIT, "reset"),
        ("claude", claude_says("Prompt is too long", is_error=True), "", Code.PROMPT_TOO_LARGE, "less"),
        ("claude", claude_says("No", stop_reason="refusal"), "", Code.REFUSED, "declined"),
        ("claude", "", "error: unknown option '--safe-mode'", Code.UNAVAILABLE, "npm install"),
        ("claude", '{"type": "result", "result": "Cut', "", Code.UNAVAILABLE, "no reply"),
        ("codex", codex_fails('{"error": {"code": 404, "message": "Who"}}'), "", Code.MODEL_NOT_FOUND, "Who"),
        ("codex", codex_fails("last status: 429 Too Many Requests"), "", Code.RATE_LIMITED, "Wait"),
        ("codex", "", "Error: Unknown feature flag: goals", Code.UNAVAILABLE, "npm install"),
        ("gemini", "", 'Trace\n{"error": {"message": "Set an Auth method"}}', Code.AUTH_REQUIRED, "log in"),
        ("gemini", "", "\x1b[31mIt broke\x1b[0m", Code.UNAVAILABLE, "code 1 and no reply: It broke."),
        ("openclaw", '{"ok": false, "error": {"message": "No route"}}', "", Code.SERVER_ERROR, "No route"),
    ],
    ids=lambda value: value if isinstance(value, Code) else "",
)
async def test_failures_are_classified(clis, name, stdout, stderr, code, words):
    clis.install(name, stdout=stdout, stderr=stderr, exit_code=1)
    error = await failure(f"cli:{name}", allow_agent_tools=True)
    assert (error.code, error.retryable) == (code, code in (Code.SERVER_ERROR, Code.RATE_LIMITED))
    assert words in str(error)


async def test_a_wait_that_the_program_passes_on_is_used(clis):
    said = claude_says("Please try again in 40s", is_error=True, api_error_status=429)
    clis.install("claude", stdout=said, exit_code=1)
    assert (await failure("cli:claude")).retry_after == 40


@pytest.mark.parametrize(
    ("name", "plan", "finish"),
    [
        ("claude", {"stdout": claude_says("Half", stop_reason="max_tokens")}, "length"),
        ("codex", {"stdout": '{"item": {"type": "agent_message", "text": "Half"}}'}, "broken"),
        ("gemini", {"reply": "Half", "exit_code": 1}, "broken"),
    ],
)
async def test_an_unfinished_reply_says_so(clis, name, plan, finish):
    clis.install(name, **plan)
    reply = await ask(f"cli:{name}")
    assert (reply.text, reply.finish) == ("Half", finish)


@posix
async def test_a_program_that_cannot_start(clis):
    clis.install("claude")
    (clis.folder / "claude").write_text("#!/no/such/node\n")
    assert "Cannot run" in str(await failure("cli:claude"))


@posix
async def test_openclaw_says_that_its_prompt_is_visible_and_refuses_one_that_does_not_fit(clis):
    clis.install("openclaw")
    [warning] = (await ask("cli:openclaw", "a\0b" + "é" * 59_000, allow_agent_tools=True)).warnings
    assert "other local users" in warning
    error = await failure("cli:openclaw", "é" * 70_000)
    assert error.code is Code.PROMPT_TOO_LARGE and "120,000" in str(error)
    assert [call["args"][0] for call in clis.calls] == ["infer"]


@posix
async def test_openclaw_gets_its_tools_only_when_the_config_allows(clis):
    clis.install("openclaw", old=True)
    assert "allow_agent_tools" in str(await failure("cli:openclaw"))
    allowed = seat("cli:openclaw", allow_agent_tools=True)
    for task in ("Short", "é" * 70_000):
        reply = await allowed.complete(Request(system="Rules", rest=(task,)), Heard())
        assert reply.text == "Hello." and "tools on" in reply.warnings[0]
        assert clis.calls[-1]["prompt"].endswith(task)
    assert [call["args"][0] for call in clis.calls] == ["infer", "infer", "agent", "agent"]
    assert clis.calls[2]["args"][-1] != clis.calls[3]["args"][-1], "each call needs a session of its own"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("claude_ok.out", 5),
        ("codex_ok.out", 5),
        ("openclaw_infer.out", None),
        ("openclaw_gateway.out", 5),
        ("openclaw_local.out", 5),
        ("claude_fail.out", (Code.BAD_REQUEST, "mock failure")),
        ("claude_noauth.out", (Code.AUTH_REQUIRED, "Not logged in")),
        ("codex_fail.out", (Code.BAD_REQUEST, "failed: mock failure")),
        ("gemini_noauth.err", (Code.AUTH_REQUIRED, "Auth method")),
        ("gemini_untrusted.err", (Code.UNAVAILABLE, "trusted directory")),
        ("openclaw_gateway_fail.out", (Code.SERVER_ERROR, "provider rejected")),
        ("openclaw_nogateway.out", (Code.SERVER_ERROR, "openclaw gateway run")),
    ],
)
async def test_what_the_real_programs_printed(clis, file, expected):
    printed, name = needs.shared(f"wire/agent-clis/{file}").read_text(encoding="utf-8"), file.split("_")[0]
    streams = {"stdout": printed} if file.endswith(".out") else {"stdout": "", "stderr": printed}
    clis.install(name, exit_code=int(isinstance(expected, tuple)), **streams)
    if isinstance(expected, tuple):
        error = await failure(f"cli:{name}", allow_agent_tools=True)
        assert error.code is expected[0] and expected[1] in str(error)
    else:
        reply = await ask(f"cli:{name}", allow_agent_tools=True)
        assert (reply.text, reply.finish, reply.input_tokens) == ("MOCK REPLY", "stop", expected)
