"""Seats behind an HTTP API: `vendor`, `vendor:MODEL` and `MODEL@URL`."""

from moot.engine.ports import Seat, Traits
from moot.records.check import Check
from moot.records.errors import UsageError
from moot.seats.api.embeddings import embed
from moot.seats.api.endpoint import locate, resolve
from moot.seats.api.seat import ApiSeat
from moot.seats.api.traits import traits_of
from moot.seats.vendors import VENDORS
from moot.settings import SeatConfig, Settings

__all__ = ["checks", "describe", "embed", "make_seat"]


def describe(config: SeatConfig, settings: Settings) -> Traits:
    return traits_of(locate(config, settings.env))


def make_seat(config: SeatConfig, settings: Settings) -> Seat:
    return ApiSeat(resolve(config, settings.env))


def checks(settings: Settings) -> list[Check]:
    """One for each vendor. No request is made, so a key that is set may still be refused."""
    return [_check(name, settings) for name in VENDORS]


def _check(name: str, settings: Settings) -> Check:
    try:
        endpoint = resolve(SeatConfig(model=name), settings.env)
    except UsageError as error:
        return Check(name=name, ok=False, detail=str(error))
    key = f"{endpoint.key_env} is set" if endpoint.key_env else "Needs no key, only a running server"
    return Check(name=name, ok=True, detail=f"{key}; default model {endpoint.model}, at {endpoint.address}.")
