"""The default database: one SQLite file in WAL mode."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from moot.records.errors import StoreError
from moot.store.database import Row, Session
from moot.store.migrate import pending_migrations

LOCK_WAIT_SECONDS = 5.0

_CURES = {
    "SQLITE_FULL": "Free some disk space",
    "SQLITE_IOERR": "Check that the disk is not full",
    "SQLITE_BUSY": "Close the program that holds it locked",
    "SQLITE_READONLY": "Make the file and its folder writable",
    "SQLITE_CANTOPEN": "Make the file and its folder writable",
    "SQLITE_NOTADB": "Move that file away",
    "SQLITE_CORRUPT": "Restore it from a backup",
}


class SqliteDatabase:
    dialect: Literal["sqlite", "postgres"] = "sqlite"
    now = "((julianday('now') - 2440587.5) * 86400.0)"

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
            raise StoreError(
                f"moot needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Install moot on a Python that brings its own, such as one from uv or conda."
            )
        self.location = str(path)
        self._lock = threading.RLock()
        with self._guard():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not path.exists():
                path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        weakref.finalize(self, self._connection.close)
        try:
            self._migrate()
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            self.close()
            raise

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[Row]:
        with self._guard():
            return self._connection.execute(sql, params).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guard():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self._guard():
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield self
                self._connection.execute("COMMIT")
            except BaseException:
                with suppress(sqlite3.Error):  # A full disk has rolled back already.
                    self._connection.execute("ROLLBACK")
                raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            cure = _CURES.get(name, "Check the folder's permissions and free space")
            raise StoreError(
                f"Cannot use the store {self.location}: {error}. {cure}, or set MOOT_HOME to another folder."
            ) from error

    def _migrate(self) -> None:
        if not pending_migrations(self, self._version()):
            return
        self._enter_wal()
        with self.transaction():
            for number, script in pending_migrations(self, self._version()):
                for statement in _statements(script):
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {number}")

    def _version(self) -> int:
        return int(self.execute("PRAGMA user_version")[0][0])

    def _enter_wal(self) -> None:
        """SQLite does not wait for this lock, which two processes creating the store both want."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with self._guard():
            while True:
                try:
                    self._connection.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and so give up the lock that makes migrating safe."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
