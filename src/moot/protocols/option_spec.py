"""How an option is declared.

One declaration gives the flag, the Python keyword's limits, the MCP argument, the form's field and the
batch column.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from moot.records.brief import OPTION_FIELDS, Brief
from moot.records.errors import OptionName

OptionType = Literal["flag", "integer", "number", "choice", "phrase", "text", "file_or_text", "seat", "path"]


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str
    """The Python keyword, MCP argument, form field and batch column."""
    type: OptionType
    """A `phrase` is a short line, and a `text` may be pages long."""
    help: str
    repeated: bool = False
    or_one: bool = False
    """Of a repeated option: one value need not be put in a list."""
    flags: tuple[str, ...] = ()
    """On the command line, where that is not just the name after two dashes."""
    metavar: str | None = None
    label: str = ""
    """On the page, where that is not just the name."""
    hint: str = ""
    """On the page, where `help` would not do."""
    unit: str = ""
    default: object = None
    choices: tuple[str, ...] = ()
    """All the values of a `choice`; what a `seat` may be besides a model."""
    least: float | None = None
    above: float | None = None
    most: int | None = None
    """Of a number; of a repeated option, how many."""
    check: Callable[[Any], None] | None = None
    """Raises UsageError for a value that is within the limits and still will not do."""
    set_by: Literal["anyone", "local", "owner"] = "anyone"
    """`local` reads this machine's files, so the page and MCP over HTTP lack it. `owner` is for flags and
    keywords only, never for a tool call or a row of a batch."""
    in_brief: bool = True
    """Stored for the protocol to read. False for what is used up in choosing seats, evidence and limits."""
    adds_up: bool = False
    """In a batch, a row's value is added to the flag's rather than taking its place."""
    aliases: tuple[str, ...] = ()
    """Other headings for its batch column."""

    def __post_init__(self) -> None:
        if self.type == "file_or_text" and self.name != "draft":
            raise ValueError(f"Only `draft` is read from a file. Make {self.name!r} a `text`.")

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.flags or (OptionName(self.name).flag,)

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def named(self) -> OptionName:
        """For an error's message."""
        return OptionName(self.name, self.spellings[-1])

    def value_in(self, brief: Brief) -> Any:
        if self.name in OPTION_FIELDS:
            return getattr(brief, self.name)
        return brief.protocol_options.get(self.name, self.default)


def seat_option(role: str, help: str, *, besides: tuple[str, ...] = ()) -> Option:
    """The option that gives a role to a seat."""
    return Option(name=role, type="seat", metavar="SPEC", help=help, choices=besides, in_brief=False)
