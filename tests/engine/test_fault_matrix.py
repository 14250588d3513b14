"""A seeded sample of the matrix; `python -m benchmarks.survival` runs all of it."""

import random

from tests.support.faults import FAULTS, MatrixScript, matrix, run_cases


async def test_no_fault_is_overstated_and_no_key_is_stored(stage, home, monkeypatch):
    for name, value in stage.env().items():
        monkeypatch.setenv(name, value)
    chance = random.Random(1)
    cases = [case for fault in FAULTS for case in chance.sample([c for c in matrix() if c[0] == fault], 4)]
    stage.script = MatrixScript(cases)
    problems = await run_cases(cases)
    assert problems == []
    stored = b"".join(path.read_bytes() for path in home.iterdir())
    assert b"Which queue?" in stored
    assert b"sk-fake" not in stored
