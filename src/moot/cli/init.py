"""`moot init`."""

from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(
    yes: Annotated[
        bool,
        typer.Option("--yes", "-y", help="Ask nothing. A default panel that you have stays the default."),
    ] = False,
) -> None:
    """Find the models that you can use. Tests up to three, and saves them as your default panel."""
    from moot.cli.init_dialogue import set_up

    set_up(asking=not yes)
