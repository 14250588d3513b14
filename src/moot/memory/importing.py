"""`moot notes import`: bringing the store into line with files and folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from functools import cache
from pathlib import Path

from moot.evidence.formats import DOCUMENT_SUFFIXES, is_stray
from moot.memory import vectors
from moot.memory.encoder import load_encoder
from moot.memory.note_files import PAGE_SUFFIXES, TABLE_SUFFIXES, origin_of, read_notes
from moot.memory.notes import Note, bulk_transaction, delete_notes, imported_notes, is_within, put
from moot.records.codec import Record, record
from moot.records.errors import SeatError, UsageError
from moot.records.events import Notify
from moot.store.database import Database

Progress = Callable[[str, int, int], None]
"""The stage, how many are done, and of how many."""

SUFFIXES = (*PAGE_SUFFIXES, *TABLE_SUFFIXES, *DOCUMENT_SUFFIXES)
"""Of the files that are taken from a folder."""
MAX_FILES = 200_000
BATCH_CHARS = 200_000
"""Written in one transaction: little enough that other processes never wait long."""


@record
class Imported(Record):
    files: int
    added: int
    updated: int
    unchanged: int
    removed: int
    warnings: list[str] = field(default_factory=list)


def import_notes(database: Database, paths: Sequence[Path], progress: Progress) -> Imported:
    """Everything is read before anything is written. A bad file is an error if named, else a warning."""
    paths = [Path(os.path.expanduser(path)) for path in paths]  # noqa: PTH111 - Path's raises for ~$draft
    warnings: list[str] = []
    by_origin = _read_all(paths, warnings, progress)
    notes = {note.id: note for found in by_origin.values() for note in found}
    if not notes:
        raise UsageError(
            f"No notes were found in {', '.join(map(str, paths))}, so nothing was changed. Name files, or a "
            f"folder that holds documents or {', '.join(PAGE_SUFFIXES + TABLE_SUFFIXES)} files. "
            f"{' '.join(warnings[:3])}"
        )
    stored = imported_notes(database)
    digests = {note_id: digest for note_id, _, digest in stored}
    changed = [note for note in notes.values() if digests.get(note.id) != note.digest]

    done = 0
    for batch in _batches(changed):
        with bulk_transaction(database) as session:
            put(session, "notes", batch)
        done += len(batch)
        progress("Saving notes", done, len(changed))

    folders = [origin_of(path) for path in paths if path.is_dir()]
    arrived = {note.digest for note in notes.values()}
    exists = cache(os.path.exists)

    def outdated(origin: str, digest: str) -> bool:
        """Its file no longer holds it, was deleted from an imported folder, or has moved here."""
        expected = digest in arrived or any(is_within(origin, folder) for folder in folders)
        return origin in by_origin or (expected and not exists(origin))

    gone = [
        note_id for note_id, origin, digest in stored if note_id not in notes and outdated(origin, digest)
    ]
    delete_notes(database, gone)
    updated = sum(note.id in digests for note in changed)
    return Imported(
        files=len(by_origin),
        added=len(changed) - updated,
        updated=updated,
        unchanged=len(notes) - len(changed),
        removed=len(gone),
        warnings=warnings,
    )


def embed_notes(database: Database, model: str, progress: Progress, notify: Notify) -> list[str]:
    """Make every missing vector. Returns warnings."""
    try:
        encoder = load_encoder(model, notify)
    except SeatError as error:
        return [f"Saved, but searchable by keywords alone until the embedding model is available. {error}"]
    total = vectors.count_missing(database, "notes", encoder)
    for done in vectors.fill(database, "notes", encoder):
        progress("Embedding passages", done, max(total, done))
    return []


def _read_all(paths: Sequence[Path], warnings: list[str], progress: Progress) -> dict[str, list[Note]]:
    files: dict[Path, str] = {}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path's raises for a name that is too long
            for file in _walk(path, warnings):
                files[file] = (path.resolve().name / file.relative_to(path)).as_posix()
                if len(files) > MAX_FILES:
                    raise UsageError(f"{path} holds over {MAX_FILES:,} files. Import its folders in turn.")
        elif os.path.isfile(path):  # noqa: PTH113
            files[path] = path.name
        else:
            raise UsageError(f"{path} is not a file or a folder. Check the path.")
    named = set(paths)
    by_origin = {}
    for done, (file, source) in enumerate(files.items(), 1):
        try:
            by_origin[origin_of(file)] = read_notes(file, source, warnings)
        except UsageError as error:
            if file in named:
                raise
            warnings.append(f"Skipped: {error}")
        progress("Reading files", done, len(files))
    return by_origin


def _walk(folder: Path, warnings: list[str]) -> Iterator[Path]:
    """Hidden files and folders hold settings and deleted notes (.obsidian, .trash), not thoughts."""

    def unreadable(error: OSError) -> None:
        warnings.append(f"Skipped: cannot read {error.filename}: {error.strerror}. Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        for name in sorted(names):
            file = Path(parent, name)
            if name[0] != "." and not is_stray(name) and file.suffix.lower() in SUFFIXES and file.is_file():
                yield file


def _batches(notes: Sequence[Note]) -> Iterator[list[Note]]:
    batch: list[Note] = []
    size = 0
    for note in notes:
        batch.append(note)
        size += len(note.text) + 100
        if size >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
