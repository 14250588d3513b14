"""Calling an API seat directly, against a `VendorServer`."""

import asyncio
import time
from pathlib import Path

import pytest

from moot.engine.ports import Request
from moot.engine.retry import call_seat
from moot.records.errors import SeatError
from moot.seats.api import make_seat
from moot.settings import Config, SeatConfig, Settings
from tests.support.listener import Heard
from tests.support.vendor_server import Fail, VendorServer


@pytest.fixture
def server():
    with VendorServer() as running:
        yield running


def settings_with(env):
    return Settings(env=env, config=Config(), config_dir=Path("unused"), data_dir=Path("unused"))


async def ask(server, spec, heard=None, *, env=None, key_env=None, stream=True, **request):
    """One call as the engine makes it. Without `stream`, the seat has learnt that the server cannot."""
    settings = settings_with(server.env() if env is None else env)
    seat = make_seat(SeatConfig(model=spec, key_env=key_env), settings)
    try:
        await seat.prepare(lambda event: None)
        if not stream:
            await refuse_a_stream(server, seat)
        whole = Request(**{"system": "Rules", "rest": ("Task",)} | request)
        return await call_seat(seat, whole, heard or Heard())
    finally:
        await seat.aclose()


async def refuse_a_stream(server, seat):
    script, server.script = server.script, lambda call: Fail(400, "Streaming is not supported")
    with pytest.raises(SeatError, match="Streaming"):
        await seat.complete(Request(system="", rest=("Task",)), Heard())
    server.script = script
    server.calls.clear()


async def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)
