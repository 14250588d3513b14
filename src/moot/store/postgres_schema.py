"""Creates and upgrades moot's tables and Procrastinate's, however many processes start at once."""

from importlib.util import find_spec
from pathlib import Path

import psycopg

from moot.records.errors import StoreError
from moot.store.database import Database, Row
from moot.store.migrate import pending_migrations

_LOCK = int.from_bytes(b"moot")


def migrate(database: Database, connection: psycopg.Connection[Row]) -> None:
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise StoreError(
            f"The database {database.location} cannot hold all text. Create one with ENCODING 'UTF8'."
        )
    if not _steps(database, connection):
        return
    connection.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    try:
        # Begun after the lock is won, so that it sees the tables which the last holder made.
        with connection.transaction():
            for step in _steps(database, connection):
                connection.execute(step)
    finally:
        if not connection.closed:
            connection.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])


def _steps(database: Database, connection: psycopg.Connection[Row]) -> list[str]:
    steps, version, queue_version = [], 0, ""
    found = "SELECT to_regnamespace('moot'), to_regclass('moot.store_format')"
    [(schema, table)] = connection.execute(found).fetchall()
    if not schema:
        steps.append("CREATE SCHEMA moot")
    if table:
        [(version, queue_version)] = connection.execute("SELECT version, queue FROM store_format").fetchall()
    else:
        steps.append("CREATE TABLE store_format AS SELECT 0 AS version, ''::text AS queue")
    for number, script in pending_migrations(database, version):
        steps += [script, f"UPDATE store_format SET version = {number}"]
    return steps + _queue_steps(queue_version)


def _queue_steps(applied: str) -> list[str]:
    """Procrastinate ships its schema and its migrations, but keeps no record of which a database has had."""
    package = find_spec("procrastinate")  # Importing it would slow every command.
    assert package and package.origin, "open_database checks for the team extra"
    folder = Path(package.origin).parent / "sql"
    later = sorted(path for path in folder.glob("migrations/*.sql") if path.name > applied)
    if not later:
        return []
    scripts = [path.read_text("utf-8") for path in (later if applied else [folder / "schema.sql"])]
    return [*scripts, f"UPDATE store_format SET queue = '{later[-1].name}'"]
