"""Records are frozen dataclasses; this turns them into camelCase JSON and back.

pydantic does the work, and is imported on first use because `--help` needs the records but not pydantic.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast, dataclass_transform

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, kw_only=True)(cls)


@cache
def adapter(cls: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(cls)


def camel(name: str) -> str:
    from pydantic.alias_generators import to_camel

    return to_camel(name)


class Record:
    __pydantic_config__: ClassVar[Any] = {"alias_generator": camel, "populate_by_name": True}

    @classmethod
    def _adapter(cls) -> "TypeAdapter[Any]":
        return adapter(cast(Hashable, cls))

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON-ready data, with camelCase keys."""
        data: dict[str, Any] = self._adapter().dump_python(self, mode="json", by_alias=True)
        return data

    def to_json(self, indent: int | None = None) -> str:
        return self._adapter().dump_json(self, by_alias=True, indent=indent).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        value: Self = cls._adapter().validate_json(text)
        return value
