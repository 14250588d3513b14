"""Seats as a machine sees them that hands runs to workers: described, but never called."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.engine.ports import Seat
from moot.seats.agent_cli.programs import PROGRAMS
from moot.seats.vendors import VENDORS
from moot.settings import Settings


@contextmanager
def with_placeholders(settings: Settings) -> Iterator[Settings]:
    """Settings in which no seat lacks its key or its program, since the worker brings those."""
    keys = [name for vendor in VENDORS.values() for name in vendor.key_envs]
    keys += [seat.key_env for seat in settings.config.seats.values() if seat.key_env]
    with TemporaryDirectory(prefix="moot-") as folder:
        for name in PROGRAMS:
            for suffix in ("", ".exe"):
                Path(folder, name + suffix).touch(mode=0o700)
        yield replace(settings, env={**settings.env, **dict.fromkeys(keys, "placeholder"), "PATH": folder})


def needs_of(seats: Mapping[str, Seat]) -> set[str]:
    """The seats that only a worker with that login can offer, such as `cli:claude` and `web:chatgpt`."""
    return {seat.traits.provider for seat in seats.values() if not seat.traits.metered}
