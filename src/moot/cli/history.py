"""The commands that look at stored runs."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.flags import RunId
from moot.cli.output import JsonFlag, print_json, print_markdown, say, tell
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
    as_json: JsonFlag = False,
) -> None:
    """List runs, newest first."""
    import shutil

    if as_json:
        print_json([summary.to_dict() for summary in open_runs().newest(limit or 10**9)])
        return
    limit = limit or LISTED_BY_DEFAULT
    summaries = open_runs().newest(limit + 1)
    if not summaries:
        tell('There are no runs yet. Start one with: moot debate "your question"')
    columns = shutil.get_terminal_size((160, 24)).columns
    for each in summaries[:limit]:
        when = datetime.fromisoformat(each.created_at).astimezone().strftime("%Y-%m-%d %H:%M")
        start = f"{each.id}  {when}  {each.kind:<9} {each.status:<12} "
        say(start + one_line(each.question, max(columns - len(start), 20)))
    if len(summaries) > limit:
        tell("There are older runs; --limit shows more.")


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
