"""Writes a file whole or not at all, and says why one cannot be read or written."""

# os.path answers for any path, where pathlib raises on an overlong name or a folder that is private.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113

import os
from contextlib import suppress
from pathlib import Path

from moot.records.errors import OptionName, UsageError


def check_writable(path: Path, flag: str | OptionName) -> None:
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
    raise UsageError(
        f"Cannot write to {path}: {cause}. Give ", flag, " a file in a writable folder that exists."
    )


def cannot_read(path: Path, error: OSError) -> UsageError:
    return UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.")


def is_same_file(path: Path, other: str | Path | None) -> bool:
    with suppress(OSError, ValueError):
        return other is not None and path.samefile(os.path.expanduser(other))
    return False


def write_file(path: Path, text: str | bytes, cure: str, *, private_as: Path | None = None) -> None:
    """Text is written as UTF-8 with LF line ends on every system. `private_as` lends a new file its mode."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    try:
        if not _swapped_in(path, data, private_as):
            path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}. {cure}") from None


def _swapped_in(path: Path, data: bytes, private_as: Path | None) -> bool:
    """Puts a whole file in place at once, so that a full disk or a crash cannot leave half of one.

    False where a swap is impossible or would show: a pipe, a hard link, another's file or folder.
    """
    from tempfile import TemporaryDirectory

    real, old = Path(os.path.realpath(path)), None
    if os.path.exists(path):
        if not (os.path.isfile(real) and os.access(real, os.W_OK)):
            return False
        old = real.stat()
        if old.st_nlink > 1 or _is_standard_output(old):
            return False
    if not os.access(real.parent, os.W_OK):
        return False
    with TemporaryDirectory(prefix=".moot-", dir=real.parent) as folder:
        new = Path(folder, real.name)
        with new.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            if old and (new.stat().st_uid, new.stat().st_gid) != (old.st_uid, old.st_gid):
                os.chown(new, old.st_uid, old.st_gid)
            if like := old or (private_as and private_as.stat()):
                new.chmod(like.st_mode)
            new.replace(real)
        except OSError:  # Another's file, one mounted into a container, or one that is open on Windows.
            return False
    return True


def _is_standard_output(file: os.stat_result) -> bool:
    """As /dev/stdout is, once a shell has redirected it."""
    with suppress(OSError):
        return os.path.samestat(file, os.fstat(1))
    return False
