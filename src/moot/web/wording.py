"""Errors and help in the page's words. They are written for the command line, which has flags and quotes."""

import re

from moot.protocols import all_options
from moot.protocols.option_spec import Option
from moot.protocols.options import FILES
from moot.records.errors import MootError, OptionName, UsageError

_REWORDED = {
    "Give it as text, in quotes.": "Type it, and press Start again.",
    "`moot list` shows the ids.": "The history lists every run.",
    ", or set it aside with --exclude.": ", or leave it out.",
    "Or set it aside with --exclude.": "Or leave it out.",
    "Name files that hold text.": "Add files that hold text.",
    "Give each “Options” once.": "Give each once.",
    "Record them with `moot outcome`.": "Mark them at the foot of each run's page.",
    " (add another with -m)": "",
    "--allow-secrets": "`--allow-secrets`",
}
_FLAG = re.compile(r"(?<![^\s(])--[a-z][a-z-]*|`[^`]*`")


def is_on_the_form(option: Option) -> bool:
    """Never what reads this machine's files, nor what only the owner may allow."""
    return option.set_by == "anyone"


def in_page_words(error: Exception) -> str:
    return without_flags(error.worded(_label) if isinstance(error, UsageError) else str(error))


def without_flags(text: str) -> str:
    """A flag becomes the label of its field, except in a command that is quoted as code."""
    for old, new in _REWORDED.items():
        text = text.replace(old, new)
    labels = {flag: label_of(each) for each in all_options().values() for flag in each.spellings}
    return _FLAG.sub(lambda found: labels.get(found[0], found[0]), text)


def label_of(option: Option) -> str:
    if option == FILES:
        return "“Evidence”"
    return f"“{option.title}”" if is_on_the_form(option) else f"`{option.named.flag}`"


def field_of(error: MootError) -> str:
    """The name of the field at fault, where the error tells."""
    if not isinstance(error, UsageError):
        return ""
    named: list[str] = []

    def note(name: OptionName) -> str:
        named.append(name.keyword)
        return ""

    error.worded(note)
    return error.field or next(iter(named), "")


def status_of(error: Exception) -> int:
    return 400 if isinstance(error, UsageError) else 500


def _label(name: OptionName) -> str:
    option = all_options().get(name.keyword)
    return label_of(option) if option else name.flag
