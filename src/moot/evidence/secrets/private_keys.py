"""Private keys: armoured, encoded once more in base64, or bare."""

import base64
import re
from collections.abc import Iterator

from moot.evidence.secrets.marks import Secret, Span
from moot.evidence.secrets.values import Look, look_of

_HEADER = r"BEGIN(?<=[- ]BEGIN) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-----?"
_FOOTER = re.compile(r"-----? ?END ")
_BASE64 = r"[A-Za-z0-9+/=]"
_GAP = re.compile(r"(?:\\[rn]|[^A-Za-z0-9]){1,40}")
# Without what stands round it: an indent, a diff marker, the quotes and escapes of a string.
_RUN = re.compile(rf"(?m)(?!^\+)(?<!\\){_BASE64}++")
_END_OF_ROW = re.compile(r"\\[rn]|[^A-Za-z0-9\n]{0,20}(?:\n|\Z)")
_MAX_PREAMBLE = 300
_MAX_KEY_CHARS = 20_000

_LONG_BASE64 = re.compile(rf"(?<!{_BASE64}){_BASE64}{{60,}}+")
_WRAPPED = re.compile(
    rf"(?:(?<!=)\r?\n[ \t]*+(?:{_BASE64}{{40,}}+|(?:{_BASE64}{{4}})++(?=[\"']?\r?$)))*+", re.M
)
# How a key starts once decoded: PKCS #8, PKCS #1, an elliptic curve key, OpenSSH's format.
_KEY_BYTES = re.compile(
    rb"(?s)\x30(?:\x82..|\x81.|.)\x02\x01(?:\x00\x30.\x06|\x00\x02[\x41\x81\x82]|\x01\x04[\x20\x30\x42])|openssh-key-v1"
)
_ARMOUR_BYTES = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY")
_PUTTY = rf"Private-Lines: \d+(?P<key>(?:\r?\n{_BASE64}++(?=\r?\n))++)"
_WEB_KEY = r""""(?:d|p|q|dp|dq|qi|k)": ?"(?P<key>[\w-]{40,}+)\""""


def private_keys(text: str) -> Iterator[Secret]:
    yield from _armoured(text)
    for start, end in (*_encoded(text), *(match.span("key") for match in re.finditer(_PUTTY, text))):
        yield [run.span() for run in _RUN.finditer(text, start, end)]
    if '"kty"' in text:
        yield from ([match.span("key")] for match in re.finditer(_WEB_KEY, text))


def _armoured(text: str) -> Iterator[Secret]:
    """Only rows of base64 are masked, since code may stand between a header and a footer that it mentions."""
    headers = list(re.finditer(_HEADER, text))
    for header, following in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=False):
        start, limit = header.end(), min(header.end() + _MAX_KEY_CHARS, following)
        footer = _FOOTER.search(text, start, limit)
        if rows := _rows(text, start, footer.start() if footer else limit, is_closed=bool(footer)):
            yield _one_to_a_line(text, rows)


def _rows(text: str, start: int, end: int, is_closed: bool) -> list[Span]:
    rows: list[Span] = []
    for run in _RUN.finditer(text, start, end):
        size = len(run[0])
        follows = _GAP.fullmatch(text, rows[-1][1] if rows else start, run.start())
        if not follows and (not is_closed if rows else run.start() > start + _MAX_PREAMBLE):
            break
        if rows and follows:
            is_row = size >= 16 or (is_closed and bool(_END_OF_ROW.match(text, run.end(), end)))
        else:
            is_row = size >= 60 or (size >= (16 if follows else 40) and look_of(run[0]) is Look.GENERATED)
        if is_row and run[0].strip("+/="):
            rows.append(run.span())
    return rows


def _one_to_a_line(text: str, rows: list[Span]) -> Secret:
    joined = rows[:1]
    for start, end in rows[1:]:
        if "\n" in text[joined[-1][1] : start]:
            joined.append((start, end))
        else:
            joined[-1] = joined[-1][0], end
    return joined


def _encoded(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for run in _LONG_BASE64.finditer(text):
        # In `KEY=…` the run starts at the name, and in a diff at the marker.
        start = run.start() + run[0].rstrip("=").rfind("=") + 1
        start += text.startswith("+", start)
        digits = text[start : run.end()].rstrip("=")
        decoded = base64.b64decode(digits[: len(digits) // 4 * 4])
        if start >= end and (_KEY_BYTES.match(decoded) or _ARMOUR_BYTES.search(decoded)):
            wrapped = _WRAPPED.match(text, run.end()) if run.end() - start < 80 else None
            end = wrapped.end() if wrapped else run.end()
            yield start, end
