"""A shell script, as models put one into JSON."""

import re

from moot.judging.reading.values import Fields, Unreadable, items_of
from moot.records.scripts import MAX_SCRIPT_CHARS
from moot.records.text import storable

_KEYS = ("script", "run", "command", "bash", "sh", "code")
# A fence further down may be a script's own data.
_FENCED = re.compile(r"(?s)(?:[\w ,]+:\s+)?(`{3,})(\w*)[ \t]*\n(.*?)\n?\1(?:\n[^`]*)?")
_INLINE = re.compile(r"`([^`]+)`")
_PYTHON = re.compile(r"import [\w.]+ *(?:$|[,;]|as )|from [\w.]+ import ", re.MULTILINE)
_NO_SCRIPT = re.compile(r"(?i)(?:none|null|n/a|<[a-z ]+>)(?:\Z|[:;,.](?: |\Z)| [-–—(])")
_INTERPRETERS = {
    "python": "python3",
    "python3": "python3",
    "py": "python3",
    "js": "node",
    "javascript": "node",
}


def script_of(value: object, owner: str) -> str | None:
    """A string, fenced or not, a list of its lines, or an object with a "script"."""
    if isinstance(value, dict) and (fields := Fields(value)).has(*_KEYS):
        value = fields.get(*_KEYS)
    lines = items_of(value or None)
    if not all(isinstance(line, str) for line in lines):
        raise Unreadable(f"the script of {owner} must be one string")
    if lines[:1] in (["bash"], ["sh"]) and lines[1:2] in (["-c"], ["-lc"]):
        lines = lines[2:]
    script = storable("\n".join(map(str, lines))).replace("\r\n", "\n").strip()
    return _as_bash(script) if script and not _NO_SCRIPT.match(script) else None


def _as_bash(script: str) -> str:
    language = ""
    if fenced := _FENCED.fullmatch(script):
        language, script = fenced[2].lower(), fenced[3]
    elif inline := _INLINE.fullmatch(script):
        script = inline[1]
    interpreter = _INTERPRETERS.get("python" if _PYTHON.match(script) else language)
    if interpreter and not script.startswith(("#!", "python", "node")):
        return f"{interpreter} - <<'END_OF_SCRIPT'\n{script}\nEND_OF_SCRIPT"
    return script.removeprefix("$ ")


def proof_of(value: object, owner: str) -> str | None:
    """An objection counts without one, so a mere `true` or an account of a run does not cost the reply."""
    if value is True or (isinstance(value, dict) and not Fields(value).has(*_KEYS)):
        return None
    script = script_of(value, owner)
    if script and len(script) > MAX_SCRIPT_CHARS:
        raise Unreadable(f"the proof of {owner} has over {MAX_SCRIPT_CHARS:,} characters; shorten it")
    return script
