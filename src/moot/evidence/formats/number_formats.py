"""A cell's number as a person sees it. openpyxl and xlrd give the format's code, but neither applies it."""

import math
import re
from collections.abc import Callable
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache, partial

from openpyxl.styles.numbers import BUILTIN_FORMATS, STRIP_RE, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

Display = Callable[[float], str]

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+,*|General|.', re.I | re.S
)
_THREE_FIGURES = re.compile(r"[1-9]\D?\d\D?\d")
_HALF_UP = Context(prec=1000, rounding=ROUND_HALF_UP)
_EAST_ASIAN_DATES = (*range(27, 32), 36, *range(50, 59))
_IN_LOCAL_CURRENCY = {5: 37, 6: 38, 7: 39, 8: 40, 42: 41, 44: 43}
"""These show the reader's own currency, which the file does not name, so they get no sign."""


def builtin_code(number: int) -> str:
    if number in _EAST_ASIAN_DATES:
        return "yyyy-mm-dd"
    return BUILTIN_FORMATS.get(_IN_LOCAL_CURRENCY.get(number, number), "General")


def general(value: float) -> str:
    return f"{value:.15g}"


def with_unrounded(shown: str, value: float) -> str:
    """Adds the value where rounding has moved it by over 1%, as when 7.5% is shown as 8%."""
    if _THREE_FIGURES.search(shown):
        return shown
    digits = "".join(filter(str.isdecimal, shown))
    if not (digits and 1e-99 < abs(value) < 1e99) or len(digits) > 15:
        return shown
    # The digits are compared at any power of ten, so marks, percent signs and thousands need no reading.
    power = math.log10(int(digits) / abs(value)) if int(digits) else 0.5
    if abs(power - round(power)) <= math.log10(1.01):
        return shown
    return f"{shown} [unrounded: {value * 100:.6g}%]" if "%" in shown else f"{shown} [unrounded: {value:.8g}]"


@lru_cache(maxsize=1024)
def display_for(code: str, *, from_1904: bool = False) -> Display:
    """Dates come out as YYYY-MM-DD, which has one reading. A rarer kind of format gives the plain number."""
    if code == "General":
        return general
    if is_timedelta_format(code):
        return _duration
    if is_date_format(code):
        letters = STRIP_RE.sub("", code).lower()
        has_time = bool(re.search("[hs]", letters))
        has_date = bool(re.search("[dy]", letters)) or not has_time
        return partial(_moment, has_date, has_time, "s" in letters, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
    if re.search(r"\[[<>=]", code):
        return general
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    positive = _section(sections[0]) or general
    negative = _section(sections[1]) if len(sections) > 1 else None
    # A negative that only its colour would show gets a minus sign.
    if negative and negative(1) == positive(1):
        negative = None

    def display(value: float) -> str:
        shown = positive(value) if value >= 0 else negative(-value) if negative else f"-{positive(-value)}"
        return with_unrounded(shown, value)

    return display


def _section(tokens: list[str]) -> Display | None:
    numbers = [index for index, token in enumerate(tokens) if re.match(r"\.?[#0?]|General", token, re.I)]
    if len(numbers) != 1:
        return None
    digits = tokens[numbers[0]]
    before = "".join(map(_literal, tokens[: numbers[0]])).lstrip()
    after = "".join(map(_literal, tokens[numbers[0] + 1 :])).rstrip()
    if digits.lower() == "general":
        return lambda value: f"{before}{general(value)}{after}"
    pattern = digits.rstrip(",")
    whole, _, decimals = pattern.partition(".")
    shift = 2 * tokens.count("%") - 3 * (len(digits) - len(pattern))
    step, optional = Decimal(10) ** -len(decimals), len(decimals) - len(decimals.rstrip("#?"))
    spec = ",f" if "," in whole else "f" if decimals else f"0{whole.count('0') or 1}f"

    def display(value: float) -> str:
        shown = format(Decimal(general(value)).scaleb(shift).quantize(step, context=_HALF_UP), spec)
        if optional:
            shown = (shown[:-optional] + shown[-optional:].rstrip("0")).removesuffix(".")
        return f"{before}{shown}{after}"

    return display


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token.removeprefix("\\").strip('"')


def _duration(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * 86_400), 60)
    return f"{'-' if days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


@lru_cache(maxsize=4096)
def _moment(has_date: bool, has_time: bool, has_seconds: bool, epoch: datetime, value: float) -> str:
    if not 0 <= value < 2_957_000:  # No spreadsheet shows a date outside these days.
        return general(value)
    moment = from_excel(value, epoch)
    precision = "seconds" if has_seconds else "minutes"
    if isinstance(moment, time):
        return moment.isoformat(precision) if has_time else general(value)
    assert isinstance(moment, datetime)
    if has_date and has_time:
        return moment.isoformat(" ", precision)
    return moment.date().isoformat() if has_date else moment.time().isoformat(precision)
