"""A real PostgreSQL on loopback.

    with Postgres() as server:
        url = server.create_database()
        query(url, "select 1")

Or import the `postgres` fixture (one server for the session) and `postgres_url` (a fresh database).
"""

import itertools
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest

from tests.support import needs

NOBODY = 65534
START_SECONDS = 60


def query(url, sql, params=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    def __init__(self):
        self._bin = Path(needs.program("initdb")).resolve().parent
        self._password = secrets.token_hex(8)
        self._numbers = itertools.count(1)
        self._process = None
        self.port = None
        # PostgreSQL refuses to run as root.
        as_root = os.name == "posix" and os.geteuid() == 0
        self._user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if as_root else {}

    def __enter__(self):
        # Not under pytest's folders, which only their owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="moot-postgres-", dir="/tmp" if self._user else None))
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def url(self, database="postgres"):
        return f"postgresql://postgres:{self._password}@127.0.0.1:{self.port}/{database}"

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        query(self.url(), f"create database {name}")
        return self.url(name)

    def start(self):
        """After `stop`, it comes back on the same port with the same data."""
        self.port = self.port or _free_port()
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "timezone=GMT"]
        options = [f"--{setting}" for setting in [*settings, f"port={self.port}", "max_connections=200"]]
        log = self._folder / "log"
        with log.open("a") as output:
            self._process = self._spawn("postgres", "-D", "data", *options, stdout=output)
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                query(self.url(), "select 1")
                return
            except psycopg.OperationalError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}") from None
                time.sleep(0.05)

    def stop(self):
        """Open connections are cut."""
        if self._process:
            self._process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
            self._process.wait(START_SECONDS)
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def _initialise(self):
        (self._folder / "password").write_text(self._password)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                os.chown(path, NOBODY, NOBODY)
            if not all(folder.stat().st_mode & 0o001 for folder in (self._bin, *self._bin.parents)):
                self._bin = _readable_copy(self._bin.parent, self._folder / "program") / "bin"
        options = ["--username=postgres", "--pwfile=password", "--auth=password", "--no-sync"]
        initdb = self._spawn(
            "initdb", "-D", "data", "--encoding=UTF8", "--locale=C.UTF-8", *options, stdout=subprocess.PIPE
        )
        output, _ = initdb.communicate(timeout=START_SECONDS)
        if initdb.returncode:
            raise RuntimeError(f"initdb failed:\n{output.decode()}")

    def _spawn(self, program, *arguments, stdout):
        return subprocess.Popen(
            [self._bin / program, *arguments],
            cwd=self._folder,
            env={"PATH": os.defpath, "TZ": "GMT"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.STDOUT,
            **self._user,
        )


def _free_port():
    """PostgreSQL cannot be told to take port 0."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _readable_copy(prefix, target):
    """conda writes the prefix into its programs, padded with NULs, so the copy needs the same done."""
    for name in ("bin", "lib", "share"):
        shutil.copytree(prefix / name, target / name, symlinks=True)

    def moved(found):
        return found[0].rstrip(b"\0").replace(bytes(prefix), bytes(target)).ljust(len(found[0]), b"\0")

    for program in (target / "bin/initdb", target / "bin/postgres"):
        program.write_bytes(re.sub(re.escape(bytes(prefix)) + rb"[^\0]*\0+", moved, program.read_bytes()))
    for path in (target, *target.rglob("*")):
        os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
    return target


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.create_database()
