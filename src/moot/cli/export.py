"""`moot export`."""

from pathlib import Path
from typing import Annotated

import typer

from moot.cli.flags import FormatName, RunId
from moot.cli.history import open_runs


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    id: RunId,
    format: FormatName = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write there instead of to stdout.")
    ] = None,
) -> None:
    """Write a run as one file. It can be Markdown, a decision record, HTML, JSON or another format."""
    from moot.cli.delivery import file_of, send
    from moot.report.dossier import dossier_of
    from moot.report.exports import format_for

    runs = open_runs()
    dossier = dossier_of(runs, runs.resolve(id))
    send(format_for(dossier.result.kind, format, output.name if output else ""), dossier, file_of(output))
