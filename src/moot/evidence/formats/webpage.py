"""HTML that is there to be read, as Markdown, through markdownify."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

from moot.evidence.formats.extracted import (
    Extracted,
    TextBuilder,
    has_words,
    heading_label,
    one_line,
    opening,
    picture,
)

_SAVED_BY_A_PROGRAM = re.compile(
    r"<!--\s*(saved from url|Page saved with)|<meta[^>]{0,200}name=[\"']?(generator|progid)", re.I
)
_TEMPLATE_SYNTAX = re.compile(r"\{\{|\{%|<%|<\?php|<\?=|\sth:\w+=")
_MINIFIED_LINE = 2000
_LIST_ITEMS = 100
_MARKS = {"del": "deleted", "ins": "inserted", "s": "struck out", "strike": "struck out"}


def read_page(html: str, name: str) -> Extracted | None:
    """None for a page that is source code: a template, or a program with little to read."""
    soup = _parsed(html)
    if not _SAVED_BY_A_PROGRAM.search(html[:20_000]) and _is_source(html, soup):
        return None
    out = TextBuilder(name)
    try:
        text = _markdown(soup, out)
    except RecursionError:
        return None
    if not has_words(text):
        return None
    out.place("top of the page")
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.startswith("```")
        if not in_code and (heading := re.match(r"#{1,6} (.+)", line)):
            out.place(heading_label(heading[1]))
        out.write(line)
    out.note("read as a web page, without its markup and scripts. To give its source, name a copy .txt.")
    return out.finish()


def html_text(html: str, out: TextBuilder) -> str:
    """The text of an e-mail's body. Its pictures are counted in `out`."""
    return _markdown(_parsed(html), out)


def _parsed(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        return BeautifulSoup(html, "lxml")


def _is_source(html: str, soup: BeautifulSoup) -> bool:
    if max(map(len, html.split("\n"))) > _MINIFIED_LINE:
        return False
    scripts = sum(len(script.string or "") for script in soup.find_all("script"))
    markup = re.sub(r"<(script|style|pre|code)\b.*?(</\1>|\Z)", "", html, flags=re.S | re.I)
    return bool(_TEMPLATE_SYNTAX.search(markup)) or scripts > len(one_line(soup.get_text()))


def _markdown(soup: BeautifulSoup, out: TextBuilder) -> str:
    rules = " ".join(style.string or "" for style in soup.find_all("style")).split("}")
    struck_classes = {
        name
        for selectors, _, settings in (rule.rpartition("{") for rule in rules)
        if "line-through" in settings
        for name in re.findall(r"\.([\w-]+)\s*(?:,|$)", selectors)
    }
    for tag in soup.find_all(True):
        style = str(tag.get("style", "")).replace(" ", "").lower()
        if tag.name in ("img", "svg"):
            out.pictures += 1
            tag.replace_with(picture(str(tag.get("alt", ""))))
        elif tag.name in ("iframe", "frame", "object", "embed", "video", "audio"):
            out.note("frames, video and sound are left out.")
        elif tag.name == "a" and str(tag.get("href", "")).startswith(("data:", "javascript:", "#")):
            del tag["href"]
        if tag.name in _MARKS:
            _mark(tag, _MARKS[tag.name])
            tag.name = "span"
        elif "line-through" in style or struck_classes.intersection(tag.get_attribute_list("class")):
            _mark(tag, "struck out")
        elif "display:none" in style or tag.has_attr("hidden"):
            _mark(tag, "hidden")
        if tag.name == "title":
            tag.name = "p"
    for numbered in soup.find_all("ol"):
        _split_if_long(numbered, soup)
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        strip=["b", "strong", "i", "em", "video"],
        sup_symbol="^",
        wrap=True,  # With no width, this joins the lines of a paragraph, as a browser does.
        wrap_width=None,
    )
    return re.sub(r"\n\s*\n", "\n\n", converter.convert_soup(soup)).strip()


def _split_if_long(numbered: Tag, soup: BeautifulSoup) -> None:
    """markdownify counts back from each item to number it, which takes a minute for 20,000 of them."""
    items = numbered.find_all("li", recursive=False)
    if len(items) > _LIST_ITEMS:
        start = str(numbered.get("start", ""))
        first = int(start) if start.isdecimal() else 1
        for at in range(0, len(items), _LIST_ITEMS):
            piece = items[at].wrap(soup.new_tag("ol", start=str(first + at)))
            piece.extend(items[at + 1 : at + _LIST_ITEMS])
        numbered.name = "div"


def _mark(tag: Tag, kind: str) -> None:
    """Each cell, item and paragraph gets its own mark, so that no line of them reads as live."""
    parts = [part for part in tag.find_all(["td", "th", "li", "p"]) if not part.find(["td", "th", "li", "p"])]
    whole = one_line(" ".join(part.get_text() for part in parts)) == one_line(tag.get_text(" "))
    for part in parts if whole else [tag]:
        if part.get_text().strip():
            part.insert(0, opening(kind))
            part.append("]")
