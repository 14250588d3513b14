"""The text of a file that becomes one note, whether it is plain text or a document."""

from pathlib import Path

from moot.evidence.formats import DOCUMENT_SUFFIXES, extract
from moot.memory.chunks import without_encoded_data
from moot.memory.notes import MAX_NOTE_CHARS
from moot.records.errors import UsageError

MAX_DOCUMENT_BYTES = 20_000_000
"""More than a note holds, since most of a document's size is pictures and markup."""


def note_text(path: Path, warnings: list[str]) -> str:
    """Raises OSError and UsageError. What a document has and its text lacks is added to `warnings`."""
    named_as_document = path.suffix.lower() in DOCUMENT_SUFFIXES
    with path.open("rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise UsageError(f"{path} is over {MAX_DOCUMENT_BYTES // 10**6} MB. Split it into smaller files.")
    extracted = extract(data, str(path), as_source=bool(path.suffix) and not named_as_document)
    text = without_encoded_data(extracted.text)
    if len(text) > MAX_NOTE_CHARS:
        raise UsageError(
            f"{path} holds over {MAX_NOTE_CHARS // 10**6} MB of text. Split it into smaller files."
        )
    if extracted.unseen:
        warnings.append(f"Imported in part: {extracted.unseen}")
    return text
