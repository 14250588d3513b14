"""The commands that run a protocol, made from the registry, and `moot resume`."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from moot.cli import flags
from moot.cli.output import JsonFlag
from moot.protocols import PROTOCOLS
from moot.protocols.options import ON_RESUME
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import UsageError

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show seats, calls, evidence and estimated cost, and stop.")
]
_EXPORT_HELP = "Also export the run to this file."
_TEXT_HELP = "Write the final text alone to this file. With --format, write that export instead."


def _output(help: str) -> Any:
    return typer.Option("-o", "--output", metavar="FILE", help=help, readable=False)


class _OneText(TyperCommand):
    """Typer's own complaint about a question without quotes names no cure."""

    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            raise UsageError(
                f"{extra[0][:60]!r} is one argument too many. Put text that has spaces in quotes."
            )
        return extra


def register(app: typer.Typer) -> None:
    for protocol in PROTOCOLS.values():
        command = flags.with_parameters(_command(protocol), _parameters(protocol), name=protocol.name)
        app.command(protocol.name, help=protocol.summary, cls=None if protocol.judges_evidence else _OneText)(
            command
        )
    app.command()(flags.with_parameters(resume, map(flags.parameter_for, ON_RESUME)))


def _parameters(protocol: ProtocolSpec) -> Iterator[inspect.Parameter]:
    subject = protocol.subject
    if protocol.judges_evidence:
        paths = typer.Argument(metavar="[FILE]...", help=subject.help)
        yield flags.parameter("paths", Annotated[list[str] | None, paths], None)
    else:
        question = typer.Argument(metavar=subject.keyword.upper(), help=subject.help)
        # With --follow, a debate's question may be left out.
        yield flags.parameter("question", Annotated[str, question], *[""] * protocol.seats_vote)
    output = _output(_TEXT_HELP if protocol.concludes_with_draft else _EXPORT_HELP)
    yield flags.parameter("output", Annotated[Path | None, output], None)
    yield flags.parameter("format", flags.FormatName, None)
    yield from map(flags.parameter_for, protocol.options)
    yield from (flags.parameter_for(option, hidden=True) for option in protocol.unused_options)


def _command(protocol: ProtocolSpec) -> Callable[..., None]:
    def command(*, dry_run: DryRun = False, as_json: JsonFlag = False, **options: Any) -> None:
        from moot.api.material import Sources
        from moot.cli.delivery import delivery_for
        from moot.cli.driving import drive, show_plan

        kind, question = protocol.name, options.pop("question", "")
        format, output = options.pop("format"), options.pop("output")
        options["files"] = [*(options.pop("paths", None) or ()), *(options["files"] or ())]
        to = delivery_for(kind, format, output, as_json=as_json, options=options)
        sources = Sources(output=to.text_to.path if to.text_to else None)
        if dry_run:
            show_plan(lambda launcher: launcher.plan(kind, question, options, sources), as_json=as_json)
        else:
            drive(lambda launcher: launcher.start(kind, question, options, sources, to.check), to)

    return command


def resume(
    id: flags.RunId,
    output: Annotated[Path | None, _output(_TEXT_HELP)] = None,
    format: flags.FormatName = None,
    *,
    as_json: JsonFlag = False,
    **limits: Any,
) -> None:
    """Continue an interrupted or partial run. No finished call is made again."""
    from moot.cli.delivery import delivery_for
    from moot.cli.driving import drive
    from moot.cli.history import open_runs

    runs = open_runs()
    brief = runs.brief(runs.resolve(id))
    to = delivery_for(brief.kind, format, output, as_json=as_json, options=limits, resumed=True)
    to.check(brief)
    drive(lambda launcher: launcher.resume(id, limits), to)
