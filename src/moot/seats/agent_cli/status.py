"""Whether each agent CLI is installed and signed in. No model is called."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from moot.records.errors import SeatError
from moot.seats.agent_cli.program import Program
from moot.seats.agent_cli.programs import PROGRAMS
from moot.seats.agent_cli.seat import environment_for, users_environment
from moot.settings import Settings
from moot.support.processes import find_program

PATIENCE_SECONDS = 20


@dataclass(frozen=True, kw_only=True)
class CliStatus:
    spec: str
    """What seats it, such as "cli:claude"."""
    installed: bool
    signed_in: bool | None
    """It has a login or a provider of its own, which may have expired. None where that cannot be told."""
    cure: str
    """What to do when it is not installed or not signed in."""


async def statuses(settings: Settings) -> list[CliStatus]:
    return await asyncio.gather(*(_status(program, settings) for program in PROGRAMS.values()))


async def _status(program: Program, settings: Settings) -> CliStatus:
    path = find_program(program.name, settings.env)
    signed_in = None if path else False
    if path and program.signed_in:
        with suppress(OSError, SeatError):  # A time-out is an OSError.
            async with asyncio.timeout(PATIENCE_SECONDS):
                env = environment_for(program, users_environment(settings))
                signed_in = await program.signed_in(path, env)
    return CliStatus(
        spec=f"cli:{program.name}",
        installed=bool(path),
        signed_in=signed_in,
        cure=f"First {program.login}." if path else program.missing,
    )
