"""Records are frozen dataclasses; this turns them into camelCase JSON and back.

pydantic does the work, and is imported on first use so that commands which need none start fast.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

_adapters: dict[type, "TypeAdapter[Any]"] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, kw_only=True)(cls)


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def adapter(cls: type) -> "TypeAdapter[Any]":
    if cls not in _adapters:
        from pydantic import TypeAdapter

        _adapters[cls] = TypeAdapter(cls)
    return _adapters[cls]


class Record:
    __pydantic_config__: ClassVar[Any] = {"alias_generator": camel, "populate_by_name": True}

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON-ready data, with camelCase keys."""
        data: dict[str, Any] = adapter(type(self)).dump_python(self, mode="json", by_alias=True)
        return data

    def to_json(self, indent: int | None = None) -> str:
        return adapter(type(self)).dump_json(self, by_alias=True, indent=indent).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        value: Self = adapter(cls).validate_json(text)
        return value
