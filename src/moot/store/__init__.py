"""Where runs and their turns are kept."""

import threading
from importlib.util import find_spec
from weakref import WeakValueDictionary

from moot.records.errors import UsageError
from moot.settings import Settings
from moot.store.database import Database
from moot.store.sqlite import SqliteDatabase

LOCAL_STORE = "moot.db"

_open: WeakValueDictionary[str, Database] = WeakValueDictionary()
_opening = threading.Lock()


def open_database(settings: Settings) -> Database:
    """Everything in a process shares one database, which closes when nothing refers to it."""
    url, path = settings.database_url, settings.data_dir / LOCAL_STORE
    with _opening:
        database = _open.get(url or str(path))
        if database is None:
            database = _open[url or str(path)] = _open_postgres(url) if url else SqliteDatabase(path)
        return database


def need_team_store(settings: Settings, what: str) -> None:
    """Call it before importing anything that needs the `team` extra."""
    if not settings.database_url:
        raise UsageError(f"{what} needs a PostgreSQL store. Set MOOT_DATABASE_URL, as docs/teams.md shows.")
    _need_extra()


def _need_extra() -> None:
    if not all(map(find_spec, ("psycopg", "psycopg_pool", "procrastinate"))):
        raise UsageError(
            "A PostgreSQL store needs moot's `team` extra. Install moot[team], or unset MOOT_DATABASE_URL "
            "(and database_url in the config) to use the local store."
        )


def _open_postgres(url: str) -> Database:
    _need_extra()
    from moot.store.postgres import PostgresDatabase

    return PostgresDatabase(url)
