"""`moot serve`."""

import gc
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.flags import Models
from moot.cli.output import say, tell

if TYPE_CHECKING:
    from moot.web.server import Listening

DEFAULT_PORT = 8765


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    models: Models = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 picks a free one.")
    ] = DEFAULT_PORT,
) -> None:
    """Serve the web page, and MCP at /mcp. Prints the page's address, with its token."""
    from moot.cli.signals import run_until_stopped
    from moot.settings import Settings
    from moot.web import server

    with suppress(KeyboardInterrupt):  # That is how a server ends.
        run_until_stopped(server.serve(Settings.load(), models or [], host, port, _announce))


def _announce(listening: "Listening") -> None:
    gc.freeze()  # Or each full collection walks all that was imported, and holds a page up.
    say(listening.page)
    tell(f"Open that address in a browser. MCP is at {listening.mcp}, with the same token as a bearer.")
    if not listening.loopback:
        tell(
            "Other machines can reach this server, and plain HTTP shows them the token: put TLS in front. "
            "List the names that they use in allow_hosts, under [server] in the config."
        )
    tell("Ctrl-C stops it; unfinished runs can be resumed.")
