"""PowerPoint presentations. anydoc reads the slides and charts; slide numbers and comments are added."""

from lxml import etree

from moot.evidence.formats.blocks import SLIDE_BREAK, Converted, miss_embedded
from moot.evidence.formats.extracted import TextBuilder, marked
from moot.evidence.formats.glyphs import raised
from moot.evidence.formats.package import Element, Package, link_id, local_name, parent_of

_BREAK_SHAPE = (
    '<sp xmlns="{slides}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<nvSpPr><cNvPr id="0" name=""/><cNvSpPr/><nvPr/></nvSpPr><spPr/>'
    "<txBody><a:bodyPr/><a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>"
)


def read_pptx(data: bytes, out: TextBuilder) -> None:
    package = Package(data, out.name)
    package.check_markup()
    main = package.main_part()
    links = package.links(main)
    parts = [links[link_id(slide)].part for slide in package.tree(main).iterfind("{*}sldIdLst/{*}sldId")]
    if not parts:
        return
    authors = {
        author.get("id"): author.get("name")
        for part in package.linked(main, "commentAuthors", "authors")
        for author in package.tree(part)
    }
    slides = [package.tree(part) for part in parts]
    for root in (
        *slides,
        *(package.tree(notes) for part in parts for notes in package.linked(part, "notesSlide")),
    ):
        _raise_superscripts(root)
    words = [text for slide in slides for text in _paragraphs(slide)]
    for slide in slides:
        _prepare(slide)
    document = Converted(package.repacked(), "pptx", out)
    document.write_slides(
        hidden=[slide.get("show") in ("0", "false") for slide in slides],
        comments=[_comments(package, part, authors) for part in parts],
    )
    document.check_complete(words)
    miss_embedded(out, sum(slide.find(".//{*}oleObj") is not None for slide in slides))


def _raise_superscripts(root: Element) -> None:
    for style in root.iterfind(".//{*}rPr[@baseline]"):
        if not style.get("baseline", "").startswith(("0", "-")):
            for piece in parent_of(style).iterfind("{*}t"):
                piece.text = raised(piece.text or "")


def _prepare(slide: Element) -> None:
    shape = _BREAK_SHAPE.format(slides=etree.QName(slide).namespace, text=SLIDE_BREAK)
    for shapes in slide.iterfind("{*}cSld/{*}spTree"):
        shapes.insert(0, etree.fromstring(shape))
    # anydoc skips a footer, which may say "confidential", unless it is an ordinary text box.
    for placeholder in list(slide.iter("{*}ph")):
        if placeholder.get("type") == "ftr":
            parent_of(placeholder).remove(placeholder)


def _comments(package: Package, slide: str, authors: dict[str | None, str | None]) -> list[str]:
    found = []
    for part in package.linked(slide, "comments"):
        for comment in package.tree(part).iter("{*}cm", "{*}reply"):
            lines = ("".join(line.itertext()) for line in comment.iterfind("{*}txBody/{*}p"))
            text = comment.findtext("{*}text") or " ".join(lines)
            found.append(marked("comment", text, authors.get(comment.get("authorId"))))
    return found


def _paragraphs(slide: Element) -> list[str]:
    """Apart from dates, slide numbers and the spare copies that are saved for older readers."""
    skipped = [*slide.iter("{*}Fallback")]
    for placeholder in slide.iter("{*}ph"):
        if placeholder.get("type") in ("dt", "sldNum"):
            skipped += placeholder.iterancestors("{*}sp")
    unread = {paragraph for element in skipped for paragraph in element.iter("{*}p")}
    return [
        "".join(piece.findtext("{*}t", "") if local_name(piece) == "r" else " " for piece in paragraph)
        for paragraph in slide.iter("{*}p")
        if paragraph not in unread
    ]
