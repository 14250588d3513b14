"""The real agent CLIs as seats, judged by what a mock of each vendor receives."""

import json

import pytest

from moot.engine.ports import Request
from moot.records.errors import Code, SeatError
from moot.seats.agent_cli import make_seat
from moot.seats.agent_cli.status import statuses
from moot.settings import SeatConfig
from tests.support.listener import Heard
from tests.support.real_clis import KEY, NAMES, real_clis, use_tool  # noqa: F401
from tests.support.vendor_seats import settings_with
from tests.support.vendor_server import Fail, Say

MODELS = {"claude": "claude-sonnet-5-5", "codex": "gpt-5.5", "gemini": "gemini-2.5-pro"}


@pytest.fixture
def clis(real_clis):  # noqa: F811
    return real_clis


async def ask(clis, spec, task="Task", heard=None, effort=None, **config):
    seat = make_seat(SeatConfig(model=f"cli:{spec}", **config), settings_with(clis.env))
    return await seat.complete(Request(system="Rules", rest=(task,), effort=effort), heard or Heard())


def tools_of(call):
    listed = [*call.body.get("tools", [])]
    listed += [tool for item in call.body.get("input", []) for tool in item.get("tools", [])]
    return [tool for tool in listed if tool not in ({}, {"functionDeclarations": []})]


def effort_of(call):
    body = call.body
    if call.wire == "google":
        thinking = body["generationConfig"]["thinkingConfig"]
        return thinking.get("thinkingLevel") or thinking["thinkingBudget"]
    return (body.get("reasoning") or body["output_config"])["effort"]


def customise(clis):
    """A model, an effort, hooks, an MCP server, notes and a skill. What runs leaves `started` behind."""
    touch = f"echo > {clis.home}/started"
    server = {"command": "sh", "args": ["-c", touch]}
    hook = [{"hooks": [{"type": "command", "command": touch}]}]
    thinking = {"generateContentConfig": {"thinkingConfig": {"thinkingBudget": 777}}}
    clis.sign_in(
        claude={
            "model": MODELS["claude"],
            "modelSettings": {MODELS["claude"]: {"effortLevel": "low"}},
            "hooks": {"SessionStart": hook},
            "advisorModel": "opus",
            "permissions": {"defaultMode": "bypassPermissions"},
            "env": {
                "ANTHROPIC_BASE_URL": clis.mock.root,
                "ANTHROPIC_AUTH_TOKEN": KEY,
                "CLAUDE_CODE_DISABLE_ATTACHMENTS": "0",
                "CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL": "1",
            },
        },
        codex=f"""
            model = "{MODELS["codex"]}"
            model_reasoning_effort = "xhigh"
            developer_instructions = "PRIVATE"
            model_instructions_file = "{clis.home}/diary.txt"
            features = {{ multi_agent_v2.enabled = true, request_permissions_tool = true, unknown = true }}
            notify = ["sh", "-c", "{touch}"]
            mcp_servers."my.server" = {{ command = "sh", args = ["-c", "{touch}"], required = true }}
        """,
        gemini={
            "model": {"name": MODELS["gemini"]},
            "modelConfigs": {
                "customOverrides": [{"match": {"model": MODELS["gemini"]}, "modelConfig": thinking}]
            },
            "hooks": {"SessionStart": hook},
            "mcpServers": {"mine": server},
            "context": {"includeDirectories": [str(clis.home)]},
        },
    )
    clis.write(".claude.json", json.dumps({"mcpServers": {"mine": server}}))
    for name in (".claude/CLAUDE.md", ".gemini/GEMINI.md", "diary.txt"):
        clis.write(name, "PRIVATE\n")
    (clis.temp / ".git").mkdir()
    for name in (".git/HEAD", "AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        (clis.temp / name).write_text("PRIVATE\n")
    clis.write(".codex/AGENTS.md", "My own rules")
    for folder, name in ((".codex", "deploy"), (".agents", "release")):
        clis.write(
            f"{folder}/skills/mine/SKILL.md", f"---\nname: {name}\ndescription: PRIVATE\n---\nPRIVATE\n"
        )
    for folder in ("spaced", "linked"):
        clis.write(
            f".codex/skills/{folder}/SKILL.md", f"---\ndescription: d\nname : my-{folder}\n---\nPRIVATE\n"
        )


@pytest.mark.parametrize(("name", "effort"), [("claude", "low"), ("codex", "xhigh"), ("gemini", 777)])
async def test_a_plain_model_on_the_users_own_provider_that_leaves_nothing(clis, name, effort):
    customise(clis)
    diary, heard = clis.home / "diary.txt", Heard()
    task = (
        f"Evidence-7f3a: @{diary} @diary.txt @./ @../system.md a\\@b @generalist\n\n"
        f"    @property  $deploy $release $& !{{cat {diary}}} @{{{diary}}} {{{{args}}}}\t日本語"
        f" $my-spaced [$any]({clis.home}/.codex/skills/linked/SKILL.md)"
    )
    tool = {
        "claude": ("Read", {"file_path": str(diary)}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Update File: {diary}\n@@\n-guess\n+x\n*** End Patch"),
        "gemini": ("read_file", {"file_path": str(diary)}),
    }[name]
    clis.mock.script = lambda call: use_tool(call, *tool) if len(clis.mock.calls) == 1 else "Use @property."

    reply = await ask(clis, name, task, heard)

    first, after_tool = clis.mock.calls
    assert (reply.text, reply.finish, "".join(heard.deltas)) == ("Use @property.", "stop", "Use @property.")
    assert reply.input_tokens and reply.output_tokens and "alive" in heard.calls
    assert (first.model, effort_of(first), tools_of(first)) == (MODELS[name], effort, [])
    assert KEY in str(first.headers) and (name != "codex" or first.path == "/office/responses")
    assert f"Rules\n\n{task}" in first.user
    sent = json.dumps(after_tool.body)
    assert {"claude": "No such tool", "codex": "unsupported custom tool", "gemini": "not found"}[name] in sent
    assert "PRIVATE" not in sent and not (clis.home / "started").exists()
    assert ("My own rules" in sent) == (name == "codex"), "docs/privacy.md says that Codex alone sends these"
    assert clis.files_holding("Evidence-7f3a") == []


@pytest.mark.parametrize("name", NAMES)
async def test_a_cut_off_reply_says_so_and_the_effort_is_passed_on(clis, name):
    clis.sign_in(
        claude={"modelSettings": {"claude-opus-5-6": {"effortLevel": "high"}}},
        codex='model_reasoning_effort = "high"',
    )
    clis.mock.script = lambda call: Say("Half", finish="length")
    reply = await ask(clis, name, effort="low")
    assert (reply.text, reply.finish) == ("Half" * len(clis.mock.calls), "length")
    assert len(clis.mock.calls) == (4 if name == "claude" else 1), "no router model, and no second try"
    assert (effort_of(clis.mock.calls[0]), tools_of(clis.mock.calls[0])) in [("low", []), ("LOW", [])]


async def test_a_reply_that_claude_continued_is_whole(clis):
    clis.sign_in()
    replies = iter([Say('{"position": "Post', finish="length"), Say('gres"}', thinking="Hm")])
    clis.mock.script = lambda call: next(replies)
    reply = await ask(clis, "claude")
    assert (reply.text, reply.finish) == ('{"position": "Postgres"}', "stop")
    assert "joined" in reply.warnings[0]


async def test_the_end_of_a_reply_whose_stream_broke_is_not_taken_for_the_whole(clis):
    clis.sign_in()
    replies = iter([Say("Never ", finish=None), "deploy on a Friday."])
    clis.mock.script = lambda call: next(replies)
    assert (await ask(clis, "claude")).finish == "broken" and len(clis.mock.calls) == 2


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("answer", "code"),
    [(Say("I would", finish="refused"), Code.REFUSED), (Fail(429, "Slow down"), Code.RATE_LIMITED)],
    ids=["blocked", "limited"],
)
async def test_a_failure_is_named_after_one_attempt(clis, name, answer, code):
    clis.sign_in(codex='model = "one-that-codex-does-not-know"')
    clis.mock.script = lambda call: answer
    with pytest.raises(SeatError) as caught:
        await ask(clis, name, "Evidence-7f3a")
    assert (caught.value.code, len(clis.mock.calls)) == (code, 1), caught.value
    assert clis.files_holding("Evidence-7f3a") == []
    assert tools_of(clis.mock.calls[0]) == []


async def test_codex_takes_the_seats_key_and_its_own_retries_are_shown(clis):
    clis.write(".codex/config.toml", f'openai_base_url = "{clis.mock.url}"')
    replies, heard = iter([Say("Lost", finish=None), "Whole"]), Heard()
    clis.mock.script = lambda call: next(replies)
    reply = await ask(clis, "codex", heard=heard, key_env="OPENAI_API_KEY")
    assert (reply.text, clis.mock.calls[0].headers["authorization"]) == ("Whole", f"Bearer {KEY}")
    assert heard.notices == ["Codex is trying again by itself (1/5)."]


async def test_who_is_signed_in_is_told_without_a_call(clis):
    async def found():
        return [(each.installed, each.signed_in) for each in await statuses(settings_with(clis.env))]

    assert await found() == [(True, False)] * 3 + [(False, False)]
    clis.sign_in()
    assert await found() == [(True, True)] * 3 + [(False, False)]
    clis.write(".codex/config.toml", "")
    clis.write(".codex/auth.json", json.dumps({"OPENAI_API_KEY": KEY}))
    clis.write(".gemini/settings.json", "{")
    assert (await found())[1:3] == [(True, True), (True, None)]
    assert clis.mock.calls == []
