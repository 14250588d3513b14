"""Memory's lines in `moot doctor`."""

from importlib import import_module

from moot import hub
from moot.memory.openbrain.address import Address
from moot.memory.options import ENCODER_FILES, encoder_name
from moot.records.check import Check
from moot.records.errors import SeatError, UsageError
from moot.settings import Settings
from moot.support.background import in_background


def checks(settings: Settings) -> list[Check]:
    model = encoder_name(settings)
    if all(hub.cached(model, filename) for filename in ENCODER_FILES):
        detail = f"{model} is downloaded"
    else:
        detail = f"{model} will be downloaded on first use; without it, search is by keywords alone"
    return [Check(name="embeddings", ok=True, detail=detail), _backend(settings)]


async def probe(settings: Settings) -> list[Check]:
    try:
        address = Address.from_env(settings.env)
    except UsageError:
        return []  # `checks` reports it.
    if address is None:
        return []
    await in_background(lambda: import_module("moot.memory.openbrain.brain"))
    from moot.memory.openbrain.brain import describe

    try:
        return [Check(name="Open Brain", ok=True, detail=await describe(address))]
    except SeatError as error:
        return [Check(name="Open Brain", ok=False, detail=str(error))]


def _backend(settings: Settings) -> Check:
    try:
        address = Address.from_env(settings.env)
    except UsageError as error:
        return Check(name="memory", ok=False, detail=str(error))
    where = f"Open Brain at {address.shown}" if address else "moot's own store (`moot notes`)"
    return Check(name="memory", ok=True, detail=where)
