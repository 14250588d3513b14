"""The commands of a team on PostgreSQL."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from moot.cli.batch import CALLS_AT_ONCE, MOST_AT_ONCE, RUNS_AT_ONCE
from moot.cli.output import JsonFlag, print_json, say, tell
from moot.records.errors import UsageError
from moot.records.text import count


def register(app: typer.Typer) -> None:
    app.command()(worker)
    app.command()(copy_store)


def worker(
    offers: Annotated[
        list[str] | None,
        typer.Option(
            "--offer", metavar="SPEC", help="Also take runs with this cli: or web: seat; repeat for more."
        ),
    ] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, max=MOST_AT_ONCE, metavar="N", help="Runs at once.")
    ] = RUNS_AT_ONCE,
    provider_limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Calls at once to one provider.")
    ] = CALLS_AT_ONCE,
) -> None:
    """Work on a team's queued runs. Uses this machine's keys. SIGTERM or Ctrl-C hands the runs back."""
    from moot.cli.signals import run_until_stopped
    from moot.settings import Settings
    from moot.store import need_team_store

    settings = Settings.load()
    need_team_store(settings, "`moot worker`")
    if os.name == "nt":
        raise UsageError("`moot worker` runs on Linux and macOS. On Windows, start it under WSL.")
    from moot.team.worker import work

    with suppress(KeyboardInterrupt):
        run_until_stopped(work(settings, offers or [], concurrency, provider_limit, tell))
    tell("Stopped.")


def copy_store(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A moot.db. Default: this machine's.", readable=False),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Copy a local store's runs and notes into PostgreSQL. What is there already is left alone."""
    from moot.settings import Settings
    from moot.store import LOCAL_STORE, need_team_store, open_database
    from moot.team import copying

    settings = Settings.load()
    need_team_store(settings, "`moot copy-store`")
    source = copying.open_source(file or settings.data_dir / LOCAL_STORE)
    target = open_database(settings)
    copied = copying.copy_store(source, target)
    if as_json:
        print_json(copied.to_dict())
        return
    say(
        f"Copied {count(copied.runs, 'run')} and {count(copied.notes, 'note')} to {target.location}; "
        f"{copied.already_there:,} were there already."
    )
    if copied.still_running:
        tell(f"Left out {count(copied.still_running, 'run')} still running. Copy again later.")
