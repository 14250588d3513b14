"""A seeded sample of the matrix; `python -m benchmarks.survival` runs all of it."""

import random
from itertools import product

from tests.support.faults import FAULTS, STRUCK, MatrixScript, controls, matrix, run_cases


async def test_no_fault_is_overstated_and_no_key_is_stored(stage, home, monkeypatch):
    for name, value in stage.env().items():
        monkeypatch.setenv(name, value)
    chance = random.Random(1)
    cases = controls()
    for kind, fault in product(STRUCK, FAULTS):
        alike = [case for case in matrix() if (case.kind, case.fault) == (kind, fault)]
        cases += chance.sample(alike, 4 if kind == "debate" else 2)
    stage.script = MatrixScript(cases)
    problems = await run_cases(cases)
    assert problems == []
    stored = b"".join(path.read_bytes() for path in home.iterdir())
    assert b"Which queue?" in stored
    assert b"sk-fake" not in stored
