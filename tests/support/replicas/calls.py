"""Short ways to call a web seat in a test."""

import asyncio

import pytest

from moot.engine.ports import Request
from moot.records.errors import SeatError
from tests.support.listener import Heard


async def ask(seat, task="Your turn.", heard=None, *, system="The rules.", earlier=(), **more):
    return await seat.complete(Request(system=system, rest=(*earlier, task), **more), heard or Heard())


async def failure(call):
    with pytest.raises(SeatError) as caught:
        await call
    return caught.value


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def layouts(*names):
    return pytest.mark.parametrize("layout", names or ["chatgpt", "classic", "gemini"], indirect=True)
