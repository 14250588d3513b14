"""From a spec to a seat's traits, or to the seat itself.

A new kind of seat is one module with `describe`, `make_seat` and `checks`, listed here.
"""

import math
from dataclasses import replace
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType

from moot.engine.ports import Price, Seat, Traits
from moot.records.check import Check
from moot.records.errors import UsageError
from moot.seats.vendors import VENDORS
from moot.settings import SeatConfig, Settings

_MODULES = {"local": "local", "cli": "agent_cli", "web": "browser"}
"""By the part of a spec before its colon. Vendors and URLs go to `api`."""
LEAST_CONTEXT_TOKENS = 512


def describe(spec: str, settings: Settings, pinned_model: str = "") -> Traits:
    """What the seat would be. It needs no key and no installed program, since a worker may bring those.

    `spec` may be the name of a seat in the config. `pinned_model` is the model that a stored run began on,
    which `local` then keeps though its default has changed. Raises UsageError for a bad spec or config.
    """
    module, config = _look_up(spec, settings, pinned_model)
    return _with_overrides(module.describe(config, settings), spec, settings)


def open_seat(spec: str, settings: Settings, pinned_model: str = "") -> Seat:
    """A seat with the traits that `describe` gives. Raises UsageError for a missing key or program too."""
    module, config = _look_up(spec, settings, pinned_model)
    seat: Seat = module.make_seat(config, settings)
    seat.traits = _with_overrides(seat.traits, spec, settings)
    return seat


def to_download(spec: str, settings: Settings, pinned_model: str = "") -> str | None:
    """For an embedded seat, the name and size of a model that is not yet on this machine."""
    module, config = _look_up(spec, settings, pinned_model)
    model: str | None = module.to_download(config)
    return model


def checks(settings: Settings) -> list[Check]:
    modules = (import_module(f"moot.seats.{name}") for name in ("api", *_MODULES.values()))
    return [check for module in modules for check in module.checks(settings)]


def _look_up(spec: str, settings: Settings, pinned_model: str) -> tuple[ModuleType, SeatConfig]:
    config = settings.config.seats.get(spec) or SeatConfig(model=spec)
    if config.model == "local":
        from moot.seats.local.weights import DEFAULT_REPO, FIRST_DEFAULT_REPO

        if pinned_model in (DEFAULT_REPO, FIRST_DEFAULT_REPO):
            config = replace(config, model=f"local:{pinned_model}")
    return import_module(f"moot.seats.{_module_for(config.model, settings)}"), config


def _with_overrides(traits: Traits, spec: str, settings: Settings) -> Traits:
    """A seat from the config takes its name, and any price and limits, from there."""
    if (config := settings.config.seats.get(spec)) is None:
        return traits
    _check_numbers(f"[seats.{spec}] in {settings.config_file}", config)
    price = traits.price
    if config.input_price is not None and config.output_price is not None:
        price = Price(input=config.input_price, output=config.output_price)
    output_tokens = traits.output_tokens
    if traits.room_to_think and config.context_tokens:  # Its reply also gets whatever the prompt leaves.
        output_tokens = min(output_tokens, config.context_tokens // 4)
    return replace(
        traits,
        name=spec,
        price=price,
        context_tokens=config.context_tokens or traits.context_tokens,
        output_tokens=config.output_tokens or output_tokens,
        room_to_think=traits.room_to_think and not config.output_tokens,
        effort=config.effort,
        looks_up=traits.looks_up if config.lookups is None else config.lookups,
    )


def is_api_seat(spec: str, settings: Settings) -> bool:
    """As opposed to an embedded model, an agent CLI or a chat site."""
    return _module_for(spec, settings) == "api"


def _module_for(spec: str, settings: Settings) -> str:
    prefix = spec.partition(":")[0]
    if prefix in _MODULES:
        return _MODULES[prefix]
    if prefix in VENDORS or "@http" in spec:
        return "api"
    known = [*VENDORS, *_MODULES, *settings.config.seats, *settings.config.panels]
    guess = "".join(f" Did you mean {name!r}?" for name in get_close_matches(prefix.lower(), known, n=1))
    raise UsageError(
        f"Unknown seat {prefix[:60]!r}.{guess} Use VENDOR:MODEL ({', '.join(VENDORS)}), "
        "MODEL@http://host:port/v1, local, "
        f"cli:NAME, web:SITE, or a name from {settings.config_file}."
    )


def _check_numbers(where: str, config: SeatConfig) -> None:
    prices = (config.input_price, config.output_price)
    if prices.count(None) == 1 or any(price is not None and not 0 <= price < math.inf for price in prices):
        raise UsageError(f"{where} needs both input_price and output_price, each 0 or more.")
    if config.context_tokens is not None and config.context_tokens < LEAST_CONTEXT_TOKENS:
        raise UsageError(f"{where}: context_tokens must be {LEAST_CONTEXT_TOKENS} or more.")
    if config.output_tokens is not None and config.output_tokens < 1:
        raise UsageError(f"{where}: output_tokens must be 1 or more.")
