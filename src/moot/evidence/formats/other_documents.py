"""The formats that anydoc reads with little or no help: RTF, EPUB and PowerPoint 97-2003."""

import re

from moot.evidence.formats.blocks import Converted, miss_embedded
from moot.evidence.formats.extracted import TextBuilder
from moot.evidence.formats.package import Package
from moot.evidence.formats.refusals import unreadable


def read_rtf(data: bytes, out: TextBuilder) -> None:
    commands = re.sub(rb"\\[\\{}]", b"", data)
    if re.search(rb"\\(deleted|mvf)(?![a-z0])", commands):
        # anydoc would give them as live text.
        raise unreadable(out.name, "RTF with tracked deletions", ".docx, or accept the changes")
    if commands.count(b"{") > commands.count(b"}"):
        raise ValueError("its end is missing")
    # anydoc skips these groups. Without the word that names them, they are read where they stand.
    data = re.sub(rb"(?<!\\)\{\s*\\(header|footer)[lrf]?(?![a-z]) ?", rb"{[page \1] ", data)
    data = re.sub(rb"(?<!\\)\{\\\*\\annotation(?![a-z]) ?", rb"{ [a comment follows] ", data)
    Converted(data, "rtf", out).write_prose()
    if re.search(rb"\\v(?![a-z0])", commands):
        out.note("hidden text is shown like the rest. Save it as .docx to have it marked.")
    miss_embedded(out, commands.count(b"\\objdata"))


def read_epub(data: bytes, out: TextBuilder) -> None:
    package = Package(data, out.name)
    package.check_markup()
    Converted(package.repacked(), "epub", out).write_prose()


def read_ppt(data: bytes, out: TextBuilder) -> None:
    Converted(data, "ppt", out).write_prose()
    out.note(
        "this old format is read without slide numbers, comments, charts or lines through text. "
        "Save it as .pptx to keep them."
    )
