"""What every command shares: data goes to stdout, everything else to stderr."""

import json
import sys
from typing import Annotated

import typer

from moot.report.text import plain

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]


def print_json(data: object, *, indent: int | None = 2) -> None:
    """ASCII only, so that it survives any pipe's encoding and cannot drive a terminal."""
    print(json.dumps(data, indent=indent), flush=True)


def say(text: str) -> None:
    print(plain(text), flush=True)


def tell(text: str) -> None:
    """Progress, warnings and errors."""
    print(plain(text), file=sys.stderr, flush=True)


def print_markdown(text: str) -> None:
    """Laid out for a terminal; as it is for a pipe."""
    if not sys.stdout.isatty():
        print(text, end="", flush=True)
        return
    from moot.cli.pretty import print_pretty

    print_pretty(text)
