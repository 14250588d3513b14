import pytest

from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs
from tests.memory.conftest import encoder  # noqa: F401
from tests.support.postgres import postgres, postgres_url  # noqa: F401


@pytest.fixture(params=["sqlite", "postgres"])
def dialect(request, monkeypatch):
    """Points the settings at a store that does not exist yet."""
    if request.param == "postgres":
        monkeypatch.setenv("MOOT_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return request.param


@pytest.fixture
def database(dialect):
    database = open_database(Settings.load())
    assert database.dialect == dialect
    yield database
    database.close()


@pytest.fixture
def runs(database):
    return Runs(database)
