"""A loaded model. It lives in a child process, where llama.cpp can neither print nor crash moot."""

import atexit
import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from moot.records.errors import Code, SeatError
from moot.support.processes import start_detached

WORKER = Path(__file__).with_name("worker.py")
SPINS = "300"
"""How long an OpenMP thread spins for its peers before it sleeps. At the default, a thousand times
this, threads that share a core with other programs spend their time waiting for each other."""


class Server:
    def __init__(self, path: Path, context: int, key: str | None) -> None:
        self.path = path
        self.context = context
        self.key = key
        self._address = ""
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def start(self) -> str:
        """The base URL. Blocks while the model loads, at first and after a crash. Raises SeatError."""
        with self._starting:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._address = self._launch()
            return f"{self._address}/v1"

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            atexit.unregister(self.stop)
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    pipe.close()

    def _launch(self) -> str:
        options = {"path": str(self.path), "context": self.context, "key": self.key}
        with tempfile.TemporaryFile() as log:
            process = self._process = start_detached(
                [sys.executable, "-P", str(WORKER)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={"GOMP_SPINCOUNT": SPINS, **os.environ},
            )
            atexit.register(self.stop)
            assert process.stdin and process.stdout
            with contextlib.suppress(OSError):  # It has died already, and its log says why.
                process.stdin.write(json.dumps(options).encode() + b"\n")
                process.stdin.flush()
            if address := process.stdout.readline().decode().strip():
                return address
            status = process.wait()
            self.stop()
            log.seek(0)
            raise self._load_failure(log.read(20_000).decode(errors="replace"), status)

    def _load_failure(self, log: str, status: int) -> SeatError:
        reason = re.sub(r"^[\d.]+ E ", "", log.strip().partition("\n")[0])[:300] or f"exit status {status}"
        if "libgomp" in reason:
            cure = "Install the system's OpenMP library (libgomp1 on Debian and Ubuntu)."
        elif status == -9 or "alloc" in reason:
            cure = "Memory ran out: free some, lower context_tokens, or name a smaller model."
        else:
            cure = "If the file is damaged, delete it and get it again; otherwise name another model."
        return SeatError(Code.UNAVAILABLE, f"llama.cpp cannot load {self.path}: {reason}. {cure}")


_shared: dict[tuple[str, int], Server] = {}


def shared(path: Path, context: int) -> Server:
    """The process's one server for this model."""
    return _shared.setdefault((os.path.realpath(path), context), Server(path, context, secrets.token_hex()))
