"""A saved e-mail: its headers, its best body and its attachments."""

import email
import email.policy
from collections.abc import Callable, Iterator
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import EmailMessage
from typing import cast

from moot.evidence.formats.extracted import Extracted, TextBuilder, has_words, one_line
from moot.evidence.formats.refusals import encrypted
from moot.evidence.formats.webpage import html_text
from moot.evidence.secrets import is_secret_file
from moot.records.errors import UsageError
from moot.support.decoding import NotText, decode_text, read_as_labelled

MAX_ATTACHMENTS = 50

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/html", "text/plain")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read_mail(data: bytes, out: TextBuilder, extract: Callable[[bytes, str], Extracted]) -> None:
    message = email.message_from_bytes(
        data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
    )
    _Reader(out, extract).write(message, "")


class _Reader:
    def __init__(self, out: TextBuilder, extract: Callable[[bytes, str], Extracted]) -> None:
        self._out, self._extract = out, extract
        self._attachments = 0

    def write(self, message: EmailMessage, within: str) -> None:
        out = self._out
        if message.get_content_type() in _ENCRYPTED:
            raise encrypted(out.name)
        out.begin(f"{within}headers")
        for header in _HEADERS:
            for value in message.get_all(header, ()):
                out.write(f"{header}: {one_line(str(value))}")
        said_something = False
        for part in _parts(message, out):
            kind, filename = part.get_content_type(), one_line(part.get_filename() or "")
            if kind == "message/rfc822":
                self.write(cast(EmailMessage, part.get_payload(0)), f"{within}attached message, ")
            elif kind in _BODIES and not filename and not part.is_attachment():
                out.begin(f"{within}body")
                out.write(body := _body(part, out))
                said_something = said_something or has_words(body)
            elif kind.startswith("image/") and _is_in_the_body(part) and said_something:
                out.note("pictures in its body are left out.")
            elif not kind.endswith("-signature") and not (kind == "text/css" and _is_in_the_body(part)):
                self._attach(part, filename or kind.replace("/", "."), within)

    def _attach(self, part: EmailMessage, filename: str, within: str) -> None:
        out, label = self._out, f"{within}attachment {filename}"
        self._attachments += 1
        if self._attachments > MAX_ATTACHMENTS:
            out.miss(f"only its first {MAX_ATTACHMENTS} attachments are read. Give the rest as files.")
            return
        if is_secret_file(filename):
            out.begin(label, "withheld as a file of secrets")
            out.note(f"its attachment {filename} is a file of secrets, and is withheld.")
            return
        try:
            inner = self._extract(_content(part), f"{out.name} > {filename}")
        except UsageError as error:
            out.begin(label, "not read")
            cause = "It is no text or document. Put what it shows into words."
            out.miss(
                f"its attachment {filename} is not read. {cause if isinstance(error, NotText) else error}"
            )
        else:
            out.include(label, inner)


def _parts(message: EmailMessage, out: TextBuilder) -> Iterator[EmailMessage]:
    """The leaves in order, with one of each set of alternatives: HTML if it has words, for its tables."""
    if any(
        isinstance(flaw, CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect)
        for flaw in message.defects
    ):
        out.miss("it is cut short. Save the message again.")
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    parts = [leaf for part in message.iter_parts() for leaf in _parts(cast(EmailMessage, part), out)]
    if message.get_content_subtype() == "alternative":
        pages = (part for part in parts if part.get_content_type() == "text/html")
        readable = any(has_words(_body(page, TextBuilder(out.name))) for page in pages)
        spare = "text/plain" if readable else "text/html"
        parts = [part for part in parts if part.get_content_type() != spare or part.get_filename()]
    yield from parts


def _is_in_the_body(part: EmailMessage) -> bool:
    return not part.is_attachment() and ("Content-ID" in part or "Content-Location" in part)


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():  # Such as a report of failed delivery.
        return b"\n".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
    if encoding := part.get("Content-Transfer-Encoding"):  # With a space after it, Python decodes nothing.
        part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
    return cast(bytes, part.get_payload(decode=True))


def _body(part: EmailMessage, out: TextBuilder) -> str:
    data = _content(part)
    if (text := read_as_labelled(data, part.get_content_charset("utf-8"))) is None:
        text = decode_text(data, out.name)
    return html_text(text, out) if part.get_content_subtype() == "html" else text.strip("\r\n")
