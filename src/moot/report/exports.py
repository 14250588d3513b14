"""The formats in which a run can be kept. `delivery.py` takes one to its file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from moot.evidence.formats.recognition import BINARY_SUFFIXES
from moot.protocols import PROTOCOLS, protocol_named
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import UsageError
from moot.report.adr import render_adr
from moot.report.dossier import Dossier, render_whole
from moot.report.github import render_annotations, write_summary
from moot.report.gitlab import code_quality_of
from moot.report.html import render_html
from moot.report.inert import json_with_no_commands
from moot.report.sarif import sarif_of


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    media_type: str
    render: Callable[[Dossier], str]
    fits: Callable[[ProtocolSpec], bool] = lambda protocol: True
    """Whose runs it can hold."""
    by_suffix: bool = True
    """Whether a file's suffix alone chooses it."""
    also: Callable[[Dossier], None] = lambda dossier: None
    """What a command does once it has printed or written the format. It may raise a UsageError."""


def has_findings(protocol: ProtocolSpec) -> bool:
    return protocol.judges_evidence is not None


def _json(data: object) -> str:
    return json_with_no_commands(json.dumps(data, indent=2)) + "\n"


def _text(dossier: Dossier) -> str:
    result = dossier.result
    if not result.conclusion:
        raise UsageError(f"Run {result.id} has no final text. `moot show {result.id}` says why.")
    return result.conclusion.removesuffix("\n") + "\n"


MARKDOWN = Format("Markdown", ".md", "text/markdown", render_whole)
JSON = Format("JSON", ".json", "application/json", lambda dossier: _json(dossier.to_dict()))
TEXT = Format(
    "Text", ".txt", "text/plain", _text, fits=lambda protocol: protocol.concludes_with_draft, by_suffix=False
)
FORMATS = {
    "md": MARKDOWN,
    "adr": Format("ADR", ".adr.md", "text/markdown", render_adr),
    "html": Format("HTML", ".html", "text/html", render_html),
    "json": JSON,
    "text": TEXT,
    "sarif": Format(
        "SARIF", ".sarif", "application/sarif+json", lambda dossier: _json(sarif_of(dossier)), has_findings
    ),
    "github": Format(
        "GitHub annotations",
        ".github.txt",
        "text/plain",
        render_annotations,
        has_findings,
        by_suffix=False,
        also=write_summary,
    ),
    "gitlab": Format(
        "GitLab Code Quality",
        ".gitlab.json",
        "application/json",
        lambda dossier: _json(code_quality_of(dossier)),
        has_findings,
        by_suffix=False,
    ),
}


def formats_for(kind: str) -> dict[str, Format]:
    """Those that can hold a run of this protocol, by name."""
    return {name: each for name, each in FORMATS.items() if each.fits(protocol_named(kind))}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise UsageError(f"There is no format {name[:40]!r}. Use one of: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def format_of_file(file_name: str) -> Format:
    """By the longest suffix that fits; else Markdown."""
    named = [each for each in FORMATS.values() if each.by_suffix and file_name.lower().endswith(each.suffix)]
    return max(named, key=lambda each: len(each.suffix), default=MARKDOWN)


def format_for(kind: str, name: str | None, file_name: str = "") -> Format:
    """The format of that name, or else of that file, if it can hold a run of this protocol."""
    if name is None and PurePath(file_name).suffix.lower() in BINARY_SUFFIXES:
        raise UsageError(
            f"An export is text, which would not be a valid {file_name}. Give a name that ends in .html, "
            "which a browser can print to PDF and a word processor can open, or in .md."
        )
    chosen = format_of_file(file_name) if name is None else format_named(name)
    if not chosen.fits(protocol_named(kind)):
        others = " or ".join(each.name for each in PROTOCOLS.values() if chosen.fits(each))
        raise UsageError(
            f"{chosen.title} is a format for `moot {others}`, and this run is a {kind}. "
            f"Use one of: {', '.join(formats_for(kind))}."
        )
    return chosen
