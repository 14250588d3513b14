"""A team's database: PostgreSQL, with all of moot's tables in the schema `moot`."""

import re
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import Literal

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.types.numeric import FloatLoader

from moot.records.errors import StoreError
from moot.store.address import Address
from moot.store.database import Outage, Row
from moot.store.postgres_schema import migrate

MOST_CONNECTIONS = 6

SESSION_SETTINGS = """
    SET search_path = moot;
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '20s';
    SET idle_in_transaction_session_timeout = '10s';
    SELECT set_config(name, '60s', false) FROM pg_settings WHERE name = 'transaction_timeout';
"""
"""The server ends the transaction of a frozen process, and so frees its locks, before its lease runs out.

The last line is for one that froze halfway through sending a statement, and needs PostgreSQL 17.
"""

_CURES = {
    "25006": "Point MOOT_DATABASE_URL at the primary server, not at a read-only copy",
    "42501": "Make this role the database's owner",
    "53100": "Free some disk space on the server",
    "55P03": "End the session that holds the lock, and try again",
}


class PostgresSession:
    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self.connection = connection

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[Row]:
        with psycopg.RawCursor(self.connection) as cursor:
            cursor.execute(_numbered(sql), _storable(params))
            return cursor.fetchall() if cursor.rownumber is not None else []

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with psycopg.RawCursor(self.connection) as cursor:
            cursor.executemany(_numbered(sql), map(_storable, rows))


class PostgresDatabase:
    """Connects on demand. psycopg's pool would answer an outage with a long wait and hide its cause."""

    dialect: Literal["sqlite", "postgres"] = "postgres"
    now = "date_part('epoch', clock_timestamp())"

    def __init__(self, url: str) -> None:
        self.address = Address.of(url)
        self.location = self.address.shown
        self._idle: list[psycopg.Connection[Row]] = []
        self._room = threading.Semaphore(MOST_CONNECTIONS)
        self._thread = threading.local()
        weakref.finalize(self, _close_all, self._idle)
        with self._session() as session:
            migrate(self, session.connection)

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[Row]:
        with self._session() as session:
            return session.execute(sql, params)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._session() as session:
            session.execute_many(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[PostgresSession]:
        with self._session() as session:
            session.execute("BEGIN")
            try:
                yield session
            except BaseException:
                with suppress(psycopg.Error):  # A lost connection has rolled back already.
                    session.connection.rollback()
                raise
            session.execute("COMMIT")

    def close(self) -> None:
        _close_all(self._idle)

    @contextmanager
    def _session(self) -> Iterator[PostgresSession]:
        """A thread that is in a transaction stays in it, as it does with SQLite."""
        if current := getattr(self._thread, "session", None):
            yield current
            return
        with self._room, self._explained():
            connection = self._reuse() or self._connect()
            try:
                self._thread.session = PostgresSession(connection)
                yield self._thread.session
            finally:
                self._thread.session = None
                if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    connection.close()

    def _reuse(self) -> psycopg.Connection[Row] | None:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            try:
                # With no round trip: a server that has restarted left a farewell, then the end of the stream.
                connection.pgconn.consume_input()
                connection.pgconn.consume_input()
                return connection
            except psycopg.OperationalError:
                connection.close()

    def _connect(self) -> psycopg.Connection[Row]:
        connection = psycopg.connect(**self.address.parameters, autocommit=True)
        connection.adapters.register_loader("numeric", FloatLoader)
        connection.execute(SESSION_SETTINGS)
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            said = str(error).strip().partition("\n")[0].rstrip(".")
            cure = _CURES.get(
                error.sqlstate or "", "Check that the server is running, and that MOOT_DATABASE_URL is right"
            )
            transient = isinstance(
                error, psycopg.OperationalError | psycopg.errors.IdleInTransactionSessionTimeout
            )
            kind = Outage if transient else StoreError
            raise kind(f"Cannot use the store {self.location}: {said}. {cure}.") from error


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    numbers = count(1)
    return re.sub(r"'[^']*'|\?", lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)


def _storable(params: Sequence[object]) -> list[object]:
    """PostgreSQL's text cannot hold NUL, which a model or a search can. Stored JSON has it escaped."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in params]


def _close_all(connections: list[psycopg.Connection[Row]]) -> None:
    while connections:
        connections.pop().close()
