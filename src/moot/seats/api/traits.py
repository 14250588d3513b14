"""What is known of a model before it is called: its price, its context and its maker."""

import re
from datetime import UTC, datetime, timedelta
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
    if vendor and vendor.self_hosted:
        # Ollama passes "-cloud" and ":cloud" models on to its paid service.
        price = FREE if endpoint.on_this_machine and not model.endswith("cloud") else None
    elif vendor and (info := _listed(vendor.prices_id or vendor.name, model)):
        price = _dearest(info)
        context = info.context_window
    return Traits(
        name=re.split(r"[/\\]", model.rstrip("/\\"))[-1] or model,
        provider=endpoint.provider,
        model=model,
        family=family_of(model, unknown=endpoint.provider if endpoint.provider in FAMILIES else model),
        price=price,
        constrained=vendor is None or vendor.self_hosted,
        context_tokens=context,
        output_tokens=min(OUTPUT_TOKENS, context // 4) if context else OUTPUT_TOKENS,
    )


@lru_cache(maxsize=256)
def _listed(provider_id: str, model: str) -> ModelInfo | None:
    provider = next((provider for provider in providers if provider.id == provider_id), None)
    return provider.find_model(model, all_providers=providers) if provider else None


def _dearest(info: ModelInfo) -> Price | None:
    """Prices vary with a prompt's length and the time of day. A budget holds only at the highest."""
    now = datetime.now(UTC)
    lists = [info.get_prices(now + timedelta(hours=hour)) for hour in range(24)]

    def highest(name: str) -> float | None:
        rates = []
        for prices in lists:
            rate = getattr(prices, name, None)
            if isinstance(rate, TieredPrices):
                rates += [rate.base, *(tier.price for tier in rate.tiers)]
            elif rate is not None:
                rates.append(rate)
        return float(max(rates)) if rates else None

    reading, writing = highest("input_mtok"), highest("output_mtok")
    if reading is None or writing is None:
        return FREE if info.id.endswith(":free") else None
    return Price(
        input=reading,
        output=writing,
        cached_input=highest("cache_read_mtok"),
        cache_write=highest("cache_write_mtok"),
    )
