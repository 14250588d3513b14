"""Documents that LibreOffice saved, and ways to vary them."""

import io
import zipfile
from pathlib import Path

from moot.records.places import place_at

SAVED = Path(__file__).parents[1] / "evidence" / "formats" / "saved"


def saved(name):
    return (SAVED / name).read_bytes()


def edited(name, *changes, added=None):
    """A saved document with each (part, old, new) replaced, and parts added."""
    with zipfile.ZipFile(SAVED / name) as original:
        parts = {part: original.read(part) for part in original.namelist()}
    for part, old, new in changes:
        assert old.encode() in parts[part], f"{old} is not in {part}"
        parts[part] = parts[part].replace(old.encode(), new.encode(), 1)
    return zipped(parts | (added or {}))


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return packed.getvalue()


def found(extracted, words):
    """The place and the whole of the one line that holds these words."""
    lines = enumerate(extracted.text.split("\n"), 1)
    [(number, line)] = [(number, line) for number, line in lines if words in line]
    return place_at(extracted.places, number), line
