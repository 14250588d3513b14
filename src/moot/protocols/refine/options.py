"""A refinement's own options and roles."""

from moot.protocols.option_spec import Option, seat_option
from moot.protocols.options import CHECK, DRAFT, FAIL_ON
from moot.protocols.spec import Role

OPTIONS = (
    DRAFT,
    Option(
        name="critic",
        type="seat",
        repeated=True,
        or_one=True,
        most=8,
        metavar="SPEC",
        help="The model that criticises; repeat for several, which must all pass the draft. "
        "Default: the second seat.",
        hint="All that you tick must pass the draft. Default: the second seat.",
        in_brief=False,
    ),
    seat_option("reviser", "The model that revises. Default: the first seat."),
    CHECK,
    FAIL_ON,
)
ROLES = (Role("author"), Role("critic", seat=1, apart_from="author"), Role("reviser"))
