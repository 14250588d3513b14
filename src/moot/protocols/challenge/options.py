"""A challenge's own options and roles."""

from moot.protocols.options import CHOICES, REFEREE, Option
from moot.protocols.spec import REFEREE_ROLE, Role

OPTIONS = (
    Option(
        name="thoughts",
        type="text",
        label="Your thoughts",
        help="Your earlier thoughts, instead of recalling them.",
        hint="Leave it empty to recall them from your notes.",
    ),
    Option(
        name="agreement_threshold",
        type="number",
        least=-1,
        most=1,
        help="Agreement also needs this cosine similarity with the thoughts.",
    ),
    CHOICES,
    REFEREE,
)
ROLES = (Role("challenger"), Role("advocate", seat=1), REFEREE_ROLE)
