"""`moot dismiss`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.history import open_runs
from moot.cli.output import tell
from moot.records.errors import UsageError
from moot.records.text import some_of
from moot.report.text import one_line

if TYPE_CHECKING:
    from moot.records.objections import Objection
    from moot.records.result import Result


def register(app: typer.Typer) -> None:
    app.command()(dismiss)


def dismiss(
    id: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A review's id, a file with its JSON result, or the code in a CI summary."
        ),
    ],
    objection: Annotated[str, typer.Argument(metavar="OBJECTION", help="The finding's id, such as O2.")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="Your reason. Later reviews show it.")],
) -> None:
    """Stop a review's finding from blocking. This lasts until the code that it quotes changes."""
    from moot.api import dismissing
    from moot.report.dismissing import PREFIX, finding_in, finding_of

    wanted, result = f"O{objection.strip().upper().removeprefix('O')}", None
    if id.startswith(PREFIX) and not os.path.lexists(id):
        if (finding := finding_in(id)).id != wanted:
            raise UsageError(
                f"This code is for {one_line(finding.id, 20)}. Each finding has its own command."
            )
    else:
        result = _result_named(id)
        finding = finding_of(result, _objection_in(result, wanted))
    done = dismissing.dismiss(finding, why, result, Path.cwd().resolve())
    named, file = (
        f"{finding.id} ({one_line(finding.title or finding.wordings[0].text, 100).rstrip('.')})",
        done.file,
    )
    if done.earlier_why:
        tell(
            f"{named} was dismissed already: “{one_line(done.earlier_why, 200)}” To reword that, edit {file}."
        )
    else:
        tell(f"Dismissed {named}. Commit {os.path.relpath(file)} so that it holds for everyone.")
    if done.ignored:
        tell("git ignores that file. Take it out of .gitignore, or add it with git add --force.")


def _result_named(id: str) -> "Result":
    from moot.api.dismissing import result_in
    from moot.api.history import result_of

    if not re.fullmatch(r"\w*", id) or os.path.isfile(id):  # noqa: PTH113
        return result_in(id)
    runs = open_runs()
    try:
        return result_of(runs, runs.resolve(id))
    except UsageError as error:
        raise UsageError(
            f"{error} For a run from elsewhere, give its JSON result, or copy the command in its CI summary."
        ) from None


def _objection_in(result: "Result", id: str) -> "Objection":
    from moot.protocols import protocol_named

    if not protocol_named(result.kind).judges_evidence:
        raise UsageError(f"Run {result.id} is a {result.kind}. Only a review's findings can be dismissed.")
    if not (found := next((each for each in result.objections if id in (each.id, *each.duplicates)), None)):
        still_open = [each.id for each in result.objections if each.state == "open"]
        cure = (
            f"These are open: {some_of(still_open, 20)}." if still_open else "None of its findings is open."
        )
        raise UsageError(f"Run {result.id} has no objection {one_line(id, 20)}. {cure}")
    if found.state not in ("open", "dismissed"):
        raise UsageError(f"{id} is {found.state} and blocks nothing, so there is no need to dismiss it.")
    return found
