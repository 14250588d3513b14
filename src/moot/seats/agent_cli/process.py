"""Run one program in an empty folder, and leave nothing of it running or on disk."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from moot.seats.agent_cli import watchdog
from moot.support.processes import start_detached

POLL_SECONDS = 0.03
MAX_OUTPUT_BYTES = 64 * 2**20

Argument = str | Path | tuple[str, Path]
"""A pair is joined into one word."""


@dataclass(frozen=True)
class Command:
    """A relative Path is in the call's private folder, which also holds the working folder."""

    args: Sequence[Argument]
    stdin: str = ""
    env: Mapping[str, str | Path] = field(default_factory=dict)
    files: Mapping[Path, str | Path] = field(default_factory=dict)
    """The text to write, or a file of the user's to link to."""
    log: Path | None = None
    """A file that the program writes, to be read back."""


@dataclass(frozen=True)
class Output:
    exit_code: int
    stdout: str
    stderr: str
    log: str = ""


async def run(
    program: Path,
    command: Command,
    env: Mapping[str, str],
    running: Callable[[str], None] = lambda lines: None,
) -> Output:
    """Calls `running` often until the program ends, with any whole lines newly printed. Raises OSError.

    The streams are files, since a pipe stays open for as long as any grandchild holds it. The process is
    polled, which works on every kind of event loop and leaves no moment in which a cancel could miss it.
    """
    with ExitStack() as stack:
        root = Path(stack.enter_context(TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True)))
        guard = stack.enter_context(_start_watchdog(root))
        stack.callback(guard.kill)
        folder, scratch = root / "empty", root / "tmp"
        folder.mkdir()
        scratch.mkdir()
        # After any failed request, Gemini CLI leaves a report with the whole prompt in its temporary folder.
        places = {"PWD": str(folder)} | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
        for name, content in command.files.items():
            _place(root / name, content)
        stdin, stderr = (stack.enter_context(TemporaryFile()) for _ in range(2))
        stdout, printed = (stack.enter_context((root / "stdout").open(mode)) for mode in ("wb", "rb"))
        stdin.write(command.stdin.encode())
        stdin.seek(0)

        def placed(value: Argument) -> str:
            if isinstance(value, tuple):
                return value[0] + placed(value[1])
            return str(root / value) if isinstance(value, Path) else value

        process = start_detached(
            [program, *map(placed, command.args)],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env={**env, **{name: placed(value) for name, value in command.env.items()}, **places},
        )
        stack.callback(_end, process)
        assert guard.stdin
        guard.stdin.write(b"%d" % process.pid)
        unfinished = b""
        while process.poll() is None:
            await asyncio.sleep(POLL_SECONDS)
            if _size(stdout) + _size(stderr) > MAX_OUTPUT_BYTES:
                raise OSError(f"it wrote more than {MAX_OUTPUT_BYTES // 2**20} MB")
            lines, _, unfinished = (unfinished + printed.read()).rpartition(b"\n")
            running(lines.decode(errors="replace"))
        log = ""
        if command.log and (root / command.log).exists():
            log = _text(stack.enter_context((root / command.log).open("rb")))
        return Output(process.returncode, _text(printed), _text(stderr), log)


def _start_watchdog(root: Path) -> "subprocess.Popen[bytes]":
    return start_detached(
        [sys.executable, "-P", watchdog.__file__, root],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _place(path: Path, content: str | Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_bytes(content.encode())
    elif sys.platform == "win32":  # There, a link needs a privilege.
        shutil.copyfile(content, path)
    else:
        path.symlink_to(content)


def _end(process: "subprocess.Popen[bytes]") -> None:
    watchdog.kill_tree(process.pid, running=process.poll() is None)
    with suppress(subprocess.TimeoutExpired):
        process.wait(2)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode("utf-8-sig", "replace")
