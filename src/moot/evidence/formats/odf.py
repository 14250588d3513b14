"""What OpenDocument's text, presentations and spreadsheets have in common."""

from collections.abc import Container, Iterable

from moot.evidence.formats.extracted import marked, struck
from moot.evidence.formats.package import Element, attribute, local_name

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def text_of(element: Element, struck_styles: Container[str] = ()) -> str:
    """The words in an element, apart from its comments."""
    text = element.text or ""
    for inner in element:
        name = local_name(inner)
        if name in ("s", "tab", "line-break"):
            text += " "
        elif name != "annotation":
            words = text_of(inner, struck_styles)
            text += struck(words) if inner.get(f"{TEXT}style-name", "") in struck_styles else words
            text += " " if name in ("p", "h") else ""
        text += inner.tail or ""
    return text


def comment_of(annotation: Element) -> str:
    text = " ".join(map(text_of, annotation.iter(f"{TEXT}p")))
    return marked("comment", text, annotation.findtext("{*}creator"))


def styles_with(roots: Iterable[Element], setting: str, *values: str) -> set[str]:
    """The names of the styles that give a setting one of these values."""
    return {
        attribute(style, "name") or "?"
        for root in roots
        for style in root.iter("{*}style")
        if any(attribute(properties, setting) in values for properties in style)
    }
