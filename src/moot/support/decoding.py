"""Bytes as people save them, to text."""

import codecs
import re

from moot.records.errors import UsageError

_SAMPLE = 65_536
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_MAGIC = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\x7fELF")
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
# Latin code pages all decode any bytes, so they are told apart by whose alphabet the result is in.
_ALPHABETS = (
    ("cp1252", "àâæçéèêëîïôœùûü äöüß áéíñóúü áàâãçéêíóôõú àèéìòù åäæéöø áæðéíóöúýþ"),
    ("cp1250", "ąćęłńóśźż áčďéěíňóřšťúůýž áéíóöőúüű čćđšž ăâîşţ"),
    ("cp1254", "âçğıİöşü"),
)
_OTHER_SCRIPTS = "cp932 euc_jp gb18030 big5 cp949 cp1251 koi8_r cp1253 cp1255 cp1256 cp874 cp1252"


class NotText(UsageError):
    pass


def decode_text(data: bytes, name: str) -> str:
    """The text with LF line ends and no byte-order mark. Raises NotText, a UsageError, for binary data."""
    text = _decode(data)
    if text is None:
        raise NotText(
            f"{name} is not text: it is binary, or in an unknown encoding. Save or export it as UTF-8 text."
        )
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _decode(data: bytes) -> str | None:
    if data.startswith(_MAGIC):
        return None
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return _wide(data, codec)
    if b"\0" in data:
        return _with_stray_nuls(data) or _wide_without_bom(data)
    if _is_binary(data[:_SAMPLE]):
        return None
    if b"\x1b$B" in data[:_SAMPLE] and (text := _strictly(data, "iso2022_jp_ext")):
        return text
    text = _strictly(data, "utf-8")
    return _legacy(data.removeprefix(codecs.BOM_UTF8)) if text is None else text


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeError:
        return None


def _is_binary(sample: bytes) -> bool:
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > 1 + len(sample) // 50


def _with_stray_nuls(data: bytes) -> str | None:
    """Lines of UTF-8 with the odd NUL, as fixed-width exports and crashed loggers leave."""
    rest = data.replace(b"\0", b"")
    few = (len(data) - len(rest)) * 20 <= len(data)
    return (
        _strictly(rest, "utf-8")
        if few and b"\n" in rest and rest.translate(None, _CONTROLS) == rest
        else None
    )


def _wide(data: bytes, codec: str) -> str | None:
    text = _strictly(data, codec)
    return None if text is None or "\0" in text or _is_binary(text[:_SAMPLE].encode()) else text


def _wide_without_bom(data: bytes) -> str | None:
    """The byte order that gives the most ASCII, if all the rest is printable."""
    readings = []
    for codec in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if text := _wide(data, codec):
            sample = text[:_SAMPLE]
            if "".join(sample.split()).replace("\u200d", "").isprintable():
                readings.append((len(sample.encode("ascii", "ignore")) / len(sample), text))
    share, text = max(readings, default=(0, ""))
    return text if share >= 0.5 or (share and re.search(r"[\r\n ]", text)) else None


def _legacy(data: bytes) -> str | None:
    first = re.search(rb"[\x80-\xff]", data)
    start = data.rfind(b"\n", 0, first.start() if first else 0) + 1
    sample = b"\n".join(line for line in data[start:].split(b"\n", 20_000) if not line.isascii())[:_SAMPLE]

    mixed = sample.decode("utf-8", "replace")
    stray = mixed.count("\ufffd")
    sound = len(mixed) - len(mixed.encode("ascii", "ignore")) - stray
    high = len(sample) - len(sample.translate(None, bytes(range(128, 256))))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample)))
    if sound >= stray * (3 if in_runs else 1):
        return _utf8_with_strays(data)
    for codec in ("cp932", "euc_jp"):
        kana = len(re.findall("[\u3041-\u30ff]", sample.decode(codec, "ignore")))
        if kana * 10 >= high and (text := _strictly(data, codec)):
            return text
    if in_runs * 2 <= high:
        return data.decode(_latin_code_page(sample), "replace")

    from charset_normalizer import from_bytes

    whole_lines = sample if len(sample) < _SAMPLE else sample.rpartition(b"\n")[0] or data
    best = from_bytes(whole_lines, cp_isolation=_OTHER_SCRIPTS.split()).best()
    return _strictly(data, best.encoding) if best else None


def _utf8_with_strays(data: bytes) -> str:
    """UTF-8 into which a few Windows characters were pasted."""
    return re.sub(
        "[\udc80-\udcff]",
        lambda stray: stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"),
        data.decode("utf-8", "surrogateescape"),
    )


def _latin_code_page(sample: bytes) -> str:
    in_words = bytes({byte[0] for byte in re.findall(rb"(?<=[A-Za-z])[\x80-\xff](?=[A-Za-z])", sample)})
    in_words = in_words.translate(None, b"\x85\x91\x92\x93\x94\x96\x97\xa0\xad\xb4\xb7")
    for codec, alphabets in _ALPHABETS:
        letters = set(in_words.decode(codec, "replace"))
        if any(letters <= set(alphabet + alphabet.upper()) for alphabet in alphabets.split()):
            return codec
    return "cp1252"
