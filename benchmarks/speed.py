"""moot's own cost in time, memory and tokens, against a loopback server with fixed latency."""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from os.path import commonprefix
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import moot
from benchmarks.harness import clean_home, measured, report, timed
from tests.support.cast import NITPICKS, ONE_COURSE, Cast
from tests.support.cli import MOOT
from tests.support.deployment import DEPLOYMENT
from tests.support.faults import lively_debate
from tests.support.needs import ROOT
from tests.support.vendor_server import Say, VendorServer

MODELS = [f"openai:{seat}" for seat in "abc"]
FLAGS = [part for model in MODELS for part in ("-m", model)]
OPTIONS = ["Postgres", "Kafka"]
SERIAL_CALLS = 5  # answer, critique, revise, conclude, audit
PEER_SERIAL_CALLS = 3  # answer, rank, synthesise
PEER_REPLY = '```json\n{"ranking": ["Response A", "Response B", "Response C"], "scores": {}}\n```'
STEP_SECONDS = 0.5
TWO_SEATS, THREE_SEATS = "debate, 2 seats that agree", "debate, 3 seats that end on one course"
MOST_CALLS_AND_STEPS = {TWO_SEATS: (6, 4), THREE_SEATS: (15, None)}
AT_ONCE = 200
FIRST_RELEASE = "42da145"
EVIDENCE_BYTES = 80_000  # About 20,000 tokens.


def with_latency(seconds):
    cast = Cast(NITPICKS)
    return lambda call: Say(PEER_REPLY if "/" in call.model else json.dumps(cast(call)), delay=seconds)


async def debates(count):
    began = time.perf_counter()
    results = await asyncio.gather(
        *(moot.debate("Which?", models=MODELS, options=OPTIONS) for _ in range(count))
    )
    assert {result.status for result in results} == {"consensus"}
    return time.perf_counter() - began


async def warm_debates(count):
    await debates(1)
    return [await debates(1), await debates(count)]


def in_a_process(count):
    _, megabytes, output = measured([sys.executable, "-m", "benchmarks.speed", "--debates", str(count)])
    return *json.loads(output), megabytes


def peer(python, server, count):
    command = [python, Path(__file__).with_name("peer.py"), server.url, str(count)]
    return json.loads(subprocess.check_output(command, cwd=os.environ["MOOT_HOME"]).splitlines()[-1])


def overhead(server, peer_python):
    server.script = with_latency(0.5)
    report("Wall time over the serial calls", in_a_process(1)[1] / (SERIAL_CALLS * 0.5), target=1.05)
    if peer_python:
        report("  llm-council-core", peer(peer_python, server, 1)[0] / (PEER_SERIAL_CALLS * 0.5))


def crowd(server, peer_python):
    server.script = with_latency(5)
    one, many, megabytes = in_a_process(AT_ONCE)
    report(f"{AT_ONCE} debates at once", megabytes, " MB", target=400)
    target, note = None, "its target is half the peer's, which needs --peer"
    if peer_python:
        peer_one, peer_many, peer_megabytes = peer(peer_python, server, AT_ONCE)
        report("  llm-council-core, over one", peer_many / peer_one, note=f"{peer_megabytes:.0f} MB")
        target, note = round(peer_many / peer_one / 2, 3), "the target is half the peer's"
    report(f"{AT_ONCE} debates at once, over one", many / one, target=target, note=note)


def start_up(server, peer_python):
    report("moot --help", median(timed([*MOOT, "--help"]) for _ in range(9)), " s", target=0.25)
    if peer_python:
        command = [Path(peer_python).with_name("llm-council"), "--help"]
        env = {**os.environ, "HOME": os.environ["MOOT_HOME"], "LLM_COUNCIL_OFFLINE": "true"}
        report("  llm-council --help", median(timed(command, env=env) for _ in range(5)), " s")


def prose(size):
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(3000)]
    return "\n".join(" ".join(chance.choices(words, k=12)) for _ in range(size // 70))[:size]


def cached_share(server, _):
    evidence = Path(os.environ["MOOT_HOME"], "evidence.txt")
    evidence.write_text(prose(EVIDENCE_BYTES))
    server.script = lively_debate(lambda call: 0)
    server.calls.clear()
    asyncio.run(moot.debate("Which?", models=MODELS, options=OPTIONS, files=[evidence]))
    first = {}
    prompts = [
        (first.setdefault(call.model, call.system + call.user), call.system + call.user)
        for call in server.calls
    ]
    least = min(len(commonprefix(pair)) / len(pair[1]) for pair in prompts)  # noqa: RUF071
    report("Least share of a prompt that repeats the seat's first", 100 * least, "%", 85, at_least=True)


def growth(server, _):
    """Whole commands, start-up included, at the usual size and at ten times that."""
    server.script = with_latency(0)
    figures = {"evidence": [], "notes": [], "history": []}
    for scale in (1, 10):
        with clean_home() as home:
            os.environ.update(server.env("openai"))
            Path(home, "evidence.txt").write_text(prose(EVIDENCE_BYTES * scale))
            figures["evidence"].append(
                measured([*MOOT, "debate", "Which?", *FLAGS, "-f", f"{home}/evidence.txt"])
            )
            notes = prose(70_000 * scale).splitlines()
            Path(home, "notes.jsonl").write_text("\n".join(json.dumps({"text": note}) for note in notes))
            timed([*MOOT, "notes", "import", f"{home}/notes.jsonl"])
            figures["notes"].append(measured([*MOOT, "notes", "search", notes[7]]))
            for _ in range(scale):
                asyncio.run(debates(100))
            figures["history"].append(measured([*MOOT, "stats"]))
    for name, (usual, large) in figures.items():
        note = f"{usual[0]:.2f} s to {large[0]:.2f} s"
        report(f"Time at ten times the {name}", large[0] / usual[0], "x", 10, note=note)
        report(
            f"Memory at ten times the {name}",
            large[1] / usual[1],
            "x",
            10,
            note=f"{usual[1]:.0f} MB to {large[1]:.0f} MB",
        )


def cost(server, script, run):
    """Calls, serial steps and tokens in. A step is a call that began only after the last step had ended."""
    began = []

    def slowly(call):
        began.append(time.perf_counter())
        said = script(call)
        return Say(said.text if isinstance(said, Say) else said, delay=STEP_SECONDS)

    server.script = slowly
    server.calls.clear()
    run()
    steps = [began[0]]
    for moment in began:
        if moment >= steps[-1] + STEP_SECONDS:
            steps.append(moment)
    return len(server.calls), len(steps), sum(len(call.system + call.user) for call in server.calls) // 4


def tokens(server, peer_python):
    """Most replies are a few words, so this is what moot's own prompts cost."""
    source = Path(os.environ["MOOT_HOME"], "small.txt")
    source.write_text("One short line.")
    fault = {"objections": [{"severity": "high", "text": "It is vague."}], "verdict": "REVISE"}
    two, split = (
        MODELS[:2],
        Cast({("b", "answer"): {"position": "Stay on Postgres"}, "sort": ONE_COURSE}),
    )
    runs = {
        "debate --quick, 2 seats that agree": (Cast(), lambda: moot.debate("Which?", models=two, quick=True)),
        TWO_SEATS: (Cast(), lambda: moot.debate("Which?", models=two, options=OPTIONS)),
        "debate, the same in other words": (split, lambda: moot.debate("Which?", models=two)),
        THREE_SEATS: (Cast(DEPLOYMENT), lambda: moot.debate("Which?", models=MODELS)),
        "debate, 3 seats that agree": (Cast(), lambda: moot.debate("Which?", models=MODELS, options=OPTIONS)),
        "debate, 3 seats, 3 rounds": (
            lively_debate(lambda call: 0),
            lambda: moot.debate("Which?", models=MODELS, options=OPTIONS),
        ),
        "refine, 3 rounds": (Cast({"assess": fault}), lambda: moot.refine("Write.", models=two)),
        "review, 3 seats": (Cast({("a", "inspect"): fault}), lambda: moot.review([source], models=MODELS)),
        "challenge, sides that do not move": (
            Cast({"advocate": {"position": "Kafka"}}),
            lambda: moot.challenge("Which?", models=two, thoughts="Kafka."),
        ),
    }
    for name, (script, run) in runs.items():
        calls, steps, sent = cost(server, script, lambda run=run: asyncio.run(run()))
        most_calls, most_steps = MOST_CALLS_AND_STEPS.get(name, (None, None))
        report(f"{name}: calls", calls, target=most_calls, note=f"about {sent:,} tokens in")
        report("  serial steps", steps, target=most_steps)
    if peer_python:
        both = cost(server, lambda call: PEER_REPLY, lambda: peer(peer_python, server, 1))
        calls, steps, sent = (each // 2 for each in both)  # It warms up with a run of its own.
        print(f"llm-council-core, 3 seats: {calls} calls in {steps} serial steps, about {sent:,} tokens in")


def embedded(*_):
    """Today's default beside release 0.1.0's code and model, which are taken from git. They run in turn."""
    question = "Should a 3-person team use Postgres or Kafka for a job queue handling 50 jobs per second?"
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE, "src"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        first = ["env", f"PYTHONPATH={folder}/src", f"MOOT_HOME={folder}/home", *MOOT]
        for command in (MOOT, first):  # Downloads the models.
            subprocess.run([*command, "doctor", "-m", "local", "--probe"], check=True, capture_output=True)
        pairs = [
            [measured([*command, "debate", question, "-m", "local", "--json"]) for command in (MOOT, first)]
            for _ in range(3)
        ]
    now, then = zip(*pairs, strict=True)
    for name, runs in (("The README's debate", now), ("The same in release 0.1.0", then)):
        for seconds, megabytes, output in runs:
            result = json.loads(output)
            seat = next(iter(result["providers"]))
            print(f"{name}, {seat}: {seconds:.0f} s, {megabytes:,.0f} MB. {result['conclusion']}", flush=True)
    ratio = median(run[0] for run in now) / median(run[0] for run in then)
    report("The README's debate, over release 0.1.0's", ratio, " times", 2, note="medians of three")
    report("The README's debate", max(run[1] for run in now), " MB", 3500)


PARTS = {part.__name__: part for part in (overhead, start_up, crowd, cached_share, tokens, growth, embedded)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument(
        "--peer", metavar="PYTHON", help="the Python of an environment that has llm-council-core"
    )
    parser.add_argument("--debates", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.debates:
        print(json.dumps(asyncio.run(warm_debates(args.debates))))
        return
    for name in args.parts or PARTS:
        with clean_home(), VendorServer() as server:
            os.environ.update(server.env("openai"))
            PARTS[name](server, args.peer and str(Path(args.peer).absolute()))


if __name__ == "__main__":
    main()
