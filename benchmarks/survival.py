"""The whole fault matrix, 100 seeded kills, and what one hung seat costs."""

import asyncio
import json
import os
import random
import time
from pathlib import Path

import moot
from benchmarks.harness import clean_home, report
from moot.records.result import EXIT_CODES
from tests.support.cast import Cast
from tests.support.cli import moot_cli
from tests.support.faults import MatrixScript, kill_and_resume, lively_debate, matrix, outcome, run_cases
from tests.support.vendor_server import Hang, Say, VendorServer

KILLS = 100
COMMANDS = 24
GRACE = 2


def fault_matrix(server, home):
    cases = matrix()
    server.script = MatrixScript(cases)
    problems = asyncio.run(run_cases(cases))
    report(
        f"Faults in {len(cases)} cases of the matrix", len(problems), target=0, note="; ".join(problems[:9])
    )

    wrong = 0
    for number in random.Random(1).sample(range(len(cases)), COMMANDS):
        _, step, who, wire = cases[number]
        models = [part for seat in "abc" for part in ("-m", f"{wire}:{seat}-{number}")]
        done = moot_cli("debate", "Which queue?", *models, "--turn-timeout", 3, "--rounds", 1)
        expected = EXIT_CODES["failed" if (step, who) == ("answer", "all") else "partial"]
        wrong += done.returncode != expected or "sk-fake" in done.stdout + done.stderr
    report(f"Wrong exit codes or leaked keys in {COMMANDS} of them, run as commands", wrong, target=0)
    report(
        "Keys in the store",
        sum(path.read_bytes().count(b"sk-fake") for path in Path(home).iterdir()),
        target=0,
    )


def kills(server):
    server.script = lively_debate(lambda call: 0)
    models = [f"{seat}@{server.url}" for seat in "abc"]
    unbroken = outcome(
        asyncio.run(moot.debate("Which?", models=models, options=["Postgres", "Kafka"])).to_dict()
    )
    trials = [kill_and_resume(server, seed) for seed in range(KILLS)]
    report(
        f"Different results after {KILLS} kills",
        sum(outcome(each) != unbroken for each, _ in trials),
        target=0,
    )
    report("Finished calls repeated", sum(repeated for _, repeated in trials), target=0)


async def hung_seat(server):
    cast, seconds = Cast(), {}
    for hung in ("warm-up", "nobody", "c"):
        server.script = lambda call, hung=hung: (
            Hang() if call.model == hung else Say(json.dumps(cast(call)), 0.2)
        )
        began = time.perf_counter()
        await moot.debate("Which?", models=[f"{seat}@{server.url}" for seat in "abc"], grace=GRACE)
        seconds[hung] = time.perf_counter() - began
    report("One hung seat of three, in graces", (seconds["c"] - seconds["nobody"]) / GRACE, target=1.1)


def main():
    with clean_home() as home, VendorServer() as server:
        os.environ.update(server.env())
        asyncio.run(hung_seat(server))
        fault_matrix(server, home)
        kills(server)


if __name__ == "__main__":
    main()
