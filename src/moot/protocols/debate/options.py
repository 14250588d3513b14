"""A debate's own options and roles."""

from moot.protocols.option_spec import Option, seat_option
from moot.protocols.options import CHOICES, REFEREE
from moot.protocols.spec import REFEREE_ROLE, Role

CHAIR = seat_option("chair", "The model that writes the conclusion. Default: the first seat.")
AUDITOR = seat_option("auditor", "The model that checks the conclusion. Default: the second seat.")
QUICK = Option(name="quick", type="flag", default=False, help="Skip the critique if the first answers agree.")

OPTIONS = (CHOICES, QUICK, CHAIR, AUDITOR, REFEREE)
ROLES = (
    Role("chair"),
    Role("auditor", seat=1, apart_from="chair", refusal="audit its own conclusion"),
    REFEREE_ROLE,
)
