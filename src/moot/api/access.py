"""Which seats a server's callers may name. They are less trusted than the owner's config."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from moot.api.panel import Seating, panel_specs
from moot.protocols import PROTOCOLS
from moot.protocols.option_spec import Option
from moot.protocols.options import MODELS, REPLACE
from moot.protocols.spec import ProtocolSpec
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.seats.vendors import VENDORS
from moot.settings import Settings


def owners_seats(settings: Settings, models: Sequence[str]) -> list[str]:
    """The specs and names that the owner chose: the default panel first, then the rest of the config."""
    config = settings.config
    defaults = [spec for protocol in PROTOCOLS.values() for spec in panel_specs(models, settings, protocol)]
    in_panels = [spec for panel in config.panels.values() for spec in panel]
    return list(dict.fromkeys([*defaults, *config.seats, *config.panels, *in_panels]))


def check_seats(
    protocol: ProtocolSpec,
    options: Mapping[str, Any],
    settings: Settings,
    models: Sequence[str],
    *,
    vendors: bool,
) -> None:
    """Refuse any seat that is not the owner's, nor, where `vendors` allows it, a vendor's."""
    allowed = owners_seats(settings, models)
    for spec in options.get(MODELS.name) or ():
        _check(MODELS, spec, allowed, vendors)
    roles = [each for each in protocol.own_options if each.type == "seat" and options.get(each.name)]
    if roles:
        # A role may also go to a seat of the panel by its name.
        panel = Seating(panel_specs(options.get(MODELS.name) or models, settings, protocol), settings)
        for role in roles:
            for spec in options[role.name] if role.repeated else [options[role.name]]:
                if spec not in (member.name for member in panel.members):
                    _check(role, spec, allowed, vendors)


def check_replacements(
    brief: Brief, specs: Collection[str], settings: Settings, models: Sequence[str], *, vendors: bool
) -> None:
    """The rule is that of a new run's panel. Only the owner chooses who is sent secrets."""
    if specs and brief.secrets_allowed:
        raise UsageError(
            f"{REPLACE.name}: this run was begun with --allow-secrets, so a new seat would be sent its "
            f"secrets. The user can run `moot resume {brief.id} --replace SEAT=SPEC`."
        )
    for spec in specs:
        _check(REPLACE, spec, owners_seats(settings, models), vendors)


def _check(option: Option, spec: str, allowed: list[str], vendors: bool) -> None:
    from_a_vendor = vendors and spec.partition(":")[0] in VENDORS and "@" not in spec
    if not (spec in allowed or spec in option.choices or from_a_vendor):
        choices = ", ".join([*allowed, *["VENDOR:MODEL"] * vendors])
        raise UsageError(
            f"{option.name}: {spec[:80]!r} is not a seat of this server. Use one of: {choices}. "
            "The owner can add seats to the config."
        )
