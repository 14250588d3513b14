"""The form's fields, made from the registry, and what people type in them as the API's values."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from starlette.datastructures import FormData

from moot.api.options import check_values
from moot.protocols import PROTOCOLS, all_options
from moot.protocols.option_spec import Option
from moot.protocols.options import CHOICES, MAX_PHRASE_CHARS, MAX_TEXT_CHARS, MODELS, SHARED
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import UsageError
from moot.web.wording import is_on_the_form

_UNITS = {
    "USD": dict.fromkeys(["$", "us$", "usd", "dollar", "dollars"], 1.0) | {"cent": 0.01, "cents": 0.01},
    "seconds": dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0)
    | dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60.0)
    | dict.fromkeys(["h", "hour", "hours"], 3600.0),
}
"""By an option's unit, what may stand beside its number, and how much that is."""
_EXAMPLES = {"USD": ", in US dollars, such as $1.50", "seconds": ", in seconds, or a time such as 5 min"}
# "1,000" is a thousand to some and one to others, so a comma is a decimal one only before one or two digits.
_AMOUNT = re.compile(
    r"(?P<before>[a-z$]*) ?(?P<number>[-+]?(?:\d+,\d\d?|\d+\.?\d*|\.\d+)) ?(?P<after>[a-z$]*)"
)
_BULLET = re.compile(r"[-*•–]\s+")
_BETWEEN_CHOICES = re.compile(r"\s*(?:,? (?:or|vs\.?|versus) |[;|、，]| / |,(?!\d))\s*", re.IGNORECASE)
_NO_CHOICE = re.compile(r"[()\[\]\"“]|^(?:and|but|if|so|then|with|without|unless)\b", re.IGNORECASE)
_MOST_WORDS = 3


def offered() -> dict[Option, str]:
    """Each option that has a field, and the protocols that take it. Shared options come last."""
    options = [each for each in all_options().values() if is_on_the_form(each) and each != MODELS]
    return {
        option: " ".join(name for name, protocol in PROTOCOLS.items() if option in protocol.options)
        for option in sorted(options, key=lambda option: option in SHARED)
    }


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def options_in(form: FormData, protocol: ProtocolSpec) -> dict[str, Any]:
    """A browser also sends the hidden fields of the other protocols."""
    options: dict[str, Any] = {MODELS.name: _lines(form, MODELS)}
    for option in offered():
        if option in protocol.options and text_of(form, option.name).strip():
            options[option.name] = _checked(option, _value(form, option))
    return options


def _value(form: FormData, option: Option) -> Any:
    text = text_of(form, option.name)
    if option.repeated:
        lines = _lines(form, option)
        return _choices_on_one_line(lines[0]) if option == CHOICES and len(lines) == 1 else lines
    return _number(option, text) if option.type in ("integer", "number") else text


def _lines(form: FormData, option: Option) -> list[str]:
    """Of a box, or of a row of ticks. A pasted list loses its bullets."""
    values = (each for each in form.getlist(option.name) if isinstance(each, str))
    lines = [line.strip() for value in values for line in value.splitlines() if line.strip()]
    bullets = [_BULLET.match(line) for line in lines]
    return [each.string[each.end() :] for each in bullets if each] if all(bullets) else lines


def _choices_on_one_line(line: str) -> list[str]:
    """One choice is never meant, so a plain list of short names is taken as that."""
    parts = [part for part in _BETWEEN_CHOICES.split(line.removesuffix("?")) if part]
    if len(parts) < 2 or any(len(part.split()) > _MOST_WORDS or _NO_CHOICE.search(part) for part in parts):
        raise UsageError(
            CHOICES.named,
            " has only one line. Give two or more, each on a line of its own, or none for an open question.",
        )
    return parts


def _number(option: Option, text: str) -> float | str:
    """The text as it is where it holds no such number, for the API to take or refuse."""
    found = _AMOUNT.fullmatch(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    units = {"": 1.0} | _UNITS.get(option.unit, {})
    if not (found and found["before"] in units and found["after"] in units):
        return text
    return float(found["number"].replace(",", ".")) * units[found["after"] or found["before"]]


def _checked(option: Option, value: Any) -> Any:
    """The API's rules, with a refusal that says what the field takes."""
    try:
        check_values([replace(option, check=None)], {option.name: value}, "The form")
    except UsageError:
        raise UsageError("Bad value for ", option.named, f". Give {_takes(option)}.") from None
    return value


def _takes(option: Option) -> str:
    if option.type in ("integer", "number"):
        limits = {"at least": option.least, "above": option.above, "at most": option.most}
        within = " and ".join(f"{words} {limit:,g}" for words, limit in limits.items() if limit is not None)
        number = "a whole number" if option.type == "integer" else "a number"
        return f"{number}{f' that is {within}' * bool(within)}{_EXAMPLES.get(option.unit, '')}"
    if option.type in ("choice", "flag"):
        return f"one of: {', '.join(option.choices or ('on', 'off'))}"
    length = f"at most {MAX_TEXT_CHARS if 'text' in option.type else MAX_PHRASE_CHARS:,} characters"
    return f"at most {option.most} lines, of {length} each" if option.repeated and option.most else length
