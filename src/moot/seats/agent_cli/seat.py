"""An agent CLI as a seat: one run of the program for each call."""

import asyncio
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from moot.engine.ports import Completion, Listener, Request, Seat
from moot.records.errors import Code, SeatError
from moot.records.text import well_formed
from moot.seats.agent_cli.openclaw import OPENCLAW_AGENT
from moot.seats.agent_cli.process import Command, Output, run
from moot.seats.agent_cli.program import Call, Program
from moot.seats.agent_cli.replies import NoReply, ReportedError, objects
from moot.seats.api.faults import RETRYABLE, classify, read_error, scrubbed
from moot.seats.api.waits import wait_in_body
from moot.seats.vendors import VENDORS
from moot.settings import SeatConfig, Settings

# Given an API key, a CLI bills it in place of the subscription, where no budget would count the cost.
BILLED_KEYS = {"CODEX_API_KEY", *(key for vendor in VENDORS.values() for key in vendor.key_envs)}
OWN_SETTINGS = ("MOOT_", "OPENBRAIN_")
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
NEEDS_LOGIN = re.compile(
    r"not logged in|/login|(log|sign) ?in again|set an auth method|unauthorized|no api key", re.I
)
TOO_OLD = re.compile(
    r"(unknown|unrecognized|unexpected) (option|argument|feature|configuration field|(sub)?command)", re.I
)
PLAN_SPENT = re.compile(r"hit your .{0,20}limit|daily quota", re.I)
STATUS = re.compile(r"\b(?:status|error|http|code)\W{1,3}([45]\d\d)\b", re.I)
MAX_ARGUMENT_BYTES = 28_000 if os.name == "nt" else 120_000


class TooOld(SeatError):
    """The program does not know a command or flag that it was given."""


class CliSeat(Seat):
    def __init__(
        self, program: Program, path: Path, model: str | None, config: SeatConfig, env: Mapping[str, str]
    ) -> None:
        self.traits = program.traits(model)
        self._program, self._path, self._config = program, path, config
        self._model, self._env = model, env
        self._secrets = [value for name, value in env.items() if SECRET_NAME.search(name) and len(value) > 7]
        self._survey: str | None = None
        self._surveying = asyncio.Lock()

    async def complete(self, request: Request, listener: Listener) -> Completion:
        return await self._ask(self._program, request, listener)

    async def _ask(self, program: Program, request: Request, listener: Listener) -> Completion:
        def running(lines: str) -> None:
            # None of them prints while its model thinks, so only the turn's own deadline can end a hang.
            listener.alive()
            if program.relay:
                for event in objects(lines):
                    program.relay(event, listener)

        call = Call(
            prompt=_prompt(request),
            model=self._model,
            effort=request.effort,
            env=self._env,
            key=self._env.get(self._config.key_env or ""),
            survey=await self._surveyed(running),
        )
        output = await self._run(program.command(call), running)
        try:
            completion = program.read(output)
        except ReportedError as reported:
            raise self._failure(reported) from None
        except NoReply:
            raise self._crash(output) from None
        if not program.streams:
            listener.text(completion.text)
        return (
            replace(completion, finish="broken")
            if output.exit_code and completion.finish == "stop"
            else completion
        )

    async def _surveyed(self, running: Callable[[str], None]) -> str:
        async with self._surveying:
            if self._survey is None:
                outputs = [await self._run(each, running) for each in self._program.survey(self._env)]
                if failed := [output for output in outputs if output.exit_code]:
                    raise self._crash(failed[0])
                self._survey = "\n".join(output.stdout for output in outputs)
            return self._survey

    async def _run(self, command: Command, running: Callable[[str], None]) -> Output:
        env = environment_for(self._program, self._env, self._config.key_env)
        try:
            return await run(self._path, command, env, running)
        except OSError as error:
            raise SeatError(
                Code.UNAVAILABLE,
                f"Cannot run {self._path}: {error.strerror or error}. "
                "Check that it works by itself, and that the temporary folder has room.",
            ) from None

    def _failure(self, reported: ReportedError) -> SeatError:
        message, labels, status = read_error(reported.said)
        named = STATUS.search(message)
        code = classify(
            reported.status or status or (int(named[1]) if named else None), f"{labels} {message}"
        )
        if NEEDS_LOGIN.search(message):
            code = Code.AUTH_REQUIRED
        elif PLAN_SPENT.search(message):
            code = Code.NO_CREDIT
        name = self._program.name
        cure = {
            Code.AUTH_REQUIRED: f"First {self._program.login}, or name an API key's variable as key_env.",
            Code.NO_CREDIT: "Wait until the plan's limit is reset, or choose another seat.",
            Code.RATE_LIMITED: "Wait, or choose another seat.",
            Code.MODEL_NOT_FOUND: f"Name a model that it offers, or use cli:{name} alone.",
            Code.PROMPT_TOO_LARGE: "Send less evidence, or set context_tokens for this seat.",
            Code.REFUSED: "Reword the question, or choose another seat.",
        }.get(code, f"Check that `{name}` works by itself.")
        said = scrubbed(message, self._secrets).rstrip(".") or "no message"
        return SeatError(
            code,
            f"{name} failed: {said}. {cure}",
            retryable=code in RETRYABLE,
            retry_after=wait_in_body(message),
        )

    def _crash(self, output: Output) -> SeatError:
        name, printed = self._program.name, output.stderr.strip() or output.stdout.strip()
        lines = printed.splitlines()
        if unknown := next(filter(TOO_OLD.search, lines), None):
            said = scrubbed(unknown, self._secrets).rstrip(".")
            cure = f"Update it: `npm install -g {self._program.package}`."
            return TooOld(Code.UNAVAILABLE, f"This {name} lacks a flag that moot needs: {said}. {cure}")
        ending = "\n".join(lines[-3:])
        if NEEDS_LOGIN.search(ending) or PLAN_SPENT.search(ending) or STATUS.search(ending):
            return self._failure(ReportedError(ending))
        said = scrubbed(ending, self._secrets).rstrip(".") or "it printed nothing"
        return SeatError(
            Code.UNAVAILABLE if printed or output.exit_code else Code.EMPTY_REPLY,
            f"{name} exited with code {output.exit_code} and no reply: {said}. Try it by itself.",
        )


class OpenClawSeat(CliSeat):
    """`infer` has no tools, but takes the prompt only as an argument. The agent route is the reverse."""

    _lacks_infer = False

    async def complete(self, request: Request, listener: Listener) -> Completion:
        obstacle = self._obstacle(_prompt(request))
        if obstacle is None:
            try:
                completion = await self._ask(self._program, request, listener)
            except TooOld as error:
                self._lacks_infer, obstacle = True, error
            else:
                warning = "OpenClaw takes the prompt as an argument, which other local users can see."
                return replace(completion, warnings=[warning])
        if not self._config.allow_agent_tools:
            raise SeatError(
                obstacle.code,
                f"{obstacle} Or set allow_agent_tools = true under [seats.NAME] in config.toml, to use "
                "`openclaw agent`, which lets the model run commands and write files.",
            )
        completion = await self._ask(OPENCLAW_AGENT, request, listener)
        return replace(completion, warnings=["OpenClaw ran as an agent, with its exec and write tools on."])

    def _obstacle(self, prompt: str) -> SeatError | None:
        if self._lacks_infer:
            return SeatError(Code.UNAVAILABLE, "This version of openclaw has no `infer`. Update it.")
        if self._path.suffix.lower() in (".cmd", ".bat"):
            return SeatError(
                Code.UNAVAILABLE,
                f"{self._path} is a batch file, which would run parts of the prompt as commands. Use WSL.",
            )
        if (size := len(prompt.encode())) > MAX_ARGUMENT_BYTES:
            return SeatError(
                Code.PROMPT_TOO_LARGE,
                f"The prompt has {size:,} bytes, and OpenClaw takes it as an argument of at most "
                f"{MAX_ARGUMENT_BYTES:,}. Send less evidence.",
            )
        return None


def users_environment(settings: Settings, key_env: str | None = None) -> dict[str, str]:
    """Without the vendors' keys of `.env`, which the program would not see, and which are no gateway's."""
    unseen = (settings.from_dotenv & BILLED_KEYS) - {key_env}
    return {name: value for name, value in settings.env.items() if name not in unseen}


def environment_for(program: Program, env: Mapping[str, str], key_env: str | None = None) -> dict[str, str]:
    passed_on = (key_env, program.gateway_key(env))
    return {
        name: value
        for name, value in env.items()
        if name in passed_on or not (name in BILLED_KEYS or name.startswith(OWN_SETTINGS))
    }


def _prompt(request: Request) -> str:
    text = well_formed(f"{request.system}\n\n{request.user}".strip())
    # At the very start, these would be read as a flag, a slash command or a shell escape.
    return f"Prompt:\n{text}" if text.startswith(("-", "/", "!")) else text
