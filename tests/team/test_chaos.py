from benchmarks.team import chaos


def test_a_batch_survives_a_restart_a_kill_and_a_freeze(postgres):
    seen = chaos(postgres, debates=36, concurrency=3, delay=0.2)

    assert (seen.finished_once, seen.repeated, seen.survivors) == (36, 0, 2)
    assert seen.takeovers["kill"] and seen.takeovers["freeze"]
    assert "The store is back" in seen.logs and "Traceback" not in seen.logs
