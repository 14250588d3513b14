"""The embedded seat: llama.cpp from the base install, on this machine."""

from importlib.util import find_spec

from moot.engine.ports import Seat, Traits
from moot.records.check import Check
from moot.records.errors import SeatError
from moot.seats.local import weights
from moot.seats.local.seat import LocalSeat, traits_of
from moot.settings import SeatConfig, Settings


def describe(config: SeatConfig, settings: Settings) -> Traits:
    return traits_of(weights.parse(config.model), config)


def make_seat(config: SeatConfig, settings: Settings) -> Seat:
    return LocalSeat(weights.parse(config.model), config)


def to_download(config: SeatConfig) -> str | None:
    return weights.to_download(weights.parse(config.model))


def checks(settings: Settings) -> list[Check]:
    if find_spec("xllamacpp") is None:
        return [Check(name="local", ok=False, detail="xllamacpp is not installed. Reinstall moot.")]
    repo = weights.default_repo()
    try:
        path = weights.on_disk(weights.HubModel(repo))
    except SeatError as error:
        return [Check(name="local", ok=False, detail=str(error))]
    state = f"is at {path}" if path else f"is downloaded on first use ({weights.DOWNLOAD_SIZE})"
    advice = "" if repo == weights.DEFAULT_REPO else f". {weights.BETTER_DEFAULT}"
    return [Check(name="local", ok=True, detail=f"{repo} {state}{advice}")]
