"""The files that commands write."""

# os.path answers for any path, where pathlib raises on an overlong name or a folder that is private.
# ruff: noqa: PTH112, PTH113

import os
from contextlib import suppress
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
    data = text.encode(errors="replace")
    try:
        if not _replaced(path, data):
            path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}. {cure}") from None


def _replaced(path: Path, data: bytes) -> bool:
    """Swaps an existing file for a whole new one, so that a full disk cannot cost the user the old text.

    False where a swap is impossible or would show: a new file, a pipe, a hard link, another's file or folder.
    """
    from tempfile import TemporaryDirectory

    real = Path(os.path.realpath(path))
    if not (os.path.isfile(real) and os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)):
        return False
    old = real.stat()
    if old.st_nlink > 1 or _is_standard_output(old):
        return False
    with TemporaryDirectory(prefix=".moot-", dir=real.parent) as folder:
        new = Path(folder, real.name)
        new.write_bytes(data)
        if (new.stat().st_uid, new.stat().st_gid) != (old.st_uid, old.st_gid):
            return False
        new.chmod(old.st_mode)
        try:
            new.replace(real)
        except OSError:  # A file mounted into a container, or one that is open on Windows.
            return False
    return True


def _is_standard_output(file: os.stat_result) -> bool:
    """As /dev/stdout is, once a shell has redirected it."""
    with suppress(OSError):
        return os.path.samestat(file, os.fstat(1))
    return False
