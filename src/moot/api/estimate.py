"""What a run would take, without making a call."""

from collections.abc import Mapping, Sequence

from moot import referee
from moot.api.chat_estimate import messages_and_chats
from moot.engine.budget import cost_of
from moot.engine.foresight import (
    foreseen_receipts,
    notice_of_project,
    notices_of_size,
    openings_of,
)
from moot.engine.looking import allowance_of
from moot.engine.ports import Completion, Price, Traits
from moot.engine.prompts import Prompts
from moot.protocols import protocol_named
from moot.protocols.spec import StepSpec
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.parts import parts_of
from moot.records.plan import Estimate, Plan
from moot.records.text import some_of
from moot.records.turn import Usage
from moot.seats.catalog import to_download
from moot.settings import Settings
from moot.support.tokens import usual_tokens

TASK_TOKENS = 400
PEER_TOKENS = 600
"""What a prompt shows of each other seat's work."""


def estimate(
    brief: Brief,
    traits: Mapping[str, Traits],
    prompts: Prompts,
    *,
    is_open: bool = True,
    turns: Sequence[tuple[str, StepSpec]] = (),
) -> Plan:
    """Assumes that every round is used, that nothing is retried, cached or looked up, and usual replies.

    `is_open` is whether the process that would drive the run may read its project.
    `turns` holds each call's seat and step, where they are not the protocol's own.
    """
    protocol = protocol_named(brief.kind)
    planned = turns or protocol.procedure.estimate(brief)
    texts = [each.value_in(brief) or "" for each in protocol.own_options if each.type == "text"]
    sample = "".join([brief.question, brief.draft or ""])
    estimates = []
    for member in brief.members:
        steps = [step for seat, step in planned if seat == member.name]
        usages, sent = [], []
        for number, opening in enumerate(openings_of(brief, prompts, compact=member.embedded)):
            short = _tokens(opening.system, opening.question) + TASK_TOKENS
            whole = short + _tokens(*(block.text for block in opening.evidence), *texts)
            calls = [
                (step, _tokens_of(brief, step, short, whole)) for step in steps if step.per_part or not number
            ]
            usages += [_call(*tokens, traits[member.name].price) for _, tokens in calls]
            sizes = [(step, tokens_in) for step, (tokens_in, _) in calls]
            sent.append(messages_and_chats(traits[member.name], opening, sizes, sample))
        usage = Usage.total(usages)
        messages, chats = (
            sum(each[at] or 0 for each in sent) if traits[member.name].chats else None for at in (0, 1)
        )
        roles = [role for role, seat in brief.roles.items() if seat == member.name]
        estimates.append(
            Estimate(
                seat=member.name, spec=member.spec, roles=roles, usage=usage, messages=messages, chats=chats
            )
        )
    receipts = foreseen_receipts(brief, traits, prompts)
    return Plan(
        kind=brief.kind,
        question=brief.question,
        rounds=brief.limits.rounds,
        seats=estimates,
        usage=Usage.total(each.usage for each in estimates),
        evidence=receipts,
        warnings=[
            *brief.warnings,
            *brief.evidence.warnings,
            *notices_of_size(brief, traits, prompts, receipts),
            *filter(None, [_of_lookups(brief, traits, is_open)]),
            *protocol.procedure.notices(brief),
        ],
        repo=brief.project.path if brief.project and is_open else None,
        parts=parts_of(brief.split),
    )


def downloads(brief: Brief, settings: Settings) -> list[str]:
    """A warning for each embedded model that this machine has yet to fetch."""
    models = [to_download(each.spec, settings, each.pinned_model) for each in brief.members if each.embedded]
    if LOCAL_REFEREE in brief.roles.values() and not brief.options:
        models.append(referee.to_download())
    return [f"This run would first download {model}, once." for model in dict.fromkeys(models) if model]


def _tokens_of(brief: Brief, step: StepSpec, short: int, whole: int) -> tuple[int, int]:
    """In and out. `whole` is what every prompt starts with, and `short` the same without the evidence."""
    if sizes := protocol_named(brief.kind).procedure.sizes:
        shown, said = map(usual_tokens, sizes(brief, step))
        return (whole if step.sees_evidence else short) + shown, said
    return (whole + PEER_TOKENS * len(brief.panel) if step.sees_evidence else short), step.usual_tokens


def _of_lookups(brief: Brief, traits: Mapping[str, Traits], is_open: bool) -> str | None:
    notice = notice_of_project(brief, is_open=is_open, may_run=is_open)
    if not (notice and is_open):
        return notice
    steps = max((allowance_of(each).steps for each in traits.values() if each.looks_up), default=0)
    without = some_of([name for name, each in traits.items() if not each.looks_up], 8)
    calls = f" Each step of look-ups is one more call, up to {steps} a turn, and is not in this estimate."
    return notice + calls * bool(steps) + f" {without} can look nothing up." * bool(without)


def _tokens(*texts: str) -> int:
    return usual_tokens(sum(len(text.encode()) for text in texts))


def _call(tokens_in: int, tokens_out: int, price: Price | None) -> Usage:
    cost = cost_of(Completion(text="", input_tokens=tokens_in, output_tokens=tokens_out), price)
    return Usage(calls=1, input_tokens=tokens_in, output_tokens=tokens_out, cost_usd=cost)
