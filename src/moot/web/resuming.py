"""The form that resumes a run: new limits, more rounds, and other models for its seats."""

import re
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData

from moot.api.access import check_replacements, owners_seats
from moot.api.host import Host
from moot.api.replacing import replacements_in
from moot.protocols import protocol_named
from moot.protocols.option_spec import Option
from moot.protocols.options import BUDGET, LIMITS, REPLACE, ROUNDS, TIMEOUT, TURN_TIMEOUT
from moot.records.brief import Brief, Member
from moot.records.errors import Code, UsageError
from moot.records.resuming import lost_seats, resume_command
from moot.records.stop import Stop
from moot.report.dossier import Dossier
from moot.seats.catalog import is_api_seat
from moot.web.wording import in_page_words

MORE_ROUNDS_OFFERED = 2
_FIELDS = (ROUNDS, *LIMITS)
_MODEL_AT_URL = re.compile(r"(.*?)@(https?://.*)")


@dataclass(frozen=True)
class Limit:
    option: Option
    value: str
    was: str = ""
    """Set where the run met it."""


def resume_context(host: Host, dossier: Dossier) -> dict[str, Any]:
    try:
        seats = owners_seats(host.settings, host.models)
    except UsageError:  # A panel of too many seats, which is told when a run is asked for.
        seats = []
    brief, result, lost = dossier.brief, dossier.result, lost_seats(dossier.result)
    more_rounds = _may_go_on(dossier)
    command = resume_command(result, brief.draft_source.output if brief.draft_source else None)
    command += f" --rounds {_rounds_offered(brief)}" if more_rounds else ""
    return {
        "lost": lost,
        "spare_seats": [each for each in seats if each not in host.settings.config.panels],
        "at_a_url": [each.name for each in brief.members if _server_of(each, dossier)],
        "more_rounds": more_rounds,
        "limits": _limits(dossier),
        "resume_command": command,
        "refusal": "",
        "typed": FormData(),
    }


def given_in(form: FormData, host: Host, dossier: Dossier) -> dict[str, Any]:
    """What `Host.resume` takes. Numbers stay text here: the API checks and converts them."""
    brief = dossier.brief
    specs = replacements_in(brief, [each for each in form.getlist(REPLACE.name) if each])
    check_replacements(brief, specs.values(), host.settings, host.models, vendors=False)
    for member in brief.members:
        if model := str(form.get(f"model:{member.name}", "")).strip():
            if member.name in specs:
                raise UsageError(f"{member.name} was given both a seat and a model. Choose one of them.")
            specs[member.name] = _on_the_same_server(member, model, host, dossier)
    limits = {each.name: str(form.get(each.name, "")).strip() or None for each in _FIELDS}
    return limits | {REPLACE.name: specs}


def refusal_of(error: UsageError) -> str:
    return re.sub(rf"{REPLACE.named.flag}( \S+=SPEC)?", "“Mend or replace a seat”", in_page_words(error))


def _server_of(member: Member, dossier: Dossier) -> str | None:
    """The URL of a lost MODEL@URL seat. Only the owner chooses who is sent secrets."""
    found = _MODEL_AT_URL.fullmatch(member.spec)
    may_change = member.name in lost_seats(dossier.result) and not dossier.brief.secrets_allowed
    return found[2] if found and may_change else None


def _on_the_same_server(member: Member, model: str, host: Host, dossier: Dossier) -> str:
    """The page names the model and never the address, so nothing goes where the run did not already go."""
    if not (url := _server_of(member, dossier)):
        raise UsageError(f"The model of {member.name} cannot be typed here. Choose one of the listed seats.")
    spec = f"{model}@{url}"
    is_a_name = re.fullmatch(r"[\w@][\w./:@+ -]{0,199}", model) and "://" not in model
    if not (is_a_name and is_api_seat(spec, host.settings)):  # Such as "cli:codex".
        raise UsageError(f"For {member.name}, give only a model's name, as its server lists it.")
    return spec


def _may_go_on(dossier: Dossier) -> bool:
    result = dossier.result
    ran_out = result.status == "unresolved" and result.stop_reason == Stop.ROUNDS
    is_allowed = protocol_named(result.kind).takes_more_rounds
    return ran_out and is_allowed and _rounds_offered(dossier.brief) > dossier.brief.limits.rounds


def _rounds_offered(brief: Brief) -> int:
    return min(brief.limits.rounds + MORE_ROUNDS_OFFERED, int(ROUNDS.most or 0))


def _limits(dossier: Dossier) -> list[Limit]:
    """A limit of time that was met is offered doubled. A budget is only ever raised by the user."""
    result, limits = dossier.result, dossier.brief.limits
    timed_out = [turn for turn in result.rounds if turn.error and turn.error.code == Code.TIMEOUT]
    fields = []
    if _may_go_on(dossier):
        fields.append(Limit(ROUNDS, str(_rounds_offered(dossier.brief)), str(limits.rounds)))
    if result.stop_reason == Stop.TIME or timed_out:
        fields.append(_doubled(TIMEOUT, limits.timeout))
    if limits.turn_timeout and any(turn.lost for turn in timed_out):
        fields.append(_doubled(TURN_TIMEOUT, limits.turn_timeout))
    if limits.budget is not None:
        budget = f"{limits.budget:.10g}"
        fields.append(Limit(BUDGET, budget, budget if result.stop_reason == Stop.BUDGET else ""))
    return fields


def _doubled(option: Option, seconds: float) -> Limit:
    return Limit(option, f"{min(2 * seconds, option.most or seconds):.10g}", f"{seconds:.10g}")
