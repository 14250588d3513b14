"""A review's own options."""

from moot.protocols.options import BASE_DISMISSALS, FAIL_ON, NO_REPO, REFERENCE, STAGED

OPTIONS = (STAGED, REFERENCE, NO_REPO, BASE_DISMISSALS, FAIL_ON)
