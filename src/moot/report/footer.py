"""The end of a report in Markdown: the evidence, what each seat used, and how to continue."""

from collections.abc import Iterator

from moot.records.evidence import Receipt
from moot.records.result import Result
from moot.records.resuming import lost_seats, replace_flags, resume_command
from moot.records.text import count
from moot.records.turn import Usage
from moot.report.coverage import gaps_first, receipt_line
from moot.report.markup import bullets, code_span, section, table
from moot.report.status import worth_resuming
from moot.report.text import money

MOST_RECEIPTS_SHOWN = 12


def evidence_section(receipts: list[Receipt]) -> str:
    shown = gaps_first(receipts)[:MOST_RECEIPTS_SHOWN]
    lines = list(map(receipt_line, shown))
    if len(receipts) > len(shown):
        lines.append(f"and {len(receipts) - len(shown)} more, which --json lists")
    return section("Evidence", lines)


def footer(result: Result) -> Iterator[str]:
    if result.usage.calls:
        yield "## Seats"
        yield usage_table(
            "Outcome",
            [
                (
                    name,
                    each.error.code if each.error else "ok" if each.completed else "unfinished",
                    each.usage,
                )
                for name, each in result.providers.items()
            ],
        )
    urls = [
        f"{name}: {each.conversation_url}" for name, each in result.providers.items() if each.conversation_url
    ]
    yield bullets(urls)
    facts = [count(result.usage.calls, "call"), f"{result.duration_ms / 1000:.1f} s"]
    if result.usage.calls:
        facts.append(f"estimated cost: {money(result.usage.cost_usd)}")
    yield f"Run `{result.id}`: {', '.join(facts)}." + (
        f" It follows `{result.follows}`." if result.follows else ""
    )
    if worth_resuming(result):
        yield f"To continue without repeating finished calls: {code_span(resume_command(result))}"
        if lost := lost_seats(result):
            flags = code_span(replace_flags(lost))
            yield f"First mend the key or the config of what failed. Or, for another model, add {flags}."


def usage_table(heading: str, rows: list[tuple[str, str, Usage]]) -> str:
    def tokens(number: int | None) -> str:
        return "unknown" if number is None else f"{number:,}"

    return table(
        ["Seat", heading, "Calls", "Tokens in", "Tokens out", "Cost"],
        [
            [
                name,
                note,
                str(usage.calls),
                tokens(usage.input_tokens),
                tokens(usage.output_tokens),
                money(usage.cost_usd),
            ]
            for name, note, usage in rows
        ],
    )
