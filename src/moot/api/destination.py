"""The file that a refined text goes to. It is replaced only where that loses nothing; else the text goes
beside it."""

# os.path answers for any path, where pathlib raises on an overlong name or a folder that is private.
# ruff: noqa: PTH113, PTH204

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from moot.api.drafts import DraftValues, with_original
from moot.evidence import mask_secrets
from moot.evidence.formats import extract
from moot.evidence.formats.recognition import BINARY_SUFFIXES, is_document
from moot.evidence.reading import read_content
from moot.evidence.secrets import mask_draft
from moot.evidence.secrets.marks import MARK, has_mark
from moot.judging.kinds import kind_of
from moot.judging.reading.fences import bare_code
from moot.protocols.options import DRAFT
from moot.records.brief import Brief
from moot.records.errors import OptionName, UsageError
from moot.records.evidence import Receipt
from moot.records.output import Output
from moot.records.result import VERDICTS, Result
from moot.records.text import storable, text_digest
from moot.support.decoding import NotText, decode_text
from moot.support.encoding import encode_like
from moot.support.files import check_writable, is_same_file, write_file

OUTPUT = OptionName("output", "-o")
_ELSEWHERE = "The text is in the report."
_NAMES_ITS_ENCODING = re.compile(r"(?:coding|charset)\s*[:=]\s*[\"']?(?!utf-?8)\w", re.I)
_HEAD_CHARS = 1024
"""Python, XML and HTML look no further for the name of a file's encoding."""
_LONGEST_STEM = 200
"""In bytes. With the run's id, the name of the file beside must fit in 255."""


class Destination:
    """Made before the run, so that a hopeless one costs nothing and a later edit to it is noticed.

    `guard` raises UsageError for a path that may not be written. It is asked again before each write.
    """

    def __init__(
        self, path: Path, inputs: Iterable[str | Path] = (), guard: Callable[[Path], None] = lambda path: None
    ) -> None:
        guard(path)
        check_writable(path, OUTPUT)
        self.path, self._guard = path, guard
        self._before, self._made_at = _bytes_of(path), time.time()
        is_input = any(is_same_file(path, each) for each in inputs)
        if path.suffix.lower() in BINARY_SUFFIXES or (is_input and _is_converted(path, self._before)):
            raise UsageError(
                OUTPUT,
                f" writes plain text, which would not be a valid {path.name}. "
                f"Give it a text file, such as {path.with_suffix('.md')}.",
            )

    def write(
        self, stored: Result, brief: Brief, values: DraftValues, within: Sequence[Path] | None = None
    ) -> Result:
        """Blocks. Gives the result with its masked values back, and with what became of the file.

        `within` holds the only folders that may be read.
        """
        result, values = values.restored(stored), with_original(values, brief, within)
        try:
            output = self._write(result, brief, values.original, values.loss(stored))
        except UsageError as error:
            output = Output(state="failed", note=str(error))
        path = output.path and storable(output.path)
        return replace(result, output=replace(output, path=path, note=storable(output.note)))

    def _write(self, result: Result, brief: Brief, original: bytes, loss: str | None) -> Output:
        path = self.path
        if not result.conclusion:
            return Output(state="no_text", note=f"There is no final text, so {path} was not written.")
        self._guard(path)
        old = _bytes_of(path)
        is_source = bool(_text_of(old)) and self._is_source(_text_of(old), brief, result)
        # A resume may name a file of code for a text that was written with no name.
        text = bare_code(result.conclusion) if self._newly_names_code(brief) else result.conclusion
        like = old if is_source and not _is_converted(path, old) else b""
        data, lacking = encode_like(text, (like or original) if old == self._before else (original or like))
        note = f"It is saved as UTF-8, since the draft's encoding has no {lacking!r}." * bool(lacking)
        if old == data or (is_source and _text_of(old) == text):
            return Output(state="unchanged", path=str(path))
        why = (loss or self._why_not_replace(old, text, brief, result)) if old else self._edit(old)
        if lacking and old and _NAMES_ITS_ENCODING.search(text[:_HEAD_CHARS]):
            why = why or "It names its encoding, which the text no longer has."
        if why:
            beside = self._write_beside(data, result.id)
            note = f"{path} was left as it is. {why} The text is in {beside}. {note}"
            return Output(state="beside", path=str(beside), note=note.strip())
        write_file(path, data, _ELSEWHERE)
        self._before = data
        if loss:
            note = f"{path} was written without all of your values. {loss} {note}"
        return Output(state="lacks_values" if loss else "written", path=str(path), note=note.strip())

    def _newly_names_code(self, brief: Brief) -> bool:
        return kind_of(self.path.name).form == "code" and kind_of(brief.draft_name).form != "code"

    def _edit(self, old: bytes) -> str | None:
        """Says so if the file was edited, or emptied, since the run began."""
        return "It was edited during the run." if old != self._before and os.path.isfile(self.path) else None

    def _why_not_replace(self, old: bytes, text: str, brief: Brief, result: Result) -> str | None:
        old_text, source = _text_of(old), brief.draft_source
        # Without a source the run is from 0.1.0, whose draft may hold marks that nothing can undo.
        own = result.drafts[0] if source and brief.draft is not None else ""
        strays = set(re.findall(MARK, text)) - set(re.findall(MARK, f"{old_text}\n{own}"))
        if strays and has_mark(brief.to_json()):
            return f"The text has {min(strays)} in place of a secret. Copy the value in by hand."
        if edit := self._edit(old):
            return edit
        is_superseded = source is not None and source.superseded == text_digest(old_text)
        is_known = is_superseded or _is_among(old_text, result.drafts)
        if not self._is_source(old_text, brief, result):
            return (
                "It has changed since the run began." if not is_known and self._changed_since(brief) else None
            )
        if _is_converted(self.path, old):
            return "It is a document, and the result is plain text."
        if not is_known:
            receipts = self._receipts(result)
            if any(each.masked or each.state != "sent" for each in receipts):
                return "The seats did not see all that it holds. Only a --draft gets its secrets back."
            if sha256(old).hexdigest() not in [each.sha256 for each in receipts]:
                return "It has changed since the run began."
        if result.status not in VERDICTS:
            return f"It is the run's source, and the run is {result.status}, so the text may not be whole."
        return None

    def _changed_since(self, brief: Brief) -> bool:
        """On a resume, the file that the run was begun for may hold the user's work on an early text."""
        if not (brief.draft_source and is_same_file(self.path, brief.draft_source.output)):
            return False
        began = datetime.fromisoformat(brief.created_at).timestamp()
        return began < self._made_at and began < os.path.getmtime(self.path)

    def _is_source(self, old_text: str, brief: Brief, result: Result) -> bool:
        """By its text too, for a draft that was piped in."""
        piped = brief.draft is not None and _is_among(old_text, result.drafts[:1])
        return piped or self._is_draft(brief) or bool(self._receipts(result))

    def _is_draft(self, brief: Brief) -> bool:
        return brief.draft_source is not None and is_same_file(self.path, brief.draft_source.path)

    def _receipts(self, result: Result) -> list[Receipt]:
        return [each for each in result.evidence if is_same_file(self.path, each.path)]

    def _write_beside(self, data: bytes, id: str) -> Path:
        path = self.path
        suffix = ".md" if _is_converted(path, self._before) else path.suffix
        stem = os.fsencode(path.stem)[:_LONGEST_STEM].decode(errors="ignore")
        names = (f"{stem}.{id}{f'-{copy}' * (copy > 1)}{suffix}" for copy in range(1, 1000))
        beside = next(
            each
            for each in map(path.with_name, names)
            if not os.path.lexists(each) or _bytes_of(each) == data
        )
        self._guard(beside)
        write_file(beside, data, f"{path} was left as it is. {_ELSEWHERE}", private_as=path)
        return beside


def path_of(output: object) -> Path | None:
    """Absolute, since the program may change its folder while the run goes on.

    "-" is no file, as on the command line: the caller has the text from the function.
    """
    if output is None or str(output) == "-":
        return None
    if not isinstance(output, str | Path) or not str(output).strip() or "\0" in str(output):
        raise UsageError("Bad value for output. Give a file's path.")
    return Path(os.path.expanduser(output)).absolute()  # noqa: PTH111 - pathlib raises on ~nobody


def inputs_of(options: Mapping[str, Any]) -> list[str | Path]:
    """What may name a file that a run reads. The options have not been checked yet."""
    files = options.get("files")
    given = [options.get(DRAFT.name), *(files if isinstance(files, list | tuple) else ())]
    return [each for each in given if isinstance(each, str | Path)]


def holds_any(path: Path, texts: list[str]) -> bool:
    """Whether the file holds one of these texts of a run, in which secrets may have been masked."""
    if not (texts and (text := _text_of(_bytes_of(path)).replace("\r\n", "\n")).strip()):
        return False
    return any(_is_among(each, texts) for each in (text, mask_draft(text).text, mask_secrets(text)[0]))


def _is_among(text: str, drafts: list[str]) -> bool:
    return text.rstrip() in (draft.rstrip() for draft in drafts)


def _bytes_of(path: Path) -> bytes:
    """Empty where there is nothing to lose, as in a new file or a pipe."""
    with suppress(OSError):
        return read_content(path, follow=True).data if os.path.isfile(path) else b""
    return b""


def _text_of(data: bytes) -> str:
    with suppress(NotText):
        return decode_text(data, "") if data else ""
    return ""


def _is_converted(path: Path, data: bytes) -> bool:
    try:
        return bool(data) and extract(data, path.name, as_source=True).converted
    except UsageError:
        return is_document(data, path.name)
