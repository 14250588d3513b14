"""The zip of XML parts that Office and OpenDocument files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from moot.evidence.formats.refusals import encrypted
from moot.records.errors import UsageError

MAX_UNPACKED_BYTES = 200_000_000
MAX_PARTS = 20_000
MAX_MARKUP_BYTES = 30_000_000
"""Of a text document or a presentation, whose XML is held in memory whole. A workbook's is streamed."""

_MARKUP = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")

Element: TypeAlias = etree._Element


class Link(NamedTuple):
    kind: str
    """The last word of the relationship's type, such as "comments"."""
    part: str


class Package:
    """Refuses a file that would unpack past a limit before unpacking any of it.

    The sizes in a zip's directory can be trusted for this, since zipfile never reads past them.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._trees: dict[str, Element] = {}
        entries = self._zip.infolist()
        if len(entries) > MAX_PARTS:
            raise self._too_large(f"{MAX_PARTS:,} parts")
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise self._too_large(f"{MAX_UNPACKED_BYTES // 10**6} MB")
        # Part names ignore case, and some writers separate folders with a backslash.
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}
        manifest = "META-INF/manifest.xml"
        if any(entry.flag_bits & 1 for entry in entries) or (
            manifest in self and b":encryption-data" in self.read(manifest)
        ):
            raise encrypted(name)

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        with self._zip.open(self._entry(part)) as file:
            return file.read(self._entry(part).file_size)

    def tree(self, part: str) -> Element:
        """The part's root. Changes to it are in `repacked`."""
        if part.lower() not in self._trees:
            self._check_markup(self._entry(part).file_size)
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            self._trees[part.lower()] = etree.fromstring(self.read(part), parser)
        return self._trees[part.lower()]

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """Each element with one of these local names as it ends. It is then dropped, to keep memory flat."""
        tags = [f"{{*}}{name}" for name in names]
        parser = etree.XMLPullParser(tag=tags, resolve_entities=False, remove_comments=True)
        held = 0
        with self._zip.open(self._entry(part)) as file:
            while chunk := file.read(32_768):
                held += len(chunk)
                self._check_markup(held)
                parser.feed(chunk)
                for _, element in parser.read_events():
                    yield element
                    held = 0
                    element.clear()
                    while (previous := element.getprevious()) is not None:
                        parent_of(element).remove(previous)
        parser.close()

    def links(self, part: str) -> dict[str, Link]:
        """The parts that an Office part refers to, by id. "" is the package itself."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for link in self.tree(listing) if listing in self else ():
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
                kind = link.get("Type", "").rpartition("/")[2]
                found[link.get("Id", "")] = Link(kind, target if target in self else unquote(target))
        return found

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind in kinds]

    def main_part(self) -> str:
        if parts := self.linked("", "officeDocument"):
            return parts[0]
        raise ValueError("it names no main part")

    def check_markup(self) -> None:
        self._check_markup(
            sum(each.file_size for part, each in self._entries.items() if part.endswith(_MARKUP))
        )

    def repacked(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for part, entry in self._entries.items():
                tree = self._trees.get(part)
                content = self.read(part) if tree is None else etree.tostring(tree, encoding="utf-8")
                copy.writestr(entry.filename.replace("\\", "/"), content)
        return packed.getvalue()

    def _entry(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise ValueError(f"{part} is missing")
        return self._entries[part.lower()]

    def _check_markup(self, size: int) -> None:
        if size > MAX_MARKUP_BYTES:
            raise self._too_large(f"{MAX_MARKUP_BYTES // 10**6} MB of text and markup")

    def _too_large(self, limit: str) -> UsageError:
        return UsageError(f"{self._name} unpacks to over {limit}. Save the part that matters as a new file.")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def namespace_of(element: Element) -> str:
    """In braces, ready to go before a local name."""
    return str(element.tag).removesuffix(local_name(element))


def attribute(element: Element, name: str) -> str | None:
    """By local name, since strict and transitional Office files differ in their namespaces."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def link_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def is_on(flag: Element | None) -> bool:
    """Whether a property such as `<strike/>` is there and not switched off."""
    return flag is not None and attribute(flag, "val") not in ("0", "false", "off")


def parent_of(element: Element) -> Element:
    parent = element.getparent()
    if parent is None:
        raise ValueError(f"{local_name(element)} stands alone")
    return parent


def new_like(relative: Element, name: str) -> Element:
    """A new element in the namespace of another."""
    return relative.makeelement(namespace_of(relative) + name)
