"""The text layer of a PDF."""

import io
import logging
import re

from moot.records.errors import UsageError

MAX_PAGES = 1000

_QUIET = logging.NullHandler()


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def pdf_text(data: bytes, name: str) -> tuple[str, str | None]:
    """The text, each page under a `[page N]` line, and a warning if some pages have none."""
    pages = _pages(data, name)
    blank = sum(not page for page in pages)
    if blank == len(pages):
        raise UsageError(f"{name} has no text layer; it may be a scan. Run OCR on it, or give its text.")
    text = "".join(f"[page {number}]\n{page}\n" for number, page in enumerate(pages, 1))
    warning = f"{name}: {blank} of {len(pages)} pages have no text layer, so the seats see nothing of them."
    return re.sub("[\0\ud800-\udfff]", "", re.sub(r"\r\n?", "\n", text)), warning if blank else None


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
