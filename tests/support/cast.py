"""Scripted models that play every step of every protocol. They prove mechanics, never answer quality.

    cast = Cast({("b", "answer"): {"position": "Kafka"}, "audit": Fail(401)})
    with VendorServer(cast) as server:
        await moot.debate("Which?", models=[f"a@{server.url}", f"b@{server.url}"])

A line is keyed by (model, step), by step or by model, tried in that order. It is anything that a
VendorServer script may return, a function of the call, or a list of those to be played in turn (the
last one repeats). Steps with no line agree on "Postgres" and find no fault.
"""

import json
import re
from collections import Counter

_HEADINGS = {
    "answer": "answer",
    "critique": "critique",
    "revise": "revise",
    "conclude, as the chair": "conclude",
    "audit": "audit",
    "compare two positions, as the referee": "referee",
    "sort positions into courses, as the referee": "sort",
    "write": "draft",
    "critique the draft": "assess",
    "revise the draft": "redraft",
    "review": "inspect",
    "quote again": "requote",
    "compare with earlier findings": "recognise",
    "mend or withdraw": "amend",
    "check what was fixed": "recheck",
    "cross-examine": "examine",
    "answer your examiner": "defend",
    "write searches of the person's notes": "scout",
    "answer, as the challenger": "challenge",
    "speak for the person's earlier thoughts, as their advocate": "advocate",
}

AGREEABLE = {
    "answer": {"reasoning": "It is the simplest thing that works.", "position": "Postgres"},
    "critique": {"objections": []},
    "revise": lambda call: {"reasoning": "Nothing moved me.", "position": own_position(call.user)},
    "conclude": {"rationale": ["It is simple."], "conclusion": "Use Postgres.", "position": "Postgres"},
    "audit": {"findings": [], "verdict": "upheld"},
    "referee": {"verdict": "opposed"},
    "sort": lambda call: sort_by(lambda position: position)(call),
    "draft": "The first draft.",
    "assess": {"objections": [], "verdict": "PASS"},
    "redraft": "The second draft.",
    "inspect": {"objections": []},
    "examine": lambda call: {"responses": respond(call.user, "confirm")},
    "requote": lambda call: {"responses": respond(call.user, "maintain", quote=_first_quote(call.user))},
    "recognise": lambda call: {"responses": respond(call.user, "different")},
    "amend": lambda call: {"responses": respond(call.user, "maintain")},
    "defend": lambda call: {"responses": respond(call.user, "maintain")},
    "recheck": lambda call: {"responses": respond(call.user, "open")},
    "scout": {"searches": ["a freeze on new infrastructure"]},
    "challenge": {"reasoning": "It is the simplest thing that works.", "position": "Postgres"},
    "advocate": lambda call: {
        "citations": cite(call.user),
        "reasoning": "The notes say so.",
        "position": "Postgres",
    },
}


NITPICKS = {"critique": {"objections": [{"severity": "low", "text": "It could be shorter."}]}}
"""Gives every seat something to answer, so that each revises once."""


def step_of(prompt):
    """The step of the last task in a prompt, or in a whole conversation."""
    return _HEADINGS[re.findall(r"^# Your turn: (.+)$", prompt, re.MULTILINE)[-1].strip()]


def task_of(prompt):
    return prompt.rpartition("# Your turn: ")[2]


def own_position(prompt):
    return re.search(r"^Position: (.*)$", task_of(prompt), re.MULTILINE)[1]


def respond(prompt, decision, **more):
    """The same decision on every objection that the task shows."""
    ids = re.findall(r"^### (O\d+):", task_of(prompt), re.MULTILINE)
    return [{"id": id, "text": f"I {decision} it.", "decision": decision, **more} for id in ids]


def sort_by(course_of):
    """A referee's line. Positions with the same value are one course, and None is unclear."""

    def line(call):
        groups = {}
        for id, position in re.findall(r"^(P\d+): (.*)$", task_of(call.user), re.MULTILINE):
            groups.setdefault(course_of(json.loads(position)), []).append(id)
        unclear = groups.pop(None, [])
        courses = [{"course": str(name), "positions": ids} for name, ids in groups.items()]
        return {"courses": courses, "unclear": unclear}

    return line


ONE_COURSE = sort_by(lambda position: "all")


def cite(prompt):
    """The first line of the first thought that the task shows."""
    id, line = re.search(r"^### (T\d+).*\n\n`+\n(.*)", task_of(prompt), re.MULTILINE).groups()
    return [{"id": id, "quote": line, "stance": "supports"}]


def _first_quote(prompt):
    return re.search(r"^Quote: (.*)$", task_of(prompt), re.MULTILINE)[1]


class Cast:
    def __init__(self, lines=None):
        self.lines = dict(lines or {})
        self.played = Counter()
        """Calls by (model, step)."""

    def __call__(self, call):
        step = step_of(call.user)
        keys = ((call.model, step), step, call.model)
        line = next((self.lines[key] for key in keys if key in self.lines), AGREEABLE[step])
        if isinstance(line, list):
            line = line[min(self.played[call.model, step], len(line) - 1)]
        self.played[call.model, step] += 1
        return line(call) if callable(line) else line
