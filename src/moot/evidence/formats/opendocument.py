"""OpenDocument text and presentations.

anydoc reads them. It drops deletions, headers and footers, and runs comments and hidden text into the live
text, so those are first turned into marked text.
"""

from collections.abc import Iterable

from lxml import etree

from moot.evidence.formats.blocks import SLIDE_BREAK, Converted, miss_embedded
from moot.evidence.formats.extracted import TextBuilder, marked, opening
from moot.evidence.formats.glyphs import in_font, raised
from moot.evidence.formats.odf import TEXT, comment_of, styles_with, text_of
from moot.evidence.formats.package import Element, Package, attribute, local_name, new_like, parent_of

_CHANGES = {"deletion": "deleted", "insertion": "inserted"}
_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")


def read_odt(data: bytes, out: TextBuilder) -> None:
    package = Package(data, out.name)
    package.check_markup()
    content = package.tree("content.xml")
    styles = [package.tree("styles.xml")] if "styles.xml" in package else []
    changes: dict[str | None, Element] = {}
    for root in (content, *styles):
        _spell_out(root)
        for listing in list(root.iter(f"{TEXT}tracked-changes")):
            changes |= {attribute(region, "id"): region[0] for region in listing if len(region)}
            parent_of(listing).remove(listing)
    hidden = styles_with([content, *styles], "display", "none")
    for root in (content, *styles):
        for comment in list(root.iter("{*}annotation")):
            _replace(comment, f" {comment_of(comment)}")
        _mark_changes(root, changes)
        for element in list(root.iter(f"{TEXT}span", *_PARAGRAPHS)):
            if attribute(element, "style-name") in hidden and (text := text_of(element)).strip():
                element[:], element.text = [], marked("hidden", text)

    document = Converted(package.repacked(), "odt", out)
    document.write_prose()
    document.check_complete(_words(content))
    margins = (margin for root in styles for margin in root.iterfind(".//{*}master-page/*"))
    for kind, text in dict.fromkeys((local_name(each)[:6], text_of(each).strip()) for each in margins):
        if text and kind in ("header", "footer"):
            out.begin(f"page {kind}")
            out.write(text)
    miss_embedded(out, _embedded(package, content))


def read_odp(data: bytes, out: TextBuilder) -> None:
    package = Package(data, out.name)
    package.check_markup()
    content = package.tree("content.xml")
    slides = content.findall("{*}body/{*}presentation/{*}page")
    hidden = styles_with([content], "visibility", "hidden")
    _spell_out(content)
    etree.strip_elements(content, f"{TEXT}page-number", with_tail=False)  # It is saved as "<number>".
    comments = []
    for slide in slides:
        comments.append([comment_of(comment) for comment in slide.iter("{*}annotation")])
        etree.strip_elements(slide, "{*}annotation", with_tail=False)
    for preview in content.xpath("//*[*[local-name()='table']]/*[local-name()='image']"):
        parent_of(preview).remove(preview)  # A table is saved with a picture of itself.
    words = list(_words(content))
    for slide in slides:
        frame, box = new_like(slide, "frame"), new_like(slide, "text-box")
        # anydoc puts titles first, so the break has to be one.
        frame.set("{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}class", "title")
        etree.SubElement(box, f"{TEXT}p").text = SLIDE_BREAK
        frame.append(box)
        slide.insert(0, frame)
    document = Converted(package.repacked(), "odp", out)
    document.write_slides([attribute(slide, "style-name") in hidden for slide in slides], comments)
    document.check_complete(words)
    for footer in content.iter("{*}header-decl", "{*}footer-decl"):
        if footer.text:
            out.begin(f"slide {local_name(footer)[:6]}")
            out.write(footer.text)
    miss_embedded(out, _embedded(package, content))


def _spell_out(root: Element) -> None:
    """Superscripts and symbols, which anydoc gives as plain digits and as codes that mean nothing."""
    settings = {attribute(parent_of(each), "name"): each for each in root.iter("{*}text-properties")}
    for span in root.iter(f"{TEXT}span"):
        if span.text and (style := settings.get(attribute(span, "style-name") or "?")) is not None:
            span.text = in_font(span.text, attribute(style, "font-name"))
            if not (attribute(style, "text-position") or "0").startswith(("0", "-", "sub")):
                span.text = raised(span.text)


def _mark_changes(root: Element, changes: dict[str | None, Element]) -> None:
    for point in list(root.iter(f"{TEXT}change", f"{TEXT}change-start", f"{TEXT}change-end")):
        change = changes.get(attribute(point, "change-id"))
        if change is not None and (kind := _CHANGES.get(local_name(change))):
            author = change.findtext("{*}change-info/{*}creator")
            if local_name(point) == "change":
                removed = (text_of(each) for each in change if local_name(each) != "change-info")
                _replace(point, marked(kind, " ".join(removed), author))
            else:
                _replace(point, opening(kind, author) if local_name(point) == "change-start" else "]")


def _replace(element: Element, text: str) -> None:
    inline = next(element.iterancestors(*_PARAGRAPHS), None) is not None
    element.clear(keep_tail=True)
    element.tag, element.text = f"{TEXT}span" if inline else f"{TEXT}p", text


def _words(content: Element) -> Iterable[str]:
    for paragraph in content.iter(*_PARAGRAPHS):
        yield paragraph.text or ""
        for inner in paragraph:
            yield inner.tail or ""
            if inner.tag == f"{TEXT}span":
                yield inner.text or ""


def _embedded(package: Package, content: Element) -> int:
    """Objects such as charts and workbooks. Equations are objects too, but anydoc reads those."""
    count = 0
    for element in content.iter("{*}object", "{*}object-ole"):
        part = f"{(attribute(element, 'href') or '').removeprefix('./').rstrip('/')}/content.xml"
        count += part not in package or local_name(package.tree(part)) != "math"
    return count
