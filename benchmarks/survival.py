"""The whole fault matrix, damaged replies, 100 seeded kills, and what one hung seat costs."""

import asyncio
import json
import os
import random
import time
from contextlib import chdir
from pathlib import Path

import moot
from benchmarks.harness import clean_home, report
from moot.records.result import EXIT_CODES
from tests.support.cast import Cast
from tests.support.cli import moot_cli
from tests.support.faults import MatrixScript, kill_and_resume, lively_debate, matrix, outcome, run_cases
from tests.support.garbling import RUNS, overstated, run_trials
from tests.support.vendor_server import Hang, Say, VendorServer

KILLS = 100
COMMANDS = 32
SEEDS = 200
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
        case = cases[number]
        subject, keywords = case.request(number)
        flags = [part for model in keywords.pop("models") for part in ("-m", model)]
        flags += [part for name, value in keywords.items() for part in (f"--{name}", value)]
        done = moot_cli(
            case.kind, *(subject if case.kind == "review" else [subject]), *flags, "--turn-timeout", 3
        )
        expected = EXIT_CODES[case.status]
        wrong += done.returncode != expected or "sk-fake" in done.stdout + done.stderr
    report(f"Wrong exit codes or leaked keys in {COMMANDS} of them, run as commands", wrong, target=0)
    report(
        "Keys in the store",
        sum(path.read_bytes().count(b"sk-fake") for path in Path(home).iterdir()),
        target=0,
    )


def damaged_replies(server, home):
    trials = [(name, seed) for name in RUNS for seed in range(SEEDS)]
    outcomes = asyncio.run(run_trials(server, trials, home))
    passes, damaged = overstated(trials, outcomes), sum(bool(replies) for _, replies in outcomes)
    report(
        f"Passes among {damaged} runs with damaged replies",
        len(passes),
        target=0,
        note=str(passes[:3]) * bool(passes),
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
    with clean_home() as home, chdir(home), VendorServer() as server:
        os.environ.update(server.env())
        asyncio.run(hung_seat(server))
        fault_matrix(server, home)
        damaged_replies(server, home)
        kills(server)


if __name__ == "__main__":
    main()
