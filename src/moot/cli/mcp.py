"""`moot mcp`."""

import typer

from moot.cli.flags import Models


def mcp(models: Models = None) -> None:
    """Serve moot's tools to a coding agent, by MCP over stdio. -m sets the default panel."""
    from moot.cli.signals import run_until_stopped
    from moot.mcp.stdio import serve_stdio

    run_until_stopped(serve_stdio(models or []))


def register(app: typer.Typer) -> None:
    app.command()(mcp)
