"""Reads a log and a summary as GitHub does."""

import re
from typing import NamedTuple

import cmarkgfm
from bs4 import BeautifulSoup
from cmarkgfm.cmark import Options

LINKED = re.compile(r"@\w|#\d|GH-\d|://|www\.", re.IGNORECASE)
"""What GitHub makes a mention, a reference or a link of."""


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


def commands_in(log):
    """By the rules of ActionCommand.cs in actions/runner, though any name counts as a command's."""
    found = []
    for line in re.split("\r\n|\r|\n", log):
        if new := re.match(r"\s*::(.*?)::(.*)", line, re.DOTALL):
            name, _, listed = new[1].partition(" ")
            pairs = (each.split("=", 1) for each in listed.strip().split(",") if each)
            found.append(
                Command(name, {key: _read(it, "\r\n:,%") for key, it in pairs}, _read(new[2], "\r\n%"))
            )
        elif old := re.search(r"##\[(.*?)\](.*)", line):
            found.append(Command(old[1], {}, old[2]))
    return found


def _read(text, escaped):
    for character in escaped:
        text = text.replace(f"%{ord(character):02X}", character)
    return text


def page_of(summary):
    """Through GitHub's own parser, with the HTML that its sanitiser would then be given."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    return BeautifulSoup(cmarkgfm.github_flavored_markdown_to_html(summary, options), "html.parser")


def live_text(page):
    """The text in which GitHub looks for mentions and references."""
    return [text for text in page.find_all(string=True) if not text.find_parent(["code", "pre"])]
