import os

import pytest

from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs
from tests.support.batches import command, sheet  # noqa: F401
from tests.support.postgres import postgres, postgres_url  # noqa: F401
from tests.support.team import Worker

collect_ignore = ["test_workers.py", "test_chaos.py"] if os.name == "nt" else []


@pytest.fixture
def runs(postgres_url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MOOT_DATABASE_URL", postgres_url)
    return Runs(open_database(Settings.load()))


@pytest.fixture
def worker(postgres_url, runs, stage, tmp_path):  # noqa: F811
    """Starts a worker; use it in a `with`."""
    return lambda name, *flags, env=None: Worker(name, postgres_url, stage, tmp_path, *flags, env=env)
