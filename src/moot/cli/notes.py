"""`moot notes` and `moot search`."""

import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.output import JsonFlag, print_json, say, tell
from moot.records.text import count
from moot.report.text import one_line

if TYPE_CHECKING:
    from moot.records.events import Notice
    from moot.settings import Settings
    from moot.store.database import Database

PROGRESS_SECONDS = 2

Query = Annotated[list[str], typer.Argument(metavar="TEXT", help="A question, some words or an exact term.")]
Limit = Annotated[int, typer.Option("--limit", "-n", help="The most results to show.")]


def register(app: typer.Typer) -> None:
    notes = typer.Typer(help="Manage the notes that `challenge` and --recall use.", no_args_is_help=True)
    notes.command("add")(add)
    notes.command("import")(import_)
    notes.command("search")(search_notes)
    notes.command("delete")(delete)
    app.add_typer(notes, name="notes")
    app.command("search")(search_runs)


def add(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="The note; - reads standard input.")],
    date: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When you thought it.", show_default="today")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Save one note. Prints its id."""
    from moot.evidence import read_document
    from moot.memory.notes import add_note

    note = read_document("-").text if text == ["-"] else " ".join(text)
    settings, database = _open()
    note_id, new = add_note(database, note, date.date() if date else None)
    warnings = _unused(settings)
    if json:
        print_json({"id": note_id, "added": new, "warnings": warnings})
    else:
        say(note_id)
    _warn(warnings if new else [*warnings, "That note was there already."])


def import_(
    paths: Annotated[
        list[Path], typer.Argument(help="Folders, documents, or Markdown, text, CSV and JSON Lines files.")
    ],
    json: JsonFlag = False,
) -> None:
    """Import files and folders. Run it again to bring in what has changed."""
    from moot.memory.importing import embed_notes, import_notes
    from moot.memory.options import encoder_name

    settings, database = _open()
    progress = _Progress()
    done = import_notes(database, paths, progress.step)
    embedding = embed_notes(database, encoder_name(settings), progress.step, progress.notice)
    done = replace(done, warnings=done.warnings + embedding + _unused(settings))
    _warn(done.warnings)
    if json:
        print_json(done.to_dict())
    else:
        say(
            f"Read {count(done.files, 'file')}: {count(done.added, 'note')} added, {done.updated:,} updated, "
            f"{done.unchanged:,} unchanged, {done.removed:,} removed."
        )


def search_notes(text: Query, limit: Limit = 10, json: JsonFlag = False) -> None:
    """Find notes by meaning or by exact term."""
    from moot import memory

    settings, database = _open()
    found = memory.search_notes(settings, database, " ".join(text), limit, _Progress().notice)
    _warn(found.warnings + _unused(settings))
    if json:
        print_json([thought.to_dict() for thought in found.thoughts])
    elif not found.thoughts:
        tell("No related notes. `moot notes add` and `moot notes import` bring them in.")
    else:
        for thought in found.thoughts:
            say(one_line("  ".join(filter(None, [thought.id, thought.date, thought.source]))))
            say(f"    {one_line(thought.text, 500)}")


def delete(
    names: Annotated[
        list[str], typer.Argument(metavar="ID_OR_PATH", help="Ids, or files and folders that were imported.")
    ],
    json: JsonFlag = False,
) -> None:
    """Forget notes. The files that they came from are not touched."""
    from moot.memory.notes import delete_notes, notes_named

    _, database = _open()
    ids = sorted({note_id for name in names for note_id in notes_named(database, name)})
    delete_notes(database, ids)
    if json:
        print_json({"deleted": len(ids)})
    else:
        say(f"Deleted {count(len(ids), 'note')}.")


def search_runs(text: Query, limit: Limit = 10, json: JsonFlag = False) -> None:
    """Find past runs by meaning or by exact term."""
    from moot import memory

    found = memory.search_runs(*_open(), " ".join(text), limit, _Progress().notice)
    _warn(found.warnings)
    if json:
        print_json([run.to_dict() for run in found.runs])
    elif not found.runs:
        tell("No related runs. `moot list` shows them all.")
    else:
        for run in found.runs:
            say(f"{run.id}  {run.created_at[:10]}  {run.kind}  {run.status}  {one_line(run.question, 100)}")
            if run.conclusion:
                say(f"    {one_line(run.conclusion, 200)}")


def _open() -> "tuple[Settings, Database]":
    from moot.settings import Settings
    from moot.store import open_database

    settings = Settings.load()
    return settings, open_database(settings)


def _unused(settings: "Settings") -> list[str]:
    if "OPENBRAIN_MCP_URL" not in settings.env:
        return []
    return ["OPENBRAIN_MCP_URL is set, so `challenge` reads Open Brain and not these notes."]


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}")


class _Progress:
    """A line when a stage starts, and then one every few seconds, so that a log stays readable."""

    def __init__(self) -> None:
        self._stage = ""
        self._next = 0.0

    def step(self, stage: str, done: int, total: int) -> None:
        self._show(stage, f": {done:,} of {total:,}")

    def notice(self, notice: "Notice") -> None:
        self._show(notice.text, f": {(notice.done or 0) / notice.total:.0%}" if notice.total else "")

    def _show(self, stage: str, detail: str) -> None:
        if stage != self._stage or time.monotonic() >= self._next:
            self._stage, self._next = stage, time.monotonic() + PROGRESS_SECONDS
            tell(stage + detail)
