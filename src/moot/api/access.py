"""Which seats a server's callers may name. They are less trusted than the owner's config."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.api.panel import panel_specs
from moot.records.errors import UsageError
from moot.seats.vendors import VENDORS
from moot.settings import Settings

_ROLES = ("chair", "auditor", "critic", "reviser", "referee")


def owners_seats(settings: Settings, models: Sequence[str]) -> list[str]:
    """The specs and names that the owner chose: the default panel first, then the rest of the config."""
    config = settings.config
    defaults = [
        spec for kind in ("debate", "refine", "challenge") for spec in panel_specs(kind, models, settings)
    ]
    in_panels = [spec for panel in config.panels.values() for spec in panel]
    return list(dict.fromkeys([*defaults, *config.seats, *config.panels, *in_panels]))


def check_seats(
    options: Mapping[str, Any], settings: Settings, models: Sequence[str], *, vendors: bool
) -> None:
    """Refuse any seat that is not the owner's, nor, where `vendors` allows it, a vendor's."""
    allowed = owners_seats(settings, models)
    named = [("models", spec) for spec in options.get("models") or ()]
    named += [(role, options[role]) for role in _ROLES if options.get(role)]
    for field, spec in named:
        from_a_vendor = vendors and spec.partition(":")[0] in VENDORS and "@" not in spec
        if not (spec in allowed or from_a_vendor or (field, spec) == ("referee", "local")):
            choices = ", ".join([*allowed, *["VENDOR:MODEL"] * vendors])
            raise UsageError(
                f"{field}: {spec[:80]!r} is not a seat of this server. Use one of: {choices}. "
                "The owner can add seats to the config."
            )
