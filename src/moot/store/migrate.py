"""Numbered migrations: `migrations/<dialect>/NNN_name.sql`. A released one is never edited."""

from pathlib import Path

from moot.records.errors import StoreError
from moot.store.database import Database


def pending_migrations(database: Database, version: int) -> list[tuple[int, str]]:
    """The number and script of each migration that a store at `version` has not had."""
    folder = Path(__file__).parent / "migrations" / database.dialect
    scripts = sorted((int(path.name[:3]), path) for path in folder.glob("*.sql"))
    newest = scripts[-1][0]
    if version > newest:
        raise StoreError(
            f"The store {database.location} was written by a newer release of moot (format {version}; "
            f"this one reads up to {newest}). Upgrade moot. The store was not changed."
        )
    return [(number, path.read_text("utf-8")) for number, path in scripts if number > version]
