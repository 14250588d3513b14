"""Where a file was read, which is what tells later whether it has changed."""

from typing import NamedTuple

from moot.records.evidence import Receipt


class ReadFrom(NamedTuple):
    """A receipt's `path`, `origin` and `link`, which is empty for none."""

    path: str
    origin: str
    link: str


Seen = tuple[ReadFrom, str | None]
"""A file, and its digest when it was read."""


def read_from(receipt: Receipt) -> ReadFrom | None:
    """None for what the seats did not see, and for what was no file of this machine."""
    if receipt.state == "withheld" or not (receipt.sha256 and receipt.path):
        return None
    return ReadFrom(receipt.path, receipt.origin, receipt.link or "")
