"""What is known of a model before it is called: its price, its context and its maker."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from genai_prices.data import providers
from genai_prices.types import ModelInfo, TieredPrices

from moot.engine.ports import FREE, Price, Traits
from moot.seats.api.endpoint import Endpoint
from moot.seats.vendors import FAMILIES, family_of

OUTPUT_TOKENS = 8192


def traits_of(endpoint: Endpoint) -> Traits:
    vendor, model = endpoint.vendor, endpoint.model
    price, context = None, None
    if endpoint.is_ollama:
        # Ollama passes "-cloud" and ":cloud" models on to its paid service.
        price = FREE if endpoint.on_this_machine and not model.endswith("cloud") else None
    elif vendor:
        maker = vendor.prices_id or vendor.name
        if info := _listed(maker, model):
            context = info.context_window
        if info := _listed(maker, vendor.priced_as.get(model, model)) or info:
            price = _price(info)
    # In Ollama, the tag after a colon is a size or a quantisation of the same model.
    untagged = model.partition(":")[0] if endpoint.is_ollama else model
    return Traits(
        name=re.split(r"[/\\]", model.rstrip("/\\"))[-1] or model,
        provider=endpoint.provider,
        model=model,
        family=family_of(model, unknown=endpoint.provider if endpoint.provider in FAMILIES else untagged),
        price=price,
        constrained=endpoint.is_own_server,
        context_tokens=context,
        output_tokens=min(OUTPUT_TOKENS, context // 4) if context else OUTPUT_TOKENS,
        room_to_think=True,
    )


@lru_cache(maxsize=256)
def _listed(provider_id: str, model: str) -> ModelInfo | None:
    provider = next((provider for provider in providers if provider.id == provider_id), None)
    return provider.find_model(model, all_providers=providers) if provider else None


def _price(info: ModelInfo) -> Price | None:
    """Prices can vary with the time of day, and a budget holds only at the highest."""
    now = datetime.now(UTC)
    lists = [info.get_prices(now + timedelta(hours=hour)) for hour in range(24)]
    names = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")
    rates = [
        [rate for prices in lists if (rate := getattr(prices, name, None)) is not None] for name in names
    ]

    def price(*, long: bool) -> Price | None:
        reading, writing, cached, cache_write = (
            max((_amount(rate, long) for rate in each), default=None) for each in rates
        )
        if reading is None or writing is None:
            return FREE if info.id.endswith(":free") else None
        return Price(input=reading, output=writing, cached_input=cached, cache_write=cache_write)

    starts = [
        tier.start for each in rates for rate in each if isinstance(rate, TieredPrices) for tier in rate.tiers
    ]
    usual, dearest = price(long=False), price(long=True)
    return replace(usual, long_prompt=(min(starts), dearest)) if usual and dearest and starts else usual


def _amount(rate: Decimal | TieredPrices, long: bool) -> float:
    if not isinstance(rate, TieredPrices):
        return float(rate)
    return float(max([rate.base, *(tier.price for tier in rate.tiers if long)]))
