"""A review's own options."""

from moot.protocols.options import NO_REPO, REFERENCE, STAGED, Option
from moot.records.brief import SEVERITIES

OPTIONS = (
    STAGED,
    REFERENCE,
    NO_REPO,
    Option(
        name="fail_on",
        type="choice",
        choices=SEVERITIES,
        default="high",
        help="Exit 4 if an objection this grave, or graver, stays open.",
    ),
)
