"""The files that people hand over, as text."""

from moot.evidence.formats.extracted import Extracted
from moot.evidence.formats.pdf import is_pdf, read_pdf
from moot.records.places import place_at
from moot.support.decoding import decode_text

__all__ = ["Extracted", "extract", "is_document", "place_at"]


def extract(data: bytes, name: str, *, as_source: bool = False) -> Extracted:
    """The text of a file, which is recognised by its content before its name.

    With `as_source`, a file that is itself text to be edited, such as HTML, is left as it is.
    Raises NotText for what is no text and no known document, and a plain UsageError for a document
    that is damaged, encrypted or over a limit.
    """
    return read_pdf(data, name) if is_pdf(data) else Extracted(decode_text(data, name))


def is_document(head: bytes, name: str) -> bool:
    """Whether a file too large to read is a document, and so no mere binary, going by its first bytes."""
    return is_pdf(head)
