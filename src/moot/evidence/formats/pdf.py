"""The text layer of a PDF."""

import io
import logging

from moot.evidence.formats.extracted import Extracted, Transcript
from moot.records.errors import UsageError

MAX_PAGES = 1000

_QUIET = logging.NullHandler()


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def read_pdf(data: bytes, name: str) -> Extracted:
    pages = _pages(data, name)
    blank = sum(not page for page in pages)
    if blank == len(pages):
        raise UsageError(f"{name} has no text layer; it may be a scan. Run OCR on it, or give its text.")
    out = Transcript(name)
    for number, page in enumerate(pages, 1):
        out.begin(f"page {number}")
        out.write(page)
    if blank:
        out.miss(f"{blank} of {len(pages)} pages have no text layer, so the seats see nothing of them.")
    return out.finish()


def _pages(data: bytes, name: str) -> list[str]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    # Without a handler, each flaw that pypdf works round is printed to stderr.
    logging.getLogger("pypdf").addHandler(_QUIET)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) <= MAX_PAGES:
            return [page.extract_text().strip() for page in pages]
    except (FileNotDecryptedError, DependencyError):
        raise UsageError(f"{name} is an encrypted PDF. Save a copy with no password.") from None
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise UsageError(f"{name} is a damaged PDF ({error}). Export it again, or give its text.") from None
    raise UsageError(f"{name} has over {MAX_PAGES:,} pages. Give the pages that matter.")
