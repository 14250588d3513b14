"""A review for GitHub Actions: annotations beside the diff, and the step summary's way to its file."""

import os
from collections import Counter
from pathlib import Path

from moot.records.errors import UsageError
from moot.records.text import count
from moot.report.dossier import Dossier
from moot.report.findings import Finding, findings_of, no_verdict
from moot.report.github_summary import MAX_SUMMARY_BYTES, summary_of
from moot.report.inert import inert
from moot.report.objections import claim_of, place_of, standing_of
from moot.report.text import one_line

MAX_OF_A_LEVEL = 10
"""The runner keeps a step's first ten errors, ten warnings and ten notices."""
MAX_MESSAGE_UNITS = 4096
"""The runner cuts a message there, counting in UTF-16."""
MAX_TITLE_CHARS = 200
"""GitHub allows 255."""

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_DATA = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_DATA | {ord(":"): "%3A", ord(","): "%2C"}


def render_annotations(dossier: Dossier) -> str:
    """Workflow commands, and then lines for the log: the findings past GitHub's caps, and the headline."""
    result, lines, left_over, used = dossier.result, [], [], Counter[str]()
    if why := no_verdict(result):
        lines.append(annotation("error", "moot has no verdict", why))
        used["error"] += 1
    for finding in findings_of(dossier):
        used[finding.level] += 1
        title = _title(finding, dossier)
        if used[finding.level] > MAX_OF_A_LEVEL:
            left_over.append(f"{title} ({place_of(finding.objection) or finding.path})")
        else:
            file, message = finding.path if finding.spots else None, finding.message("\n\n")
            lines.append(annotation(_COMMANDS[finding.level], title, message, file, finding.line))
    if left_over:
        left_over.insert(
            0, f"GitHub has no room beside the diff for {count(len(left_over), 'more finding')}:"
        )
    headline = f"moot review {result.id}: {result.status}. {result.conclusion}"
    return "\n".join([*lines, *(inert(one_line(each)) for each in [*left_over, headline])]) + "\n"


def annotation(
    command: str, title: str, message: str, file: str | None = None, line: int | None = None
) -> str:
    """One line, which the runner reads as this one command whatever the texts hold."""
    title = inert(one_line(title))[:MAX_TITLE_CHARS]
    given = {"file": file, "line": line, "title": title}
    properties = ",".join(f"{key}={str(it).translate(_IN_PROPERTY)}" for key, it in given.items() if it)
    return f"::{command} {properties}::{_fitted(inert(message)).translate(_IN_DATA)}"


def write_summary(dossier: Dossier) -> None:
    """Outside GitHub Actions it does nothing."""
    if file := _summary_file():
        # GitHub drops the whole of a summary that is too large, with whatever the step wrote before.
        taken = file.stat().st_size if file.is_file() else 0
        append_to_summary(summary_of(dossier, MAX_SUMMARY_BYTES - taken - 1))


def append_to_summary(markdown: str) -> None:
    if not (file := _summary_file()):
        return
    try:
        with file.open("a", encoding="utf-8", errors="replace", newline="\n") as summary:
            summary.write("\n" * bool(summary.seekable() and summary.tell()) + markdown)
    except OSError as error:
        raise UsageError(
            f"Cannot write the step summary to {file}: {error.strerror}. Check GITHUB_STEP_SUMMARY."
        ) from None


def _summary_file() -> Path | None:
    name = os.environ.get("GITHUB_STEP_SUMMARY")
    return Path(name) if name else None


def _title(finding: Finding, dossier: Dossier) -> str:
    objection = finding.objection
    standing = standing_of(objection, dossier.result.since_last)
    facts = [
        objection.id,
        objection.severity,
        standing * (standing != "open"),
        "proved" * objection.is_proved,
    ]
    claim = claim_of(objection)
    return f"{', '.join(filter(None, facts))}: {one_line(claim.title or claim.detail, MAX_TITLE_CHARS - 50)}"


def _fitted(message: str) -> str:
    units, more = message.encode("utf-16-le", "replace"), "… The step summary has the rest."
    if len(units) <= 2 * MAX_MESSAGE_UNITS:
        return message
    return units[: 2 * (MAX_MESSAGE_UNITS - len(more))].decode("utf-16-le", "ignore") + more
