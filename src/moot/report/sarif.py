"""The objections that survived a review, as SARIF 2.1.0."""

import re
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import moot
from moot.protocols import protocol_named
from moot.records.errors import UsageError
from moot.records.result import Objection, Result
from moot.report.dossier import Dossier

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"high": "error", "medium": "warning", "low": "note"}


def has_findings(result: Result) -> bool:
    return protocol_named(result.kind).judges_evidence is not None


def sarif_of(dossier: Dossier) -> dict[str, Any]:
    result = dossier.result
    if not has_findings(result):
        raise UsageError(
            f"SARIF holds the findings of a review, and run {result.id} is a {result.kind}. "
            "Use the format md, adr, html or json."
        )
    files = {
        each.name: each.kind for each in dossier.brief.evidence.documents if each.kind in ("file", "diff")
    }
    complete = result.status in ("passed", "unresolved")
    notices = [("warning", text) for text in result.warnings]
    if not complete:
        notices.append(("error", f"The review is {result.status}, so findings may be missing."))
    if dossier.changed_files:
        notices.append(("warning", dossier.stale_because))
    rules = [
        {
            "id": f"moot/{severity}",
            "shortDescription": {"text": f"A {severity} objection that survived cross-examination"},
            "defaultConfiguration": {"level": level},
        }
        for severity, level in LEVELS.items()
    ]
    run = {
        "tool": {"driver": {"name": "moot", "version": moot.__version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": complete,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message(text)} for level, text in notices
                ],
            }
        ],
        "results": [_finding(each, files) for each in result.objections if each.blocks],
        "properties": {"runId": result.id, "status": result.status},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _finding(objection: Objection, files: dict[str, Any]) -> dict[str, Any]:
    # The quoted words name a finding better than the model's wording, which differs in every run.
    identity = f"{objection.against}\0{' '.join((objection.quote or objection.text).split())}"
    finding = {
        "ruleId": f"moot/{objection.severity}",
        "level": LEVELS[objection.severity],
        "message": _message(objection.text),
        "partialFingerprints": {"mootQuote/v1": sha256(identity.encode()).hexdigest()},
        "properties": {"objectionId": objection.id, "raisedBy": objection.raised_by},
    }
    if objection.against is None or objection.against not in files:
        return finding
    place: dict[str, Any] = {"artifactLocation": {"uri": _uri(objection.against)}}
    if objection.location:
        place["region"] = {"startLine": int(objection.location.rpartition(":")[2])}
    return finding | {"locations": [{"physicalLocation": place}]}


def _uri(name: str) -> str:
    if re.match("/|[A-Za-z]:/", name):
        return f"file:///{quote(name.lstrip('/'), safe='/:')}"
    return quote(name)


def _message(text: str) -> dict[str, str]:
    """Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
