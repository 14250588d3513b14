"""Word documents.

anydoc reads the body, with its numbering, tables, text boxes and notes. It drops deletions, comments, headers
and footers, and shows hidden text as live, so those are first turned into marked text.
"""

from collections.abc import Iterator

from moot.evidence.formats.blocks import Converted, miss_embedded
from moot.evidence.formats.extracted import TextBuilder, marked, opening, struck
from moot.evidence.formats.glyphs import in_font, raised
from moot.evidence.formats.package import (
    Element,
    Package,
    attribute,
    is_on,
    local_name,
    namespace_of,
    new_like,
    parent_of,
)

_REMOVALS = {"del": "deleted", "moveFrom": "moved away"}
_ADDITIONS = {"ins": "inserted", "moveTo": "moved here"}
_SPACES = ("{*}tab", "{*}br", "{*}cr", "{*}p")


def read_docx(data: bytes, out: TextBuilder) -> None:
    package = Package(data, out.name)
    package.check_markup()
    main = package.main_part()
    bodies = [package.tree(part) for part in (main, *package.linked(main, "footnotes", "endnotes"))]
    margins = [
        (kind, package.tree(part)) for kind in ("header", "footer") for part in package.linked(main, kind)
    ]
    comments = {
        attribute(comment, "id"): marked("comment", _text(comment), attribute(comment, "author"))
        for part in package.linked(main, "comments")
        for comment in package.tree(part)
    }
    for root in (*bodies, *(root for _, root in margins)):
        _spell_out(root)
        _spell_out_form_fields(root)
        _mark_changes(root)
        _mark_hidden(root)
        for reference in list(root.iter("{*}commentReference")):
            if comment := comments.pop(attribute(reference, "id"), None):
                parent_of(reference).addnext(_run(reference, f" {comment}"))

    document = Converted(package.repacked(), "docx", out)
    document.write_prose()
    document.check_complete(line for root in bodies for line in _paragraphs(root))
    for kind, text in dict.fromkeys((kind, _margin(root)) for kind, root in margins):
        if text:
            out.begin(f"page {kind}")
            out.write(text)
    if comments:
        out.begin("comments")
        out.write("\n".join(comments.values()))
    miss_embedded(out, sum(len(list(root.iter("{*}OLEObject", "{*}altChunk"))) for root in bodies))


def _spell_out(root: Element) -> None:
    """anydoc drops symbols and hyphens that do not break, so "5-10" would be "510"."""
    word = namespace_of(root)
    for piece in list(root.iter(f"{word}t", f"{word}delText", f"{word}sym", f"{word}noBreakHyphen")):
        name, run = local_name(piece), parent_of(piece)
        if name == "sym":
            code = int(attribute(piece, "char") or "20", 16)
            piece.text = in_font(chr(code | 0xF000 if code < 256 else code), attribute(piece, "font"))
        elif name == "noBreakHyphen":
            piece.text = "-"
        elif piece.text and not piece.text.isascii():
            fonts = run.find(f"{word}rPr/{word}rFonts")
            piece.text = in_font(piece.text, None if fonts is None else attribute(fonts, "ascii"))
        piece.tag = f"{word}t"
    for position in root.iter(f"{word}vertAlign"):
        if attribute(position, "val") == "superscript":
            for piece in parent_of(parent_of(position)).iterfind(f"{word}t"):
                piece.text = raised(piece.text or "")


def _spell_out_form_fields(root: Element) -> None:
    """The older kind of tick box and drop-down list, whose value is a setting and not text."""
    for field in list(root.iterfind(".//{*}r/{*}fldChar/{*}ffData/*")):
        setting = next(iter(field.xpath("*[local-name()='checked' or local-name()='result']")), None)
        setting = field.find("{*}default") if setting is None else setting
        run = next(field.iterancestors("{*}r"))
        if local_name(field) == "checkBox":
            run.addprevious(_run(run, "☒" if is_on(setting) else "☐"))
        elif entries := field.findall("{*}listEntry"):
            chosen = 0 if setting is None else int(attribute(setting, "val") or 0)
            for entry in entries[chosen : chosen + 1]:
                run.addprevious(_run(run, attribute(entry, "val") or ""))


def _mark_changes(root: Element) -> None:
    for change in list(root.iter(*(f"{{*}}{name}" for name in _REMOVALS | _ADDITIONS))):
        name, author, holder = local_name(change), attribute(change, "author"), parent_of(change)
        if local_name(holder) in ("rPr", "trPr", "numPr", "ctrlPr"):
            if name in _REMOVALS:
                _mark_removed_whole(holder, author)
            holder.remove(change)
        elif name in _REMOVALS:
            # One plain run, so that nothing in it, such as a text box, comes out apart from the mark.
            text = _text(change)
            notes = change.iter("{*}footnoteReference", "{*}endnoteReference")
            if text.strip():
                change.addprevious(_run(change, marked(_REMOVALS[name], text, author)))
            for reference in list(notes):
                change.addprevious(run := new_like(change, "r"))
                run.append(reference)
            holder.remove(change)
        elif _text(change).strip():
            change.addprevious(_run(change, opening(_ADDITIONS[name], author)))
            change.addnext(_run(change, "]"))


def _mark_removed_whole(properties: Element, author: str | None) -> None:
    """A deleted row's text need not be marked run by run, and a deleted paragraph gives up its number."""
    owner = parent_of(properties)
    if local_name(properties) == "trPr":
        for run in _live_runs(owner):
            _replace_text(run, marked("deleted", _text(run), author))
    elif local_name(owner) == "pPr" and not _live_runs(parent_of(owner)):
        for numbering in owner.findall("{*}numPr"):
            owner.remove(numbering)
        owner.append(numbering := new_like(owner, "numPr"))
        numbering.append(none := new_like(owner, "numId"))
        none.set(f"{namespace_of(owner)}val", "0")


def _live_runs(element: Element) -> list[Element]:
    removed = {run for change in element.iter("{*}del", "{*}moveFrom") for run in change.iter("{*}r")}
    return [run for run in element.iter("{*}r") if run not in removed and run.findtext("{*}t")]


def _mark_hidden(root: Element) -> None:
    for flag in list(root.iter("{*}vanish")):
        run = parent_of(parent_of(flag))
        if is_on(flag) and local_name(run) == "r" and _text(run).strip():
            _replace_text(run, marked("hidden", _text(run)))


def _replace_text(run: Element, text: str) -> None:
    run[:] = list(_run(run, text))


def _run(relative: Element, text: str) -> Element:
    run, holder = new_like(relative, "r"), new_like(relative, "t")
    holder.text = text
    holder.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    run.append(holder)
    return run


def _text(element: Element) -> str:
    pieces = element.iter("{*}t", "{*}delText", *_SPACES)
    return "".join(piece.text or " " for piece in pieces if not _is_spare_copy(piece))


def _is_spare_copy(element: Element) -> bool:
    """A text box is saved twice, the second time for older readers."""
    return next(element.iterancestors("{*}Fallback"), None) is not None


def _paragraphs(root: Element, *, show_struck: bool = False) -> Iterator[str]:
    """Each paragraph's own words, apart from equations and the paragraphs within it."""
    word = namespace_of(root)
    for paragraph in root.iter(f"{word}p"):
        if not _is_spare_copy(paragraph):
            text = ""
            for run in paragraph.iter(f"{word}r"):
                if next(run.iterancestors(f"{word}p")) is paragraph:
                    own = (piece for piece in run if local_name(piece) not in ("rPr", "instrText"))
                    words = "".join(piece.text or "" if local_name(piece) == "t" else " " for piece in own)
                    text += struck(words) if show_struck and is_on(run.find("{*}rPr/{*}strike")) else words
            yield text


def _margin(root: Element) -> str:
    watermarks = [
        marked("watermark", text) for art in root.iter("{*}textpath") if (text := art.get("string"))
    ]
    return "\n".join(filter(None, map(str.strip, [*_paragraphs(root, show_struck=True), *watermarks])))
