"""On a resume, puts another model in a seat's place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from moot.api.options import check_values
from moot.api.panel import NO_KEY, WEAK_VERDICT, member_for
from moot.judging.independence import SAME_MODEL, is_one_model
from moot.protocols import protocol_named
from moot.protocols.options import REPLACE
from moot.records.brief import Brief, Member
from moot.records.errors import UsageError, about_field
from moot.records.turn import Turn, lost_in
from moot.seats.catalog import open_seat
from moot.settings import Settings


def replacements_in(brief: Brief, given: object) -> dict[str, str]:
    """The new spec by the seat's name, from a mapping or from `SEAT=SPEC` texts."""
    if isinstance(given, Mapping):
        given = [f"{seat}={spec}" for seat, spec in given.items()]
    names, specs = [member.name for member in brief.members], {}
    for text in check_values([REPLACE], {REPLACE.name: given}, "resume").get(REPLACE.name, ()):
        # A name may itself hold "=". The text is not quoted back, since a URL in it may hold a password.
        name = max((each for each in names if text.startswith(f"{each}=")), key=len, default=None)
        if name is None or not (spec := text.removeprefix(f"{name}=").strip()):
            raise UsageError(
                REPLACE.named, f" takes SEAT=SPEC, where SEAT is one of this run's: {', '.join(names)}."
            )
        if name in specs:
            raise UsageError(REPLACE.named, f" names {name} twice. Give it one seat.")
        specs[name] = spec
    return specs


def given_a_key(brief: Brief, turns: Sequence[Turn], settings: Settings) -> dict[str, str]:
    """The config's seat for each lost MODEL@URL seat. Adding one is how its error says to give it a key."""
    named = {seat.model: name for name, seat in reversed(settings.config.seats.items()) if seat.key_env}
    lost = (each for each in brief.members if each.name in lost_in(turns))
    return {
        each.name: named[each.spec]
        for each in lost
        if each.spec in named and re.search("@https?://", each.spec)
    }


def with_replacements(
    brief: Brief, specs: Mapping[str, str], turns: Sequence[Turn], settings: Settings
) -> Brief:
    for name, spec in specs.items():
        if spec in settings.config.panels:
            raise UsageError(f"{spec} is a panel. Give ", REPLACE.named, " one seat.")
        old = next(member for member in brief.members if member.name == name)
        # A name in the journal stays taken, or a newcomer would inherit the turns of a seat that has left.
        taken = {*(member.name for member in brief.members), *(turn.seat for turn in turns)} - {name}
        with about_field(REPLACE.name):
            new = member_for(spec, settings, taken, votes=old.votes)
        if any(turn.seat == name and turn.reply for turn in turns):
            brief = _carried_on(brief, old, new)
        elif new != old:
            brief = _seated_instead(brief, old, new)
    _check_roles_apart(brief, specs)
    return _with_weakness_told(brief) if specs else brief


def check_seats_open(brief: Brief, settings: Settings) -> None:
    """Says which seat lacks its key or program, and how to go on without it."""
    for member in brief.members:
        try:
            open_seat(member.spec, settings)
        except UsageError as error:
            raise UsageError(
                f"{error} To put another model in its place, use ", REPLACE.named, f" {member.name}=SPEC."
            ) from None


def _check_roles_apart(brief: Brief, specs: Mapping[str, str]) -> None:
    """As in a new run, the chair cannot be brought in from outside the panel to audit itself."""
    members = {each.name: each for each in brief.members}
    for role in protocol_named(brief.kind).roles:
        if role.refusal and role.apart_from:
            holder, other = members[brief.roles[role.name]], members[brief.roles[role.apart_from]]
            if not holder.votes and holder.spec == other.spec and holder.spec in specs.values():
                raise UsageError(
                    f"{other.name} cannot {role.refusal}. Give ", REPLACE.named, " another seat."
                )


def _carried_on(brief: Brief, old: Member, new: Member) -> Brief:
    """The seat keeps its name, under which its turns are journalled, and the model that it began as.

    Each turn says which model answered it, and the score and the warnings go by that.
    """
    member = replace(old, spec=new.spec, embedded=old.embedded or new.embedded, replaced_by=new.model)
    return replace(brief, members=[member if each == old else each for each in brief.members])


def _seated_instead(brief: Brief, old: Member, new: Member) -> Brief:
    """The old seat never answered, so the report need not bear its name.

    The new one sits last, so that the objections that were already raised keep their ids.
    """
    members = [*(each for each in brief.members if each != old), new]
    roles = {role: new.name if seat == old.name else seat for role, seat in brief.roles.items()}
    warnings = [each for each in brief.warnings if each != SAME_MODEL]
    warnings.append(f"{old.name} never answered, and {new.spec} took its seat on a resume.")
    alike = is_one_model(members, roles, roles_only=protocol_named(brief.kind).roles_only)
    return replace(brief, members=members, roles=roles, warnings=warnings + [SAME_MODEL] * alike)


def _with_weakness_told(brief: Brief) -> Brief:
    if any(member.embedded for member in brief.members):
        return replace(brief, warnings=list(dict.fromkeys([*brief.warnings, WEAK_VERDICT])))
    warnings = [each for each in brief.warnings if each != WEAK_VERDICT and not each.startswith(NO_KEY)]
    return replace(brief, warnings=warnings)
