"""Tells an image, a font or an archive from bytes that merely cannot be read."""

import re
from functools import cache
from pathlib import PurePosixPath

from moot.evidence.formats import DOCUMENT_SUFFIXES, is_stray

HEAD_BYTES = 8192

_APPLE_DOUBLE = b"\0\x05\x16\x07"
# What projects often hold and the filetype library does not know.
_SIGNATURES = (
    (rb"\xca\xfe\xba\xbe|[\xce\xcf]\xfa\xed\xfe|dex\n0\d\d\0", "compiled program"),
    (rb".[\x0d\x0e]\r\n[\0-\x03]\0\0\0", "pyc"),
    (rb"\0\0\0\x01Bud1", "Finder data"),
    (rb"\xde\x12\x04\x95|\x95\x04\x12\xde", "mo"),
    (rb"PAR1\x15|ARROW1\0\0|\x93NUMPY|\x89HDF\r\n|GGUF.\0\0\0", "data set or model"),
    (rb"ttcf\0|true\0", "font"),
    (rb"icns\0|\0\0\x02\0.\0|DDS \x7c\0|glTF\x02\0\0\0", "graphics"),
)


def binary_format(name: str, head: bytes) -> str | None:
    """Such as "png", for a file that is not text. None for a document, a script, or what is not known."""
    import filetype
    from filetype.types import DOCUMENT

    if is_stray(name) and (head.startswith(_APPLE_DOUBLE) or name.lower().endswith(DOCUMENT_SUFFIXES)):
        return "what Office or macOS leaves beside a file"
    if _could_be_run(name, head) or filetype.match(head, DOCUMENT):
        return None
    if known := filetype.guess_extension(head):
        return None if known in ("pdf", "rtf", "epub") else str(known)
    return next((called for pattern, called in _SIGNATURES if re.match(pattern, head, re.DOTALL)), None)


def _could_be_run(name: str, head: bytes) -> bool:
    """Signatures as short as `MZ` or `GIF` are also valid ways to start a program."""
    if suffix := PurePosixPath(name).suffix.lower():
        return head.startswith(b"#!") or suffix in _source_suffixes()
    return bool(re.match(rb"[\t\r -~]*\n", head))


@cache
def _source_suffixes() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    globs = (glob for _, _, globs, _ in get_all_lexers(plugins=False) for glob in globs)
    return frozenset(glob[1:].lower() for glob in globs if glob.startswith("*.")) - {".mo"}  # Also gettext's.
