"""A challenge's own options and roles."""

from moot.protocols.option_spec import Option
from moot.protocols.options import CHOICES, REFEREE
from moot.protocols.spec import REFEREE_ROLE, Role

OPTIONS = (
    Option(
        name="thoughts",
        type="text",
        label="Your thoughts",
        help="Your earlier thoughts, to use instead of your saved notes.",
        hint="Leave it empty to recall them from your notes.",
    ),
    Option(
        name="agreement_threshold",
        type="number",
        least=-1,
        most=1,
        help="Count agreement only if the answer also has this cosine similarity to your thoughts.",
    ),
    CHOICES,
    REFEREE,
)
ROLES = (Role("challenger"), Role("advocate", seat=1), REFEREE_ROLE)
