"""The `moot` command. No expected failure prints a traceback."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

import moot
from moot.cli.output import say, tell
from moot.records.errors import MootError, UsageError

_COMMAND_MODULES = (
    "init", "protocols", "history", "export", "decisions", "dismiss", "notes", "doctor", "login",
    "mcp", "serve", "evaluate", "batch", "team",
)  # fmt: skip


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"moot {moot.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Make AI models argue before you act, and learn how far to trust the result.

    Each model in a run is a seat. Start with `moot init` to choose them, then try `moot debate "QUESTION"`.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="moot",
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # They would print local variables, which can hold keys.
        rich_markup_mode=None,  # Plain help needs no rich, which takes longer to import than all the rest.
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in _COMMAND_MODULES:
        import_module(f"moot.cli.{name}").register(app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows would be cp1252.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build_app()(prog_name="moot")
    except MootError as error:
        tell(f"moot: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
