"""The files, folders, uploads and standard input that the user gave, as items."""

# os.path answers for any path, where pathlib raises on an overlong name or an unknown ~user.
# ruff: noqa: PTH111, PTH112, PTH113

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from moot.evidence.attributes import Attributes, attributes_of
from moot.evidence.filters import NOT_FETCHED, is_pointer
from moot.evidence.folders import walk
from moot.evidence.generated import is_generated
from moot.evidence.items import EXCLUDED, MAX_FILE_BYTES, SECRET, Item, Omission, shown
from moot.evidence.paths import allowed
from moot.evidence.reading import EMPTY, Content, content_of, from_content, from_tree, read_content, size_of
from moot.evidence.request import Request
from moot.evidence.secrets import is_secret_file
from moot.records.errors import UsageError
from moot.records.evidence import Role

STDIN = "stdin"

_NOTHING_PIPED = Omission("nothing was piped in", "Check the command before the pipe.")


@dataclass(frozen=True)
class _Listed:
    path: Path
    """With no link in it, but for a link that was met in a folder."""
    name: str
    role: Role
    given: Path
    """The file or folder that the user gave. The closer of two decides the role."""
    link: Path | None
    excluded: bool

    @property
    def named(self) -> bool:
        return self.path == self.given and not os.path.isdir(self.path)


def file_items(files: Sequence[str | Path], reference: Sequence[str | Path], request: Request) -> list[Item]:
    given: list[tuple[str | Path, Role]] = [(file, "subject") for file in files]
    given += [(file, "reference") for file in reference]
    piped = next((role for file, role in given if file == "-"), None)
    if piped and request.within is not None:
        raise UsageError('"-" (stdin) cannot be read here. Name a file, or pass the text as context.')
    # Everything is listed and measured before anything is read, so that too much is refused at once.
    listed: dict[Path, _Listed] = {}
    for file, role in given:
        found = []
        for entry in _expanded(file, role, request) if file != "-" else ():
            if entry.path not in listed and not entry.excluded:
                request.meter.add(size_of(entry.path))
            found.append(entry)
        for entry in sorted(found, key=lambda entry: (entry.path.parts[:-1], entry.path.name)):
            known = listed.setdefault(entry.path, entry)
            if len(entry.given.parts) > len(known.given.parts):
                listed[entry.path] = entry
    paths = [path for path, entry in listed.items() if not entry.excluded]
    attributes = attributes_of(paths, request.base, of_secrets=not request.allow_secrets)
    items = [_item(entry, attributes.get(path, Attributes()), request) for path, entry in listed.items()]
    return [*items, _piped(piped, request)] if piped else items


def upload_item(called: str, data: bytes, request: Request) -> Item:
    name = shown(called.replace("\\", "/")).strip() or "upload"
    if request.exclusions.covers(name):
        return Item(name, withheld=EXCLUDED)
    request.meter.add(len(data))
    if not request.allow_secrets and is_secret_file(name):
        return Item(name, withheld=SECRET)
    item = from_content(name, content_of(data), named=True, to_review=request.to_review)
    return _finished(item, "subject", None)


def read_named(path: Path, name: str) -> Content:
    try:
        return read_content(path, follow=True)
    except OSError as error:
        raise UsageError(
            f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
        ) from None


def read_stdin() -> Content:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError('"-" reads stdin, but nothing is piped in. Pipe the text, or name a file.')
    return content_of(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))


def is_secret(name: str, path: Path, attributes: Attributes) -> bool:
    return attributes.encrypted or is_secret_file(name) or is_secret_file(path.as_posix())


def _expanded(file: str | Path, role: Role, request: Request) -> Iterator[_Listed]:
    cwd, exclusions = request.cwd, request.exclusions
    given = allowed(file, cwd, request.within)
    written = Path(os.path.normpath(cwd / os.path.expanduser(file)))
    linked = written != given and Path(os.path.realpath(written)) == given
    inside = next((place for place in (written, given) if place.is_relative_to(cwd)), None)
    called = inside.relative_to(cwd) if inside else Path(file)

    def listing(path: Path, slash: str = "") -> _Listed:
        below = path.parts[len(given.parts) :]
        name = shown(called.joinpath(*below).as_posix()) + slash
        # Outside the working folder, the folders above what was given are no part of the name to match.
        short = name if inside else shown("/".join([called.name, *below])) + slash
        link = written.joinpath(*below) if linked else None
        return _Listed(path, name, role, given, link, exclusions.covers(short, name))

    def skip(folder: Path) -> bool:
        return not exclusions.lets_back_in and listing(folder, "/").excluded

    if not os.path.isdir(given):
        if request.within is not None and not os.path.isfile(given):
            raise UsageError(f"{shown(str(file))} is not a file or a folder. Check the path.")
        yield listing(given)
        return
    empty = True
    for found in [given] if given != cwd and skip(given) else walk(given, skip):
        empty = False
        yield listing(found, "/" if os.path.isdir(found) and not found.is_symlink() else "")
    if empty:
        raise UsageError(f"{shown(str(file))} holds no files, or .gitignore hides them all. Name the files.")


def _item(entry: _Listed, attributes: Attributes, request: Request) -> Item:
    name, path = entry.name, entry.path
    if entry.excluded:
        return Item(name, withheld=EXCLUDED)
    content = read_named(path, name) if entry.named else None
    if not request.allow_secrets and is_secret(name, path, attributes):
        return Item(name, withheld=SECRET, path=path)
    if content is None:
        item = from_tree(name, path, to_review=request.to_review)
    else:
        item = from_content(name, content, named=True, to_review=request.to_review)
        item = replace(item, path=path if os.path.isfile(path) else None)
    return _finished(replace(item, link=entry.link), entry.role, attributes.generated)


def _piped(role: Role, request: Request) -> Item:
    item = from_content(STDIN, read_stdin(), named=True, to_review=request.to_review)
    return replace(item, role=role, withheld=item.withheld or (None if item.text.strip() else _NOTHING_PIPED))


def _finished(item: Item, role: Role, declared_generated: bool | None) -> Item:
    if is_pointer(item.text):
        item = item.without(NOT_FETCHED)
    if role == "subject" and is_generated(item.name, item.text, declared_generated):
        role = "generated"
    if item.withheld or item.text.strip():
        return replace(item, role=role)
    return replace(item, role=role, text=EMPTY, warning=f"{item.name} is empty." if item.named else None)
