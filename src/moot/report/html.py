"""A run as HTML. The live page and the one-file export are made of the same parts."""

from base64 import b64encode
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from moot.judging.sentences import without_seat_faults
from moot.protocols import protocol_named
from moot.records.errors import Fault
from moot.records.result import Result
from moot.records.text import count, some_of
from moot.report import (
    changes,
    checks,
    contest,
    coverage,
    decision,
    draft_rows,
    drafts,
    layout,
    objections,
    progress,
    proofs,
    remarks,
    text,
)
from moot.report.dossier import Dossier
from moot.report.lookups import by_seat
from moot.report.movement import picture_of
from moot.report.prose import phrase, prose, title, words
from moot.report.status import meaning_of, worth_resuming

TEMPLATES = Path(__file__).parent / "templates"
STYLES = ("base.css", "run.css")
LEADING_PARTS = ("heading", "verdict")
LATER_PARTS = (
    "links",
    "changes",
    "drift",
    "thoughts",
    "cases",
    "reasons",
    "ledger",
    "asked",
    "positions",
    "drafts",
    "transcript",
    "timeline",
    "given",
)
"""Each is a template under `parts/`, and is empty where it does not apply."""
_FIRST_IN_AN_EXPORT = ("links", "asked")
"""Its reader did not ask the question."""


@cache
def environment(*more_folders: Path) -> Environment:
    env = Environment(
        loader=FileSystemLoader([*more_folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_harmless,
    )
    env.filters |= {
        "prose": prose,
        "phrase": phrase,
        "words": words,
        "title_of": title,
        "one_line": text.one_line,
        "money": text.money,
        "counted": count,
        "duration": _duration,
        "when": _when,
        "thousands": "{:,}".format,
        "gist": progress.gist,
    }
    env.globals |= {
        "contest": contest,
        "step_label": progress.step_label,
        "decision": decision,
        "changes": changes,
        "some_of": some_of,
        "time_of": layout.time_of,
        "positions_in": layout.positions_in,
        "excerpt_of": layout.excerpt_of,
        "changes_between": draft_rows.changes_between,
        "drafts": drafts,
        "claim_of": objections.claim_of,
        "place_of": objections.place_of,
        "basis_of": objections.basis_of,
        "basis_in_a_word": objections.basis_in_a_word,
        "dismissal_of": objections.dismissal_of,
        "rule_of": objections.rule_of,
        "unfound_quote": objections.unfound_quote,
        "checks_heading": checks.heading_of,
        "sides_of": proofs.sides_of,
        "remarks_on": remarks.remarks_on,
        "response_label": remarks.response_label,
        "unseen_in": coverage.unseen_in,
        "receipt_flag": coverage.receipt_flag,
        "receipt_reason": coverage.receipt_reason,
    }
    return env


def run_context(dossier: Dossier) -> dict[str, Any]:
    """What the templates of a run are given."""
    result = dossier.result
    return {
        "dossier": dossier,
        "result": result,
        "protocol": protocol_named(result.kind),
        "brief": dossier.brief,
        "meaning": meaning_of(result),
        "reworded": str,
        "grounds": coverage.grounds_of(result),
        "faults": _seats_by_fault(result),
        "warnings": _warnings_besides_faults(result),
        "resumable": worth_resuming(result),
        "colours": {member.name: f"seat-{n % 8}" for n, member in enumerate(dossier.brief.members)},
        "objections": {each.id: each for each in result.objections},
        "standings": {each.id: objections.standing_of(each, result.since_last) for each in result.objections},
        "picture": picture_of(dossier),
        "scenes": layout.scenes_of(result.rounds),
        "looked_up": by_seat(dossier.result),
        "bars": layout.timeline_of(dossier.calls),
    }


def _seats_by_fault(result: Result) -> dict[Fault, list[str]]:
    seats: dict[Fault, list[str]] = {}
    for name, provider in result.providers.items():
        if provider.error:
            seats.setdefault(provider.error, []).append(name)
    return seats


def _warnings_besides_faults(result: Result) -> list[str]:
    """A seat's fault has a more prominent place of its own."""
    warnings = decision.other_warnings(result) if result.courses else coverage.warnings_of(result)
    return without_seat_faults(warnings, result)


def stylesheet() -> str:
    return "".join((TEMPLATES / name).read_text("utf-8") for name in STYLES)


def style_digest(style: str) -> str:
    """By which a Content-Security-Policy allows this one inline stylesheet."""
    return b64encode(sha256(style.encode()).digest()).decode()


def render_html(dossier: Dossier) -> str:
    """One file that runs no script and fetches nothing."""
    style = stylesheet()
    template = environment().get_template("export.html")
    return template.render(
        run_context(dossier),
        served=False,
        parts=dict.fromkeys([*LEADING_PARTS, *_FIRST_IN_AN_EXPORT, *LATER_PARTS]),
        style=Markup(style),
        style_digest=style_digest(style),
    )


def _harmless(value: object) -> object:
    """Direction overrides and control codes are spelled out, here as in the terminal."""
    return text.plain(value) if type(value) is str else value


def _duration(ms: float) -> str:
    if ms < 59_950:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    return f"{minutes} min {seconds} s"


def _when(iso: str) -> str:
    moment = datetime.fromisoformat(iso).astimezone()
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"
