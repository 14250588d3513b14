"""Adds a panel to `config.toml`. tomlkit keeps the comments and layout of all that is there."""

# os.path answers for any path, where pathlib raises on a folder that is private.
# ruff: noqa: PTH110, PTH113

import os
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from moot.records.errors import UsageError
from moot.settings.config import Config, parse_config
from moot.support.decoding import decode_text
from moot.support.encoding import encode_like
from moot.support.files import cannot_read, write_file

_CURE = "Make it writable, or set MOOT_HOME to another folder."
_HEADER = re.compile(r"(?:[ \t]*#.*\n)+[ \t]*\n")
"""Opening comments that a blank line sets apart, and so are about the whole file."""


def check_editable(path: Path) -> None:
    """For use before any check is paid for."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    if nearest == path and not os.path.isfile(path):
        cause = "it is a folder, or a broken link"
    elif nearest != path and not nearest.is_dir():
        cause = f"{nearest} is not a folder"
    elif not os.access(nearest, os.W_OK):
        cause = f"{'it' if nearest == path else nearest} is read-only"
    else:
        return
    raise UsageError(f"Cannot write to {path}: {cause}. {_CURE}")


def default_panel(config: Config) -> list[str]:
    """With named panels spelled out. Empty where the config has none."""
    asked = [config.panel] if isinstance(config.panel, str) else config.panel or []
    return [spec for name in asked if name for spec in config.panels.get(name, [name])]


class ConfigEdit:
    """The file as it is now, which may not be as it was when the command began."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._original = path.read_bytes() if os.path.exists(path) else b""
        except OSError as error:
            raise cannot_read(path, error) from None
        self._text = self._first_text = decode_text(self._original, str(path))
        self.config = parse_config(self._text, path)

    def add_free_seat(self, wanted_name: str, spec: str, reserved: Collection[str]) -> str:
        """Returns its name, which is none of `reserved`."""
        name = self._unused(re.sub(r"[^A-Za-z0-9_-]+", "-", wanted_name).strip("-") or "seat", reserved)
        self._add("seats", name, {"model": spec, "input_price": 0, "output_price": 0})
        return name

    def add_panel(self, wanted_name: str, specs: Sequence[str]) -> str:
        """Returns its name: that of a panel with these very seats, if there is one."""
        if same := [name for name, panel in self.config.panels.items() if sorted(panel) == sorted(specs)]:
            return same[0]
        self._add("panels", name := self._unused(wanted_name), list(specs))
        return name

    def keep_default_as(self, wanted_name: str) -> str:
        """Copies the default panel, with the comments in its list, to a named one. Returns the name."""
        written, specs = tomlkit.parse(self._text).item("panel"), default_panel(self.config)
        if not (isinstance(written, Array) and "#" in written.as_string() and written == specs):
            return self.add_panel(wanted_name, specs)
        self._add("panels", name := self._unused(wanted_name), written)
        return name

    def set_default(self, specs: Sequence[str]) -> None:
        expected = tomllib.loads(self._text) | {"panel": list(specs)}
        if self.config.panel is not None:
            document = tomlkit.parse(self._text)
            document["panel"] = list(specs)
            self._accept(tomlkit.dumps(document), expected)
            return
        # tomlkit would put the key between the first table and the comment above that table.
        at = header.end() if (header := _HEADER.match(self._text)) else 0
        line, rest = tomlkit.dumps({"panel": list(specs)}), self._text[at:]
        self._accept(self._text[:at] + line + "\n" * bool(rest) + rest, expected)

    def save(self) -> None:
        if self._text == self._first_text:
            return
        data, lacking = encode_like(self._text, self._original)
        if lacking:
            raise UsageError(f"The encoding of {self._path} has no {lacking!r}. Save it as UTF-8 first.")
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot make {self._path.parent}: {error.strerror}. {_CURE}") from None
        write_file(self._path, data, _CURE)

    def _unused(self, name: str, reserved: Collection[str] = ()) -> str:
        config = self.config
        in_use = [spec for panel in (default_panel(config), *config.panels.values()) for spec in panel]
        taken = {*config.seats, *config.panels, *in_use, *reserved}
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(each for each in names if each not in taken)

    def _add(self, table: str, name: str, value: Any) -> None:
        """Under the table's heading or at the end, where it parts no comment from its subject."""
        text, expected = self._text + "\n" * (self._text[-1:] not in ("", "\n")), tomllib.loads(self._text)
        expected.setdefault(table, {})[name] = value
        document, is_table = tomlkit.parse(text), isinstance(value, Mapping)
        if table not in document or (is_table and not isinstance(document[table], InlineTable)):
            text += "\n" * bool(text) + tomlkit.dumps({table: {name: value}})
        elif heading := re.search(rf"^[ \t]*\[{table}\].*\n", text, re.MULTILINE):
            text = text[: heading.end()] + tomlkit.dumps({name: value}) + text[heading.end() :]
        else:
            document[table][name] = value
            text = tomlkit.dumps(document)
        self._accept(text, expected)

    def _accept(self, text: str, expected: Mapping[str, Any]) -> None:
        """Only if it means what it was meant to."""
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(text) == expected:
                self._text, self.config = text, parse_config(text, self._path)
                return
        raise UsageError(
            f"{self._path} is laid out in a way that moot cannot add to, and is left as it was. "
            "Add the panel by hand, as in docs/configuration.md."
        )
