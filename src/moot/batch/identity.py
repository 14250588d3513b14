"""How a rerun finds a row's run again."""

import json
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from moot.batch.rows import Row, real_path
from moot.evidence.secrets.marks import MARK, MASK
from moot.protocols import protocol_named
from moot.protocols.options import CHECK, REFERENCE, REPO, RUN
from moot.records.brief import Brief
from moot.records.evidence import Document

_ALWAYS_IN_THE_ID = ("context", "options", "criteria", "quick")


def batch_name(path: Path) -> str:
    return _digest(str(real_path(path)))


def run_id(batch: str, row: Row, brief: Brief, copy: int = 0) -> str:
    """Made from what the row asks and the text that the seats get. Released batches depend on the formula.

    `copy` counts the rows above that ask the same, since each gets a run of its own.
    """
    asked = [brief.kind, brief.question, brief.context, brief.options, row.files, copy]
    evidence = [each.text for each in _given(brief) if each.kind in ("file", "diff")]
    return _digest(batch, asked, _terms(brief), evidence, _specs(brief), *_further(brief))


def request_of(brief: Brief) -> str:
    """Equal for two briefs that ask the same of the same bytes, even if their ids differ because another
    release made different text of those bytes, or because a spec had another default model."""
    rules = {each.name for each in brief.evidence.documents if each.rules}
    sent = (each for each in brief.evidence.receipts if each.state != "withheld" and each.name not in rules)
    files = sorted((each.name, each.sha256 or "") for each in sent)
    # A diff also depends on its base, of which a receipt has no hash.
    diffs = [each.text for each in brief.evidence.documents if each.kind == "diff"]
    question = brief.question
    if (request_for := protocol_named(brief.kind).judges_evidence) and question == request_for(
        brief.evidence, False
    ):
        question = ""
    asked = [brief.kind, question, brief.context, brief.options]
    return _digest(asked, _terms(with_roles_by_place(brief)), files, diffs, _specs(brief), _further(brief))


def with_roles_by_place(brief: Brief) -> Brief:
    """For comparing. A seat is named after its model, which for a spec such as `local` can change."""
    places = {member.name: str(at) for at, member in enumerate(brief.members)}
    return replace(brief, roles={role: places.get(seat, seat) for role, seat in brief.roles.items()})


def _given(brief: Brief) -> list[Document]:
    """Without house rules, which release 0.1.0 did not send, so that its finished rows are found again."""
    return [each for each in brief.evidence.documents if not each.rules]


def _terms(brief: Brief) -> list[object]:
    return [brief.criteria, brief.quick, brief.limits.rounds, brief.roles]


def _specs(brief: Brief) -> list[str]:
    return [member.spec for member in brief.members]


def _further(brief: Brief) -> list[object]:
    """Every other option, but only where it is set, so that a new option changes no existing id."""
    if brief.draft and brief.draft_source and brief.draft_source.masked:
        brief = replace(brief, draft=re.sub(MARK, MASK, brief.draft))  # As release 0.1.0 masked it.
    further: list[object] = [
        [option.name, option.value_in(brief)]
        for option in protocol_named(brief.kind).options
        if option.in_brief
        and option.name not in _ALWAYS_IN_THE_ID
        and option.value_in(brief) != option.default
    ]
    if consulted := [each.name for each in _given(brief) if each.role == "reference"]:
        further.append([REFERENCE.name, consulted])
    if brief.project and brief.project.given:
        further.append([REPO.name, brief.project.path])
    if brief.began_with_scripts:
        further.append([RUN.name, True])
    if brief.checks:
        further.append([CHECK.name, brief.checks.commands])
    return further + [brief.follows] * bool(brief.follows)


def _digest(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:12]
