"""A review as GitLab's Code Quality report, which a merge request shows."""

from typing import Any

from moot.records.severity import Severity
from moot.report.dossier import Dossier
from moot.report.findings import NO_ONE_FILE, findings_of, first_file, no_verdict
from moot.report.inert import inert
from moot.report.text import one_line

BELOW_THE_GATE: dict[Severity, str] = {"high": "critical", "medium": "major", "low": "minor"}


def code_quality_of(dossier: Dossier) -> list[dict[str, Any]]:
    """An empty report reads as "all is well", so a review with no verdict has an entry that says so."""
    entries = []
    if why := no_verdict(dossier.result):
        entries.append(_entry(why, "incomplete", "blocker", f"moot:{dossier.result.id}", first_file(dossier)))
    for finding in findings_of(dossier):
        objection = finding.objection
        severity = "blocker" if finding.level == "error" else BELOW_THE_GATE[objection.severity]
        text = f"{objection.id}: {finding.message(' ')} {NO_ONE_FILE * (not finding.spots)}"
        entries.append(
            _entry(text, objection.severity, severity, finding.fingerprint, finding.path, finding.line)
        )
    return entries


def _entry(
    text: str, check: str, severity: str, fingerprint: str, path: str, line: int | None = None
) -> dict[str, Any]:
    return {
        "description": inert(one_line(text)),
        "check_name": f"moot/{check}",
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line or 1}},
    }
