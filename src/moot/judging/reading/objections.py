"""The objections in a reply's JSON. Each is read whole, or the reply is unreadable."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from moot.judging.reading import schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.complaints import says_all_clear
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.scripts import proof_of
from moot.judging.reading.severities import SEVERITY, TAG, severity_of
from moot.judging.reading.tagged import is_harmless, listing_of, says_nothing, tagged
from moot.judging.reading.values import (
    Fields,
    Unreadable,
    decoded,
    items_of,
    line_of,
    plain,
    quote_of,
    text_of,
)
from moot.records.reply import RawObjection
from moot.records.severity import SEVERITIES, Severity, at_least

MAX_OBJECTIONS = 100

_TEXT = ("text", "objection", "issue", "problem", "description", "message", "comment", "reason", "body")
_TARGET = ("against", "target", "file", "path")
_SEVERITY = ("severity", "priority", "level")
_FIX = ("fix", "remedy", "suggestion", "suggestedfix", "recommendation")
_NOT_TEXT = (
    *_TARGET,
    *_SEVERITY,
    *_FIX,
    "quote",
    "line",
    "title",
    "proof",
    "rule",
    "preexisting",
    "id",
    "confidence",
    "category",
    "type",
)
_TAGGED = re.compile(r"\[|\W{0,4}(?:high|critical|blocker|p[01])\W{0,3}:", re.I)
# A key such as "issues", "securityConcerns" or "bugsFound", but not "noIssues" or "resolvedIssues".
_LIST_KEY = re.compile(
    r"(?!no(?!n|t)|resolved|fixed|addressed|checked|previous|prior|earlier|withdrawn)\w{0,30}?"
    r"(?:objection|issue|finding|problem|concern|bug|blocker|defect|fault|flaw|error|violation"
    r"|vulnerabilit(?:y|ie))s?(?<!default)(?<!debug)(?:found|count|list)?|mustfix|requiredchanges"
)


@dataclass(frozen=True, kw_only=True)
class Objections(Part):
    most: int = 12
    """To each target."""
    most_if_small: int = 2
    against_files: bool = False
    """Each names a file, rather than one of the turn's targets."""
    optional: bool = False
    """A reply without the key has none."""

    field = "objections"
    is_list = True

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        entry = {"against": schemas.one_of(allowed.targets)} if len(allowed.targets) > 1 else {}
        if self.against_files and not small:
            entry["against"] = schemas.string(small)
            entry["line"] = schemas.or_null({"type": "integer"})
        entry["quote"] = schemas.quote(allowed.quotable, small)
        # Under a key as bland as "text", a small model repeats what it has read.
        entry["objection" if small else "text"] = schemas.sentences(small)
        if not small:
            entry |= {"title": schemas.string(small), "fix": schemas.or_null(schemas.string(small))}
            entry |= {"proof": schemas.or_null(schemas.string(small))} if allowed.proofs else {}
            entry |= {"rule": schemas.or_null(schemas.string(small))} if allowed.rules else {}
            entry |= {"preexisting": {"type": "boolean"}} if self.against_files else {}
        entry["severity"] = schemas.one_of(SEVERITIES)
        most = self.most_if_small if small else self.most * max(len(allowed.targets), 1)
        return schemas.array_of(schemas.object_of(entry), most=most)

    def read(self, fields: Fields, allowed: Allowed) -> list[RawObjection]:
        targets = Labels(allowed.targets)
        listed = [self._listed(fields), *_listed_elsewhere(fields)]
        found = (entry for each in listed for entry in _entries(each, targets))
        entries = list(islice(found, MAX_OBJECTIONS + 1))
        if len(entries) > MAX_OBJECTIONS:
            reason = f"it raises more than {MAX_OBJECTIONS} objections; give only the gravest, each once"
            raise Unreadable(reason, raised_one=True)
        try:
            return [
                self._objection(entry, f"objection {number}", allowed, targets)
                for number, entry in enumerate(entries, 1)
            ]
        except Unreadable as unreadable:
            unreadable.listed = len({entry.text(*_TEXT) for entry in entries} - {""})
            raise

    def is_entry(self, fields: Fields) -> bool:
        return fields.has("severity")

    def _listed(self, fields: Fields) -> object:
        value = decoded(fields.get("objections"))
        absent = not isinstance(value, list) and (not value or plain(text_of(value)) in ("n/a", "null"))
        if absent and self.optional and not _has_other_entries(fields):
            return []
        if absent or isinstance(value, int):
            reason = '"objections" must be a list, empty if you have none'
            raise Unreadable(reason, raised_one=not absent)
        return value

    def _objection(self, entry: Fields, name: str, allowed: Allowed, targets: Labels) -> RawObjection:
        try:
            text, title = _text(entry, name), _words(entry.get("title"))
            return RawObjection(
                text=text,
                severity=_severity(entry, name, text, title),
                title=title or None,
                fix=next(filter(None, (_words(entry.get(key)) for key in _FIX)), None),
                line=line_of(entry.get("line")),
                proof=proof_of(entry.get("proof"), name) if allowed.proofs else None,
                predates=self.against_files and entry.get("preexisting") is True,
                quote=quote_of(entry.get("quote")),
                rule=quote_of(entry.get("rule")) if allowed.rules else None,
                against=self._target(entry.text(*_TARGET), allowed, targets),
            )
        except Unreadable as unreadable:
            unreadable.raised_one = any(entry.values.values())
            raise

    def _target(self, written: str, allowed: Allowed, targets: Labels) -> str | None:
        if self.against_files and not allowed.targets:
            return None if plain(written) in ("", "none", "null", "n/a") else written
        return targets.match(written) or targets.match(re.sub(r"\A(?:\./|[ab]/)|:[\d-]{1,20}\Z", "", written))


def holds_objections(value: object) -> bool:
    """Whether there is, at any depth, an object with a severity or a list of faults."""
    if isinstance(value, list):
        return any(map(holds_objections, value))
    if not isinstance(value, dict):
        return False
    return any(
        (key == "severity" and not _is_empty(item))
        or (key in _SEVERITY and SEVERITY.of(item) in ("high", "medium"))
        or (_names_a_list(key) and isinstance(item, list | int) and not _is_empty(item))
        or holds_objections(item)
        for key, item in Fields(value).values.items()
    )


def _is_weighed(value: object) -> bool:
    """Whether there is, at any depth, an object with a severity."""
    if isinstance(value, dict):
        return Fields(value).has("severity", "priority") or any(map(_is_weighed, value.values()))
    return isinstance(value, list) and any(map(_is_weighed, value))


def _has_other_entries(fields: Fields) -> bool:
    """Where "objections" is missing, any other list of objects may be it, misspelt."""
    return any(
        isinstance(value, list) and not _names_a_list(key) and any(isinstance(item, dict) for item in value)
        for key, value in fields.values.items()
        if key != "responses"
    )


def _names_a_list(key: str) -> bool:
    return bool(_LIST_KEY.fullmatch(key) or TAG.exactly(key))


def _is_empty(value: object) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return not value or (isinstance(value, str) and (says_nothing(value) or plain(value) in ("no", "false")))


def _listed_elsewhere(fields: Fields) -> Iterator[object]:
    """What stands under other keys than "objections"."""
    for key in fields.values:
        if key in ("objections", "responses") or _is_empty(value := decoded(fields.get(key))):
            continue
        is_remark = isinstance(value, str) and (TAG.exactly(key) == "low" or is_harmless(value))
        if is_remark or not (_names_a_list(key) or holds_objections(value)):
            continue
        if isinstance(value, list) and _names_a_list(key):
            yield {key: value} if TAG.exactly(key) else value
        elif not (isinstance(value, int) and fields.get("objections")):  # A count of those that are listed.
            reason = f'"{key[:40]}" reports a fault; put every fault in "objections", with its severity'
            raise Unreadable(reason, raised_one=isinstance(value, int) or holds_objections(value))


def _entries(value: object, targets: Labels) -> Iterator[Fields]:
    for entry in map(decoded, value if isinstance(value, list) else [value]):
        if isinstance(entry, list) and entry:
            yield from _entries(entry, targets)
        elif isinstance(entry, str) and entry.strip():
            yield from _written_out(entry)
        elif not isinstance(entry, dict) or not entry:
            raise Unreadable('each item of "objections" must be an object with a "text" and a "severity"')
        elif all(TAG.exactly(key) or targets.match(key) for key in entry):
            for key, group in entry.items():
                name = "severity" if TAG.exactly(key) else "against"
                yield from (_with(each, name, key) for each in _entries(items_of(group), targets))
        else:
            yield from _one_or_grouped(Fields(entry), targets)


def _one_or_grouped(entry: Fields, targets: Labels) -> Iterator[Fields]:
    """An objection, or those of one file, as in {"file": "a.py", "issues": [...]}."""
    nested = [key for key, value in entry.values.items() if key not in _SEVERITY and _is_weighed(value)]
    if not nested:
        is_placeholder = not entry.text("quote", "title") and says_nothing(entry.text(*_TEXT) or "unsaid")
        if not (is_placeholder and SEVERITY.of(entry.get(*_SEVERITY)) in (None, "low")) and not _is_praise(
            entry
        ):
            yield entry
    elif set(entry.values) <= {*nested, *_TARGET} and not set(nested) & set(_TARGET):
        for each in _entries([entry.get(key) for key in nested], targets):
            yield _with(each, "against", entry.text(*_TARGET))
    else:
        raise Unreadable(
            'one objection holds others; give each as its own item of "objections"', raised_one=True
        )


def _is_praise(entry: Fields) -> bool:
    """As in {"severity": "none", "text": "The change looks correct."}."""
    text = entry.text(*_TEXT)
    return plain(entry.text(*_SEVERITY)) in ("none", "n/a") and says_all_clear(text) and is_harmless(text)


def _with(entry: Fields, key: str, value: str) -> Fields:
    return Fields(entry.values | {key: entry.get(key) or value})


def _written_out(text: str) -> Iterator[Fields]:
    """An item that is a string, such as "[HIGH] No source is given"."""
    listing = listing_of(text.splitlines())
    if listing.points and not (listing.untagged or listing.loose):
        yield from map(Fields, listing.entries)
    elif listing.points:
        reason = 'an item of "objections" has lines with no severity; give each fault as an object'
        raise Unreadable(reason, raised_one=True)
    elif not says_nothing(text):
        yield Fields({"text": text})


def _words(value: object) -> str:
    """Text, where the value is text or a collection of it."""
    return "" if isinstance(value, int | float) else text_of(value)


def _text(entry: Fields, name: str) -> str:
    """Under whichever keys it is given, or else the title."""
    keys = [key for key in _TEXT if entry.get(key)] or [key for key in entry.values if key not in _NOT_TEXT]
    said = dict.fromkeys(filter(None, (_words(decoded(entry.get(key))) for key in keys)))
    if text := "\n".join(said) or _words(entry.get("title")):
        return text
    raise Unreadable(f'{name} has no "text"; say in a string what goes wrong')


def _severity(entry: Fields, name: str, *texts: str) -> Severity:
    """It may also be given under a second key, or as a tag on the text. None of those may be graver."""
    given = [entry.get(key) for key in _SEVERITY if entry.get(key) not in (None, "")]
    tags = [tag[0] for text in texts if _TAGGED.match(text) and (tag := tagged(text.partition("\n")[0]))]
    first, *others = [*given, *tags] or [None]
    severity = severity_of(first, name)
    if True in (entry.get("blocking"), entry.get("blocker")):
        others.append("high")
    if any(other and not at_least(severity, other) for other in map(SEVERITY.of, others)):
        raise Unreadable(f'{name} is given two severities; give one of "high", "medium" or "low"')
    return severity
