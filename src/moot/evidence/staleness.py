"""Whether what the seats saw is still what is there."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from moot.evidence import git
from moot.evidence.items import MAX_FILE_BYTES
from moot.evidence.reading import link_target, read_content
from moot.records.errors import UsageError
from moot.records.evidence import Receipt


def changed_files(receipts: Iterable[Receipt]) -> list[str]:
    """The names of the files that the seats saw and that have since been changed or removed.

    Text that was read from git is unchanged for as long as the index or the working tree holds it.
    """
    seen = (
        (each, Path(each.path)) for each in receipts if each.state != "withheld" and each.sha256 and each.path
    )
    differing = [(receipt, path) for receipt, path in seen if not _on_disk(receipt, path)]
    staged = _staged_digests([path for receipt, path in differing if receipt.origin == "index"])
    stale = (each for each, path in differing if each.origin != "index" or staged.get(path) != each.sha256)
    return list(dict.fromkeys(receipt.name for receipt in stale))


def _on_disk(receipt: Receipt, path: Path) -> bool:
    with suppress(OSError):
        if receipt.link and os.path.realpath(receipt.link) != os.path.realpath(path):
            return False
        if path.is_symlink():
            return receipt.origin != "file" and link_target(path).digest == receipt.sha256
        return receipt.origin != "link" and path.is_file() and read_content(path).digest == receipt.sha256
    return False


def _staged_digests(paths: Sequence[Path]) -> dict[Path, str]:
    grouped: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if top := git.repository_top(path.parent):
            grouped[top][f":0:{path.relative_to(top).as_posix()}"] = path
    digests: dict[Path, str] = {}
    for top, named in grouped.items():
        with suppress(UsageError):  # What git cannot vouch for counts as changed.
            blobs = git.Repository(top, from_hook=True).read(named, MAX_FILE_BYTES)
            digests |= {named[name]: sha256(data).hexdigest() for name, data in blobs.items()}
    return digests
