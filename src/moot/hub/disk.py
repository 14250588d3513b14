"""Room on the disk for a model, and what to say when it cannot be written."""

import errno
import shutil
from pathlib import Path

from moot.records.errors import Code, SeatError


def require_space(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < size:
        raise OSError(errno.ENOSPC, f"{readable_size(size)} is needed and {readable_size(free)} is free")


def write_failure(what: str, folder: Path, error: OSError) -> SeatError:
    cure = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check that folder"
    return SeatError(
        Code.WRITE_FAILED,
        f"Cannot save {what} in {folder}: {error.strerror}. {cure}, or set HF_HOME to another folder.",
    )


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
