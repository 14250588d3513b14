"""The public surface, read from the code: what programs rely on, and the reference generated from it."""

import dataclasses
import inspect
import typing

import typer.main

import moot
from moot.cli.main import build_app
from moot.mcp.definitions import list_tools
from moot.records.codec import camel
from moot.records.errors import Code
from moot.records.result import EXIT_CODES
from moot.settings import Config
from tests.support.needs import ROOT

PINNED = ROOT / "tests/release/surface.txt"
REFERENCE = ROOT / "docs/commands.md"


def commands(group=None, path="moot"):
    for name, command in (group or typer.main.get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def _spelling(parameter):
    if parameter.param_type_name == "argument":
        return (parameter.metavar or parameter.name).upper()
    return ", ".join(parameter.opts)


def _promised(parameter):
    """An argument that gains a choice, as from A|B to A|B|C, still keeps the promise of A|B."""
    choices = _spelling(parameter).split("|")
    return ["|".join(choices[:count]) for count in range(min(2, len(choices)), len(choices) + 1)]


def _keywords(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for typed in typing.get_args(parameter.annotation):
                yield from typed.__annotations__
        else:
            yield name if parameter.kind is parameter.KEYWORD_ONLY else f"{name} (positional)"


def _keys(annotation, path, spell=camel):
    if dataclasses.is_dataclass(annotation):
        for name, inner in typing.get_type_hints(annotation).items():
            if not name.startswith("__"):
                yield f"{path}.{spell(name)}"
                yield from _keys(inner, f"{path}.{spell(name)}", spell)
    for inner in typing.get_args(annotation):
        yield from _keys(inner, path, spell)


def surface():
    """One line for each promise."""
    lines = [f"python {name}" for name in moot.__all__]
    for name in moot.__all__:
        if inspect.isfunction(function := getattr(moot, name)):
            lines += [f"python {name}: {keyword}" for keyword in _keywords(function)]
    for name, command in commands():
        lines += [name, *(f"{name}: {each}" for parameter in command.params for each in _promised(parameter))]
    for tool in list_tools(local=True):
        required = tool.input_schema.get("required", [])
        for name, schema in tool.input_schema["properties"].items():
            lines += [
                f"mcp {tool.name}: {name} {each.get('type', '')}{' required' * (name in required)}"
                for each in schema.get("anyOf", [schema])
            ]
    lines += [*_keys(moot.Result, "result"), *_keys(moot.Plan, "plan"), *_keys(Config, "config", str)]
    for event in typing.get_args(moot.Event):
        lines += [f"event {event.type}: {field.name}" for field in dataclasses.fields(event)]
    lines += [f"status {status}: exit {code}" for status, code in EXIT_CODES.items()]
    lines += [f"error {code}" for code in Code]
    return "".join(f"{line.strip()}\n" for line in sorted(lines))


def reference():
    parts = [
        "# Commands",
        "Generated from the command line's own help by `python -m tests.release.regenerate`.\n"
        "An id may be shortened to a unique prefix. Exit codes are in [results](results.md#status).",
    ]
    for name, command in commands():
        arguments = [_spelling(each) for each in command.params if each.param_type_name == "argument"]
        parts += [f"## {' '.join([name, *arguments])}", " ".join(command.help.split())]
        rows = []
        for each in (each for each in command.params if not each.hidden):
            takes_value = each.param_type_name == "option" and not each.is_flag
            value = f" {each.metavar or 'VALUE'}" if takes_value else ""
            default = f" Default: {each.default}." if takes_value and each.default is not None else ""
            rows.append(f"`{_spelling(each)}{value}`".replace("|", r"\|") + f" | {each.help or ''}{default}")
        if rows:
            parts.append("\n".join(["| Parameter | Meaning |", "|---|---|", *(f"| {row} |" for row in rows)]))
    return "\n\n".join(parts) + "\n"
