"""Each agent CLI, and the command that makes it a plain model: no tools, no files, no saved session."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from moot.engine.ports import Completion, Traits
from moot.seats.agent_cli import replies
from moot.seats.agent_cli.process import Command, Output
from moot.seats.vendors import family_of

CODEX_TOOLS = ("shell_tool", "unified_exec", "view_image", "multi_agent", "goals", "apps", "plugins")
GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


@dataclass(frozen=True, kw_only=True)
class Program:
    name: str
    family: str
    package: str
    login: str
    command: Callable[[str, list[str]], Command]
    """From the prompt and the flags that choose the model."""
    read: Callable[[Output], Completion]
    """Raises `replies.ReportedError`."""
    env: Mapping[str, str] = field(default_factory=dict)

    def traits(self, model: str | None) -> Traits:
        return Traits(
            name=self.name,
            provider=f"cli:{self.name}",
            model=model or self.name,
            family=family_of(model or "", unknown=self.family),
            metered=False,
        )

    @property
    def missing(self) -> str:
        return (
            f"{self.name} is not on PATH. Install it with `npm install -g {self.package}`, then {self.login}."
        )


def _claude(prompt: str, model: list[str]) -> Command:
    closed = ["--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"]
    return Command(["-p", "--output-format", "json", *closed, "--safe-mode", *model], stdin=prompt)


def _codex(prompt: str, model: list[str]) -> Command:
    # Leaving the user's config out is the only way to turn off all its MCP servers; the login still counts.
    closed = ["-s", "read-only", "--ignore-user-config", "-c", "web_search=disabled"]
    closed += [word for tool in CODEX_TOOLS for word in ("--disable", tool)]
    return Command(["exec", "--json", "--skip-git-repo-check", "--ephemeral", *closed, *model, "-"], prompt)


def _gemini(prompt: str, model: list[str]) -> Command:
    policy = Path("policy.toml")
    return Command(
        ["-o", "json", "--skip-trust", "-e", "none", "--policy", policy, *model],
        stdin=prompt.replace("@", r"\@"),  # No flag stops it from reading the file that @path names.
        files={policy: GEMINI_POLICY},
    )


def _openclaw(prompt: str, model: list[str]) -> Command:
    return Command(["infer", "model", "run", "--prompt", prompt.replace("\0", "\ufffd"), "--json", *model])


def _openclaw_agent(prompt: str, model: list[str]) -> Command:
    message = Path("message.txt")
    # Without a new session, it would join the user's main chat.
    args: list[str | Path] = ["agent", "--json", "--message-file", message, "--session-id", str(uuid4())]
    return Command([*args, *model], files={message: prompt})


PROGRAMS = {
    program.name: program
    for program in (
        Program(
            name="claude",
            family="anthropic",
            package="@anthropic-ai/claude-code",
            login="run `claude` and log in",
            command=_claude,
            read=replies.claude,
            env={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},  # Else @path is read even with the tools off.
        ),
        Program(
            name="codex",
            family="openai",
            package="@openai/codex",
            login="run `codex login`",
            command=_codex,
            read=replies.codex,
        ),
        Program(
            name="gemini",
            family="google",
            package="@google/gemini-cli",
            login="run `gemini` and log in",
            command=_gemini,
            read=replies.gemini,
        ),
        Program(
            name="openclaw",
            family="openclaw",
            package="openclaw",
            login="run `openclaw onboard`",
            command=_openclaw,
            read=replies.openclaw,
        ),
    )
}

OPENCLAW_AGENT = replace(PROGRAMS["openclaw"], command=_openclaw_agent)
"""The older route, which gives the model exec and write tools that no flag turns off."""
