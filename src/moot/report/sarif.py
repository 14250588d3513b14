"""The objections that survived a review, as SARIF 2.1.0 that GitHub's code scanning accepts."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import moot
from moot.records.result import VERDICTS, Result
from moot.report import proofs
from moot.report.coverage import cure_for_context, gap_of, warnings_of
from moot.report.dossier import Dossier
from moot.report.findings import LEVELS, NO_ONE_FILE, Finding, findings_of, quoted_words
from moot.report.inert import inert
from moot.report.objections import in_full

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
DESCRIPTION = "One AI model raised this objection, and the others on the panel did not refute it."
HELP = "The message gives the remedy and the grounds. Fix the fault, or set it aside with `moot dismiss`."
MAX_LOCATIONS = 10
"""GitHub's limit for one result."""


def sarif_of(dossier: Dossier) -> dict[str, Any]:
    result = dossier.result
    complete = result.status in VERDICTS
    notices = [("warning", text) for text in warnings_of(result)]
    if not complete:
        notices.append(("error", f"The review is {result.status}, so findings may be missing."))
    if gap := gap_of(result):
        notices.append(("error", f"{gap} {cure_for_context(result)}".strip()))
    notices += (("warning", text) for text in _left_out(result))
    if dossier.changed_files:
        notices.append(("warning", dossier.stale_because))
    rules = [
        {
            "id": f"moot/{severity}",
            "shortDescription": {"text": f"A {severity} objection that survived cross-examination"},
            "fullDescription": {"text": f"{DESCRIPTION} The seats rated it {severity}."},
            "help": {"text": HELP},
            "defaultConfiguration": {"level": level},
        }
        for severity, level in LEVELS.items()
    ]
    grounds = {"restsOn": result.rests_on} if result.rests_on and result.status == "passed" else {}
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
        "results": list(_results(dossier)),
        "properties": {"runId": result.id, "status": result.status} | grounds,
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _results(dossier: Dossier) -> Iterator[dict[str, Any]]:
    findings = {each.objection.id: each for each in findings_of(dossier)}
    seen = Counter[str]()
    for objection in (each for each in dossier.result.objections if each.blocks):
        identity = f"{objection.against}\0{quoted_words(objection)}"
        seen[identity] += 1
        if objection.basis and seen[identity] > 1:  # Two faults on one line are two.
            identity += f"\0{seen[identity]}"
        finding = findings[objection.id]
        fingerprints = {
            "primaryLocationLineHash": finding.fingerprint,  # The only one that GitHub reads.
            "mootQuote/v1": sha256(identity.encode()).hexdigest(),
        }
        yield _result(finding) | {"partialFingerprints": fingerprints}


def _result(finding: Finding) -> dict[str, Any]:
    objection, text = finding.objection, finding.message("\n\n")
    if objection.proof and objection.is_proved:
        text += f"\n\n{proofs.as_text(objection.proof)}"
    properties: dict[str, Any] = {"objectionId": objection.id, "raisedBy": objection.raised_by}
    if objection.basis:
        properties |= {"title": objection.title, "fix": objection.fix, "basis": objection.basis}
    if objection.proof:
        properties["proof"] = objection.proof.to_dict()
    return {
        "ruleId": f"moot/{objection.severity}",
        "level": finding.level,
        "message": _message(text),
        "properties": properties,
    } | _locations(finding)


def _locations(finding: Finding) -> dict[str, list[dict[str, Any]]]:
    """GitHub refuses the whole file if one result has no location.

    A place in doubt has no region. Each line that it may be is a related location.
    """
    if not finding.spots:
        return {"locations": [_physical(finding.path, None) | {"message": _message(NO_ONE_FILE)}]}
    if finding.objection.location or not finding.objection.places:
        return {"locations": [_physical(finding.path, finding.line)]}
    paths = list(dict.fromkeys(spot.path for spot in finding.spots))
    return {
        "locations": [_physical(path, None) for path in paths[:MAX_LOCATIONS]],
        "relatedLocations": [
            {"id": id, "message": _message(f"It may be at {spot.label}.")} | _physical(spot.path, spot.line)
            for id, spot in enumerate(finding.spots, 1)
        ],
    }


def _physical(path: str, line: int | None) -> dict[str, Any]:
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(path)}} | region}


def _left_out(result: Result) -> Iterator[str]:
    """GitHub ignores `suppressions`, and would raise an alert for a dismissed finding that had one."""
    for each in result.objections:
        if each.basis and each.state in ("open", "dismissed") and not each.blocks:
            why = "Not from this change. " * each.predates
            yield f"{each.id} ({each.severity}) is left out: {why}{in_full(each)}"


def _uri(name: str) -> str:
    if re.match("/|[A-Za-z]:/", name):
        return f"file:///{quote(name.lstrip('/'), safe='/:')}"
    return quote(name)


def _message(text: str) -> dict[str, str]:
    """Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    return {"text": inert(text).replace("{", "{{").replace("}", "}}")}
