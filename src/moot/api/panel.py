"""Who sits where: the panel, its names and its roles."""

from collections.abc import Mapping, Sequence
from itertools import count

from moot.api.options import Options
from moot.engine.ports import Seat
from moot.records.brief import LOCAL_REFEREE, MEMORY, Kind, Member
from moot.records.errors import UsageError
from moot.seats.catalog import open_seat
from moot.seats.vendors import VENDORS, keyed_vendors
from moot.settings import Settings

MAX_SEATS = 8
_FIRST_CHOICE = {"refine": "anthropic", "challenge": "openai"}


def panel_specs(kind: Kind, models: Sequence[str] | None, settings: Settings) -> list[str]:
    """The specs asked for, with named panels spelled out; else the default panel."""
    config = settings.config
    asked = models or ([config.panel] if isinstance(config.panel, str) else config.panel)
    if asked:
        specs = [spec for name in asked for spec in config.panels.get(name, [name])]
        if not 1 <= len(specs) <= MAX_SEATS:
            raise UsageError(
                f"A panel has 1 to {MAX_SEATS} models, and this one has {len(specs)}. Change it."
            )
        return specs
    vendors = sorted(keyed_vendors(settings.env), key=lambda vendor: vendor != _FIRST_CHOICE.get(kind))
    chosen = {"openai": settings.env.get("DEBATE_MODEL")} if kind == "challenge" else {}
    specs = [f"{vendor}:{chosen.get(vendor) or VENDORS[vendor].default_model}" for vendor in vendors]
    return specs[: 1 if kind in _FIRST_CHOICE else 3] or ["local"]


class Seating:
    def __init__(self, kind: Kind, options: Options, settings: Settings) -> None:
        self._settings = settings
        self.seats: dict[str, Seat] = {}
        self.members: list[Member] = []
        self.roles: dict[str, str] = {}
        self.warnings: list[str] = []
        specs = panel_specs(kind, options.get("models"), settings)
        panel = [self._add(spec) for spec in (specs * 2 if len(specs) == 1 else specs)]

        if kind == "debate":
            self._assign("chair", options.get("chair"), panel[0])
            chair = self.roles["chair"]
            self._assign("auditor", options.get("auditor"), panel[chair != panel[1]], other_than=chair)
            if self.roles["auditor"] == chair:
                raise UsageError(f"{chair} cannot audit its own conclusion. Give --auditor another seat.")
        elif kind == "refine":
            self.roles["author"] = panel[0]
            self._assign("critic", options.get("critic"), panel[1], other_than=panel[0])
            self._assign("reviser", options.get("reviser"), panel[0])
        elif kind == "challenge":
            self.roles |= {"challenger": panel[0], "advocate": panel[1]}
        if kind in ("debate", "challenge"):
            referee = options.get("referee")
            if referee == "local" or (not referee and self.seats[panel[-1]].traits.embedded):
                self.roles["referee"] = LOCAL_REFEREE
            else:
                self._assign("referee", referee, panel[-1])
        if kind in _FIRST_CHOICE:
            self._dismiss_idle(kind, warn=len(specs) > 2)
        self._warn(kind)

    def _add(self, spec: str, *, votes: bool = True) -> str:
        seat = open_seat(spec, self._settings)
        traits, taken = seat.traits, {*self.seats, LOCAL_REFEREE, MEMORY}
        names = (traits.name if number == 1 else f"{traits.name}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self.seats[name] = seat
        self.members.append(
            Member(
                name=name,
                spec=spec,
                model=traits.model,
                family=traits.family,
                embedded=traits.embedded,
                votes=votes,
            )
        )
        return name

    def _assign(self, role: str, asked: str | None, default: str, other_than: str | None = None) -> None:
        """`asked` is the name or spec of a seat; any other spec is seated from outside, with no vote."""
        if not asked:
            self.roles[role] = default
            return
        matches = [member.name for member in self.members if asked in (member.name, member.spec)]
        matches.sort(key=lambda name: name == other_than)
        self.roles[role] = matches[0] if matches else self._add(asked, votes=False)

    def _dismiss_idle(self, kind: Kind, *, warn: bool) -> None:
        idle = [name for name in self.seats if name not in self.roles.values()]
        if idle and warn:
            self.warnings.append(f"{kind} has no role for {', '.join(idle)}, which will not be called.")
        self.members = [member for member in self.members if member.name not in idle]
        self.seats = {member.name: self.seats[member.name] for member in self.members}

    def _warn(self, kind: Kind) -> None:
        judges = [member for member in self.members if member.votes or kind == "refine"]
        if len({member.model for member in judges}) == 1:
            self.warnings.append(
                "Every seat is the same model, so the views are not independent. Add another with -m."
            )
        if any(member.embedded for member in self.members):
            self.warnings.append(
                "A small embedded model shows the workflow, but its verdict is weak. "
                "Seat stronger models with -m before you act on it."
            )


def check_prices(seats: Mapping[str, Seat], settings: Settings) -> list[str]:
    """Refuse a seat whose spending a budget could not cap. Returns warnings."""
    for name, seat in seats.items():
        if seat.traits.metered and seat.traits.price is None:
            raise UsageError(
                f"--budget cannot cap {name}, whose price is unknown. Name it under [seats] in "
                f"{settings.config_file}, with input_price and output_price "
                "(USD for a million tokens; 0 if it is free)."
            )
    unmetered = ", ".join(name for name, seat in seats.items() if not seat.traits.metered)
    return [f"The budget does not cover seats on a subscription: {unmetered}."] if unmetered else []
