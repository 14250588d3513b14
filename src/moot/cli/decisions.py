"""`moot outcome` and `moot stats`."""

from typing import Annotated, Literal

import typer

from moot.cli.flags import RunId
from moot.cli.history import open_runs
from moot.cli.output import JsonFlag, print_json, print_markdown, tell


def register(app: typer.Typer) -> None:
    for command in (outcome, stats):
        app.command()(command)


def outcome(
    id: RunId,
    verdict: Annotated[
        Literal["right", "wrong"],
        typer.Argument(metavar="right|wrong", help="How the conclusion turned out."),
    ],
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="What happened.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Record whether a run's conclusion turned out right."""
    import asyncio

    from moot.memory import send_outcome
    from moot.settings import Settings
    from moot.store.history import History

    runs = open_runs()
    id = runs.resolve(id)
    History(runs).record_outcome(id, verdict, note)
    if warning := asyncio.run(send_outcome(Settings.load(), runs.database, id)):
        tell(f"The mark is kept here, but Open Brain was not told. {warning}")
    if as_json:
        print_json(runs.summary(id).to_dict())
    else:
        tell(f"Recorded that run {id} was {verdict}.")


def stats(as_json: JsonFlag = False) -> None:
    """Show each seat's record, and confidence against outcomes."""
    from moot.report.stats import render_stats, stats_of

    found = stats_of(open_runs())
    if as_json:
        print_json(found.to_dict())
    else:
        print_markdown(render_stats(found))
