"""One diff for each changed file.

Both versions are turned into text and masked whole before they are compared. So a Word or UTF-16 file has
a readable diff, and a hunk from the middle of a private key is masked although its header is out of sight.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from moot.evidence.attributes import Attributes, attributes_in
from moot.evidence.changes import (
    ABSENT,
    LINK,
    SUBMODULE,
    Change,
    as_staged,
    staged_changes,
    starting_point,
    working_changes,
)
from moot.evidence.generated import is_generated
from moot.evidence.git import Repository
from moot.evidence.hunks import hunks
from moot.evidence.items import EXCLUDED, SECRET, Item, shown
from moot.evidence.paths import confine
from moot.evidence.request import Request
from moot.evidence.secrets import MASK, is_secret_file, mask_versions
from moot.evidence.versions import VersionReader, Versions
from moot.records.errors import UsageError

_NEW = {LINK: "new symbolic link", SUBMODULE: "new submodule"}


def diff_items(request: Request, staged: bool) -> list[Item]:
    """In order of name."""
    repository = _repository(request)
    start = starting_point(repository, request.base)
    listed = (staged_changes if staged else working_changes)(repository, start)
    changes, excluded = _partitioned(listed, repository.top, request)
    items = [Item(shown(change.name), kind="diff", withheld=EXCLUDED) for change in excluded]
    new_files = sum(change.old_mode == ABSENT for change in changes)
    request.meter.add(0, files=new_files)  # The others may yet turn out to be unchanged.
    if changes:
        names = list(dict.fromkeys(name for change in changes for name in (change.name, change.old_name)))
        base = repository.commit(request.base) if request.base else repository.head
        attributes = attributes_in(repository, names, base, earlier=[start])
        changes = _with_filtered_blobs(changes, attributes, repository)
        request.meter.add(0, files=len(changes) - new_files)
        items += _compared(changes, attributes, repository, request)
    return sorted(items, key=lambda item: item.name)


def _repository(request: Request) -> Repository:
    confine(request.cwd, "The working folder", request.within)
    if not request.cwd.is_dir():
        raise UsageError(f"{request.cwd} is not a folder. Run moot inside a git repository.")
    repository = Repository(request.cwd, from_hook=True)
    cure = f"A diff covers all of {repository.top}. Start the server there, or list it in `allow_folders`."
    confine(repository.top, "The top of the repository", request.within, cure)
    return repository


def _partitioned(changes: Sequence[Change], top: Path, request: Request) -> tuple[list[Change], list[Change]]:
    """Those to show and those excluded. A move into or out of what is excluded is one of each."""

    def is_excluded(name: str, mode: str) -> bool:
        if not request.exclusions:
            return False
        slash = "/" if mode == SUBMODULE or (os.path.isdir(top / name) and mode not in (ABSENT, LINK)) else ""  # noqa: PTH112
        from_here = os.path.relpath(top / name, request.cwd).replace(os.sep, "/")
        return request.exclusions.covers(shown(name) + slash, shown(from_here) + slash)

    parts: tuple[list[Change], list[Change]] = [], []
    for change in changes:
        now = is_excluded(change.name, change.mode)
        if change.old_name != change.name and is_excluded(change.old_name, change.old_mode) != now:
            deletion, change = change.split()
            parts[not now].append(deletion)
        parts[now].append(change)
    return parts


def _with_filtered_blobs(
    changes: Sequence[Change], attributes: Mapping[str, Attributes], repository: Repository
) -> list[Change]:
    """With filters off, git takes a filtered file for edited unless its times prove otherwise."""
    unsure = {each.name for each in changes if attributes[each.name].filter and each.mode != ABSENT}
    blobs = as_staged(repository, unsure - {each.name for each in changes if each.blob})
    known = (replace(each, blob=blobs.get(each.name, each.blob)) for each in changes)
    return [each for each in known if each.name not in blobs or each.blob != each.old_blob or _moved(each)]


def _moved(change: Change) -> bool:
    """Whether its name or its mode is new."""
    return (change.name, change.mode) != (change.old_name, change.old_mode)


def _compared(
    changes: Sequence[Change], attributes: Mapping[str, Attributes], repository: Repository, request: Request
) -> list[Item]:
    def is_secret(name: str) -> bool:
        return attributes[name].encrypted or is_secret_file(f"{repository.top.as_posix()}/{name}")

    items, readable = [], []
    for change in changes:
        if not request.allow_secrets and any(map(is_secret, {change.name, change.old_name})):
            items.append(Item(shown(change.name), withheld=SECRET, path=repository.top / change.name))
        else:
            readable.append(change)
    reader, pairs = VersionReader(repository, readable, request.meter), []
    for change in readable:
        versions = reader.read(change, attributes[change.name])
        if attributes[change.name].filter and versions.same_bytes and not (change.blob or _moved(change)):
            continue  # It was only touched.
        versions = _comparable(_with_role(versions, attributes))
        if versions.new.withheld:
            items.append(versions.new)
        else:
            pairs.append(versions)
    texts = [(each.old.text, each.new.text) for each in pairs]
    bodies = hunks(texts if request.allow_secrets else [mask_versions(*pair) for pair in texts])
    items += [_as_diff(versions, body) for versions, body in zip(pairs, bodies, strict=True)]
    return [replace(item, kind="diff") for item in items]


def _with_role(versions: Versions, attributes: Mapping[str, Attributes]) -> Versions:
    """Generated only if both versions are, so that source cannot become so by being moved or minified."""
    change = versions.change
    sides = (change.old_name, change.old_mode, versions.old), (change.name, change.mode, versions.new)
    if all(
        is_generated(name, of.text, attributes[name].generated) for name, mode, of in sides if mode != ABSENT
    ):
        return replace(versions, new=replace(versions.new, role="generated"))
    return versions


def _comparable(versions: Versions) -> Versions:
    """Where only one version has text, that is still shown; where neither has, the file is withheld."""
    old, new = versions.old, versions.new
    if new.withheld and (new.withheld.cure or not old.text):
        return versions
    if old.withheld and versions.change.mode == ABSENT:
        return replace(versions, new=new.without(old.withheld))
    if new.withheld:
        new = replace(new, withheld=None, text=f"[{new.withheld.reason}]\n")
    if old.withheld:
        lost = replace(old.withheld, reason=f"its earlier version: {old.withheld.reason}")
        new = replace(new, gap=new.gap or (lost if lost.cure else None))
        old = replace(old, text=f"[{old.withheld.reason}]\n")
    return replace(versions, old=old, new=replace(new, gap=new.gap or old.gap))


def _as_diff(versions: Versions, body: str) -> Item:
    change, old, new = versions.change, versions.old, versions.new
    header = [f"diff --git a/{old.name} b/{new.name}"]
    if change.old_mode == ABSENT:
        header.append(_NEW.get(change.mode, "new file" if body else "new file, empty"))
    elif change.mode == ABSENT:
        header.append("deleted file")
    elif change.mode != change.old_mode:
        header += [f"old mode {change.old_mode}", f"new mode {change.mode}"]
    elif change.mode == LINK:
        header.append("symbolic link")
    if change.name != change.old_name:
        header += [f"rename from {old.name}", f"rename to {new.name}"]
    if change.untracked and change.old_mode != ABSENT:
        header.append("git no longer tracks it")
    if versions.new_line_ends:
        header.append(f"its line ends changed to {versions.new_line_ends}")
    if body:
        header.append("--- /dev/null" if change.old_mode == ABSENT else f"--- a/{old.name}")
        header.append("+++ /dev/null" if change.mode == ABSENT else f"+++ b/{new.name}")
    elif old.text != new.text:
        header.append("only a masked secret changed")
    elif len(header) == 1 and not new.gap:
        header.append(
            "its text is the same: only the encoding, line ends, layout or what is not text changed"
        )
    mark = MASK.removesuffix("]")  # As in [masked-2].
    written = {*old.text.split("\n"), *new.text.split("\n")} if mark in body else set()
    masked = sum(mark in row and row[1:] not in written for row in body.split("\n"))
    undone = f"{new.name}: the change that git has is shown; the working tree no longer has it."
    text = "\n".join([*header, body])
    return replace(new, text=text, masked=masked, warning=undone if change.undone else None)
