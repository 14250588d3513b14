"""What every command shares: data goes to stdout, everything else to stderr."""

import json
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any, Protocol, TextIO, TypeVar

import typer

from moot.records.errors import MootError
from moot.report.inert import json_with_no_commands, no_commands
from moot.report.text import plain

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]


class _HasJson(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


T = TypeVar("T", bound=_HasJson)


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def for_a_log(text: str) -> str:
    """GitHub's runner obeys commands that it finds on either stream."""
    return no_commands(text) if in_github_actions() else text


def print_json(data: object, *, indent: int | None = 2) -> None:
    """ASCII only, so that it survives any pipe's encoding and cannot drive a terminal."""
    _print(json_with_no_commands(json.dumps(data, indent=indent)) + "\n")


def say(text: str) -> None:
    _print(for_a_log(plain(text)) + "\n")


def tell(text: str) -> None:
    """Progress, warnings and errors. The work goes on even if nobody can be told."""
    _write(sys.stderr, for_a_log(plain(text)) + "\n")


def print_exactly(text: str) -> None:
    """Unchanged for a pipe or a file. A terminal is shown any escape codes, so that they do not act."""
    _print(plain(text) if sys.stdout and sys.stdout.isatty() else text)


def print_markdown(text: str) -> None:
    """Laid out for a terminal; as it is for a pipe."""
    if not (sys.stdout and sys.stdout.isatty()):
        _print(for_a_log(text))
        return
    from moot.cli.pretty import print_pretty

    print_pretty(text)


def print_report(report: T, render: Callable[[T], str], *, as_json: bool) -> None:
    """Its JSON, or else the Markdown that `render` makes of it."""
    if as_json:
        print_json(report.to_dict())
    else:
        print_markdown(render(report))


def _print(text: str) -> None:
    error = _write(sys.stdout, text)
    if isinstance(error, BrokenPipeError):  # The reader has seen enough, which needs no message.
        raise error
    if error:
        raise MootError(
            f"Cannot write to stdout: {error.strerror}. Redirect it; `moot show` prints a run again."
        )


def _write(stream: TextIO | None, text: str) -> OSError | None:
    """A stream that fails is pointed at nothing, or Python would fail on it again at exit."""
    if stream is None:  # It was closed before moot started.
        return None
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return error
    return None
