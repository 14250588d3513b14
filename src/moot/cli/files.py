"""The files that commands write."""

# os.path answers for any path, where pathlib raises on an overlong name or a folder that is private.
# ruff: noqa: PTH112

import os
from pathlib import Path

from moot.records.errors import UsageError


def check_writable(path: Path, flag: str) -> None:
    """For use before any work is paid for. It leaves the file as it is."""
    try:
        if not os.path.lexists(path):
            path.touch(exist_ok=False)  # Only trying tells a bad name, or Windows' permissions.
            path.unlink()
            return
        if os.path.isdir(path):
            cause = "it is a folder"
        elif not os.access(path, os.W_OK):
            cause = "it is read-only, or a broken link"
        else:
            return
    except OSError as error:
        cause = str(error.strerror)
    raise UsageError(f"Cannot write to {path}: {cause}. Give {flag} a file in a writable folder that exists.")


def write_file(path: Path, text: str, cure: str) -> None:
    """UTF-8 with LF line ends on every system."""
    try:
        path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}. {cure}") from None
