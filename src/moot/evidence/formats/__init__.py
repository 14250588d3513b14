"""The files that people hand over, as text. A format's library is imported when such a file is met."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module

from moot.evidence.formats.extracted import Extracted, TextBuilder
from moot.evidence.formats.recognition import (
    DOCUMENT_SUFFIXES,
    binary_kind,
    is_document,
    is_stray,
    refuse_if_named_as_document,
    text_kind,
)
from moot.evidence.formats.refusals import failures_as_damage
from moot.records.errors import UsageError
from moot.support.decoding import NotText, decode_text, read_as_labelled

__all__ = ["DOCUMENT_SUFFIXES", "Extracted", "extract", "is_document", "is_stray"]

MAX_NESTING = 3
"""Of e-mails that are attached to e-mails as files."""

_MODULES = {
    "pdf": "pdf",
    "docx": "docx",
    "pptx": "pptx",
    "xlsx": "xlsx",
    "xls": "xls",
    "ods": "ods",
    "odt": "opendocument",
    "odp": "opendocument",
    "rtf": "other_documents",
    "epub": "other_documents",
    "ppt": "other_documents",
}
"""For each kind of binary document, the module that has its `read_<kind>(data, out)`."""


def extract(data: bytes, name: str, *, as_source: bool = False) -> Extracted:
    """The text of a file, which is recognised by its content before its name.

    With `as_source`, HTML stays as it is, and so does an e-mail or a notebook under a text file's name.
    Raises NotText for what is no text and no known document, and a plain UsageError for a document
    that is damaged, encrypted, over a limit or in a format that is not read.
    """
    return _extract(data, name, as_source=as_source, depth=0)


def reader_of(kind: str) -> Callable[..., None]:
    reader: Callable[..., None] = getattr(import_module(f"{__name__}.{_MODULES[kind]}"), f"read_{kind}")
    return reader


def _extract(data: bytes, name: str, *, as_source: bool, depth: int) -> Extracted:
    if kind := binary_kind(data, name):
        return _built_by(name, partial(reader_of(kind), data))
    try:
        text = decode_text(data, name)
    except NotText:
        refuse_if_named_as_document(name)
        raise
    match text_kind(text, name, as_source=as_source):
        case "ipynb":
            from moot.evidence.formats.notebook import read_notebook

            return _built_by(name, partial(read_notebook, text))
        case "eml":
            from moot.evidence.formats.mail import read_mail

            if depth > MAX_NESTING:
                raise UsageError(
                    f"{name} is inside over {MAX_NESTING} e-mails. Give it as a file of its own."
                )
            attachment = partial(_extract, as_source=False, depth=depth + 1)
            message = text.encode() if b"\0" in data[:100] else data  # An editor may have saved it as UTF-16.
            return _built_by(name, partial(read_mail, message, extract=attachment))
        case "html":
            from moot.evidence.formats.webpage import read_page

            return read_page(_as_declared(data) or text, name) or Extracted(text)
    return Extracted(text)


def _built_by(name: str, read: Callable[[TextBuilder], None]) -> Extracted:
    out = TextBuilder(name)
    with failures_as_damage(name):
        read(out)
    return out.finish()


def _as_declared(page: bytes) -> str | None:
    """A page that is not UTF-8, in the encoding that it names, which is surer than a guess."""
    declared = re.search(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", page[:4096], re.I)
    if declared is None or page.decode("utf-8", "ignore").encode() == page:
        return None
    charset = declared[1].decode().lower()
    return None if charset.startswith("utf") else read_as_labelled(page, charset)
