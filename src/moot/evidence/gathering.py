"""From what the user named to the evidence that the seats see."""

# os.path answers for any path, where pathlib raises on an overlong name or an unknown ~user.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from moot.evidence.folders import walk
from moot.evidence.formats import extract
from moot.evidence.items import (
    MAX_FILE_BYTES,
    SECRET,
    Item,
    Meter,
    from_bytes,
    from_tree,
    shown,
    size_of,
    too_large,
)
from moot.evidence.packing import pack
from moot.evidence.secrets import is_secret_file
from moot.records.errors import UsageError
from moot.records.evidence import Evidence, Receipt

STDIN = "stdin"


def gather(
    *,
    files: Sequence[str | Path] = (),
    diff: bool = False,
    base: str | None = None,
    uploads: Sequence[tuple[str, bytes]] = (),
    allow_secrets: bool = False,
    within: Sequence[Path] | None = None,
    cwd: Path | None = None,
) -> Evidence:
    """Blocks while it reads. `base` implies `diff`.

    `within`, when given, is the only folders that files and diffs may come from, and stdin is refused.
    """
    cwd = (cwd or Path.cwd()).resolve()
    meter = Meter()
    items: list[Item] = []
    if diff or base is not None:
        items += _diff(cwd, base, within, meter, allow_secrets)
    plain = list(_files(files, cwd, within, meter, allow_secrets))
    for name, data in uploads:
        meter.add(len(data))
        called = shown(name.replace("\\", "/")).strip() or "upload"
        plain.append(from_bytes(called, data, allow_secrets=allow_secrets, named=True))
    return pack([*items, *_distinctly_named(plain)], allow_secrets)


def read_text(path: str | Path, *, within: Sequence[Path] | None = None, allow_secrets: bool = False) -> str:
    """The whole text of one file, or of stdin for "-". Nothing is masked or cut; `within` is as in gather."""
    name = STDIN if path == "-" else shown(str(path))
    if path == "-" and within is not None:
        raise _outside(name, within)
    real = None if path == "-" else _allowed(path, Path.cwd(), within)
    if real and not allow_secrets and (is_secret_file(name) or is_secret_file(real.as_posix())):
        raise UsageError(f"{name} is {SECRET}. Name another file.")
    data = _read(real, name) if real else _stdin()
    return extract(data, name, as_source=True).text


def changed_files(receipts: Iterable[Receipt]) -> list[str]:
    """The names of the files that the seats saw and that have since been changed or removed."""
    seen = (receipt for receipt in receipts if receipt.state != "withheld" and receipt.sha256)
    stale = (receipt for receipt in seen if receipt.path and _digest(Path(receipt.path)) != receipt.sha256)
    return list(dict.fromkeys(receipt.name for receipt in stale))


def _digest(path: Path) -> str | None:
    try:
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        pass
    return None


def _diff(
    cwd: Path, base: str | None, within: Sequence[Path] | None, meter: Meter, allow_secrets: bool
) -> list[Item]:
    from moot.evidence.diffs import diff_items
    from moot.evidence.git import Repository

    _confine(cwd, "The working folder", within)
    if not cwd.is_dir():
        raise UsageError(f"{cwd} is not a folder. Run --diff inside a git repository.")
    repository = Repository(cwd)
    _confine(repository.top, "The top of the repository", within)
    return diff_items(repository, base, meter, allow_secrets)


def _files(
    files: Sequence[str | Path], cwd: Path, within: Sequence[Path] | None, meter: Meter, allow_secrets: bool
) -> Iterator[Item]:
    # Everything is listed and measured before anything is read, so that too much is refused at once.
    listed: dict[Path, tuple[str, bool]] = {}
    for file in files:
        if file == "-":
            if within is not None:
                raise UsageError('"-" (stdin) cannot be read here. Name a file, or pass the text as context.')
            continue
        for path, name, named in _expanded(file, cwd, within):
            if path not in listed:
                meter.add(size_of(path))
            if named or path not in listed:
                listed[path] = name, named
    for path, (name, named) in listed.items():
        if named:
            lasting = path if os.path.isfile(path) else None
            yield from_bytes(name, _read(path, name), allow_secrets=allow_secrets, named=True, path=lasting)
        else:
            yield from_tree(name, path, allow_secrets=allow_secrets)
    if "-" in files:
        yield from_bytes(STDIN, _stdin(), allow_secrets=allow_secrets, named=True)


def _expanded(file: str | Path, cwd: Path, within: Sequence[Path] | None) -> Iterator[tuple[Path, str, bool]]:
    """Each file's real path, its name, and whether the user named it rather than its folder."""
    path = _allowed(file, cwd, within)
    written = Path(os.path.normpath(cwd / os.path.expanduser(file)))
    inside = next((place for place in (written, path) if place.is_relative_to(cwd)), None)
    called = inside.relative_to(cwd) if inside else Path(file)
    if not os.path.isdir(path):
        if within is not None and not os.path.isfile(path):
            raise UsageError(f"{shown(str(file))} is not a file or a folder. Check the path.")
        yield path, shown(called.as_posix()), True
        return
    empty = True
    for found in walk(path):
        empty = False
        yield found, shown((called / found.relative_to(path)).as_posix()), False
    if empty:
        raise UsageError(f"{shown(str(file))} holds no files, or .gitignore hides them all. Name the files.")


def _allowed(file: str | Path, cwd: Path, within: Sequence[Path] | None) -> Path:
    if within is not None and on_another_machine(cwd / os.path.expanduser(file), [cwd, *within]):
        raise _outside(shown(str(file)), within)
    path = _resolved(file, cwd)
    _confine(path, shown(str(file)), within)
    return path


def _resolved(file: str | Path, cwd: Path) -> Path:
    if not str(file).strip() or "\0" in str(file):
        raise UsageError(f"{str(file)!r} is not a file name. Name a file or a folder.")
    path = cwd / os.path.expanduser(file)
    real = Path(os.path.realpath(path))
    # A shell's <(command) is a link to a pipe, which has no real path.
    return path if os.path.exists(path) and not os.path.exists(real) else real


def _confine(path: Path, name: str, within: Sequence[Path] | None) -> None:
    if within is not None and not any(path.is_relative_to(folder.resolve()) for folder in within):
        raise _outside(name, within)


def _outside(name: str, within: Sequence[Path]) -> UsageError:
    allowed = ", ".join(map(str, within)) or "none"
    return UsageError(
        f"{name} is outside the folders that may be read ({allowed}). "
        "Give its text instead, or a path inside them."
    )


def on_another_machine(path: PurePath, known: Sequence[PurePath]) -> bool:
    """Told from the name alone: merely resolving a Windows share's path signs in to its host."""
    return path.drive.startswith("\\") and all(path.drive.lower() != each.drive.lower() for each in known)


def _read(path: Path, name: str) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(name)
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large(name)
    return data


def _stdin() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError('"-" reads stdin, but nothing is piped in. Pipe the text, or name a file.')
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise too_large(STDIN)
    return data


def _distinctly_named(items: Iterable[Item]) -> Iterator[Item]:
    taken = set()
    for item in items:
        name, copy = item.name, 1
        while name in taken:
            copy += 1
            name = f"{item.name} ({copy})"
        taken.add(name)
        yield replace(item, name=name)
