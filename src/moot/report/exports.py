"""The formats in which a run can be kept."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from moot.records.errors import UsageError
from moot.report.adr import render_adr
from moot.report.dossier import Dossier, render_dossier
from moot.report.html import render_html
from moot.report.sarif import sarif_of


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    media_type: str
    render: Callable[[Dossier], str]


def _json(data: object) -> str:
    return json.dumps(data, indent=2) + "\n"


FORMATS = {
    "md": Format("Markdown", ".md", "text/markdown", render_dossier),
    "adr": Format("ADR", ".adr.md", "text/markdown", render_adr),
    "html": Format("HTML", ".html", "text/html", render_html),
    "json": Format("JSON", ".json", "application/json", lambda dossier: _json(dossier.to_dict())),
    "sarif": Format("SARIF", ".sarif", "application/sarif+json", lambda dossier: _json(sarif_of(dossier))),
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise UsageError(f"There is no format {name[:40]!r}. Use one of: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def format_of_file(file_name: str) -> Format:
    """By the longest suffix that fits; else Markdown."""
    fitting = [each for each in FORMATS.values() if file_name.lower().endswith(each.suffix)]
    return max(fitting, key=lambda each: len(each.suffix), default=FORMATS["md"])
