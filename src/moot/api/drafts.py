"""The user's own draft: read, masked for the seats and the store, and given its values back in a result."""

# os.path answers for any path, where pathlib raises on an overlong name or an unknown ~user.
# ruff: noqa: PTH110, PTH111, PTH113

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from moot.api.material import Sources, as_sent
from moot.evidence import read_document
from moot.evidence.formats import Extracted
from moot.evidence.gathering import read_with_bytes
from moot.evidence.items import shown
from moot.evidence.paths import allowed
from moot.evidence.secrets import MaskedDraft, mask_draft
from moot.protocols.options import DRAFT, MAX_TEXT_CHARS
from moot.records.brief import Brief, DraftSource
from moot.records.errors import UsageError, about_field
from moot.records.evidence import Receipt
from moot.records.result import Result
from moot.records.text import some_of, storable

_FILE_NAME = re.compile(r"-|[^\s\0]*\w\.[A-Za-z]{1,8}")
_LONGEST_PATH = 1000
MASKED = "Secrets in the draft were masked, and this text has marks such as [masked-1] in their place."
_FROM_FILE = " `moot resume` gives it with the values, for as long as the draft's file is unchanged."
_PUT_BACK = "Secrets in the draft were masked for the seats and the store."


@dataclass(frozen=True)
class DraftValues:
    """What the store does not hold of one run's draft. It lives in this process alone."""

    masked: MaskedDraft | None = None
    gone: str | None = None
    """Why this process does not have the values."""
    original: bytes = field(default=b"", repr=False)
    """The draft as it was saved, for its encoding and line ends."""

    def restored(self, result: Result) -> Result:
        """With the values back in its conclusion and drafts, or a warning that says why they are not."""
        if not (self.gone or self._is_for(result)):
            return result
        warnings = [each for each in result.warnings if not each.startswith(MASKED)]
        return replace(
            result,
            conclusion=self._text(result.conclusion),
            drafts=[self._text(draft) for draft in result.drafts],
            warnings=[*warnings, self.loss(result) or f"{_PUT_BACK} They are back in this text."],
        )

    def loss(self, result: Result) -> str | None:
        """Why the conclusion of a result, as it was stored, cannot get all of the values back."""
        if self.gone:
            return f"The masked values cannot be put back: {self.gone}. Copy them in by hand."
        if not (self.masked and self._is_for(result) and result.conclusion):
            return None
        try:
            self.masked.restore(result.conclusion)
        except UsageError as error:
            return str(error)
        if dropped := self.masked.dropped(result.conclusion):
            return (
                f"The revised text lacks what was masked as {some_of(dropped, 5)}. "
                "If it should be there, copy it from your draft."
            )
        return None

    def _is_for(self, result: Result) -> bool:
        return self.masked is not None and result.drafts[:1] == [self.masked.text]

    def _text(self, text: str) -> str:
        with suppress(UsageError):
            return self.masked.restore(text) if self.masked else text
        return text


def with_draft(brief: Brief, given: str | Path, sources: Sources) -> tuple[Brief, DraftValues]:
    """Blocks while it reads."""
    path, read = _file_named(given, sources), Extracted(str(given))
    data = b""
    if path:
        with about_field(DRAFT.name):
            read, data = read_with_bytes(path, within=sources.within, allow_secrets=brief.secrets_allowed)
    text = _checked(read.text)
    masked = None if brief.secrets_allowed else mask_draft(text)
    count = masked.count if masked else 0
    real = os.path.realpath(os.path.expanduser(path)) if path and path != "-" else ""
    real_file = real if os.path.isfile(real) and storable(real) == real else None
    name = shown(Path(path).name) if path and real_file and not read.converted else None
    source = DraftSource(path=real_file, masked=count, name=name)

    warnings = [*brief.warnings, *(as_sent(note, brief) for note in read.notes)]
    if count:
        warnings.append(MASKED + _FROM_FILE * bool(source.path))
    evidence = brief.evidence
    if read.unseen:
        reason = as_sent(read.unseen, brief)
        title = f"the draft, {shown(Path(real).name) or 'stdin'}"
        receipt = Receipt(name=title, state="cut", reason=reason, chars=len(text), missing=True)
        evidence = replace(evidence, receipts=[*evidence.receipts, receipt])
        warnings.append(f"Not shown whole: {reason} Give that part as text.")
    brief = replace(
        brief,
        draft=masked.text if masked else text,
        draft_source=source,
        evidence=evidence,
        warnings=warnings,
    )
    return brief, DraftValues(masked if count else None, original=b"" if read.converted else data)


def with_output(brief: Brief, output: Path | None) -> Brief:
    """The file that the text is going to names a draft that has no name. /dev/stdout is no such file."""
    if output is None or (os.path.exists(output) and not os.path.isfile(output)):
        return brief
    source, real = brief.draft_source or DraftSource(), os.path.realpath(output)
    name = source.name or shown(output.name)
    return replace(
        brief, draft_source=replace(source, name=name, output=real if storable(real) == real else None)
    )


def values_from_file(brief: Brief, within: Sequence[Path] | None = None) -> DraftValues:
    """For a run that another process began. They are read again, if the file still masks to the draft."""
    source = brief.draft_source
    if not (source and source.masked):
        return DraftValues()
    if not source.path:
        return DraftValues(gone="the draft was not a file, and they were not stored")
    try:
        text = _checked(read_document(source.path, within=within).text) if os.path.isfile(source.path) else ""
    except UsageError:
        return DraftValues(gone="the draft's file cannot be read from here")
    if (masked := mask_draft(text)).text != brief.draft:
        return DraftValues(gone=f"{shown(source.path)} has changed or gone since the run began")
    return DraftValues(masked)


def with_original(values: DraftValues, brief: Brief, within: Sequence[Path] | None) -> DraftValues:
    """Blocks. Where this process did not read the draft, its file as it is now shows how it is saved."""
    path = brief.draft_source.path if brief.draft_source else None
    if path and not values.original and os.path.isfile(path):
        with suppress(UsageError):
            read, data = read_with_bytes(path, within=within)
            return values if read.converted else replace(values, original=data)
    return values


def _file_named(given: str | Path, sources: Sources) -> str | None:
    """A Path is a file, and so is a string that looks like a file's name or is one. The rest is text."""
    if sources.draft_is_text:
        return None
    text = str(given)
    path = str(sources.cwd / os.path.expanduser(text)) if sources.cwd and "\0" not in text else text
    if isinstance(given, Path) and "\n" in text and not os.path.isfile(path):
        raise UsageError(
            DRAFT.named, " takes a file's name, not the text. Save it, or pipe it in and give -."
        )
    if isinstance(given, Path) or _FILE_NAME.fullmatch(text):
        return path
    if len(text) <= _LONGEST_PATH and "\n" not in text:
        with suppress(UsageError, UnicodeError):
            return path if os.path.isfile(allowed(path, Path.cwd(), sources.within)) else None
    return None


def _checked(text: str) -> str:
    if not text.strip():
        raise UsageError("The draft is empty. Give one with text in it, or leave ", DRAFT.named, " out.")
    if len(text) > MAX_TEXT_CHARS:
        raise UsageError(
            f"The draft has {len(text):,} characters, and the limit is {MAX_TEXT_CHARS:,}. Split it."
        )
    return storable(text).replace("\r\n", "\n")
