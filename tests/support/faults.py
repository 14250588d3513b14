"""The fault matrix and the kill trial, shared by the quick tests and the full benchmark."""

import asyncio
import itertools
import json
import random
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import moot
from tests.support.cast import NITPICKS, ONE_COURSE, Cast, respond, step_of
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
WIRES = ("openai", "anthropic", "google")
QUERY = 'rows = db.run("SELECT * FROM t WHERE n = " + name)'
GUARD = "name = db.escape_for_sql(name)"

# By protocol and step, the seats that are struck in turn: one that takes it, the chair, and all that take it.
STRUCK = {
    "debate": {
        "answer": ("b", "a", "abc"),
        "critique": ("b", "a", "abc"),
        "revise": ("b", "a", "abc"),
        "sort": ("c", "abc"),
        "conclude": ("a", "abc"),
        "audit": ("b", "bc"),
    },
    "review": {
        "inspect": ("a", "b", "abc"),
        "requote": ("a",),
        "examine": ("b", "c", "bc"),
        "defend": ("a",),
    },
    "refine": {"draft": ("a",), "assess": ("b",), "redraft": ("a",)},
    "challenge": {"challenge": ("a",), "advocate": ("b",), "sort": ("b", "ab")},
}
# With these, nothing is left that could be returned.
FATAL = {("answer", "abc"), ("inspect", "abc"), ("draft", "a"), ("challenge", "a")}
EARNED = {"debate": "consensus", "review": "passed", "refine": "passed", "challenge": "consensus"}


def _assess(call):
    if responses := respond(call.user, "fixed"):
        return {"responses": responses, "verdict": "PASS"}
    return {
        "objections": [{"severity": "high", "quote": "first draft", "text": "Thin."}],
        "verdict": "REVISE",
    }


# Each protocol takes every one of its steps, and earns its verdict.
HEALTHY = {
    **NITPICKS,
    ("c", "answer"): {"position": "Stay on Postgres"},
    "sort": ONE_COURSE,
    ("a", "inspect"): {
        "objections": [{"severity": "high", "quote": "os.system(name)", "text": "Injection."}]
    },
    "requote": lambda call: {"responses": respond(call.user, "maintain", quote=QUERY)},
    ("b", "examine"): lambda call: {"responses": respond(call.user, "refute", quote=GUARD)},
    ("c", "examine"): lambda call: {"responses": respond(call.user, "unsure")},
    "defend": lambda call: {"responses": respond(call.user, "withdraw")},
    "assess": _assess,
    "challenge": {"position": "Stay on Postgres"},
}


class Case(NamedTuple):
    kind: str
    fault: str | None
    step: str
    seats: str
    wire: str

    @property
    def status(self):
        if not self.fault:
            return EARNED[self.kind]
        return "failed" if (self.step, self.seats) in FATAL else "partial"

    def request(self, number):
        """The subject and the keywords."""
        seats = "abc" if self.kind in ("debate", "review") else "ab"
        models = {"models": [f"{self.wire}:{seat}-{number}" for seat in seats]}
        if self.kind == "review":
            source = Path(f"app{number}.py")  # Cases run at once, so none may rewrite another's file.
            source.write_text(f"def find(name):\n    {GUARD}\n    {QUERY}\n")
            return [source.name], models
        thoughts = {"thoughts": "We stay on Postgres for another year."} if self.kind == "challenge" else {}
        return "Which queue?", models | thoughts | {"rounds": 2 if self.kind == "refine" else 1}


def matrix():
    """Every case in which a fault can strike. Any text is a draft, so none is unreadable."""
    return [
        Case(kind, fault, step, seats, wire)
        for kind, steps in STRUCK.items()
        for step, struck in steps.items()
        for fault, seats, wire in itertools.product(FAULTS, struck, WIRES)
        if not (fault == "unreadable" and step in ("draft", "redraft"))
    ]


def controls():
    """The same runs with no fault. They show that it is the fault which costs the verdict."""
    return [Case(kind, None, "", "", "openai") for kind in STRUCK]


class MatrixScript:
    """Plays many cases on one server at once. A model's name is its seat, then the case's number."""

    def __init__(self, cases):
        self.cases = cases
        self.healthy = Cast(HEALTHY)

    def __call__(self, call):
        seat, _, number = call.model.partition("-")
        case = self.cases[int(number)]
        call.model = seat
        if step_of(call.user) == case.step and seat in case.seats:
            # Another vendor's key is unknown to this seat, so each wire echoes its own.
            echo = Fail(401, f"Bad key sk-fake-{call.wire}-0123456789")
            return echo if case.fault == "401" else FAULTS[case.fault][0]
        return self.healthy(call)


async def run_cases(cases, at_once=48):
    """Returns all that is wrong. Hung seats go last and few at a time, so that a short time-out is fair."""
    problems = []
    for hung, turn_timeout, most in ((False, 60, at_once), (True, 4, at_once // 4)):
        slots = asyncio.Semaphore(most)

        async def run(number, case, slots=slots, turn_timeout=turn_timeout):
            async with slots:
                problems.extend(await _run_case(number, case, turn_timeout))

        chosen = [each for each in enumerate(cases) if (each[1].fault in ("hung", "keep-alive")) == hung]
        await asyncio.gather(*(run(*each) for each in chosen))
    return problems


def most_confidence(case):
    """A lost seat is a dissenter, unless it had voted for the last time. All have one maker."""
    has_voted = case.step in ("sort", "conclude", "audit") and len(case.seats) == 1
    return 0.84 if has_voted else 0.6


async def _run_case(number, case, turn_timeout):
    """Returns what is wrong with the case's result, if anything."""
    subject, keywords = case.request(number)
    result = await getattr(moot, case.kind)(subject, turn_timeout=turn_timeout, **keywords)
    errors = {name[0]: each.error.code for name, each in result.providers.items() if each.error}
    codes = FAULTS[case.fault][1] if case.fault else set()
    lone_fault = case.kind == "debate" and len(case.seats) == 1
    problems = {
        f"status {result.status}": result.status != case.status,
        f"errors {errors}": set(errors) != set(case.seats) or not set(errors.values()) <= codes,
        "the answer was lost": bool(result.conclusion) == (case.status == "failed"),
        "nobody stood in": lone_fault and result.audit.verdict != "upheld",
        "too confident": bool(case.fault) and (result.confidence or 0) > most_confidence(case),
        "a key leaked": "sk-fake" in result.to_json(),
    }
    return [f"{case}: {problem}" for problem, present in problems.items() if present]


def lively_debate(delay, decision="rebut"):
    """Three rounds with objections and a change of mind. No reply depends on call order or on labels."""

    def critique(call):
        round = call.user.count("# After round") + 1
        return {"objections": [{"severity": "high", "text": f"{call.model} doubts this in round {round}."}]}

    def revise(call):
        round = call.user.count("# After round") + 1
        position = "Kafka" if call.model == "c" and round < 3 else "Postgres"
        return {
            "responses": respond(call.user, decision),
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
