"""One diff for each changed file.

Both versions are decoded and masked whole before they are compared. So a UTF-16 file has a readable diff,
and a hunk from the middle of a private key is masked although its header is out of sight.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from moot.evidence import items
from moot.evidence.git import ABSENT, LINK, SUBMODULE, Change, Repository, hunks
from moot.evidence.items import Item, Meter, shown
from moot.evidence.secrets import MASK, mask_secrets


def diff_items(repository: Repository, base: str | None, meter: Meter, allow_secrets: bool) -> list[Item]:
    changes = repository.changes(base)
    if not changes:
        return []
    for change in changes:
        meter.add(items.size_of(repository.top / change.name))
    files = [change for change in changes if SUBMODULE not in (change.mode, change.old_mode)]
    sizes = repository.sizes([blob for file in files for blob in (file.old_blob, file.staged_blob) if blob])
    for size in sizes.values():
        meter.add(size, files=0)
    blobs = repository.contents({blob: size for blob, size in sizes.items() if size <= items.MAX_FILE_BYTES})

    versions = [_versions(change, repository.top, blobs, allow_secrets) for change in changes]
    texts = [("", "") if new.withheld else (old, new.text) for old, new in versions]
    if not allow_secrets:
        texts = [(mask_secrets(old)[0], mask_secrets(new)[0]) for old, new in texts]
    return [
        new if new.withheld else _as_diff(change, old, new, body)
        for change, (old, new), body in zip(changes, versions, hunks(texts), strict=True)
    ]


def _versions(change: Change, top: Path, blobs: Mapping[str, bytes], allow_secrets: bool) -> tuple[str, Item]:
    """The old text and the new file, which is withheld if either version must be."""
    name, path = shown(change.name), top / change.name
    if SUBMODULE in (change.mode, change.old_mode):
        return "", Item(name, withheld="a submodule or nested repository")

    def stored(blob: str, called: str) -> Item:
        if blob not in blobs:
            return items.left_out_for_size(called, None)
        return items.from_bytes(called, blobs[blob], allow_secrets=allow_secrets, named=False)

    if change.mode == ABSENT:
        new = Item(name, path=path)
    elif change.staged_blob:
        warning = f"{name}: the staged change is shown; the working tree no longer has it."
        new = replace(stored(change.staged_blob, name), sha256=None, warning=warning)
    elif change.mode == LINK:
        new = Item(name, text=shown(str(path.readlink())))
    else:
        new = items.from_tree(name, path, allow_secrets=allow_secrets)
    old = stored(change.old_blob, shown(change.old_name)) if change.old_blob else Item(name)
    for version in (new, old):
        if version.withheld not in (None, items.EMPTY):
            return "", replace(new, text="", withheld=version.withheld, for_size=version.for_size)
    return old.text, replace(new, withheld=None)


def _as_diff(change: Change, old: str, new: Item, body: str) -> Item:
    old_name = shown(change.old_name)
    header = [f"diff --git a/{old_name} b/{new.name}"]
    if change.old_mode == ABSENT:
        header.append("new symbolic link" if change.mode == LINK else "new file")
    elif change.mode == ABSENT:
        header.append("deleted file")
    elif change.mode != change.old_mode:
        header += [f"old mode {change.old_mode}", f"new mode {change.mode}"]
    if change.name != change.old_name:
        header += [f"rename from {old_name}", f"rename to {new.name}"]
    if body:
        header.append("--- /dev/null" if change.old_mode == ABSENT else f"--- a/{old_name}")
        header.append("+++ /dev/null" if change.mode == ABSENT else f"+++ b/{new.name}")
    elif old != new.text:
        header.append("only a masked secret changed")
    elif len(header) == 1:
        header.append("only the encoding, line ends or layout changed")
    written = {*old.split("\n"), *new.text.split("\n")} if MASK in body else set()
    masked = sum(MASK in row and row[1:] not in written for row in body.split("\n"))
    return replace(new, kind="diff", text="\n".join([*header, body]), masked=masked)
