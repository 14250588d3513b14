"""What a reply says about earlier objections."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from moot.judging.reading import prose, schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.complaints import has_a_but
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.scripts import proof_of
from moot.judging.reading.severities import severity_of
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
from moot.judging.reading.wording import Wording, bare
from moot.records.reply import Response
from moot.records.severity import SEVERITIES, Severity

_EXTRAS = ("quote", "line", "of", "severity", "proof")
_ID = ("id", "objectionid", "objection")
_DECISION = ("decision", "status", "verdict", "action", "ruling")
_REASON = ("text", "reason", "rebuttal", "reasoning", "explanation", "why", "comment")
_NO_CHANGE = ("", "null", "none", "n/a", "-", "same", "unchanged", "no change", "keep", "as is")

_FILLER = re.compile(
    r"\A(?:(?:decision|i am|i'm|i|we|it's|it|this|is|the|an?|now|still) )++"
    r"|(?: (?:it|this|that|(?:with )?(?:the|this|my) objection"
    r"|from (?:what i was shown|the diff|this|here)))++\Z"
)
_LINE = re.compile(
    rf"{prose.BULLET}(?:objection )?\[?([a-z]{{1,3}}\d{{1,9}})\b[\]*_]*+(?: ?\((?:high|medium|low)\))?"
    r"[\s*_:.)–—-]*+(.*)",
    re.I,
)
_MINE = r"mine|my own(?: objection| finding)?|my (?:objection|finding)"
_ORIGINAL = re.compile(
    r"(?:(?:duplicate|dupe|dup)(?:[ _-]of|s)?|same (?:(?:fault|bug|issue|problem|finding) )?as)[ :*_(\[]{1,4}"
    rf"(?P<of>(?:my (?:own )?)?(?:objection )?#?[a-z]{{0,3}}\d{{1,9}}|{_MINE})\b[)\]]?",
    re.I,
)
_CANNOT_TELL = re.compile(
    r"(?:i (?:am )?)?"
    r"(?:(?:cannot|could not|unable to) (?:tell|verify|confirm|determine|check)|not sure|unsure)\b"
)
_MORE_SENTENCES = re.compile(r"[.;!]\s+\S")
_ANY_ID = re.compile(r"\b[A-Z]{1,3}\d{1,9}\b")


class Decision(NamedTuple):
    word: str
    stands: bool
    """Whether it says that the objection holds."""
    synonyms: str = ""
    """Other words that surely mean it, with commas between them."""
    small_word: str = ""
    """What an embedded model is offered in place of `word`, where it would misuse that."""


class Responses(Part):
    """At most one for each known id. An objection that gets none stays open.

    `small_key` is what a small model's reason is called. `shorthand` is a key that may just list the ids
    which hold. `extras` are the further keys that the step asks for: any of `_EXTRAS`.
    """

    field = "responses"
    other_keys = ("objections", "verdict", "decisions", "rulings")
    is_list = True

    def __init__(
        self,
        *decisions: Decision,
        small_key: str = "reason",
        shorthand: str | None = None,
        extras: Sequence[str] = (),
    ) -> None:
        self._extras = extras
        self._decisions, self._small_key, self._shorthand = decisions, small_key, shorthand
        self._wording = Wording(
            {each: f"{each.word}, {each.small_word}, {each.synonyms}" for each in decisions},
            lenient=[each for each in decisions if not each.stands],
            filler=_FILLER,
        )

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema | None:
        if not allowed.ids:
            return None
        # A small model cannot be trusted to name a duplicate, or to weigh a fault again.
        extras = [key for key in self._extras if key == "quote" or not small]
        decisions = [
            (each.small_word or each.word) if small else each.word
            for each in self._decisions
            if not (small and each.word == "duplicate")
        ]
        entry = {
            "id": schemas.one_of(allowed.ids),
            self._small_key if small else "text": schemas.sentences(small),
            "quote": schemas.quote(allowed.quotable, small),
            "line": schemas.or_null({"type": "integer"}),
            "proof": schemas.or_null(schemas.string(small)),
            "decision": schemas.one_of(decisions),
            "of": schemas.or_null(schemas.one_of([*allowed.ids, *allowed.own_ids])),
            "severity": schemas.or_null(schemas.one_of(SEVERITIES)),
        }
        asked = {key: each for key, each in entry.items() if key in extras or key not in _EXTRAS}
        if allowed.proved and not small:
            asked["scriptShowsIt"] = schemas.or_null({"type": "boolean"})
        most = min(len(allowed.ids), max(2, len(allowed.required)) if small else 100)
        return schemas.array_of(schemas.object_of(asked), least=1, most=most)

    def read(self, fields: Fields, allowed: Allowed) -> list[Response]:
        ids, found, unplaced = _ids(allowed), dict[str, Response](), False
        for entry in _entries(self._listed(fields), allowed):
            if (id := ids.match(entry.get(*_ID))) is None:
                unplaced = True
                if entry.get("severity") and "severity" not in self._extras:
                    raise Unreadable('a new objection stands in "responses"; put it in "objections"')
            elif id in allowed.ids:
                response = self._response(id, entry, allowed)
                if decided(found.setdefault(id, response)) != decided(response):
                    raise Unreadable(f"it gives two different decisions on {id}; give one")
        for id in map(ids.match, items_of(self._shorthand and fields.get(self._shorthand))):
            if id and id in allowed.ids:
                found.setdefault(id, Response(id=id, stands=True, decision=self._decisions[0].word))
        # What could not be placed may have been meant for any objection that has no decision.
        if silent := [id for id in (allowed.ids if unplaced else allowed.required) if id not in found]:
            raise Unreadable(
                f'it gives no decision on {", ".join(silent)}; give one in "responses", with its "id"'
            )
        return list(found.values())

    def certain_in(self, lines: list[str], allowed: Allowed) -> list[Response]:
        """Those of the lines that are clear. The others are left out, so use it only to close nothing."""
        ids, by_id = _ids(allowed), dict[str | None, list[str]]()
        for line in filter(None, map(_LINE.match, lines)):
            by_id.setdefault(ids.match(line[1]), []).append(line.string)
        found = []
        for id in filter(None, by_id):
            with suppress(Unreadable):
                found += self.read(Fields({"responses": by_id[id]}), Allowed(ids=[id]))
        return found

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> object:
        ids = _ids(allowed)
        return [line for line in said.lines if (match := _LINE.match(line)) and ids.match(match[1])] or None

    def is_stated_by(self, line: str) -> bool:
        return bool((match := _LINE.match(line)) and match[1][0] in "Oo" and self._wording.of(match[2]))

    def is_entry(self, fields: Fields) -> bool:
        return fields.has(*_ID) and fields.has(*_DECISION)

    def _listed(self, fields: Fields) -> list[object]:
        listed = items_of(decoded(fields.get("responses", "decisions", "rulings")))
        if fields.has("responses") or listed:
            return listed
        if self.is_entry(fields):
            return [fields.values]
        return [
            each
            for each in items_of(fields.get("objections"))
            if isinstance(each, dict) and self.is_entry(Fields(each))
        ]

    def _response(self, id: str, entry: Fields, allowed: Allowed) -> Response:
        decision, remark, original = self._decision(id, entry)
        text = entry.text(*_REASON) or remark
        of = None
        if "of" in self._extras:
            decision, named = self._as_explained(decision, text, id, allowed)
            given = [entry.text("of", "duplicateof"), original, named]
            of = _original(id, given, text, allowed) if decision.word == "duplicate" else None
        elif not decision.stands and (other := self._opening(decision, text)) and other.stands:
            raise Unreadable(f'the "decision" on {id} and its "text" disagree')
        return Response(
            id=id,
            stands=decision.stands,
            text=text,
            decision=decision.word,
            quote=quote_of(entry.get("quote")),
            line=line_of(entry.get("line")),
            of=of,
            severity=self._proposed(id, entry),
            proof=proof_of(entry.get("proof"), id) if "proof" in self._extras else None,
            script_shows_it=_shows_it(id, entry) if id in allowed.proved else None,
        )

    def _opening(self, decision: Decision, text: str) -> Decision | None:
        """The decision that a reason states. A rebuttal may well open with "Agreed, but"."""
        return self._wording.of(text) if decision.word == "fixed" else self._wording.exactly(text)

    def _decision(self, id: str, entry: Fields) -> tuple[Decision, str, str]:
        """With the remark after it, and what it is said to duplicate."""
        given = [entry.get(key) for key in _DECISION if entry.get(key) is not None]
        found = self._stated(given[0]) if given else None
        if not found:
            words = ", ".join(f'"{each.word}"' for each in self._decisions)
            raise Unreadable(f'the "decision" on {id} must be exactly one of {words}')
        if any(other and other[0] != found[0] for other in map(self._stated, given[1:])):
            raise Unreadable(f"it gives two different decisions on {id}; give one")
        return found

    def _stated(self, value: object) -> tuple[Decision, str, str] | None:
        if not isinstance(value, str):
            return (decision, "", "") if (decision := self._wording.of(value)) else None
        original = _ORIGINAL.search(value, 0, 80)
        if original:
            value = f"{value[: original.start()]}duplicate{value[original.end() :]}"
            # In "confirm, duplicate of O2", the second says more.
            if (before := self._wording.exactly(value[: original.start()])) and before.word == "confirm":
                value = value[original.start() :]
        found = self._wording.leading(value)
        return (*found, original["of"] if original else "") if found else None

    def _as_explained(self, decision: Decision, text: str, id: str, allowed: Allowed) -> tuple[Decision, str]:
        """An examiner's reason may be its real decision: "I cannot tell", or "duplicate of mine"."""
        if decision.word != "duplicate" and _is_only_doubt(text):
            return self._wording.exactly("unsure") or decision, ""
        if not (stated := self._stated(text)):
            return decision, ""
        other, remark, original = stated
        if other.word == "unsure" and not remark and decision.word != "duplicate":
            return other, ""
        if original and decision.word in ("confirm", "duplicate") and _named(original, allowed) - {id}:
            return other, original
        if not remark and not decision.stands and other.stands:
            raise Unreadable(f'the "decision" on {id} and its "text" disagree')
        return decision, ""

    def _proposed(self, id: str, entry: Fields) -> Severity | None:
        value = entry.get("severity")
        if "severity" not in self._extras or plain(text_of(value)) in _NO_CHANGE:
            return None
        return severity_of(value, f"the response on {id}")


def decided(response: Response) -> object:
    """What two responses must share to be the same ruling."""
    return response.decision, response.of, response.severity, response.proof, response.script_shows_it


def _is_only_doubt(reason: str) -> bool:
    """As in "I cannot tell whether it is escaped", with nothing after it that could settle the matter."""
    said = bare(reason.replace("I'm", "I am"))
    return bool(_CANNOT_TELL.match(said)) and not (has_a_but(reason) or _MORE_SENTENCES.search(reason))


def _shows_it(id: str, entry: Fields) -> bool | None:
    said = plain(text_of(entry.get("scriptshowsit")))
    if said not in ("true", "yes", "false", "no", *_NO_CHANGE):
        raise Unreadable(f'"scriptShowsIt" on {id} must be true, false or null')
    return None if said in _NO_CHANGE else said in ("true", "yes")


def _ids(allowed: Allowed) -> Labels:
    return Labels([*allowed.ids, *allowed.own_ids])


def _named(written: str, allowed: Allowed) -> set[str]:
    """The ids that "O2" or "mine" could mean."""
    if re.fullmatch(_MINE, said := plain(written)):
        return set(allowed.own_ids)
    id = _ids(allowed).match(said.removeprefix("my ").removeprefix("own "))
    return {id} if id else set()


def _original(id: str, given: list[str], text: str, allowed: Allowed) -> str:
    """The one objection that all the mentions fit; without any, the only other id in the reason."""
    mentions = [_named(each, allowed) for each in given if plain(each) not in _NO_CHANGE]
    known = {*allowed.ids, *allowed.own_ids}
    fitting = known.intersection(*mentions) - {id}
    if not mentions or len(fitting) > 1:
        fitting &= set(_ANY_ID.findall(text))
    if len(fitting) != 1:
        raise Unreadable(f'{id} is called a duplicate, so its "of" must be the id of one other objection')
    return fitting.pop()


def _entries(listed: list[object], allowed: Allowed) -> Iterator[Fields]:
    """One that cannot be made out has no id."""
    for entry in map(decoded, listed):
        if isinstance(entry, list):
            yield from _entries(entry, allowed)
        elif isinstance(entry, str):
            for line in map(_LINE.match, filter(str.strip, entry.splitlines())):
                yield Fields({"id": line[1], "decision": line[2]} if line else {})
        elif not isinstance(entry, dict):
            yield Fields({})
        elif (fields := Fields(entry)).has(*_ID):
            yield fields
        elif fields.has(*_DECISION, "severity"):
            only = len(listed) == len(allowed.ids) == 1
            yield Fields({**entry, "id": allowed.ids[0]}) if only else fields
        else:
            for id, said in entry.items():
                yield Fields({**said, "id": id} if isinstance(said, dict) else {"id": id, "decision": said})
