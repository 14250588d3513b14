"""A debate's own options and roles."""

from moot.protocols import referee
from moot.protocols.options import CHOICES, Option, seat_option
from moot.protocols.spec import Role

CHAIR = seat_option("chair", "Who concludes. Default: the first seat.")
AUDITOR = seat_option("auditor", "Who audits the conclusion. Default: the second seat.")
QUICK = Option(name="quick", type="flag", default=False, help="Skip critique when the blind answers agree.")

OPTIONS = (CHOICES, QUICK, CHAIR, AUDITOR, referee.OPTION)
ROLES = (
    Role("chair"),
    Role("auditor", seat=1, apart_from="chair", refusal="audit its own conclusion"),
    referee.ROLE,
)
