"""Writes an export to a file, but never over one that the run read."""

from collections.abc import Iterable
from pathlib import Path

from moot.api.destination import OUTPUT, holds_text
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.evidence import Receipt
from moot.report.dossier import Dossier
from moot.support.files import check_writable, is_same_file, write_file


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
    if is_named or (brief.draft is not None and holds_text(path, brief.draft)):
        raise UsageError(
            f"{path} is this run's draft, and an export is a report with any secrets masked. Give ",
            OUTPUT,
            f" another file, or write the final text there {for_the_text}.",
        )
    read = (each.path for each in [*brief.evidence.receipts, *receipts] if each.state != "withheld")
    check_not_among(path, read)


def check_not_among(path: Path, inputs: Iterable[str | Path | None]) -> None:
    if any(is_same_file(path, each) for each in inputs):
        raise UsageError(
            f"{path} is one of the files that this run reads, and an export would replace it. Give ",
            OUTPUT,
            " another file. If it is only an earlier export, delete it first.",
        )
