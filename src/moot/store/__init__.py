"""Where runs and their turns are kept."""

import threading
from weakref import WeakValueDictionary

from moot.settings import Settings
from moot.store.database import Database
from moot.store.sqlite import SqliteDatabase

_open: WeakValueDictionary[str, Database] = WeakValueDictionary()
_opening = threading.Lock()


def open_database(settings: Settings) -> Database:
    """Everything in a process shares one database, which closes when nothing refers to it."""
    path = settings.data_dir / "moot.db"
    with _opening:
        database = _open.get(str(path))
        if database is None:
            database = _open[str(path)] = SqliteDatabase(path)
        return database
