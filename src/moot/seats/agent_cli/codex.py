"""Codex: the command that makes it a plain model, and what it prints.

It reads the user's own config, which holds the provider, model and effort. All else in it is turned off.
"""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from moot.engine.ports import Completion, Listener
from moot.records.errors import Code, SeatError
from moot.seats.agent_cli.process import Argument, Command, Output, run
from moot.seats.agent_cli.program import SYSTEM_PROMPT, Call, Program, home_of
from moot.seats.agent_cli.replies import NoReply, ReportedError, at, count, objects, refusal, text_of

MAX_PROMPT_CHARACTERS = 2**20
FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "sleep_tool", "code_mode_host"),
    *("multi_agent", "goals", "apps", "plugins", "hooks", "memories", "shell_snapshot"),
    "unbounded_connection_retries",
)
FEATURES_KEPT = re.compile(r"system_proxy|auth_storage|agent_identity|fast_mode")
"""Of those that the user turned on, the ones about reaching the provider. Any other may bring tools."""
SETTINGS = (
    "approval_policy=never",
    "web_search=disabled",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "developer_instructions=''",
    "project_root_markers=[]",  # The temporary folder may lie in a repository that has an AGENTS.md.
    "notify=[]",
    "analytics.enabled=false",
)
# Some tools, `apply_patch` among them, have no switch: they come with the model's entry in the catalog.
NO_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
CATALOG, INSTRUCTIONS = Path("models.json"), Path("instructions.md")
BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")
"""Codex refuses to change their retries."""


def command(call: Call) -> Command:
    if len(call.prompt) > MAX_PROMPT_CHARACTERS:
        raise SeatError(
            Code.PROMPT_TOO_LARGE,
            f"The prompt has {len(call.prompt):,} characters, and Codex takes at most "
            f"{MAX_PROMPT_CHARACTERS:,}. Send less evidence.",
        )
    config = _config(call.env)
    providers = {
        name: entry
        for name, entry in config.get("model_providers", {}).items()
        if name not in BUILT_IN_PROVIDERS
    }
    skills = ",".join(f"{{path={_quoted(str(path))},enabled=false}}" for path in _skills_mentioned(call))
    # A config may keep a feature that this version has dropped, but a flag must not name one.
    known = re.findall(r"^(\w+) +(?!removed)\w.* true$", call.survey, re.MULTILINE)
    features = [name for name in _own_features(config) if name in known]
    own_instructions = config.keys() & {"model_instructions_file", "instructions"}
    settings: list[Argument] = [
        *SETTINGS,
        *([("model_instructions_file=", INSTRUCTIONS)] if own_instructions else []),
        ("model_catalog_json=", CATALOG),
        f"mcp_servers={_for_each(config.get('mcp_servers', {}), 'enabled=false')}",
        f"model_providers={_for_each(providers, 'request_max_retries=0,stream_max_retries=0')}",
        f"skills.config=[{skills}]",
        *([f"model_reasoning_effort={call.effort}"] if call.effort else []),
    ]
    args: list[Argument] = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"]
    args += [word for setting in settings for word in ("-c", setting)]
    args += [word for feature in (*FEATURES_OFF, *features) for word in ("--disable", feature)]
    env = {"CODEX_API_KEY": call.key} if call.key else {}  # It takes a key for OpenAI from no other variable.
    files = {CATALOG: _without_tools(call.survey), INSTRUCTIONS: SYSTEM_PROMPT}
    return Command([*args, *call.model_flags, "-"], call.prompt, env, files)


def survey(env: Mapping[str, str]) -> list[Command]:
    features = [Command(["features", "list"])] if _own_features(_config(env)) else []
    return [Command(["debug", "models"]), *features]


def _own_features(config: Mapping[str, Any]) -> list[str]:
    return [name for name in config.get("features", {}) if not FEATURES_KEPT.search(name)]


def gateway_key(env: Mapping[str, str]) -> str | None:
    config = _config(env)
    name = text_of(config.get("model_provider"))
    return None if name in BUILT_IN_PROVIDERS else text_of(at(config, "model_providers", name, "env_key"))


def _folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home_of(env) / ".codex")


def _config(env: Mapping[str, str]) -> dict[str, Any]:
    path = _folder(env) / "config.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        message = f"Cannot read {path}, to turn off its MCP servers: {error}. Mend it; it must be TOML 1.0."
        raise SeatError(Code.UNAVAILABLE, message) from None


def _for_each(names: Mapping[str, Any], fields: str) -> str:
    """A TOML table, which Codex merges into the user's. A dotted path could not hold every name."""
    return "{" + ",".join(f"{_quoted(name)}={{{fields}}}" for name in names) + "}"


def _quoted(text: str) -> str:
    """As a TOML string."""
    return json.dumps(text, ensure_ascii=False)


def _skills_mentioned(call: Call) -> list[Path]:
    """The user's skills that Codex would paste in, because the prompt holds `$name` or `[$any](its path)`.

    To list them all would make too long a command line for someone with hundreds.
    """
    found = []
    for folder in (_folder(call.env) / "skills", home_of(call.env) / ".agents/skills"):
        # Unlike `**`, a `*` follows links, as Codex does.
        for path in (path for depth in range(7) for path in folder.glob("*/" * depth + "SKILL.md")):
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            folders = {path.parent.name, Path(os.path.realpath(path)).parent.name}
            names = {*folders, *re.findall(r"\bname\W*:\W*([\w:-]+)", text)}
            mentions = [f"${name}" for name in names] + [f"{os.sep}{name}{os.sep}" for name in folders]
            if any(each in call.prompt for each in mentions):
                found.append(path)
    return found


def _without_tools(catalog: str) -> str:
    models = [model | NO_TOOLS for printed in objects(catalog) for model in printed.get("models", [])]
    return json.dumps({"models": models})


def relay(event: dict[str, Any], listener: Listener) -> None:
    if event.get("type") == "error" and (
        retry := re.match(r"Reconnecting\W+(\d+/\d+)", str(event.get("message")))
    ):
        listener.notice(f"Codex is trying again by itself ({retry[1]}).")


def read(output: Output) -> Completion:
    events = objects(output.stdout)
    last = {str(event.get("type")): event for event in events}
    said = [at(event, "item", "text") for event in events if at(event, "item", "type") == "agent_message"]
    text = text_of(said[-1]) if said else ""
    if failed := last.get("turn.failed"):
        message = text_of(at(failed, "error", "message"))
        if "reason: max_output_tokens" in message:
            return Completion(text=text, finish="length")
        raise refusal() if "reason: content_filter" in message else ReportedError(message)
    done = last.get("turn.completed")
    if not done and not said:
        # On the way to a reply, an `error` is only a warning.
        raise ReportedError(last["error"].get("message")) if "error" in last else NoReply()
    return Completion(
        text=text,
        finish="stop" if done else "broken",
        input_tokens=count(done, "usage", "input_tokens") or None,
        output_tokens=count(done, "usage", "output_tokens") or None,
        cached_tokens=count(done, "usage", "cached_input_tokens"),
        cache_write_tokens=count(done, "usage", "cache_write_input_tokens"),
    )


async def signed_in(path: Path, env: Mapping[str, str]) -> bool:
    config = _config(env)
    name = config.get("model_provider", "openai")
    if name != "openai" and not at(config, "model_providers", name, "requires_openai_auth"):
        return True
    return (await run(path, Command(["login", "status"]), env)).exit_code == 0


CODEX = Program(
    name="codex",
    family="openai",
    package="@openai/codex",
    login="run `codex login`",
    command=command,
    read=read,
    survey=survey,
    relay=relay,
    signed_in=signed_in,
    gateway_key=gateway_key,
)
