"""A shell script, as models put one into JSON."""

import re

from moot.judging.reading.values import Fields, Unreadable, items_of, plain
from moot.records.scripts import MAX_SCRIPT_CHARS
from moot.records.text import storable

_FENCED = re.compile(r"(?s)(`{3,})(?:bash|sh|shell)?[ \t]*\n(.*)\n\1")


def script_of(value: object, owner: str) -> str | None:
    """A string, fenced or not, a list of its lines, or an object with a "script"."""
    if isinstance(value, dict) and (fields := Fields(value)).has("script", "run", "command"):
        value = fields.get("script", "run", "command")
    lines = items_of(value or None)
    if not all(isinstance(line, str) for line in lines):
        raise Unreadable(f"the script of {owner} must be one string")
    script = storable("\n".join(map(str, lines))).replace("\r\n", "\n").strip()
    if fenced := _FENCED.fullmatch(script):
        script = fenced[2]
    return None if plain(script[:20]) in ("", "none", "null", "n/a") else script


def proof_of(value: object, owner: str) -> str | None:
    script = script_of(value, owner)
    if script and len(script) > MAX_SCRIPT_CHARS:
        raise Unreadable(f"the proof of {owner} has over {MAX_SCRIPT_CHARS:,} characters; shorten it")
    return script
