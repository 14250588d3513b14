"""Tells whether a process of the sandbox is still there."""

from contextlib import suppress
from pathlib import Path


def is_running(command):
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if process.read_bytes().split(b"\0")[:-1] == command.encode().split():
                return True
    return False
