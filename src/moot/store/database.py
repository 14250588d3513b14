"""What the store needs from a database. Its SQL is the part that SQLite and PostgreSQL share."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

from moot.records.errors import StoreError

Row = tuple[Any, ...]


def placeholders(values: Sequence[object]) -> str:
    """For `IN (...)`, which may not be empty."""
    return ", ".join("?" * len(values)) or "NULL"


class Outage(StoreError):
    """A server could not be reached, or could not serve just now. The same request may work later."""


class Session(Protocol):
    """Placeholders are `?`. Every failure is a StoreError that names the cause and the cure."""

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[Row]: ...

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...


class Database(Session, Protocol):
    """Safe to share between threads. Outside `transaction`, each statement commits by itself."""

    dialect: Literal["sqlite", "postgres"]
    now: str
    """SQL for the database's clock in seconds since the epoch, so that machines need not agree."""
    location: str
    """Where it is, fit to show: no password."""

    def transaction(self) -> AbstractContextManager[Session]: ...

    def close(self) -> None: ...
