"""The objections that survived a review, as SARIF 2.1.0."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import moot
from moot.protocols import protocol_named
from moot.records.brief import at_least
from moot.records.errors import UsageError
from moot.records.result import Objection, Result
from moot.report import proofs
from moot.report.coverage import cure_for_context, gap_of, warnings_of
from moot.report.dossier import Dossier
from moot.report.objections import in_full, place_of
from moot.report.places import Spot, spots_of
from moot.report.text import plain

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
    complete = result.status in ("passed", "unresolved")
    notices = [("warning", text) for text in warnings_of(result)]
    if not complete:
        notices.append(("error", f"The review is {result.status}, so findings may be missing."))
    if gap := gap_of(result):
        notices.append(("error", f"{gap} {cure_for_context(result)}".strip()))
    notices += [
        ("warning", f"{each.id} ({each.severity}) is left out: {in_full(each)}")
        for each in result.objections
        if each.basis and each.state == "open" and not each.blocks
    ]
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
        "results": list(_findings(dossier)),
        "properties": {"runId": result.id, "status": result.status} | grounds,
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _findings(dossier: Dossier) -> Iterator[dict[str, Any]]:
    seen = Counter[str]()
    for objection in (each for each in dossier.result.objections if each.blocks):
        # The quoted words name a finding better than the model's wording, which differs in every run.
        identity = f"{objection.against}\0{' '.join((objection.quote or objection.text).split())}"
        seen[identity] += 1
        if objection.basis and seen[identity] > 1:  # Two faults on one line are two.
            identity += f"\0{seen[identity]}"
        yield _finding(objection, dossier) | {
            "partialFingerprints": {"mootQuote/v1": sha256(identity.encode()).hexdigest()}
        }


def _finding(objection: Objection, dossier: Dossier) -> dict[str, Any]:
    locations = _locations(objection, dossier)
    text = in_full(objection, "\n\n")
    has_line = any("region" in each["physicalLocation"] for each in locations.get("locations", ()))
    if (place := place_of(objection)) and not has_line:
        text += f"\n\nAt {place}."
    if objection.proof and objection.is_proved:
        text += f"\n\n{proofs.as_text(objection.proof)}"
    properties: dict[str, Any] = {"objectionId": objection.id, "raisedBy": objection.raised_by}
    if objection.basis:
        properties |= {"title": objection.title, "fix": objection.fix, "basis": objection.basis}
    if objection.proof:
        properties["proof"] = objection.proof.to_dict()
    return {
        "ruleId": f"moot/{objection.severity}",
        "level": _level(objection, dossier),
        "message": _message(text),
        "properties": properties,
    } | locations


def _level(objection: Objection, dossier: Dossier) -> str:
    """An error is what fails the review. A result from 0.1.0 keeps the level of its severity."""
    fails = objection.basis and at_least(objection.severity, dossier.brief.fail_on)
    return "error" if fails else LEVELS[objection.severity]


def _locations(objection: Objection, dossier: Dossier) -> dict[str, list[dict[str, Any]]]:
    """A place in doubt has no region. Each line that it may be is a related location."""
    documents = dossier.brief.evidence.documents
    spots = spots_of(objection, documents)
    if not spots and any(each.name == objection.against for each in documents):
        spots = [Spot("", objection.against or "", None)]
    files = {spot: uri for spot in spots if (uri := _uri_of(spot.path, dossier))}
    if not files:
        return {}
    if objection.location or not objection.places:
        return {"locations": [_physical(uri, spot.line) for spot, uri in files.items()]}
    return {
        "locations": [_physical(uri, None) for uri in dict.fromkeys(files.values())],
        "relatedLocations": [
            {"id": id, "message": _message(f"It may be at {spot.label}.")} | _physical(uri, spot.line)
            for id, (spot, uri) in enumerate(files.items(), 1)
        ],
    }


def _physical(uri: str, line: int | None) -> dict[str, Any]:
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}} | region}


def _uri_of(name: str, dossier: Dossier) -> str | None:
    """None for a note. A second file of one name is called "a.py (2)", and is found by where it was read."""
    evidence = dossier.brief.evidence
    if any(each.name == name and each.kind not in ("file", "diff") for each in evidence.documents):
        return None
    paths = {each.name: each.path for each in evidence.receipts}
    if (numbered := re.fullmatch(r"(.+) \(\d+\)", name)) and numbered[1] in paths:
        path = paths.get(name)
        return _uri(path.replace("\\", "/")) if path else None
    return _uri(name)


def _uri(name: str) -> str:
    if re.match("/|[A-Za-z]:/", name):
        return f"file:///{quote(name.lstrip('/'), safe='/:')}"
    return quote(name)


def _message(text: str) -> dict[str, str]:
    """Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    return {"text": plain(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}
