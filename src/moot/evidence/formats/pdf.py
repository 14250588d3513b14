"""A PDF's text layer, with its comments and filled-in fields, through pypdf."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError
from pypdf.generic import DictionaryObject

from moot.evidence.formats.extracted import TextBuilder, marked
from moot.evidence.formats.pdf_drawing import Drawing
from moot.records.errors import UsageError
from moot.records.text import some_of

MAX_PAGES = 1000

_STAMP_CHARS = 150
_STRUCK = "[some words on this page are struck out; which ones is not known]"
_QUIET = logging.NullHandler()
_REMARKS = ("/Text", "/FreeText", "/Highlight", "/Underline", "/Squiggly", "/StrikeOut", "/Caret", "/Stamp")


def read_pdf(data: bytes, out: TextBuilder) -> None:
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


def _write(reader: PdfReader, out: TextBuilder) -> None:
    pages = len(reader.pages)
    if pages > MAX_PAGES:
        raise UsageError(f"{out.name} has over {MAX_PAGES:,} pages. Give the pages that matter.")
    texts, pictured, struck = [], set(), []
    for number, page in enumerate(reader.pages, 1):
        drawing = Drawing()
        texts.append(page.extract_text(visitor_operand_before=drawing.see).strip())
        out.begin(f"page {number}")
        out.write("\n".join([texts[-1], *_annotations(page, out)]))
        out.pictures += len(drawing.picture_areas)
        if drawing.picture_areas and sum(drawing.picture_areas) > _area(page) / 2:
            pictured.add(number)
        if drawing.strikes_text:
            out.write(_STRUCK)
            struck.append(number)
    blank = _without_text(texts, pictured)
    if blank == pages:
        raise UsageError(f"{out.name} has no text layer; it may be a scan. Run OCR on it, or give its text.")
    if blank:
        out.miss(f"{blank} of {pages} pages have no text layer, so the seats see nothing of them.")
    if struck:
        out.miss(
            f"words that are struck out (page {some_of(struck, 5)}) read like the rest. "
            "Give the original document."
        )


def _area(page: PageObject) -> float:
    return abs(float(page.mediabox.width * page.mediabox.height))


def _without_text(texts: list[str], pictured: set[int]) -> int:
    """How many pages have none. On a scan, a stamp or a page number that the pages share is no text."""
    lines = [set(re.sub(r"[\d ]", "", text).split("\n")) - {""} for text in texts]
    pages_with = Counter(line for page in lines for line in page)

    def is_stamp(index: int) -> bool:
        shared = len(texts) == 1 or all(pages_with[line] > 1 for line in lines[index])
        return shared and len(texts[index]) <= _STAMP_CHARS

    return sum(not text or (index + 1 in pictured and is_stamp(index)) for index, text in enumerate(texts))


def _annotations(page: PageObject, out: TextBuilder) -> Iterator[str]:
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
            yield _STRUCK
            out.miss("which of its words are struck out cannot be read. Give the original document.")


def _entry(annotation: DictionaryObject, key: str) -> str:
    """A form field may keep its name and value in its parent."""
    for holder in (annotation, annotation["/Parent"] if "/Parent" in annotation else None):  # noqa: SIM401 - get() leaves a reference
        if isinstance(holder, DictionaryObject) and key in holder and isinstance(value := holder[key], str):
            return value.strip()
    return ""
