"""Bytes as people save them, to text. chardet names the encoding; a doubtful reading is refused."""

import re
from contextlib import suppress

from moot.records.errors import UsageError

MIN_CONFIDENCE = 0.06
"""chardet scores a sentence at about 0.1 to 0.5. Below this, it takes "£20" for Polish and "©" for Thai."""
_ISO_2022_JP = b"\x1b$B"


class NotText(UsageError):
    pass


class DoubtfulEncoding(NotText):
    """It is text of some kind, so it must not be set aside as an image would be."""


def decode_text(data: bytes, name: str) -> str:
    """The text with LF line ends and no byte-order mark or NUL. Raises NotText, a UsageError."""
    text = _decode(data, name).replace("\0", "").lstrip("\ufeff").removesuffix("\x1a")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _decode(data: bytes, name: str) -> str:
    # UTF-8 needs no detection, and chardet would take text that starts with "ID3" or "OTTO" for media.
    if b"\0" not in data and _ISO_2022_JP not in data:
        with suppress(UnicodeError):
            return data.decode()

    import chardet

    sample = data if b"\0" in data or data.isascii() else _lines_near_high_bytes(data)
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample),
        prefer_superset=True,
        compat_names=False,
    )
    cure = "Save or export it as UTF-8 text."
    try:
        if not found["encoding"]:
            raise UnicodeError
        text = data.decode(found["encoding"])
    except UnicodeError:
        raise NotText(f"{name} is not text: it is binary, or in an unknown encoding. {cure}") from None
    if found["confidence"] < MIN_CONFIDENCE and text != data.decode("cp1252", "replace"):
        raise DoubtfulEncoding(
            f"{name} is not text in UTF-8, and has too few words to tell its encoding. {cure}"
        )
    if not found["encoding"].startswith("utf") and (line := _damaged_utf8_line(data)):
        raise DoubtfulEncoding(
            f"{name} is not text in one encoding: it is UTF-8, but line {line} is not. {cure}"
        )
    return text


def _lines_near_high_bytes(data: bytes) -> bytes:
    """Given a whole source file, chardet judges by the English code and garbles a comment in Russian."""
    lines = data.splitlines(keepends=True)
    near = {at + step for at, line in enumerate(lines) if not line.isascii() for step in (-1, 0, 1)}
    return b"".join(line for at, line in enumerate(lines) if at in near)


def _damaged_utf8_line(data: bytes) -> int | None:
    """Where UTF-8 has a few stray bytes. Read in any code page, all its sound letters would be garbled."""
    text = data.decode("utf-8", "replace")
    strays = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - strays
    return text.count("\n", 0, text.index("\ufffd")) + 1 if 0 < strays <= sound else None
