"""Run one program in an empty folder, and leave nothing of it running."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import psutil

from moot.support.processes import start_detached

POLL_SECONDS = 0.03
MAX_OUTPUT_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Command:
    args: Sequence[str | Path]
    """A Path stands for one of `files`."""
    stdin: str = ""
    files: Mapping[Path, str] = field(default_factory=dict)
    """Written beside the working folder, not in it."""


@dataclass(frozen=True)
class Output:
    exit_code: int
    stdout: str
    stderr: str


async def run(program: Path, command: Command, env: Mapping[str, str], alive: Callable[[], None]) -> Output:
    """Raises OSError.

    The streams are files, since a pipe stays open for as long as any grandchild holds it. The process is
    polled, which works on every kind of event loop and leaves no moment in which a cancel could miss it.
    """
    with ExitStack() as stack:
        root = Path(stack.enter_context(TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True)))
        folder = root / "empty"
        folder.mkdir()
        for name, text in command.files.items():
            (root / name).write_bytes(text.encode())
        stdin, stdout, stderr = (stack.enter_context(TemporaryFile()) for _ in range(3))
        stdin.write(command.stdin.encode())
        stdin.seek(0)
        process = start_detached(
            [program, *(root / arg if isinstance(arg, Path) else arg for arg in command.args)],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env={**env, "PWD": str(folder)},
        )
        stack.callback(_end, process)
        seen = 0
        while process.poll() is None:
            await asyncio.sleep(POLL_SECONDS)
            if (size := _size(stdout)) + _size(stderr) > MAX_OUTPUT_BYTES:
                raise OSError(f"it wrote more than {MAX_OUTPUT_BYTES // 2**20} MB")
            if size > seen:
                seen = size
                alive()
        return Output(process.returncode, _text(stdout), _text(stderr))


def _end(process: "subprocess.Popen[bytes]") -> None:
    """The process group, and the descendants outside it: Windows has no groups, and a child may leave one."""
    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    with suppress(subprocess.TimeoutExpired):
        process.wait(2)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode("utf-8-sig", "replace")
