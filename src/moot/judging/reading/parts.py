"""The keys that a JSON reply is made of. Each gives its own schema, and reads its own value."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from moot.judging.reading import prose, schemas
from moot.judging.reading.choices import position_of
from moot.judging.reading.schemas import Schema
from moot.judging.reading.values import Fields, Unreadable, plain, text_of
from moot.records.codec import camel

TOKENS_FOR_A_CRITERION = 80


@dataclass(frozen=True, kw_only=True)
class Allowed:
    """What one turn's reply may name."""

    options: Sequence[str] = ()
    """The only positions allowed, when there are any."""
    targets: Sequence[str] = ()
    """Labels of the answers that objections may be aimed at."""
    ids: Sequence[str] = ()
    """Ids of the objections, or thoughts, that the turn may refer to."""
    required: Sequence[str] = ()
    """Those of `ids` that must get a decision, because silence on them could end in a pass."""
    own_ids: Sequence[str] = ()
    """Ids of the seat's own objections, which it gives no decision on but may name as duplicated."""
    draft: str | None = None
    """The text that a draft is to replace."""
    draft_name: str | None = None
    """The name of the draft's file, which tells its kind."""
    task: str = ""
    """What the user asked for. It tells a model's "Here is a haiku:" from a text's own first line."""
    masked_draft: str | None = None
    """The user's draft, if secrets were masked in it. A redraft must copy its marks as they are."""
    proofs: bool = False
    """An objection may bring a script."""
    rules: bool = False
    """An objection may quote a house rule."""
    proved: Sequence[str] = ()
    """Those of `ids` that a script proves, so that the turn may say whether it shows what they claim."""
    may_decline: bool = False
    """An advocate may find that no thought bears on the question, and take no position."""
    conditions: Sequence[str] = ()
    """Ids of the conditions that an auditor may find left out."""
    offered: Sequence[str] = ()
    """The positions that a seat is to pick from. This and the next two shape a schema, not the reading."""
    criteria: Sequence[str] = ()
    quotable: Sequence[str] = ()


class Part(ABC):
    """`small` is true for an embedded model, which is asked for less of everything."""

    field: str
    """Of `Reply`. In camel case it is the JSON key."""
    other_keys: tuple[str, ...] = ()
    """What else models call it, in lower case."""
    is_list = False
    """A reply may be its list alone."""

    @property
    def key(self) -> str:
        return camel(self.field)

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key.lower(), *self.other_keys)

    @abstractmethod
    def schema(self, allowed: Allowed, small: bool) -> Schema | None:
        """None where this turn has no use for the key."""

    @abstractmethod
    def read(self, fields: Fields, allowed: Allowed) -> object:
        """The value of `field`. Raises Unreadable."""

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> object:
        """What a reply that ignores JSON gives for the key, if anything."""
        return None

    def is_stated_by(self, line: str) -> bool:
        """Whether a line of prose belongs to this part, and so is no objection."""
        return False

    def is_entry(self, fields: Fields) -> bool:
        """Whether an object is one item of this part's list, given without the key round it."""
        return False

    def small_tokens(self, allowed: Allowed) -> int:
        """Room that a small model needs for it, beyond its usual output limit."""
        return 0


class Text(Part):
    def __init__(self, field: str) -> None:
        self.field = field

    def schema(self, allowed: Allowed, small: bool) -> Schema:
        return schemas.sentences(small)

    def read(self, fields: Fields, allowed: Allowed) -> str:
        return fields.text(*self.keys)


class Texts(Part):
    def __init__(self, field: str, *other_keys: str) -> None:
        self.field, self.other_keys = field, other_keys

    def schema(self, allowed: Allowed, small: bool) -> Schema | None:
        return schemas.array_of(schemas.sentences(small), most=1 if small else 6)

    def read(self, fields: Fields, allowed: Allowed) -> list[str]:
        return fields.texts(*self.keys)


class Rationale(Texts):
    """Reasons, which may be keyed by criterion. A small model has to key them so."""

    def __init__(self) -> None:
        super().__init__("rationale")

    def schema(self, allowed: Allowed, small: bool) -> Schema | None:
        if not small:
            return super().schema(allowed, small)
        keyed = dict.fromkeys(allowed.criteria, schemas.sentences(small))
        return schemas.object_of(keyed) if keyed else None

    def read(self, fields: Fields, allowed: Allowed) -> list[str]:
        if isinstance(keyed := fields.get("rationale"), dict):
            return [f"{text_of(name)}: {text}" for name, reason in keyed.items() if (text := text_of(reason))]
        return super().read(fields, allowed)

    def small_tokens(self, allowed: Allowed) -> int:
        return TOKENS_FOR_A_CRITERION * len(allowed.criteria)


class Position(Part):
    """One of the options where there are any, and else a seat's own words."""

    field = "position"
    other_keys = ("answer", "finalposition", "finalanswer")

    def schema(self, allowed: Allowed, small: bool) -> Schema:
        if allowed.options:
            return schemas.one_of(allowed.options)
        return schemas.short_answer() if small else schemas.string(small)

    def read(self, fields: Fields, allowed: Allowed) -> str | None:
        if (position := position_of(fields.get(*self.keys), allowed.options)) is None:
            raise Unreadable('"position" takes no position; commit to the answer that you think best')
        return position

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> object:
        stated = prose.stated_position(said.lines)
        return said.text if stated is None and plain(said.text) in map(plain, allowed.options) else stated


class RevisedPosition(Position):
    """A small model picks it. Left free, it rewords its position, which reads as a change of mind."""

    def schema(self, allowed: Allowed, small: bool) -> Schema:
        return schemas.one_of(allowed.offered) if small else super().schema(allowed, small)


class RecommendedPosition(Position):
    """The chair's pick, or None where it declines. A small model is not offered that."""

    def schema(self, allowed: Allowed, small: bool) -> Schema:
        if small:
            return schemas.one_of(allowed.offered)
        return schemas.or_null(schemas.one_of(allowed.options or allowed.offered))

    def read(self, fields: Fields, allowed: Allowed) -> str | None:
        return position_of(fields.get(*self.keys), allowed.options)
