"""anydoc's model of a document, as lines with places.

anydoc's own Markdown is not used: it has no places, and its escapes and emphasis get in the way of quotes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import anydoc

from moot.evidence.formats.extracted import TextBuilder, has_words, heading_label, one_line, picture, struck
from moot.evidence.formats.refusals import encrypted
from moot.records.errors import UsageError

SLIDE_BREAK = "\ue000slide\ue000"
"""A paragraph of this is put at the top of each slide, since the model does not say where slides begin."""

_WORD = re.compile(r"[^\W_]{2,}")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Converted:
    """One document, parsed by anydoc and ready to be written out as text."""

    def __init__(self, data: bytes, kind: anydoc.Format, out: TextBuilder) -> None:
        try:
            document = anydoc.to_document(data, kind)
        except anydoc.EncryptedError:
            raise encrypted(out.name) from None
        except anydoc.ResourceLimitError as error:
            raise UsageError(
                f"{out.name} is too large or too deeply nested ({error.limit}). Give the part that matters."
            ) from None
        self._blocks, self._notes = document.blocks, document.notes
        self._out = out
        self._written: list[str] = []
        self._note_labels = {
            note.id: f"{kind} {number}"
            for kind in ("footnote", "endnote")
            for number, note in enumerate((note for note in self._notes if note.kind == kind), 1)
        }

    def write_prose(self) -> None:
        """Places are the heading above, with the number of the paragraph, list item or table row."""
        under, paragraphs, tables = "", 0, 0
        titles: Counter[str] = Counter()
        for block in self._blocks:
            if block.list:
                for label, line in self._items(block.list):
                    self._out.place(f"{under}item {label}" if label != "-" else f"{under}list")
                    self._out.write(line)
            elif lines := list(self._lines([block])):
                if block.kind == "heading":
                    title = heading_label(lines[0].lstrip("#"))
                    titles[title] += 1
                    title += f" (heading {titles[title]} of that name)" * (titles[title] > 1)
                    under, paragraphs, tables = f"{title}, ", 0, 0
                    self._out.place(title)
                    self._out.write("\n".join(lines))
                elif block.table:
                    tables += 1
                    for number, line in enumerate(lines, 1):
                        self._out.write_numbered(f"{under}table {tables}, row", number, line)
                else:
                    paragraphs += 1
                    self._out.write_numbered(f"{under}paragraph", paragraphs, "\n".join(lines))
        self._out.refuse_if_scanned()  # Before a page header can pass for its text.
        self._write_notes()

    def write_slides(self, hidden: Sequence[bool], comments: Sequence[Sequence[str]]) -> None:
        """Both arguments have one entry for each SLIDE_BREAK."""
        slides: list[list[anydoc.Block]] = []
        for block in self._blocks:
            if [inline.text for inline in block.content or ()] == [SLIDE_BREAK]:
                slides.append([])
            elif slides:
                slides[-1].append(block)
            elif any(self._lines([block])):
                raise ValueError("it has text outside its slides")
        if len(slides) != len(hidden):
            raise ValueError(f"{len(slides)} of its {len(hidden)} slides can be read")
        only_pictures = []
        for number, blocks in enumerate(slides, 1):
            self._out.begin(f"slide {number}", "hidden" if hidden[number - 1] else "")
            lines = list(self._lines(block for block in blocks if block.kind != "block_quote"))
            if lines and not any(map(has_words, lines)):
                only_pictures.append(str(number))
            for line in [*lines, *comments[number - 1]]:
                self._out.write(line)
            if notes := [line for block in blocks for line in self._lines(block.blocks or [])]:
                self._out.begin(f"slide {number}, speaker notes")
                self._out.write("\n".join(notes))
        self._write_notes()
        if only_pictures:
            self._out.miss(
                f"slides with pictures and no text ({', '.join(only_pictures[:20])}) are left out. "
                "Put what they say into words."
            )

    def check_complete(self, paragraphs: Iterable[str]) -> None:
        """anydoc skips what it does not know without a word, so the file's own words are looked for."""
        written = " ".join(self._written)
        absent = set(_WORD.findall(" ".join(paragraphs))).difference(_WORD.findall(written))
        # A mark or a link can fall in the middle of a word.
        joined = re.sub(r"\[struck out: |\[(?:foot|end)note \d+\]| <\S+>|\W", "", written)
        lost = next((word for word in sorted(absent) if word not in joined), None)
        if lost:
            self._out.miss("some of its text could not be read. Save it as a PDF, and give that.")

    def _write_notes(self) -> None:
        for note in self._notes:
            self._out.begin(self._note_labels[note.id])
            self._out.write("\n".join(self._lines(note.blocks)))

    def _lines(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if block.list:
                yield from (line for _, line in self._items(block.list))
            elif block.table:
                yield from map(self._row, block.table.grid)
            elif block.blocks:
                yield from (f"> {line}" for line in self._lines(block.blocks))
            elif text := (block.text or self._inlines(block.content or ())).strip():
                self._written.append(text)
                yield f"{'#' * block.level} {one_line(text)}" if block.level else text

    def _row(self, slots: Sequence[anydoc.CellSlot]) -> str:
        cells = (one_line(" ".join(self._lines(slot.cell.blocks))) if slot.cell else "" for slot in slots)
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    def _items(self, listing: anydoc.List, within: str = "") -> Iterator[tuple[str, str]]:
        """Each line of a list, with the label of its item, such as "2(a)"."""
        for number, item in enumerate(listing.items, listing.start):
            marker = item.marker_label or _marker(listing.marker, number)
            own = marker.rstrip(".")
            if listing.marker == "bullet":
                label = within or "-"
            else:
                label = own if own.startswith(within) else f"{within}({own.strip('()')})"
            for block in item.blocks:
                if block.list:
                    inner = self._items(block.list, "" if label == "-" else label)
                    yield from ((inner_label, f"  {line}") for inner_label, line in inner)
                    continue
                for line in self._lines([block]):
                    yield label, f"{marker} {line}"
                    marker = " "

    def _inlines(self, inlines: Iterable[anydoc.Inline]) -> str:
        runs = groupby(inlines, key=lambda inline: bool(inline.style and inline.style.strike))
        texts = ((is_struck, "".join(map(self._inline, run))) for is_struck, run in runs)
        return "".join(struck(text) if is_struck else text for is_struck, text in texts)

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link":
                text, target = self._inlines(inline.content or ()), inline.target
                outside = target and target.kind != "anchor" and target.value != text
                return f"{text} <{target.value}>" if target and outside else text
            case "image":
                self._out.pictures += 1
                return picture(inline.alt or "")
            case "note_ref":
                return f"[{self._note_labels.get(inline.note_id or '', 'note')}]"
            case "line_break":
                return "\n"
            case "checkbox":
                return "[x]" if inline.checked else "[ ]"
            case "math":
                return f"${inline.text}$"
        return inline.text or ""


def _marker(style: str, number: int) -> str:
    if style == "bullet":
        return "-"
    if style == "decimal" or not 0 < number < 4000:
        return f"{number}."
    letters = ""
    if style.endswith("alpha"):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for numeral, value in _ROMAN.items():
            times, number = divmod(number, value)
            letters += numeral * times
    return f"{letters.upper() if style.startswith('upper') else letters}."


def miss_embedded(out: TextBuilder, count: int) -> None:
    if count:
        out.miss(f"embedded files or objects ({count}) are not read. Give them as files of their own.")
