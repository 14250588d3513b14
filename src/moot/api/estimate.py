"""What a run would take, without making a call."""

from collections import Counter
from collections.abc import Mapping

from moot.engine.budget import cost_of
from moot.engine.ports import Completion, Price, Seat
from moot.engine.prompts import Prompts
from moot.records.brief import Brief
from moot.records.result import Estimate, Plan
from moot.records.turn import Usage

BYTES_PER_TOKEN = 4
TASK_TOKENS = 400
REPLY_TOKENS = 600
VERDICT_TOKENS = 60


def estimate(brief: Brief, seats: Mapping[str, Seat], prompts: Prompts) -> Plan:
    """Assumes that every round is used, that nothing is retried or cached, and replies of a usual length."""
    turns, comparisons = _calls(brief)
    estimates = []
    for member in brief.members:
        system, question, evidence = prompts.stable(compact=member.embedded)
        short = len((system + question).encode()) // BYTES_PER_TOKEN + TASK_TOKENS
        shown = len("".join([*evidence, brief.draft or "", brief.thoughts or ""]).encode()) // BYTES_PER_TOKEN
        whole = short + shown + REPLY_TOKENS * len(brief.panel)
        refereed = comparisons if brief.roles.get("referee") == member.name else 0
        price = seats[member.name].traits.price
        calls = [_call(whole, REPLY_TOKENS, price)] * turns[member.name]
        usage = Usage.total(calls + [_call(short, VERDICT_TOKENS, price)] * refereed)
        roles = [role for role, seat in brief.roles.items() if seat == member.name]
        estimates.append(Estimate(seat=member.name, spec=member.spec, roles=roles, usage=usage))
    return Plan(
        kind=brief.kind,
        question=brief.question,
        rounds=brief.limits.rounds,
        seats=estimates,
        usage=Usage.total(each.usage for each in estimates),
        evidence=brief.evidence.receipts,
        warnings=[*brief.warnings, *brief.evidence.warnings],
    )


def _call(tokens_in: int, tokens_out: int, price: Price | None) -> Usage:
    cost = cost_of(Completion(text="", input_tokens=tokens_in, output_tokens=tokens_out), price)
    return Usage(calls=1, input_tokens=tokens_in, output_tokens=tokens_out, cost_usd=cost)


def _calls(brief: Brief) -> tuple[Counter[str], int]:
    """Turns by seat, and the referee's calls."""
    panel, roles, rounds = brief.panel, brief.roles, brief.limits.rounds
    match brief.kind:
        case "debate":
            turns = panel * (1 + 2 * rounds) + [roles["chair"], roles["auditor"]]
            pairs = (len(panel) - 1) * rounds
        case "refine":
            turns = [roles["author"]] * (brief.draft is None)
            turns += [roles["critic"]] * rounds + [roles["reviser"]] * (rounds - 1)
            pairs = 0
        case "review":
            turns, pairs = panel * 2 if brief.evidence.documents else [], 0
        case "challenge":
            turns, pairs = [roles["challenger"]] * rounds + [roles["advocate"]] * (rounds + 1), rounds
    return Counter(turns), 0 if brief.options else 2 * pairs
