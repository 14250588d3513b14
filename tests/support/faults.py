"""The fault matrix and the kill trial, shared by the quick tests and the full benchmark."""

import asyncio
import itertools
import json
import random
import time
from collections import Counter

import moot
from tests.support.cast import Cast, respond, step_of
from tests.support.cli import moot_cli, start_moot, wait_until
from tests.support.vendor_server import Drop, Fail, Hang, Raw, Say

FAULTS = {
    "empty": (Say(""), {"EMPTY_REPLY"}),
    "null": (Say(None), {"EMPTY_REPLY"}),
    "length": (
        Say('{"position": "Postgres", "verdict": "upheld", "objections": []}', finish="length"),
        {"TRUNCATED"},
    ),
    "no finish": (
        Say('{"position": "Postgres", "verdict": "upheld", "objections": []}', finish=None),
        {"TRUNCATED"},
    ),
    "unreadable": ("I would rather not say.", {"UNREADABLE"}),
    "open thinking": (
        '<think>{"position": "Postgres", "verdict": "upheld", "objections": []}',
        {"UNREADABLE", "EMPTY_REPLY"},
    ),
    "error in a 200": (
        Raw('{"error": {"message": "Overloaded", "code": 503}}', "application/json"),
        {"SERVER_ERROR"},
    ),
    "html": (Raw("<html><title>Gateway login</title></html>", "text/html"), {"SERVER_ERROR"}),
    "dropped": (Drop(), {"UNREACHABLE", "TRUNCATED"}),
    "hung": (Hang(), {"TIMEOUT"}),
    "keep-alive": (Hang(keepalive=True), {"TIMEOUT"}),
    "500": (Fail(500, "Oops"), {"SERVER_ERROR"}),
    "429 for an hour": (Fail(429, "Slow down", {"Retry-After": "3600"}), {"RATE_LIMITED"}),
    "401": (Fail(401, "Bad key sk-fake-openai-0123456789"), {"AUTH_REQUIRED"}),
    "no credit": (Fail(402, "Your credit balance is too low"), {"NO_CREDIT"}),
    "retired": (Fail(404, "The model does not exist"), {"MODEL_NOT_FOUND"}),
}
STEPS = ("answer", "critique", "revise", "referee", "conclude", "audit")
WHO = ("one", "chair", "all")
WIRES = ("openai", "anthropic", "google")
_HOLDER = {"referee": "c", "conclude": "a", "audit": "b"}


def matrix():
    """Every case in which the fault can strike: by default the chair neither referees nor audits."""
    cases = itertools.product(FAULTS, STEPS, WHO, WIRES)
    return [case for case in cases if not (case[2] == "chair" and case[1] in ("referee", "audit"))]


class MatrixScript:
    """Plays many cases on one server at once. A model's name is its seat, then the case's number."""

    def __init__(self, cases):
        self.cases = cases
        self.healthy = Cast(
            {("c", "answer"): {"position": "Stay on Postgres"}, "referee": {"verdict": "same"}}
        )

    def __call__(self, call):
        seat, _, number = call.model.partition("-")
        fault, step, who, _ = self.cases[int(number)]
        call.model = seat
        if step_of(call.user) == step and seat in struck(step, who):
            reply = FAULTS[fault][0]
            # Another vendor's key is unknown to this seat, so each wire echoes its own.
            return Fail(401, f"Bad key sk-fake-{call.wire}-0123456789") if fault == "401" else reply
        return self.healthy(call)


def struck(step, who):
    return {"one": _HOLDER.get(step, "b"), "chair": "a", "all": "abc"}[who]


async def run_cases(cases, at_once=48):
    """Returns all that is wrong. Hung seats go last and few at a time, so that a short time-out is fair."""
    problems = []
    for hung, turn_timeout, most in ((False, 60, at_once), (True, 4, at_once // 4)):
        slots = asyncio.Semaphore(most)

        async def run(number, case, slots=slots, turn_timeout=turn_timeout):
            async with slots:
                problems.extend(await _run_case(number, case, turn_timeout))

        chosen = [each for each in enumerate(cases) if isinstance(FAULTS[each[1][0]][0], Hang) == hung]
        await asyncio.gather(*(run(*each) for each in chosen))
    return problems


async def _run_case(number, case, turn_timeout):
    """Returns what is wrong with the case's result, if anything."""
    fault, step, who, wire = case
    models = [f"{wire}:{seat}-{number}" for seat in "abc"]
    result = await moot.debate("Which queue?", models=models, turn_timeout=turn_timeout, rounds=1)
    errors = {name[0]: each.error.code for name, each in result.providers.items() if each.error}
    expected_status = "failed" if (step, who) == ("answer", "all") else "partial"
    expected_seats = set(struck(step, who)) - ({"a"} if (step, who) == ("audit", "all") else set())
    problems = {
        f"status {result.status}": result.status != expected_status,
        f"errors {errors}": set(errors) != expected_seats or not set(errors.values()) <= FAULTS[fault][1],
        "the answer was lost": bool(result.conclusion) != (expected_status == "partial"),
        "nobody stood in": who != "all" and result.audit.verdict != "upheld",
        "too confident": (result.confidence or 0) > 0.6,
        "a key leaked": "sk-fake" in result.to_json(),
    }
    return [f"{case}: {problem}" for problem, present in problems.items() if present]


def lively_debate(delay):
    """Three rounds with objections and a change of mind. No reply depends on call order or on labels."""

    def critique(call):
        round = call.user.count("# After round") + 1
        return {"objections": [{"severity": "high", "text": f"{call.model} doubts this in round {round}."}]}

    def revise(call):
        round = call.user.count("# After round") + 1
        position = "Kafka" if call.model == "c" and round < 3 else "Postgres"
        return {
            "responses": respond(call.user, "accept"),
            "reasoning": f"Round {round}.",
            "position": position,
        }

    cast = Cast({("c", "answer"): {"position": "Kafka"}, "critique": critique, "revise": revise})
    return lambda call: Say(json.dumps(cast(call)), delay=delay(call))


def outcome(result):
    """What must be the same however often a run was killed. Labels are shuffled by the run's id."""
    keys = ("status", "stopReason", "conclusion", "choice", "confidence", "positions", "audit")
    objections = [each | {"since": each["since"] == result["id"]} for each in result["objections"]]
    return {key: result[key] for key in keys} | {"objections": objections, "turns": len(result["rounds"])}


def kill_and_resume(server, seed, env=None):
    """Kill -9 a debate at a seeded moment, and resume it. Returns the result and the calls made twice."""
    chance = random.Random(seed)
    server.script = lively_debate(lambda call: chance.uniform(0, 0.04))
    server.calls.clear()
    models = [part for seat in "abc" for part in ("-m", f"{seat}@{server.url}")]
    process = start_moot("debate", "Which?", "--option", "Postgres", "--option", "Kafka", *models, env=env)
    calls, pause = chance.randint(1, 23), chance.uniform(0, 0.04)
    wait_until(lambda: len(server.calls) >= calls or process.poll() is not None)
    time.sleep(pause)
    process.kill()
    progress = process.communicate()[1]
    id = progress.split()[1].rstrip(":")
    wait_until(lambda: not server.connections)

    before = json.loads(moot_cli("show", id, "--json", env=env).stdout)
    assert before["status"] in ("interrupted", "decision")
    # Whatever the user was shown as finished is in the journal.
    assert len(before["rounds"]) >= progress.count(" s): ")
    server.calls.clear()
    result = json.loads(moot_cli("resume", id, "--json", env=env).stdout)
    needed = Counter((turn["seat"], turn["step"]) for turn in result["rounds"])
    needed -= Counter((turn["seat"], turn["step"]) for turn in before["rounds"])
    made = Counter((call.model, step_of(call.user)) for call in server.calls)
    return result, (made - needed).total()
