"""How long a server asks to be left alone, in seconds."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h)(?:ec|in|our|r)?(?:ond|ute)?s?(?![a-z])"
_CUE = r"again|retry|wait|resets?|available|\bready|come back|back.?off|cool.?(?:down|off)|pause"
_IN_WORDS = re.compile(rf"(?:{_CUE})\b[a-z ]{{0,20}}?:? ((?:{_AMOUNT},? ?(?:and )?)+)")
_FIELD = r"(?:retry|reset).?(?:after|delay|in)|\b(?:wait|cool.?down)(?:.?time)?|estimated.?time"
_AS_FIELD = re.compile(rf"""(?:{_FIELD})(.?ms|.?s(?:ec(?:ond)?s)?)?['"]?: ?['"]?(\d{{1,9}}(?:\.\d+)?)(ms)?""")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def wait_in_body(body: object) -> float | None:
    """As in "try again in 1m2.5s", or a field such as `retry_after`."""
    text = str(body)[:4000].lower().replace("milliseconds", "ms")
    if words := _IN_WORDS.search(text):
        return sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_AMOUNT, words[1]))
    if field := _AS_FIELD.search(text):
        return float(field[2]) / (1000 if field[3] or (field[1] or "").endswith("ms") else 1)
    return None


def wait_in_headers(headers: Mapping[str, str]) -> float | None:
    text = headers.get("retry-after", "")
    try:
        seconds = float(text)
    except ValueError:
        if not (date := parsedate_tz(text)):
            return None
        try:
            seconds = mktime_tz(date) - time.time()
        except (ValueError, OverflowError):
            return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
