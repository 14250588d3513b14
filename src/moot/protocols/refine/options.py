"""A refinement's own options and roles."""

from moot.protocols.options import Option, seat_option
from moot.protocols.spec import Role

OPTIONS = (
    Option(
        name="draft",
        type="file_or_text",
        help="Start from this draft; - is stdin.",
        hint="Leave it empty to have one written.",
    ),
    seat_option("critic", "Who critiques. Default: the second seat."),
    seat_option("reviser", "Who revises. Default: the author."),
)
ROLES = (Role("author"), Role("critic", seat=1, apart_from="author"), Role("reviser"))
