"""A PDF's text layer, with its comments and filled-in fields, through pypdf."""

import io
import logging
from collections.abc import Iterator

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError
from pypdf.generic import DictionaryObject

from moot.evidence.formats.extracted import Transcript, marked
from moot.records.errors import UsageError

MAX_PAGES = 1000

_QUIET = logging.NullHandler()
_REMARKS = ("/Text", "/FreeText", "/Highlight", "/Underline", "/Squiggly", "/StrikeOut", "/Caret", "/Stamp")


def read_pdf(data: bytes, out: Transcript) -> None:
    # Without a handler, each flaw that pypdf works round is printed to stderr.
    logging.getLogger("pypdf").addHandler(_QUIET)
    try:
        _write(PdfReader(io.BytesIO(data)), out)
    except (FileNotDecryptedError, DependencyError):
        raise UsageError(f"{out.name} is an encrypted PDF. Save a copy with no password.") from None
    except UsageError:
        raise
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise UsageError(
            f"{out.name} is a damaged PDF ({error}). Export it again, or give its text."
        ) from None


def _write(reader: PdfReader, out: Transcript) -> None:
    pages, blank = len(reader.pages), 0
    if pages > MAX_PAGES:
        raise UsageError(f"{out.name} has over {MAX_PAGES:,} pages. Give the pages that matter.")
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text().strip()
        blank += not text
        out.begin(f"page {number}")
        out.write("\n".join([text, *_annotations(page, out)]))
    if blank == pages:
        raise UsageError(f"{out.name} has no text layer; it may be a scan. Run OCR on it, or give its text.")
    if blank:
        out.miss(f"{blank} of {pages} pages have no text layer, so the seats see nothing of them.")


def _annotations(page: PageObject, out: Transcript) -> Iterator[str]:
    listed = page.annotations
    for reference in listed if isinstance(listed, list) else ():
        annotation = reference.get_object()
        if not isinstance(annotation, DictionaryObject):
            continue
        kind = annotation.get("/Subtype")
        if kind in _REMARKS and (comment := _entry(annotation, "/Contents")):
            yield marked("comment", comment, _entry(annotation, "/T"))
        if kind == "/Widget" and (value := _entry(annotation, "/V")):
            yield marked("form field", f"{_entry(annotation, '/T')} = {value.removeprefix('/')}")
        if kind == "/StrikeOut":
            yield "[some words on this page are struck out; which ones is not known]"
            out.miss("which of its words are struck out cannot be read. Give the original document.")


def _entry(annotation: DictionaryObject, key: str) -> str:
    """A form field may keep its name and value in its parent."""
    for holder in (annotation, annotation["/Parent"] if "/Parent" in annotation else None):  # noqa: SIM401 - get() leaves a reference
        if isinstance(holder, DictionaryObject) and key in holder and isinstance(value := holder[key], str):
            return value.strip()
    return ""
