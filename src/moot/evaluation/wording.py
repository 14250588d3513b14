"""The report's sentences and tables as plain text, for the terminal and the page alike."""

from dataclasses import dataclass, field

from moot.evaluation.summary import Report, debate_among
from moot.records.text import count
from moot.report.markup import inline, table
from moot.report.text import money, one_line

CHANGES_SHOWN = 10


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str]
    headings: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def render_markdown(report: Report) -> str:
    blocks = [f"# Evaluation of {inline(report.file)}", *map(inline, opening(report))]
    for section in sections(report, CHANGES_SHOWN):
        blocks.append(f"## {section.title}")
        if section.rows:
            blocks.append(table(section.headings, section.rows))
        blocks += map(inline, section.notes)
    return "\n\n".join(blocks) + "\n"


def opening(report: Report) -> list[str]:
    lines = [
        f"{count(report.scored, 'question')} scored. Seats: {', '.join(report.seats)}. "
        f"At most {count(report.rounds, 'round')}."
    ]
    if report.left_out:
        lines.append(
            f"{count(report.left_out, 'question')} left out of every arm. {report.stop_reason} "
            "Run the command again to go on."
        )
    for first in report.comparisons[:1]:
        lines.append(f"Result of {first.arm} against {first.against}: {first.verdict}.")
    return lines


def sections(report: Report, changes_shown: int | None = None) -> list[Section]:
    found = [_accuracy(report)] if report.arms else []
    if report.comparisons:
        found.append(_differences(report))
    if calibration := report.calibration:
        ranking = "" if calibration.auroc is None else f", AUROC {calibration.auroc:.2f}"
        figures = (
            f"Brier score {calibration.brier:.3f}, calibration error {calibration.calibration_error:.3f}"
        )
        found.append(Section("Confidence", [f"The confidence of {calibration.arm}: {figures}{ranking}."]))
    if debate := debate_among([arm.name for arm in report.arms]):
        found.append(_changes(report, debate, changes_shown))
    spent = (
        f"{count(report.spent.calls, 'call')} in all, cost {money(report.spent.cost_usd)}; "
        f"{report.spent_now.calls:,} of them just now. Turns that arms share were paid for once."
    )
    found.append(Section("Really spent", [spent]))
    return [*found, Section("Warnings", report.warnings)] if report.warnings else found


def _accuracy(report: Report) -> Section:
    rows = [
        [
            arm.name,
            f"{arm.accuracy:.1%}",
            f"{arm.low:.1%} to {arm.high:.1%}",
            f"{arm.calls:,}",
            money(arm.cost_usd),
            f"{arm.unreadable:,}",
            f"{arm.unanswered:,}",
        ]
        for arm in report.arms
    ]
    notes = [
        "Calls and cost are what each arm would take alone. An unreadable reply is no vote, "
        "and a question with no answer counts as wrong."
    ]
    if ties := ", ".join(f"{arm.ties:,} in {arm.name}" for arm in report.arms if arm.ties):
        notes.append(f"Ties decided by lot: {ties}.")
    headings = ["Arm", "Accuracy", "95% interval", "Calls", "Cost", "Unreadable", "No answer"]
    return Section("Accuracy", notes, headings, rows)


def _differences(report: Report) -> Section:
    rows = [
        [
            each.arm,
            each.against,
            f"{100 * each.difference:+.1f}",
            f"{100 * each.low:+.1f} to {100 * each.high:+.1f}",
            f"{each.wins:,}–{each.losses:,}",
            f"{each.p:.3f}" if each.p >= 0.001 else "under 0.001",
            each.verdict,
        ]
        for each in report.comparisons
    ]
    note = (
        "The verdict is McNemar's exact test at 5%, each row by itself. "
        "The interval shows how large a difference could have been missed."
    )
    headings = ["Arm", "Against", "Points", "95% interval", "Won–lost", "p", "Verdict"]
    return Section("Paired differences", [note], headings, rows)


def _changes(report: Report, debate: str, shown: int | None) -> Section:
    fixed, broken = set(report.fixed or ()), set(report.broken or ())
    rows = [
        [
            "fixed" if row.line in fixed else "broken",
            str(row.line),
            one_line(row.question, 100),
            *(
                one_line(answer or "no answer", 40)
                for answer in (row.gold, row.marks["vote"].answer, row.marks[debate].answer)
            ),
        ]
        for row in report.questions
        if row.line in fixed or row.line in broken
    ]
    note = f"Against the blind vote, {debate} fixed {count(len(fixed), 'answer')} and broke {len(broken):,}."
    if shown and len(rows) > shown:
        note += f" The first {shown} are shown; --json and --html have them all."
    headings = ["Change", "Line", "Question", "Gold", "Vote", "Debate"]
    return Section("Fixed and broken by debate", [note], headings, rows[:shown])
