"""What kind of document a file is: by its content, and by its name where the content leaves doubt."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from moot.evidence.formats.refusals import damaged, encrypted, unreadable

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""The container of Office 97-2003, of Outlook's messages, and of any encrypted Office file."""

_OFFICE_FOLDERS = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_MEDIA_TYPES = {
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/epub+zip": "epub",
}

_OFFICE = (
    ".docx .docm .dotx .xlsx .xlsm .xltx .xls .pptx .pptm .ppsx .potx .ppt .odt .ods .odp .rtf .epub .pdf"
)
_PAGES = (".html", ".htm", ".xhtml")
_MAIL = (".eml", ".mht", ".mhtml")
_UNREAD = {
    ".doc": ("a Word 97-2003 document", ".docx"),
    ".msg": ("an Outlook message", ".eml or PDF"),
    ".xlsb": ("a binary Excel workbook", ".xlsx"),
    ".pages": ("a Pages document", ".docx"),
    ".numbers": ("a Numbers workbook", ".xlsx"),
    ".one": ("a OneNote notebook", ".docx or PDF"),
    **dict.fromkeys((".wpd", ".wps", ".xps", ".oxps"), ("a document", ".docx or PDF")),
    **dict.fromkeys((".vsd", ".vsdx", ".odg"), ("a drawing", "PDF")),
}
DOCUMENT_SUFFIXES = (*_OFFICE.split(), *_PAGES, *_MAIL, ".ipynb", *_UNREAD)
BINARY_SUFFIXES = frozenset([*_OFFICE.split(), *_UNREAD]) - {".rtf"}
"""Of the documents that plain text can never be."""

_PAGE_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--(?:(?!-->).)*-->\s*)*<(!doctype\s+html|html[\s>])", re.I | re.S
)
_HEADER_LINES = re.compile(r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+\n")


def is_document(head: bytes, name: str) -> bool:
    """Whether a file too large to read is a document, and so no mere binary, going by its first bytes."""
    return _is_pdf(head) or (_suffix(name) in DOCUMENT_SUFFIXES and not is_stray(name))


def is_stray(name: str) -> bool:
    """Office's lock files and macOS's resource forks have a document's name and none of its content."""
    return PurePosixPath(name.replace("\\", "/")).name.startswith(("~$", "._"))


def binary_kind(data: bytes, name: str) -> str | None:
    """The usual suffix, without its dot, of a document that has a signature. Refuses one that is not read."""
    if _is_pdf(data):
        return "pdf"
    if data.startswith(b"{\\rtf"):
        return "rtf"
    if data.startswith(_ZIP):
        return _zipped_kind(data, name)
    if not data.startswith(_COMPOUND_FILE):
        return None
    import anydoc

    kind = anydoc.format_from_bytes(data)
    if "EncryptedPackage".encode("utf-16-le") in data and kind is None:
        raise encrypted(name)
    if kind == "doc":
        # anydoc reads these, but gives tracked deletions as live text and loses text boxes and comments.
        raise unreadable(name, *_UNREAD[".doc"])
    if kind is None and "__substg1.0_".encode("utf-16-le") in data:
        raise unreadable(name, *_UNREAD[".msg"])
    return "xls" if kind == "xlsx" else kind


def text_kind(text: str, name: str, *, as_source: bool) -> str | None:
    """The same for a document that is saved as text. None is plain text."""
    suffix, head = _suffix(name), text[:100_000]
    if suffix in DOCUMENT_SUFFIXES and head.startswith("version https://git-lfs"):
        raise damaged(name, "it is a Git LFS pointer to the document, which `git lfs pull` fetches")
    if (suffix == ".ipynb" and text.strip()) or _is_notebook(text, suffix, as_source=as_source):
        return "ipynb"
    headers = _HEADER_LINES.match(head.lstrip())
    names = set(re.findall(r"^([\w-]+):", headers[0].lower(), re.M)) if headers else set()
    by_content = {"from", "mime-version"} <= names and not as_source and suffix not in (".patch", ".diff")
    if by_content or (suffix in _MAIL and (names or head.startswith("From "))):
        return "eml"
    # Reports are often exported as HTML under the name of a Word or Excel file.
    may_be_page = not suffix or suffix in DOCUMENT_SUFFIXES
    return "html" if may_be_page and not as_source and _PAGE_START.match(head) else None


def refuse_if_named_as_document(name: str) -> None:
    """For bytes that are neither text nor any known document."""
    if _suffix(name) in _UNREAD and not is_stray(name):
        raise unreadable(name, *_UNREAD[_suffix(name)])
    if is_document(b"", name):
        raise damaged(name, f"its content is not that of a {_suffix(name)} file")


def _zipped_kind(data: bytes, name: str) -> str | None:
    """By the names of its parts, since nothing large may be unpacked before the limits are checked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = {part.replace("\\", "/").lower() for part in archive.namelist()}
        declared = archive.open("mimetype").read(100).decode("latin-1") if "mimetype" in parts else ""
    except Exception:  # zipfile has a different error for each flaw.
        if re.search(rb"word/document|xl/workbook|ppt/presentation|mimetypeapplication/vnd\.oasis", data):
            raise damaged(name, "it cannot be unpacked, and may be cut short") from None
        refuse_if_named_as_document(name)
        return None
    if any(part.endswith(".iwa") for part in parts):
        raise unreadable(name, "a Pages, Numbers or Keynote file", ".docx, .xlsx or .pptx")
    folders = {part.partition("/")[0] for part in parts} if "_rels/.rels" in parts else set()
    office = (kind for folder, kind in _OFFICE_FOLDERS.items() if folder in folders)
    return next(office, _MEDIA_TYPES.get(declared.strip().removesuffix("-template")))


def _is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def _is_notebook(text: str, suffix: str, *, as_source: bool) -> bool:
    if suffix and as_source:
        return False
    starts = re.match(r'\s*\{\s*"(cells|metadata|nbformat)"\s*:', text)
    return bool(starts and re.search(r'"nbformat"\s*:\s*\d', text) and '"cell_type"' in text)


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower()).suffix
