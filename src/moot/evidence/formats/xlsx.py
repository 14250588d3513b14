"""Excel workbooks.

The cells are streamed with lxml, because no reader of whole workbooks will do. For 50,000 rows of 8 cells,
anydoc takes over 700 MB and drops what is hidden, and openpyxl over 4 s for the values and as long again for
the formulas. calamine gives no number formats, formulas or comments.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries

from moot.evidence.formats.blocks import miss_embedded
from moot.evidence.formats.extracted import TextBuilder, marked, picture, struck
from moot.evidence.formats.glyphs import raised
from moot.evidence.formats.number_formats import Display, builtin_code, display_for, general
from moot.evidence.formats.package import Element, Package, is_on, link_id, local_name, namespace_of
from moot.evidence.formats.refusals import unreadable
from moot.evidence.formats.sheet import NewSheet, Sheet

_TRUE = ("1", "true")
_MARGINS = [f"{pages}{edge}" for pages in ("odd", "even", "first") for edge in ("Header", "Footer")]
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')


def read_xlsx(data: bytes, out: TextBuilder, new_sheet: NewSheet = Sheet) -> None:
    package = Package(data, out.name)
    main = package.main_part()
    if main.endswith(".bin"):
        raise unreadable(out.name, "a binary Excel workbook", ".xlsx")
    workbook = _Workbook(package, main, out)
    links = package.links(main)
    for entry in package.tree(main).iterfind("{*}sheets/{*}sheet"):
        if link_id(entry):
            hidden = entry.get("state", "visible") != "visible"
            workbook.write_sheet(
                new_sheet(out), links[link_id(entry)].part, entry.get("name", ""), hidden=hidden
            )
    defined = package.tree(main).iterfind("{*}definedNames/{*}definedName")
    if names := [f"{each.get('name')} = {each.text}" for each in defined if each.get("name", "_")[:1] != "_"]:
        out.begin("defined names")
        out.write("\n".join(names))
    if package.linked(main, "vbaProject"):
        out.miss("its macros are not read. Export them as text, or save it as .xlsx.")


class _Workbook:
    def __init__(self, package: Package, main: str, out: TextBuilder) -> None:
        self._package, self._out = package, out
        self._ns = namespace_of(package.tree(main))
        self._strings = [
            self._rich_text(string)
            for part in package.linked(main, "sharedStrings")
            for string in package.stream(part, "si")
        ]
        self._people = {
            person.get("id"): person.get("displayName")
            for part in package.linked(main, "person")
            for person in package.tree(part)
        }
        self._displays: dict[str, Display] = {}
        self._struck_styles: set[str] = set()
        self._awaits_calculation = any(
            each.get("fullCalcOnLoad") in _TRUE for each in package.tree(main).iter("{*}calcPr")
        )
        """A program wrote it, and may have saved 0 for each formula, as XlsxWriter and so pandas do."""
        from_1904 = any(each.get("date1904") in _TRUE for each in package.tree(main).iter("{*}workbookPr"))
        for styles in map(package.tree, package.linked(main, "styles")):
            codes = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("*/{*}numFmt")}
            fonts = enumerate(styles.iterfind("{*}fonts/*"))
            struck_fonts = {str(index) for index, font in fonts if is_on(font.find("{*}strike"))}
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                number = style.get("numFmtId", "0")
                code = codes.get(number) or builtin_code(int(number))
                self._displays[str(index)] = display_for(code, from_1904=from_1904)
                if style.get("fontId") in struck_fonts:
                    self._struck_styles.add(str(index))

    def write_sheet(self, sheet: Sheet, part: str, name: str, *, hidden: bool) -> None:
        comments = self._comments(part)
        shared_formulas: dict[str | None, str] = {}
        margins, number = [], 0
        for element in self._package.stream(part, "row", "col", "mergeCell", *_MARGINS):
            is_hidden = element.get("hidden") in _TRUE
            if element.tag == f"{self._ns}row":
                number = int(element.get("r") or number + 1)
                cells = self._cells(element, sheet, shared_formulas)
                for column, comment in comments.pop(number, {}).items():
                    cells[column] = sheet.commented(cells.get(column, ""), comment)
                sheet.add_row(number, cells, hidden=is_hidden)
            elif local_name(element) == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
                if left and top and right and bottom:
                    sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
            elif is_hidden:
                sheet.hidden_columns.append(range(int(element.get("min", 1)), int(element.get("max", 0)) + 1))
            elif local_name(element) in _MARGINS:
                words = "&".join(_MARGIN_CODE.sub(" ", piece) for piece in (element.text or "").split("&&"))
                if words.strip() not in ("", "Page"):
                    margins.append(marked(f"page {local_name(element)[-6:].lower()}", words))
        for number, cells in sorted(comments.items()):
            sheet.add_row(number, {column: sheet.commented("", each) for column, each in cells.items()})
        sheet.write(name, hidden=hidden)
        if extras := [*dict.fromkeys(margins), *self._drawings(part)]:
            self._out.place(f"sheet {name}")
            self._out.write("\n".join(extras))
        miss_embedded(self._out, len(self._package.linked(part, "oleObject", "package")))

    def _cells(self, row: Element, sheet: Sheet, shared_formulas: dict[str | None, str]) -> dict[int, str]:
        cells, column = {}, 0
        value_tag, formula_tag, string_tag = f"{self._ns}v", f"{self._ns}f", f"{self._ns}is"
        for cell in row:
            address, kind, style = cell.get("r"), cell.get("t", "n"), cell.get("s", "0")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            shown = formula = None
            for inner in cell[:]:  # A slice is much faster to make than lxml's iterator.
                tag = inner.tag
                if tag == value_tag:
                    shown = self._value(inner.text, kind, style, sheet)
                elif tag == string_tag:
                    shown = self._rich_text(inner)
                elif tag == formula_tag:
                    # A formula that was filled down is saved once, in its first cell.
                    formula = inner.text or f"as in {shared_formulas.get(inner.get('si'), 'its range')}"
                    if address and inner.get("ref"):
                        shared_formulas[inner.get("si")] = address
            if shown and style in self._struck_styles:
                shown = struck(shown)
            if formula:
                is_placeholder = self._awaits_calculation and cell.findtext(value_tag) == "0"
                shown = sheet.formula(None if is_placeholder else shown, formula)
            if shown:
                cells[column] = shown
        return cells

    def _value(self, saved: str | None, kind: str, style: str, sheet: Sheet) -> str | None:
        if not saved:
            return "" if kind == "str" else None
        if kind == "s":
            return self._strings[int(saved)]
        if kind == "n":
            number = float(saved)
            return sheet.typed(self._displays.get(style, general)(number), number)
        return ("TRUE" if saved in _TRUE else "FALSE") if kind == "b" else _unescaped(saved)

    def _rich_text(self, string: Element) -> str:
        text = ""
        for piece in string[:]:
            if piece.tag == f"{self._ns}t":
                text += piece.text or ""
            elif piece.tag == f"{self._ns}r":
                words = piece.findtext("{*}t", "")
                if piece.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None:
                    words = raised(words)
                text += struck(words) if is_on(piece.find("{*}rPr/{*}strike")) else words
        return _unescaped(text)

    def _comments(self, sheet: str) -> dict[int, dict[int, str]]:
        """By row and column. A thread is also saved as a plain note for older readers, which it replaces."""
        notes: dict[str, str] = {}
        for root in map(self._package.tree, self._package.linked(sheet, "comments")):
            authors = {str(index): each.text for index, each in enumerate(root.iter("{*}author"))}
            for note in root.iter("{*}comment"):
                text = " ".join(map(self._rich_text, note.iterfind("{*}text")))
                notes[note.get("ref", "A1")] = marked("comment", text, authors.get(note.get("authorId", "")))
        threads: dict[str, str] = defaultdict(str)
        for root in map(self._package.tree, self._package.linked(sheet, "threadedComment")):
            for post in root.iter("{*}threadedComment"):
                author = self._people.get(post.get("personId"))
                threads[post.get("ref", "A1")] += marked("comment", post.findtext("{*}text", ""), author)
        found: dict[int, dict[int, str]] = defaultdict(dict)
        for address, comment in (notes | threads).items():
            row, column = coordinate_to_tuple(address.partition(":")[0])
            found[row][column] = comment
        return found

    def _drawings(self, sheet: str) -> Iterator[str]:
        for root in map(self._package.tree, self._package.linked(sheet, "drawing")):
            for element in root.iter("{*}txBody", "{*}pic", "{*}graphicFrame"):
                if local_name(element) == "pic":
                    self._out.pictures += 1
                    yield picture("")
                elif local_name(element) == "graphicFrame":
                    self._out.note("charts and diagrams are left out; the cells behind them are shown.")
                elif text := " ".join("".join(line.itertext()) for line in element.iter("{*}p")).strip():
                    yield marked("text box", text)


def _unescaped(text: str) -> str:
    """Excel saves a character that XML cannot hold as `_x000D_`."""
    return re.sub("_x([0-9A-F]{4})_", lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
