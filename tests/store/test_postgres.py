import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import procrastinate
import pytest

from moot.records.errors import LeaseLost, MootError, StoreError
from moot.store import postgres as postgres_store
from moot.store.database import Outage
from moot.store.jobs import Jobs
from moot.store.postgres import PostgresDatabase
from moot.store.runs import Runs
from tests.support.postgres import query
from tests.support.stored import brief, expire_leases, finished, turn


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:hunter2@127.0.0.1:{closed}/moot", "127.0.0.1.*refused"),
        ("postgresql://postgres:hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://127.0.0.1:{closed}/moot?password=hunter2", "refused"),
        ("postgresql://ann:x@hunter2@127.0.0.1:{closed}/moot", "%40"),
        ("postgresql://ann:hunter2/x@127.0.0.1:{closed}/moot", "%2F"),
        ("postgresql://ann:hunter2%@127.0.0.1:{closed}/moot", "%25"),
        ("mysql://ann:hunter2@127.0.0.1:{closed}/moot", "not a PostgreSQL URL"),
    ],
)
def test_a_url_that_does_not_work_is_explained_without_its_password(postgres, url, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(MootError, match=cause) as raised:
            PostgresDatabase(url.format(closed=closed.getsockname()[1], port=postgres.port))
    assert "MOOT_DATABASE_URL" in str(raised.value) and "hunter2" not in str(raised.value)


def test_a_url_without_the_team_extra_says_what_to_install(monkeypatch):
    monkeypatch.setenv("MOOT_DATABASE_URL", "postgresql://ann:hunter2@127.0.0.1/moot")
    without = "import sys; sys.modules['psycopg'] = None; from moot.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", without, "list"], capture_output=True, text=True)
    assert done.returncode == 2 and "moot[team]" in done.stderr and "hunter2" not in done.stderr


def test_it_shares_a_database_with_other_tables_but_needs_utf8(postgres, postgres_url):
    query(postgres_url, "CREATE TABLE runs AS SELECT 'theirs' AS owner")
    finished(Runs(PostgresDatabase(postgres_url)), brief())
    assert query(postgres_url, "SELECT * FROM public.runs") == [("theirs",)]

    query(postgres_url, "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(StoreError, match="UTF8"):
        PostgresDatabase(postgres.url("latin"))


def test_it_outlives_a_restart(postgres, postgres_url):
    runs = Runs(PostgresDatabase(postgres_url))
    lease = runs.create(brief())
    postgres.restart()
    lease.save(turn("a"), 0)
    postgres.stop()
    try:
        with pytest.raises(Outage, match="Check that the server is running"):
            lease.save(turn("b"), 0)
    finally:
        postgres.start()
    lease.save(turn("b"), 0)
    assert runs.turns("aa01") == [turn("a"), turn("b")]


def test_a_process_frozen_in_a_transaction_does_not_block_its_successor(postgres_url, monkeypatch):
    assert "'10s'" in postgres_store.SESSION_SETTINGS
    monkeypatch.setattr(
        postgres_store, "SESSION_SETTINGS", postgres_store.SESSION_SETTINGS.replace("'10s'", "'1s'")
    )
    frozen, successor = PostgresDatabase(postgres_url), Runs(PostgresDatabase(postgres_url))
    old = Runs(frozen).create(brief())
    expire_leases(frozen)

    with pytest.raises(Outage), frozen.transaction(), ThreadPoolExecutor(1) as pool:
        old.renew([])
        pool.submit(successor.reopen, brief()).result().save(turn(), 0)

    with pytest.raises(LeaseLost):
        old.save(turn("b"), 0)
    assert successor.turns("aa01") == [turn()]


def test_an_older_queue_schema_is_upgraded(postgres_url):
    migrations = sorted((Path(procrastinate.__file__).parent / "sql/migrations").glob("*.sql"))
    older = [path for path in migrations if path.name < "03.02"]
    store = sorted((Path(postgres_store.__file__).parent / "migrations/postgres").glob("*.sql"))
    scripts = [
        "CREATE SCHEMA moot",
        *(path.read_text() for path in [*older, *store]),
        f"CREATE TABLE store_format AS SELECT {len(store)} AS version, '{older[-1].name}'::text AS queue",
    ]
    for script in scripts:  # One by one: before PostgreSQL 17, a new enum value needs its commit.
        query(postgres_url, f"SET search_path = moot;\n{script}")

    jobs = Jobs(PostgresDatabase(postgres_url))
    jobs.submit(brief(), [], resumed=False)

    assert jobs.database.execute("SELECT queue FROM store_format") == [(migrations[-1].name,)]
    assert jobs.database.execute("SELECT args FROM procrastinate_jobs") == [({"run_id": "aa01"},)]
