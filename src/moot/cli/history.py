"""The commands that look at stored runs."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.flags import RunId
from moot.cli.output import JsonFlag, print_json, print_markdown, say, tell
from moot.protocols import PROTOCOLS
from moot.records.errors import UsageError
from moot.report.text import one_line

if TYPE_CHECKING:
    from moot.store.runs import Runs

LISTED_BY_DEFAULT = 30


def register(app: typer.Typer) -> None:
    app.command("list")(list_runs)
    for command in (show, delete):
        app.command()(command)


def open_runs() -> "Runs":
    from moot.settings import Settings
    from moot.store import open_database
    from moot.store.runs import Runs

    return Runs(open_database(Settings.load()))


def list_runs(
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, metavar="N", help="How many. Default: 30; all with --json."),
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="Only runs of this protocol, such as review.")
    ] = None,
    repo: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            resolve_path=True,
            metavar="DIR",
            help="Only runs about this folder.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List runs, newest first."""
    import shutil

    from moot.store import listing

    if kind is not None and kind not in PROTOCOLS:
        raise UsageError(f"There is no kind {kind[:40]!r}. Give --kind one of: {', '.join(PROTOCOLS)}.")
    limit = limit or (10**9 if as_json else LISTED_BY_DEFAULT)
    found = listing.list_runs(open_runs(), limit, kind=kind, folder=repo)
    if as_json:
        print_json([summary.to_dict() for summary in found.runs])
        return
    if not found.runs:
        none_yet = 'There are no runs yet. Start one with: moot debate "your question"'
        tell("No run matches." if kind or repo else none_yet)
    columns = shutil.get_terminal_size((160, 24)).columns
    for each in found.runs:
        when = datetime.fromisoformat(each.created_at).astimezone().strftime("%Y-%m-%d %H:%M")
        start = f"{each.id}  {when}  {each.kind:<9} {each.status:<12} "
        say(start + one_line(each.question, max(columns - len(start), 20)))
    if found.more and len(found.runs) == limit:
        tell("There are older runs; --limit shows more.")
    elif found.more:
        tell(f"--repo searches only the newest {listing.MOST_SEARCHED:,} runs. Leave it out for older ones.")


def show(id: RunId, as_json: JsonFlag = False) -> None:
    """Show a run's result, or what it has so far, and whether its files have changed since."""
    from moot.report.dossier import dossier_of, render_dossier

    runs = open_runs()
    dossier = dossier_of(runs, runs.resolve(id))
    if as_json:
        print_json(dossier.to_dict())
    else:
        print_markdown(render_dossier(dossier))


def delete(id: RunId) -> None:
    """Delete a run, with its turns and evidence."""
    runs = open_runs()
    id = runs.resolve(id)
    runs.delete(id)
    tell(f"Deleted run {id}.")
