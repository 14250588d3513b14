"""Real worker processes on a real PostgreSQL."""

import os
import signal
import subprocess

from tests.support.cli import MOOT, wait_until
from tests.support.postgres import query


class Worker:
    """It calls `server` with a key of its own, and its name is its connections' application_name."""

    def __init__(self, name, url, server, folder, *flags, env=None):
        self.name, self.key = name, f"sk-fake-{name}-0123456789"
        self._log = folder / f"{name}.log"
        own = {
            "MOOT_DATABASE_URL": f"{url}?application_name={name}",
            "OPENAI_API_KEY": self.key,
            "OPENAI_BASE_URL": server.url,
        }
        with self._log.open("w") as output:
            self.process = subprocess.Popen(
                [*MOOT, "worker", *map(str, flags)],
                env={**os.environ, **own, **(env or {})},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def ready(self):
        wait_until(lambda: "Working for" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        return self

    def made(self, call):
        return call.headers["authorization"] == f"Bearer {self.key}"

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)

    def terminate(self):
        self.process.terminate()
        return self.process.wait(60)


def scalar(url, sql, params=None):
    return query(url, sql, params)[0][0]
