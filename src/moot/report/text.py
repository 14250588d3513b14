"""Other people's text, made harmless for a terminal, and shortened or joined without breaking its layout."""

import re

from moot.records.text import shortened

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BLOCK = r"[ \t]*(?:[-*+] |\d+[.)] |[>|]|#+ |```|~~~)|    |\t"
_STARTS_A_BLOCK = re.compile(_BLOCK)
_OPENING_ENDS = re.compile(rf"\n[ \t]*\n|^(?={_BLOCK})", re.MULTILINE)


def plain(text: str) -> str:
    """Escape codes and direction overrides are spelled out, so that they show instead of acting."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    line = plain(" ".join(text.split()))
    return line if width is None else shortened(line, width)


def opening_of(text: str) -> str:
    """All that comes before its first blank line, list, table or code."""
    return _OPENING_ENDS.split(text, 1)[0] if "\n" in text else text


def gist_of(text: str, width: int) -> str:
    """The text where it is short, and else its start, with no half of a table or of code."""
    return text if len(text) <= width else one_line(f"{opening_of(text) or text} …", width)


def after(lead: str, text: str) -> str:
    """On the same line, unless the text begins with a list, a table or code."""
    begins_with_block = "\n" in text.strip() and _STARTS_A_BLOCK.match(text)
    return f"{lead}\n\n{text}" if begins_with_block else f"{lead} {text}"


def stop_after(text: str) -> str:
    """A full stop, unless the text has one of its own."""
    return "" if text.endswith((".", "!", "?", "…", "。")) else "."


def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    if usd == 0:
        return "free"
    return f"${usd:.2f}" if usd >= 0.1 else f"${usd:.4f}" if usd >= 0.0001 else "under $0.0001"
