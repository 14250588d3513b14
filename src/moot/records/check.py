"""One line of `moot doctor`."""

from moot.records.codec import Record, record


@record
class Check(Record):
    name: str
    ok: bool
    detail: str
    """What was found; when not ok, what is lacking and how to get it."""
