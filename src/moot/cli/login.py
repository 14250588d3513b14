"""`moot login`."""

from typing import Annotated

import typer

from moot.cli.output import say, tell
from moot.records.errors import UsageError

DEFAULT_PORT = 9222


def register(app: typer.Typer) -> None:
    app.command()(login)


def login(
    debug: Annotated[
        bool, typer.Option("--debug", help="Leave Chrome running, with a debugging port.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The port for --debug.", show_default=str(DEFAULT_PORT)),
    ] = None,
) -> None:
    """Sign in to the ChatGPT and Gemini sites. This opens a Chrome profile of moot's own."""
    from moot.cli.signals import run_until_stopped
    from moot.seats.browser.signin import leave_running, sign_in
    from moot.settings import Settings

    if port and not debug:
        raise UsageError("--port has no effect without --debug. Add --debug, or leave --port out.")
    settings = Settings.load()
    if debug:
        url = run_until_stopped(leave_running(settings, port or DEFAULT_PORT, tell))
        tell("Chrome is running, and stays open until you quit it. Any program on this machine can drive it.")
        say(f"BROWSER_AI_CDP_URL={url}")
    else:
        run_until_stopped(sign_in(settings, tell))
        tell("To check the sites, run `moot doctor --probe -m web:chatgpt -m web:gemini`.")
