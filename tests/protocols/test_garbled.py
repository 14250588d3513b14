"""No damage to any reply turns a run that must not pass into one that does."""

import pytest

from tests.support.garbling import RUNS, overstated, run_trials

SEEDS = 12


@pytest.mark.parametrize("name", RUNS)
async def test_doubt_never_passes(stage, tmp_path, name):
    trials = [(name, seed) for seed in (None, *range(SEEDS))]
    outcomes = await run_trials(stage, trials, tmp_path)
    assert overstated(trials, outcomes) == []
    assert not any(turn.error for turn in outcomes[0][0].rounds)
    assert any(damaged for _, damaged in outcomes)
