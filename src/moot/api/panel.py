"""Who sits where: the panel, its names and its roles. Seats are only described here, so no key is needed."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from moot.api.options import Options
from moot.engine.ports import Traits
from moot.judging.independence import SAME_MODEL, is_one_model
from moot.protocols import DEFAULT_PROTOCOL
from moot.protocols.options import BUDGET
from moot.protocols.spec import REFEREE_ROLE, ProtocolSpec, Role
from moot.records.brief import LOCAL_REFEREE, MEMORY, Brief, Member, holders_of
from moot.records.errors import OptionName, UsageError
from moot.records.scripts import SANDBOX
from moot.seats.catalog import describe
from moot.seats.vendors import VENDORS, keyed_vendors
from moot.settings import Settings
from moot.support.processes import find_program

MAX_SEATS = 8
NO_KEY = "No key is set, so the default is a small embedded model"
WEAK_VERDICT = (
    "A small embedded model shows the workflow, but its verdict is weak. "
    "Seat stronger models with -m before you act on it."
)


def panel_specs(
    models: Sequence[str] | None, settings: Settings, protocol: ProtocolSpec = DEFAULT_PROTOCOL
) -> list[str]:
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
    vendors = sorted(keyed_vendors(settings.env), key=lambda vendor: vendor != protocol.first_vendor)
    chosen = {vendor: settings.env.get(variable) for vendor, variable in protocol.model_variables.items()}
    specs = [f"{vendor}:{chosen.get(vendor) or VENDORS[vendor].default_model}" for vendor in vendors]
    return specs[: 1 if protocol.roles_only else 3] or ["local"]


def unseated_clis(models: Sequence[str] | None, settings: Settings) -> list[str]:
    """A warning, where the embedded model is the default although agent CLIs are here. None is started."""
    if models or settings.config.panel or keyed_vendors(settings.env):
        return []
    from moot.seats.agent_cli.programs import PROGRAMS

    names = [name for name in PROGRAMS if find_program(name, settings.env)]
    if not names:
        return []
    flags = " ".join(f"-m cli:{name}" for name in names)
    return [f"{NO_KEY}, although you have {', '.join(names)}. Run `moot init`, or give {flags}."]


def member_for(spec: str, settings: Settings, taken: Collection[str], *, votes: bool) -> Member:
    """Under a name that is none of `taken`."""
    traits, taken = describe(spec, settings), {*taken, LOCAL_REFEREE, MEMORY, SANDBOX}
    names = (traits.name if number == 1 else f"{traits.name}-{number}" for number in count(1))
    return Member(
        name=next(name for name in names if name not in taken),
        spec=spec,
        model=traits.model,
        family=traits.family,
        embedded=traits.embedded,
        votes=votes,
    )


class Seating:
    """A panel, each seat with a name of its own. One spec alone is seated twice."""

    def __init__(self, specs: Sequence[str], settings: Settings) -> None:
        self._settings = settings
        self.members: list[Member] = []
        self.roles: dict[str, str] = {}
        self.warnings: list[str] = []
        self._panel = [self._add(spec) for spec in ([*specs, *specs] if len(specs) == 1 else specs)]

    def give_roles(self, protocol: ProtocolSpec, options: Options) -> None:
        for role in protocol.roles:
            asked = options.get(role.name) or [None]
            first, *further = [asked] if isinstance(asked, str) else asked
            self.roles[role.name] = seat = self._holder(role, first)
            for number, spec in enumerate(further, 2):
                self.roles[f"{role.name}-{number}"] = self._further_holder(role, spec)
            if role.refusal and seat == self.roles[role.apart_from or ""]:
                raise UsageError(
                    f"{seat} cannot {role.refusal}. Give ", OptionName(role.name), " another seat."
                )
        if protocol.roles_only:
            self._dismiss_idle(protocol)
        self._warn(protocol)

    def _add(self, spec: str, *, votes: bool = True) -> Member:
        member = member_for(spec, self._settings, [each.name for each in self.members], votes=votes)
        self.members.append(member)
        return member

    def _holder(self, role: Role, asked: str | None) -> str:
        """`asked` is the name or spec of a seat; any other spec is seated from outside, with no vote."""
        usual, other = self._panel[role.seat], self.roles.get(role.apart_from or "")
        if role == REFEREE_ROLE and (asked == "local" or (not asked and usual.embedded)):
            return LOCAL_REFEREE
        if not asked:
            return next(member.name for member in (usual, *self._panel) if member.name != other)
        matches = [member.name for member in self.members if asked in (member.name, member.spec)]
        matches.sort(key=lambda name: name == other)
        return matches[0] if matches else self._add(asked, votes=False).name

    def _further_holder(self, role: Role, asked: str) -> str:
        """A seat that is named twice is seated twice, as in a panel."""
        seat = self._holder(role, asked)
        if seat not in holders_of(role.name, self.roles):
            return seat
        return self._add(next(each.spec for each in self.members if each.name == seat), votes=False).name

    def _dismiss_idle(self, protocol: ProtocolSpec) -> None:
        idle = [member.name for member in self.members if member.name not in self.roles.values()]
        if idle and len(self._panel) > 2:
            self.warnings.append(
                f"{protocol.name} has no role for {', '.join(idle)}, which will not be called."
            )
        self.members = [member for member in self.members if member.name not in idle]

    def _warn(self, protocol: ProtocolSpec) -> None:
        if is_one_model(self.members, self.roles, roles_only=protocol.roles_only):
            self.warnings.append(SAME_MODEL)
        if any(member.embedded for member in self.members):
            from moot.seats.local.weights import BETTER_DEFAULT, FIRST_DEFAULT_REPO

            self.warnings.append(WEAK_VERDICT)
            if any(
                _is_local(each, self._settings) and each.model == FIRST_DEFAULT_REPO for each in self.members
            ):
                self.warnings.append(BETTER_DEFAULT)


def _is_local(member: Member, settings: Settings) -> bool:
    seat = settings.config.seats.get(member.spec)
    return (seat.model if seat else member.spec) == "local"


def traits_of(brief: Brief, settings: Settings) -> dict[str, Traits]:
    return {member.name: describe(member.spec, settings, member.pinned_model) for member in brief.members}


def needs_of(brief: Brief, settings: Settings) -> set[str]:
    """The seats that only a worker with that login can offer, such as `cli:claude` and `web:chatgpt`."""
    return {traits.provider for traits in traits_of(brief, settings).values() if not traits.metered}


def check_prices(traits: Mapping[str, Traits], settings: Settings) -> list[str]:
    """Refuse a seat whose spending a budget could not cap. Returns warnings."""
    for name, each in traits.items():
        if each.metered and each.price is None:
            raise UsageError(
                BUDGET.named,
                f" cannot cap {name}, whose price is unknown. Name it under [seats] in "
                f"{settings.config_file}, with input_price and output_price "
                "(USD for a million tokens; 0 if it is free).",
            )
    unmetered = ", ".join(name for name, each in traits.items() if not each.metered)
    return [f"The budget does not cover seats on a subscription: {unmetered}."] if unmetered else []
