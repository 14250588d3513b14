"""A dry run as Markdown."""

from moot.records.parts import Part
from moot.records.plan import Estimate, Plan
from moot.records.text import count, some_of
from moot.report.footer import evidence_section, usage_table
from moot.report.markup import document, section
from moot.report.request import title_of
from moot.report.text import money

PARTS_SHOWN = 30
FILES_NAMED = 8


def render_plan(plan: Plan) -> str:
    every_round = f" if all {plan.rounds} rounds are used" if plan.rounds > 1 else ""
    blocks = [
        f"# Dry run: {title_of(plan.question)}",
        usage_table("Roles", [(each.seat, ", ".join(each.roles), each.usage) for each in plan.seats]),
        f"About {count(plan.usage.calls, 'call')}{every_round}. "
        f"Estimated cost: {money(plan.usage.cost_usd)}. No model was called.",
        chat_sites_section(plan.seats),
        _parts_section(plan.parts),
        evidence_section(plan.evidence),
        section("Warnings", plan.warnings),
    ]
    return document(blocks)


def _parts_section(parts: list[Part]) -> str:
    lines = [f"Part {each.number}: {some_of(each.files, FILES_NAMED)}" for each in parts[:PARTS_SHOWN]]
    if len(parts) > PARTS_SHOWN:
        lines.append(f"and {len(parts) - PARTS_SHOWN} more, which --json lists")
    return section("Parts", lines)


def chat_sites_section(seats: list[Estimate]) -> str:
    sites = [
        f"{each.seat}: about {count(each.messages, 'message')}, in {count(each.chats, 'new chat')}"
        for each in seats
        if each.messages and each.chats
    ]
    return section("Chat sites", sites)
