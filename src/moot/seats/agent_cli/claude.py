"""Claude Code: the command that makes it a plain model, and what it prints."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from moot.engine.ports import Completion, Listener
from moot.seats.agent_cli.process import Command, Output, run
from moot.seats.agent_cli.program import SYSTEM_PROMPT, Call, Program, home_of
from moot.seats.agent_cli.replies import ReportedError, at, count, last_of, objects, refusal, text_of

ENV = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Else @path is read even with the tools off.
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",  # It runs on the server, and outlasts `--tools ""`.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # Else a broken stream is asked for again.
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
}
PERMISSIONS = {"defaultMode": "default"}
"""With the user's `bypassPermissions`, it refuses to start as root, as in a container."""
SETTINGS = Path("settings.json")
CONTINUED = "Claude Code reached its output limit and asked the model to go on. The pieces were joined."


def command(call: Call) -> Command:
    args = ["-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"]
    args += ["--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--safe-mode"]
    args += ["--no-session-persistence", "--system-prompt", SYSTEM_PROMPT, *call.model_flags]
    env = ENV
    if call.effort:
        args += ["--effort", call.effort]
        env = ENV | {"CLAUDE_CODE_EFFORT_LEVEL": call.effort}  # The user's own would outrank the flag.
    # `env` in the user's settings outranks the environment, and `--settings` outranks both.
    settings = {"env": env, "permissions": PERMISSIONS}
    return Command([*args, "--settings", SETTINGS], call.prompt, env, {SETTINGS: json.dumps(settings)})


def gateway_key(env: Mapping[str, str]) -> str | None:
    """Without its key, Claude Code would hand a gateway the login of the user's subscription."""
    folder = Path(env.get("CLAUDE_CONFIG_DIR") or home_of(env) / ".claude")
    with suppress(OSError, ValueError, LookupError, TypeError):
        env = {**env, **json.loads((folder / "settings.json").read_bytes())["env"]}
    host = text_of(env.get("ANTHROPIC_BASE_URL")).partition("://")[2].partition("/")[0]
    wants_key = host not in ("", "api.anthropic.com") and not env.get("ANTHROPIC_AUTH_TOKEN")
    return "ANTHROPIC_API_KEY" if wants_key else None


def relay(event: dict[str, Any], listener: Listener) -> None:
    if delta := text_of(at(event, "event", "delta", "text")):
        listener.text(delta)


def read(output: Output) -> Completion:
    events = objects(output.stdout)
    result = last_of([event for event in events if event.get("type") == "result"])
    pieces, stop = _pieces(events)
    if "refusal" in (stop, result.get("stop_reason")):
        raise refusal()
    cut = "max_tokens" in (stop, result.get("stop_reason"))
    if (result.get("is_error") or result.get("subtype") != "success") and not cut:
        said = result.get("result") or result.get("errors") or result.get("subtype")
        raise ReportedError(said, result.get("api_error_status"))
    usage, cost = result.get("usage"), result.get("total_cost_usd")
    cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Completion(
        text="".join(pieces) if pieces else text_of(result.get("result")),
        finish="length" if cut else "broken" if pieces and not stop else "stop",
        input_tokens=count(usage, "input_tokens") + cached + written or None,
        output_tokens=count(usage, "output_tokens") or None,
        cached_tokens=cached,
        cache_write_tokens=written,
        cost_usd=float(cost) if isinstance(cost, int | float) and cost > 0 else None,
        warnings=[CONTINUED] if len(pieces) > 1 else [],
    )


def _pieces(events: list[dict[str, Any]]) -> tuple[list[str], str | None]:
    """The messages that make up the reply, and why the last one stopped. `result` holds only that one."""
    pieces: list[list[str]] = []
    stop = None
    for event in (event.get("event") for event in events):
        if at(event, "type") == "message_start":
            if not stop and any(map(any, pieces)):
                # The stream broke, and the model was told to go on or start again. Nothing says which it did.
                break
            pieces, stop = [*pieces, []] if stop == "max_tokens" else [[]], None
        elif pieces:
            pieces[-1].append(text_of(at(event, "delta", "text")))
            stop = at(event, "delta", "stop_reason") or stop
    return ["".join(piece) for piece in pieces], stop


async def signed_in(path: Path, env: Mapping[str, str]) -> bool:
    output = await run(path, Command(["auth", "status"]), env)
    return any(status.get("loggedIn") for status in objects(output.stdout))


CLAUDE = Program(
    name="claude",
    family="anthropic",
    package="@anthropic-ai/claude-code",
    login="run `claude` and log in",
    command=command,
    read=read,
    relay=relay,
    streams=True,
    signed_in=signed_in,
    gateway_key=gateway_key,
)
