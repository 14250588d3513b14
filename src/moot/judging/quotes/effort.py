"""A limit on the work that one quote may cause.

It counts steps, not seconds, so that a run is scored the same on every machine and after a resume.
"""

STEPS = 15_000
"""A step is about a microsecond. Only a long or repetitive quote in repetitive text uses them all."""
PATIENT_STEPS = 20 * STEPS
"""For a search that must agree with one made before, which had no limit."""


class OutOfEffort(Exception):
    pass


class Effort:
    def __init__(self, steps: int = STEPS) -> None:
        self._left = steps

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfEffort
