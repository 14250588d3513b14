"""`moot.export`, and the writing of an export to a file, but never over one that the run read."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from moot.api.destination import OUTPUT, holds_any, path_of
from moot.api.history import open_runs
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.evidence import Receipt
from moot.report.dossier import Dossier, dossier_of
from moot.report.exports import format_for
from moot.settings import Settings
from moot.support.files import check_writable, is_same_file, write_file


async def export(id: str, format: str | None = None, *, output: str | Path | None = None) -> str:
    """A stored run as `moot export` gives it. It is also written to `output`, if that is given.

    With no `format`, the suffix of `output` chooses one, and otherwise it is Markdown.
    """
    if not isinstance(id, str) or not isinstance(format, str | None):
        raise UsageError('A run\'s id and a format are text, as in `moot.export(result.id, "adr")`.')
    return await asyncio.to_thread(_export, id, format, path_of(output))


def _export(id: str, format: str | None, path: Path | None) -> str:
    runs = open_runs(Settings.load())
    dossier = dossier_of(runs, runs.resolve(id))
    text = format_for(dossier.result.kind, format, path.name if path else "").render(dossier)
    if path:
        write_export(path, text, dossier)
    return text


def write_export(path: Path, text: str, dossier: Dossier) -> None:
    resume = f"with `moot resume {dossier.result.id} -o {path}`"
    check_not_read(path, dossier.brief, dossier.result.evidence, for_the_text=resume)
    check_writable(path, OUTPUT)
    write_file(path, text, "Give another file.")


def check_not_read(path: Path, brief: Brief, receipts: Iterable[Receipt] = (), *, for_the_text: str) -> None:
    """`receipts` adds the files that the seats looked up to those that they were given.

    `for_the_text` says how to write the final text to a draft instead.
    """
    source = brief.draft_source
    is_named = source is not None and (is_same_file(path, source.path) or is_same_file(path, source.output))
    if is_named or (brief.draft is not None and holds_any(path, [brief.draft])):
        raise UsageError(
            f"{path} is this run's draft, and an export is a report with any secrets masked. Give ",
            OUTPUT,
            f" another file, or write the final text there {for_the_text}.",
        )
    evidence = brief.evidence
    read = [each for each in [*evidence.receipts, *receipts] if each.state != "withheld"]
    check_not_among(path, (each.path for each in read))
    piped = {each.name for each in read if not each.path}
    if holds_any(
        path, [each.text for each in evidence.documents if each.name in piped and each.kind == "file"]
    ):
        raise _input_error(path)


def check_not_among(path: Path, inputs: Iterable[str | Path | None]) -> None:
    if any(is_same_file(path, each) for each in inputs):
        raise _input_error(path)


def _input_error(path: Path) -> UsageError:
    return UsageError(
        f"{path} is one of the files that this run reads, and an export would replace it. Give ",
        OUTPUT,
        " another file. If it is only an earlier export, delete it first.",
    )
