"""What `--format`, `-o` and `--json` ask for: checked before a run, and carried out after it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from moot.api.destination import OUTPUT, Destination, inputs_of
from moot.api.drafts import DraftValues
from moot.cli.history import open_runs
from moot.cli.output import for_a_log, print_exactly, print_report, tell
from moot.protocols import protocol_named
from moot.records.brief import Brief
from moot.records.errors import MootError, UsageError
from moot.records.result import Result
from moot.report.delivery import check_not_among, check_not_read, write_export
from moot.report.dossier import Dossier, dossier_of
from moot.report.exports import JSON, MARKDOWN, TEXT, Format, format_for, format_of_file
from moot.report.markdown import render_result
from moot.support.files import check_writable


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """Unless an export takes stdout, the report is printed there."""

    as_json: bool = False
    text_to: Destination | None = None
    format: Format | None = None
    path: Path | None = None
    """Of the export; None for stdout."""

    @property
    def prints_report(self) -> bool:
        """In words, for a person."""
        return not self.as_json and (self.format is None or self.path is not None)

    def check(self, brief: Brief) -> None:
        """Only now is it known which files a folder or a diff holds."""
        if self.path:
            check_not_read(self.path, brief, for_the_text="by leaving --format out")

    def carry_out(self, stored: Result, brief: Brief, values: DraftValues) -> bool:
        """False if something did not reach its file. The report is printed all the same."""
        result = self.text_to.write(stored, brief, values) if self.text_to else values.restored(stored)
        if result.output and result.output.note:
            tell(result.output.note)
        if self.format is TEXT:
            return _print_text(result, values.loss(stored))
        sent = self.format is None or self._sent(self.format, stored)
        if self.format is None or self.path:
            print_report(result, render_result, as_json=self.as_json)
        return sent and not (result.output and result.output.went_wrong)

    def _sent(self, format: Format, stored: Result) -> bool:
        try:
            send(format, replace(dossier_of(open_runs(), stored.id), result=stored), self.path)
        except MootError as error:
            tell(f"{error} `moot export {stored.id}` exports the run with no new call.")
            return False
        return True


def delivery_for(
    kind: str,
    name: str | None,
    output: Path | None,
    *,
    as_json: bool,
    options: Mapping[str, Any],
    resumed: bool = False,
) -> Delivery:
    """Refuses whatever could not be carried out. `name` is a format's, and `options` are the command's."""
    if name is None and output is None:
        return Delivery(as_json=as_json)
    path = file_of(output)
    if name is None and protocol_named(kind).concludes_with_draft:
        chosen = TEXT
    elif name is None and resumed and path and format_of_file(path.name) is MARKDOWN:
        chosen = TEXT  # Scripts rely on `resume -o` for the conclusion alone, of any protocol.
    else:
        chosen = format_for(kind, name, path.name if path else "")
    if path is None:
        if as_json and chosen is not JSON:
            raise UsageError(
                f"--json and the {chosen.title} export would both go to stdout. "
                "Leave --json out, or give -o a file for the export."
            )
        return Delivery(format=chosen)
    if chosen is TEXT:
        return Delivery(as_json=as_json, text_to=Destination(path, inputs_of(options)))
    check_not_among(path, options.get("files", ()))  # `check` passes over any that is withheld.
    check_writable(path, OUTPUT)
    return Delivery(as_json=as_json, format=chosen, path=path)


def file_of(output: Path | None) -> Path | None:
    """None for stdout."""
    return None if str(output) == "-" else output


def send(format: Format, dossier: Dossier, path: Path | None) -> None:
    """The one way in which a command gives out an export."""
    text = format.render(dossier)
    if path is None:
        print_exactly(for_a_log(text) if format.media_type in ("text/markdown", "text/html") else text)
    else:
        write_export(path, text, dossier)
        tell(f"Wrote {path} as {format.title}.")
    source = dossier.brief.draft_source
    if source and source.masked:
        tell("An export keeps the marks that stand for the draft's secrets.")
    format.also(dossier)


def _print_text(result: Result, loss: str | None) -> bool:
    """With no report beside the text, stderr says how far to trust it."""
    if result.conclusion:
        print_exactly(result.conclusion.removesuffix("\n") + "\n")
    for warning in result.warnings:
        tell(warning)
    nothing = "" if result.conclusion else " There is no final text."
    tell(f"Status: {result.status}.{nothing} `moot show {result.id}` gives the report.")
    return not (loss and result.conclusion)
