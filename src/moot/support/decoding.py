"""Bytes as people save them, to text. chardet names the encoding; a doubtful reading is refused."""

import codecs
import re
import unicodedata
from contextlib import suppress
from itertools import dropwhile

from moot.records.errors import UsageError

MIN_CONFIDENCE = 0.035
"""Below this, chardet is guessing: it takes "José Muñoz, Málaga" for Hungarian. Czech prose scores 0.04."""
CLOSE_SECOND = 0.8
"""A reading that scores this share of the best one's confidence leaves the encoding in doubt."""
CLOSE_WESTERN = 0.6
"""The same for Windows-1252, which is by far the commonest."""
_WESTERN_SIGNS = re.compile("[£€¥±](?= ?[0-9])|(?<=[0-9]) ?[°µ€]".encode("cp1252"))
_ISO_2022_JP = b"\x1b$B"


class NotText(UsageError):
    pass


class DoubtfulEncoding(NotText):
    """It is text of some kind, so it must not be set aside as an image would be."""


def decode_text(data: bytes, name: str) -> str:
    """The text with LF line ends and no byte-order mark or NUL. Raises NotText, a UsageError."""
    text = _decode(data, name)[0].replace("\0", "").lstrip("\ufeff").removesuffix("\x1a")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def encoding_of(data: bytes) -> str:
    """Of a text. It names the byte order, so that a byte-order mark is decoded as U+FEFF."""
    encoding = codecs.lookup(_decode(data, "")[1]).name.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-{'le' if data.startswith(codecs.BOM_LE) else 'be'}"
    return encoding


def read_as_labelled(data: bytes, charset: str) -> str | None:
    """A page or an e-mail in the charset that it names, or None if it is not in that one.

    As in a browser, Latin-1 is taken for its Windows superset.
    """
    return _read_as(data, "cp1252" if charset == "iso-8859-1" else charset)


def _decode(data: bytes, name: str) -> tuple[str, str]:
    """The text and its encoding."""
    # UTF-8 needs no detection, and chardet would take text that starts with "ID3" or "OTTO" for media.
    if b"\0" not in data and _ISO_2022_JP not in data:
        with suppress(UnicodeError):
            return data.decode(), "utf-8"
        if _WESTERN_SIGNS.sub(b"", data).isascii():  # chardet takes "25°C" for Chinese, and "£5" for Polish.
            return data.decode("cp1252"), "cp1252"

    import chardet

    sample = data if b"\0" in data or data.isascii() else _lines_near_high_bytes(data)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample),
        prefer_superset=True,
        compat_names=False,
    )
    best, *others = list(dropwhile(lambda each: _mixes_scripts(sample, each["encoding"]), guesses)) or guesses
    cure = "Save or export it as UTF-8 text."
    encoding = best["encoding"] or ""
    text = _read_as(data, encoding)
    if text is None or (b"\0" in data and _is_noise(text, encoding)):
        raise NotText(f"{name} is not text: it is binary, or in an unknown encoding. {cure}")
    if not encoding.startswith("utf") and (line := _damaged_utf8_line(data)):
        raise DoubtfulEncoding(f"{name} is not in one encoding: it is UTF-8, but line {line} is not. {cure}")
    rivals = (
        _read_as(data, other["encoding"] or "")
        for other in others
        if other["confidence"]
        > (CLOSE_WESTERN if other["encoding"] == "cp1252" else CLOSE_SECOND) * best["confidence"]
        and other["language"] != best["language"]
    )
    # Windows-1252 is by far the commonest, so a reading that agrees with it needs no more support.
    if text != _read_as(data, "cp1252") and (
        best["confidence"] < MIN_CONFIDENCE or any(rival not in (text, None) for rival in rivals)
    ):
        raise DoubtfulEncoding(f"{name} is not UTF-8, and its encoding cannot be told for certain. {cure}")
    return text, encoding


def _read_as(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None


def _mixes_scripts(data: bytes, encoding: str | None) -> bool:
    """chardet takes the é of a lone "Café" for a Greek letter."""
    if not encoding or encoding.startswith("utf"):
        return False
    words = re.findall(r"[^\W\d_]+", _read_as(data[:10_000], encoding) or "")
    foreign = [word for word in words if re.search("[\u0370-\u06ff\u0e00-\u0e7f]", word)]
    return bool(foreign) and all(re.search("[A-Za-z]{2}", word) for word in foreign)


def _is_noise(text: str, encoding: str) -> bool:
    """chardet takes some sounds and icons for UTF-16 with no byte-order mark."""
    sample = "".join(text[:4000].split())
    odd = sum(unicodedata.category(char) in ("Cc", "Cn", "Co") and char != "\x1b" for char in sample)
    return odd > len(sample) * (0.01 if encoding.endswith(("-le", "-be")) else 0.1)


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
