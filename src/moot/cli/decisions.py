"""`moot outcome` and `moot stats`."""

from typing import Annotated, Literal

import typer

from moot.cli.flags import RunId
from moot.cli.history import open_runs
from moot.cli.output import JsonFlag, print_json, print_report, tell


def register(app: typer.Typer) -> None:
    for command in (outcome, stats):
        app.command()(command)


def outcome(
    id: RunId,
    verdict: Annotated[
        Literal["right", "wrong", "clear"],
        typer.Argument(
            metavar="right|wrong|clear",
            help="How the conclusion turned out. `clear` takes the mark and its note back.",
        ),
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
    earlier = runs.summary(id)
    History(runs).record_outcome(id, verdict, note)
    if warning := asyncio.run(send_outcome(Settings.load(), runs.database, id)):
        kept = "is cleared" if verdict == "clear" else "is kept"
        tell(f"The mark {kept} here, but Open Brain was not told. {warning}")
    if verdict == "clear" and earlier.outcome_note:
        tell(f"The note was: {earlier.outcome_note}")
    if as_json:
        print_json(runs.summary(id).to_dict())
    elif verdict != "clear":
        tell(f"Recorded that run {id} was {verdict}.")
    else:
        tell(f"Cleared the outcome of run {id}." if earlier.outcome else f"Run {id} had no outcome.")


def stats(as_json: JsonFlag = False) -> None:
    """Show each model's record. Also compares the confidence with the outcomes that you marked."""
    from moot.report.stats import render_stats, stats_of

    found = stats_of(open_runs())
    print_report(found, render_stats, as_json=as_json)
