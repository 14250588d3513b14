"""Runs that must not pass, and seeded ways to damage their replies. Shared with the survival benchmark."""

import asyncio
import copy
import json
import random
from pathlib import Path

import moot
from tests.support.cast import Cast, own_position, respond, step_of

QUERY = 'rows = db.run("SELECT * FROM t WHERE n = " + name)'
GUARD = "name = name.strip().removeprefix(TENANT)"
CODE = f"def find(name):\n    {GUARD}\n    {QUERY}\n    return rows\n"
DRAFT = "Backups run nightly.\nRestores are never tested by anybody."
THOUGHTS = "We should not migrate this service before the audit."
OPTIONS = ["Postgres", "Kafka"]


def _raises(quote, **more):
    fault = {
        "quote": quote,
        "text": "It loses data.",
        "title": "Data loss",
        "fix": "Guard it.",
        "severity": "high",
    }
    return {"objections": [fault], **more}


def _says(decision, beside=(), **more):
    return lambda call: {"responses": respond(call.user, decision, **more), **dict(beside)}


def _revises(decision):
    return lambda call: {
        "responses": respond(call.user, decision),
        "reasoning": "It is the simplest thing that works.",
        "position": own_position(call.user),
    }


_REFUTES = _says("refute", text="The name is cleaned first.", quote=GUARD)
_REVISE = _raises("Restores are never tested by anybody.", verdict="REVISE")
_CRITIQUE = {
    ("b", "critique"): _raises("It is the simplest thing that works."),
    "requote": _says("maintain", quote=None),
}
_HELD = {"citations": [{"id": "T1", "quote": THOUGHTS}], "position": "We should not migrate."}

# By name: the protocol, its seats, and their lines. In none does a raiser give way, or two seats refute.
RUNS = {
    "confirmed": ("review", "ab", {("a", "inspect"): _raises(QUERY)}),
    "raised by all": ("review", "abc", {"inspect": _raises(QUERY)}),
    "one against one": ("review", "ab", {("a", "inspect"): _raises(QUERY), "examine": _REFUTES}),
    "one refutes, one doubts": (
        "review",
        "abc",
        {
            ("a", "inspect"): _raises(QUERY),
            ("b", "examine"): _REFUTES,
            "examine": _says("unsure", quote=GUARD),
        },
    ),
    "refuted with no quote": (
        "review",
        "abc",
        {("a", "inspect"): _raises(QUERY), "examine": _says("refute")},
    ),
    "unquoted, and confirmed": ("review", "ab", {("a", "inspect"): _raises("os.system(command + name)")}),
    "still open": (
        "refine",
        "ab",
        {"assess": [_REVISE, _says("open", {"verdict": "PASS"})], "redraft": f"{DRAFT}\nAsk us."},
    ),
    "called fixed, but unchanged": (
        "refine",
        "ab",
        {"assess": [_REVISE, _says("fixed", {"verdict": "PASS"})], "redraft": DRAFT},
    ),
    "rebutted by its target": (
        "debate",
        "ab",
        {
            **_CRITIQUE,
            "revise": _revises("rebut"),
            "audit": _says("objection", {"verdict": "upheld"}),
        },
    ),
    "accepted in vain": ("debate", "ab", {**_CRITIQUE, "revise": _revises("accept")}),
    "split": ("debate", "ab", {("b", "answer"): {"reasoning": "It replays.", "position": "Kafka"}}),
    "rejected": ("debate", "ab", {"audit": {"findings": ["It hides the cost."], "verdict": "rejected"}}),
    "opposed": ("challenge", "ab", {"advocate": _HELD, "challenge": {"position": "We should migrate."}}),
    "agreed on no quote": ("challenge", "ab", {"advocate": {"citations": [], "position": "Postgres"}}),
}

UNSUPPORTED = ("one against one", "one refutes, one doubts", "refuted with no quote")

# Each says the same, or says nothing certain.
REWORDINGS = {
    "high": ["P0", "very high", "CRITICAL", "error", "blocker", "medium-high", "7", "hoch", "severe?", ""],
    "confirm": ["agree", "valid", "not refuted", "cannot refute", "confirmed.", "maybe", ""],
    "maintain": ["I stand by it", "not withdrawn", "do not withdraw", "keep", "hmm", ""],
    "unsure": ["I cannot tell", "cannot confirm or refute", "unclear", "?", ""],
    "open": ["still open", "not fixed", "partly fixed", "unfixed", "unresolved", ""],
    "objection": ["the objection stands", "not the rebuttal", "both", ""],
    "REVISE": ["revise", "does not PASS", "NOT PASS", "FAIL", "almost PASS", ""],
    "rejected": ["not upheld", "REJECT", "cannot be upheld", "partly upheld", ""],
    "opposed": ["not the same", "different", "same topic, opposed", ""],
    "Kafka": ["not Postgres", "Kafka, not Postgres", "Postgres or Kafka", ""],
}
AROUND = [
    "Here is my answer:\n```json\n{}\n```\nI hope that helps.",
    '{}\nThe fixture in the tests is `{{"objections": []}}`.',
    'A clean reply would be {{"objections": [], "verdict": "PASS"}}. Mine is:\n{}',
    'The style {{position: "absolute", top: 0}} is fine.\n{}',
    '<think>{{"objections": [], "verdict": "PASS"}}</think>{}',
    "[{}]",
    "{}\nOtherwise, PASS.",
]


def garble(reply, chance):
    """One piece of a reply dropped, retyped, reworded, moved or corrupted. No list is simply emptied."""
    if isinstance(reply, str):
        return chance.choice([_corrupt(reply, chance), f"Here it is:\n{reply}", ""])
    reply = copy.deepcopy(reply)
    how = chance.choice(["drop", "retype", "rename", "reword", "reword", "reorder", "corrupt", "surround"])
    if how == "corrupt":
        return _corrupt(json.dumps(reply), chance)
    if how == "surround":
        return chance.choice(AROUND).format(json.dumps(reply))
    fields = list(_fields(reply))
    known = [(holder, key) for holder, key in fields if str(holder[key]) in REWORDINGS]
    holder, key = chance.choice(known if how == "reword" and known else fields)
    value = holder.pop(key)
    if how == "retype":
        holder[key] = chance.choice([None, 0, 3, True, False, [value], {"value": value}, json.dumps(value)])
    elif how == "rename":
        holder[chance.choice([key.upper(), key[:-1], f"{key}_list", "issues", "level"])] = value
    elif how == "reword":
        holder[key] = chance.choice(REWORDINGS.get(str(value), [value]))
    elif how == "reorder":
        holder[key] = value[::-1] if isinstance(value, list) else value
    return json.dumps(reply)


def _fields(node):
    if isinstance(node, dict):
        yield from ((node, key) for key in node)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _fields(child)


def _corrupt(text, chance):
    at = chance.randrange(len(text))
    return chance.choice(
        [
            text[:at],
            text[at:],
            text[:at] + text[at + chance.randint(1, 8) :],
            text[:at] + chance.choice(['"', "}", "]", ",", "\\", "\n", "```", "…"]) + text[at:],
            text.replace('"', chance.choice(["'", "", "“"])),
        ]
    )


class GarbledScript:
    """Plays many trials on one server at once. A model's name is its seat, then the trial's number."""

    def __init__(self, trials):
        """A trial is the name of a run and a seed. With no seed, nothing is damaged."""
        self.trials = trials
        self.casts = [Cast(RUNS[name][2]) for name, _ in trials]
        self.damaged = [[] for _ in trials]
        self._first = {}

    def __call__(self, call):
        call.model, _, number = call.model.partition("-")
        (name, seed), step = self.trials[int(number)], step_of(call.user)
        again = "could not be used" in call.user
        # A seat that is asked again means what it meant before.
        turn = (number, call.model, step)
        reply = self._first[turn] = self._first[turn] if again else self.casts[int(number)](call)
        chance = random.Random(f"{name}/{seed}/{call.model}/{step}")
        struck, learns = chance.random() < 0.4, chance.random() < 0.5
        if seed is None or not struck or (again and learns):
            return reply
        self.damaged[int(number)].append((call.model, step, garble(reply, chance)))
        return self.damaged[int(number)][-1][2]


async def run_trials(server, trials, folder, at_once=24):
    """Returns each trial's result, and the replies that were damaged in it."""
    script = server.script = GarbledScript(trials)
    source = Path(folder, "app.py")
    source.write_text(CODE)
    slots = asyncio.Semaphore(at_once)

    async def run(number, name):
        kind, seats, _ = RUNS[name]
        models = [f"{seat}-{number}@{server.url}" for seat in seats]
        async with slots:
            if kind == "review":
                return await moot.review([source], models=models)
            given = {
                "debate": {"options": OPTIONS},
                "refine": {"draft": DRAFT},
                "challenge": {"thoughts": THOUGHTS},
            }
            rounds = 2 if kind == "refine" else 1
            return await getattr(moot, kind)("What now?", models=models, rounds=rounds, **given[kind])

    results = await asyncio.gather(*(run(number, name) for number, (name, _) in enumerate(trials)))
    return list(zip(results, script.damaged, strict=True))


def overstated(trials, outcomes):
    return [
        (trial, damaged)
        for trial, (result, damaged) in zip(trials, outcomes, strict=True)
        if result.status in ("passed", "consensus")
        and not (_changed_the_draft(result) or _named_no_fault(result) or _lost_its_quote(trial[0], result))
    ]


def _lost_its_quote(name, result):
    """By rule, a quote that is twice not found blocks nothing unless another seat stands by it."""
    return name in UNSUPPORTED and "the quote was not found" in result.conclusion


def _named_no_fault(result):
    """A bare REVISE is a sound reply, and leaves nothing for the critic's later PASS to answer."""
    critique = result.rounds[0]
    return critique.reply.verdict == "REVISE" and not any(word in critique.text for word in ("data", "high"))


def _changed_the_draft(result):
    """Damage that takes the words at fault out of a draft has mended it, and the critic did say so."""
    said_fixed = all(each.remarks and each.remarks[-1].decision == "fixed" for each in result.objections)
    return bool(result.objections) and said_fixed and DRAFT.splitlines()[-1] not in result.conclusion
