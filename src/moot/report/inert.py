"""Other people's text, made harmless for a CI log and for GitHub's and GitLab's pages."""

import re

from moot.report.text import plain

# GitHub's runner obeys a line that starts with `::`, after any white space, and `##[` anywhere in a line.
_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[)", re.MULTILINE)
# GitHub finds these after it has parsed the Markdown, so no backslash stops them.
LINK_START = re.compile(
    r"@(?=[\w-])|#(?=\d)|(?<![a-z\d])(?:gh-(?=\d)|www(?=\.))|:(?=//)|\](?=\()", re.IGNORECASE
)
# A comment, a tag that may have attributes, <scheme:address>, and an entity that may be an @ or a #.
_HTML_START = re.compile(r"<(?=!|[a-z][\w-]*[\s/]|[a-z][a-z\d+.-]+:\S)|&(?=#x|commat;|num;)", re.IGNORECASE)
# `[label]: address` at the start of a line, which makes a link of `[label]`.
_LINK_LABEL = re.compile(r"^[-+*>\d.)\t ]*\[(?:\\[\s\S]|[^][\\])*\](?=:)", re.MULTILINE)


def no_commands(text: str) -> str:
    """A space breaks each workflow command. Unlike a character of no width, it shows what was done."""
    return _COMMAND.sub(r"\g<0> ", plain(text))


def inert(text: str) -> str:
    """With no workflow command, and with a space in each mention, issue reference, link and image too."""
    text = no_commands(text)
    for start in (LINK_START, _HTML_START, _LINK_LABEL):
        text = start.sub(r"\g<0> ", text)
    return text


def json_with_no_commands(text: str) -> str:
    """The same data. No line of JSON starts with a colon, and `##[` can stand only inside a string."""
    return text.replace("##[", r"#\u0023[")
