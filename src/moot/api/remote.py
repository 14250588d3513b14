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
def seat_settings(settings: Settings, *, for_workers: bool) -> Iterator[Settings]:
    """The settings to make seats with. For workers no seat lacks its key or program, as they bring those."""
    if not for_workers:
        yield settings
        return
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
