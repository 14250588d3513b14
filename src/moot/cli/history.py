"""The commands that look at stored runs."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli.flags import RunId
from moot.cli.output import JsonFlag, print_json, print_report, say, tell
from moot.records.text import count
from moot.report.text import one_line

if TYPE_CHECKING:
    from moot.api.listing import Row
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


def _filter(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def list_runs(
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, metavar="N", help="How many. Default: 30; all with --json."),
    ] = None,
    search: Annotated[
        str | None,
        _filter("--search", "WORDS", "Only runs with all these words in what they asked, chose or found."),
    ] = None,
    kind: Annotated[
        str | None, _filter("--kind", "KIND", "Only runs of this protocol, such as review.")
    ] = None,
    status: Annotated[str | None, _filter("--status", "NAME", "Only runs with this status.")] = None,
    outcome: Annotated[
        str | None, _filter("--outcome", "MARK", "Only runs that are right, wrong or unmarked.")
    ] = None,
    since: Annotated[
        str | None, _filter("--since", "DAY", "Only runs of this day or later, such as 2026-05-31.")
    ] = None,
    until: Annotated[str | None, _filter("--until", "DAY", "Only runs of this day or earlier.")] = None,
    stale: Annotated[bool, typer.Option("--stale", help="Only runs whose files have changed since.")] = False,
    page: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, metavar="N", help="Which page of --limit runs. Default: 1."),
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
    """List runs, newest first, or search them by their words."""
    from moot.api import listing

    named = {"kind": kind, "status": status, "outcome": outcome, "since": since, "until": until}
    given = named | {"text": search, "folder": repo and str(repo)}
    wanted = listing.checked_filter({name: value for name, value in given.items() if value})
    size = limit or (10**9 if as_json and not page else LISTED_BY_DEFAULT)
    rows, found = listing.list_runs(
        open_runs(), wanted, size, stale=stale or None, skip=((page or 1) - 1) * size
    )
    if as_json:
        print_json([row.to_dict() for row in rows])
        return
    for row in rows:
        _say_row(row)
    is_filtered = stale or any(given.values())
    if not found.total:
        none_yet = 'There are no runs yet. Start one with: moot debate "your question"'
        tell("No run matches. `moot search` finds runs by meaning." if is_filtered else none_yet)
    elif not rows:
        tell(f"That page is past the end of {count(found.total, 'run')}. Give a lower --page.")
    elif is_filtered or found.total > len(rows):
        more = (
            f" There are older runs; --page {(page or 1) + 1} or --limit shows more." if found.older else ""
        )
        tell(f"{listing.extent(found)}.{more}")


def _say_row(row: "Row") -> None:
    import shutil

    run, columns = row.run, shutil.get_terminal_size((160, 24)).columns
    when = datetime.fromisoformat(run.created_at).astimezone().strftime("%Y-%m-%d %H:%M")
    start = f"{run.id}  {when}  {run.kind:<9} {run.status:<12} {'[stale] ' * row.stale}"
    end = f" → {one_line(row.choice, 30)}" if row.choice else ""
    say(start + one_line(run.question, max(columns - len(start) - len(end), 20)) + end)
    if row.finding:
        say(f"    {one_line(row.finding, max(columns - 4, 20))}")


def show(id: RunId, as_json: JsonFlag = False) -> None:
    """Show a run's result, or what it has so far. Also says whether its files have changed since."""
    from moot.report.dossier import dossier_of, render_dossier

    runs = open_runs()
    dossier = dossier_of(runs, runs.resolve(id))
    print_report(dossier, render_dossier, as_json=as_json)


def delete(id: RunId) -> None:
    """Delete a run, with its turns and evidence."""
    runs = open_runs()
    id = runs.resolve(id)
    runs.delete(id)
    tell(f"Deleted run {id}.")
