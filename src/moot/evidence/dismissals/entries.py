"""Reads the file of dismissals, and adds to it."""

# os.path answers for any path, where pathlib raises on a folder that is private.
# ruff: noqa: PTH113

import json
import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from moot.evidence.git import Repository
from moot.evidence.reading import read_content
from moot.judging.excerpts import bare
from moot.records.dismissals import DISMISSALS_FILE
from moot.records.errors import UsageError
from moot.records.text import storable
from moot.support.decoding import decode_text
from moot.support.encoding import encode_like
from moot.support.files import cannot_read, write_file

MAX_BYTES = 2_000_000
_HEADER = """\
# Findings of `moot review` that a person has dismissed. Each holds until the code that it quotes changes.
# Delete an entry to bring its finding back. `moot dismiss` adds to this file, and keeps your comments.
"""
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_TOO_LARGE = f"{DISMISSALS_FILE} is over the limit of {MAX_BYTES // 10**6} MB. Delete its oldest entries."


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A `[[dismissed]]` table. It is tied to its code by one of `code`, `removed` and `digest`."""

    file: str = ""
    files: tuple[str, ...] = ()
    """In place of `file`, where the objection named none: all that were reviewed."""
    line: int = field(default=0, compare=False)
    """Where the code was then."""
    code: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    """Lines that the change takes out."""
    objection: str = ""
    why: str = ""
    digest: str = ""
    """Of the whole of the file or files."""
    around: str = ""
    """How many lines on each side of the code tell it from its copies, and their digest."""
    repeated: bool = False
    """The code had copies in its file."""
    masked: str = ""
    """A checksum of code that holds a secret."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.files or (self.file,)


_DEFAULTS = asdict(Entry())
_KINDS = {str: "text", int: "a number", bool: "true or false", tuple: "text, or a list of lines"}


def on_disk(top: Path) -> bytes:
    """Empty if there is no such file."""
    path = top / DISMISSALS_FILE
    if link := next(filter(os.path.islink, (path.parent, path)), None):
        raise UsageError(f"{link} is a symbolic link, which moot does not follow. Put the real thing there.")
    if not os.path.lexists(path):
        return b""
    if not os.path.isfile(path):
        raise UsageError(f"{path} is not a file. Move it away.")
    try:
        content = read_content(path)
    except OSError as error:
        raise cannot_read(path, error) from None
    if not content.whole or len(content.data) > MAX_BYTES:
        raise UsageError(_TOO_LARGE)
    return content.data


def in_git(repository: Repository, revision: str) -> bytes:
    """As a commit has it, or with `:0` the index. Empty if it has none."""
    sizes = repository.sizes([f"{revision}:{DISMISSALS_FILE}"]) if revision else {}
    if sum(sizes.values()) > MAX_BYTES:
        raise UsageError(_TOO_LARGE)
    return b"".join(repository.contents(sizes).values())


def entries_in(data: bytes) -> list[Entry]:
    text = decode_text(data, DISMISSALS_FILE)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if conflict := _CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            raise UsageError(
                f"{DISMISSALS_FILE} has a merge conflict at line {line}. Keep the entries of both sides, "
                "each whole and under a [[dismissed]] of its own."
            ) from None
        raise UsageError(
            f"{DISMISSALS_FILE} is not valid TOML: {error}. Mend that line; each entry needs a "
            "[[dismissed]] of its own."
        ) from None
    tables = document.pop("dismissed", [])
    if document or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        stray = next(iter(document), "dismissed")
        raise UsageError(f"{DISMISSALS_FILE}: {stray!r} is no entry. Begin each with a line [[dismissed]].")
    return [_entry(table, f"{DISMISSALS_FILE}, entry {number}") for number, table in enumerate(tables, 1)]


def _entry(table: dict[str, Any], where: str) -> Entry:
    entry = Entry(**{key: _value(key, value, where) for key, value in table.items()})
    tied = entry.digest or (not entry.files and (entry.code or entry.removed))
    needed = {"file": entry.paths[0], "objection": entry.objection, "why": entry.why, "code": tied}
    if lacking := [key for key, value in needed.items() if not value]:
        raise UsageError(f"{where} has no `{lacking[0]}`. Add it, or delete the entry.")
    if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, entry.paths)):
        raise UsageError(f"{where} names a file outside the repository. Give its path from the top.")
    return entry


def _value(key: str, value: Any, where: str) -> Any:
    if key not in _DEFAULTS:
        raise UsageError(f"{where} has the unknown key {key!r}. Correct it, or make it a # comment.")
    kind = type(_DEFAULTS[key])
    if kind is tuple and isinstance(value, str):
        value = value.split("\n")
    if kind is tuple and isinstance(value, list) and all(isinstance(each, str) for each in value):
        return tuple(bare(list(map(storable, value))))
    if type(value) is not kind:
        raise UsageError(f"{where}: `{key}` must be {_KINDS[kind]}. Mend it, or delete the entry.")
    if key == "file":
        value = value.replace("\\", "/").removeprefix("./")
    return storable(value).strip() if kind is str else value


def add(top: Path, original: bytes, entries: Sequence[Entry]) -> None:
    """At the end, so that all that is there keeps its bytes."""
    text = decode_text(original, DISMISSALS_FILE) or _HEADER
    text = "\n".join([text.removesuffix("\n") + "\n", *map(_table, entries)])
    data = encode_like(text, original)[0]
    if len(data) > MAX_BYTES:
        raise UsageError(_TOO_LARGE)
    try:
        entries_in(data)
    except UsageError:
        raise UsageError(
            f"{DISMISSALS_FILE} is laid out in a way that moot cannot add to. Write each entry under a line "
            "[[dismissed]]."
        ) from None
    path = top / DISMISSALS_FILE
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {path.parent}: {error.strerror}. Make it.") from None
    write_file(path, data, "Make it writable.")


def _table(entry: Entry) -> str:
    pairs = ((key, getattr(entry, key)) for key in _DEFAULTS)
    return "[[dismissed]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in pairs if value)


def _toml(value: object) -> str:
    """JSON's values are TOML's too. tomlkit writes ESC as `\\e`, which Python's own reader refuses."""
    if not isinstance(value, tuple):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    lines = [_toml(each) for each in value]
    return "[\n" + "".join(f"  {line},\n" for line in lines) + "]" if lines[1:] else f"[{lines[0]}]"
