"""Scripted runs that fill every part of a page or an export, and many stored runs for the history."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import moot
from moot.report.dossier import dossier_of
from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs
from tests.support.cast import respond

QUESTION = "Postgres or Kafka for our job queue?"
OPTIONS = ["Postgres", "Kafka"]
KAFKA = {"reasoning": "Only a log can replay events.", "position": "Kafka"}
WON_OVER = {
    ("b", "answer"): KAFKA,
    ("a", "critique"): {
        "objections": [{"severity": "high", "quote": "replay events", "text": "We never replay."}]
    },
    ("b", "revise"): lambda call: {"responses": respond(call.user, "accept"), "position": "Postgres"},
}
SPLIT = {("b", "answer"): KAFKA, ("b", "revise"): KAFKA}

SCRIPT = "<script>document.title='ran'</script>"
IMAGE = "![x](http://images.invalid/x.png)"
HOSTILE = (
    f"\"'></textarea></title></style></pre></svg>{SCRIPT} <img src=x onerror=alert(1)> {IMAGE} "
    "[link](javascript:alert(1)) <http://auto.invalid> {{ 7 * 7 }} \x1b[31m \u202e"
)
HOSTILE_LINES = (
    f"{HOSTILE}\n\n# Heading\n\n<iframe src=x></iframe>\n\n[ref]: http://ref.invalid\n\n![ref]\n```"
)
HOSTILE_NAME = "<img src=x onerror=alert(1)> ![x](y) #1.py"
NO_EMBEDDINGS = 'embedding_model = "no/such/model"'
"""A config with which `challenge` downloads nothing."""


def open_runs():
    return Runs(open_database(Settings.load()))


def dossier(result):
    return dossier_of(open_runs(), result.id)


async def debate(stage, lines=None, question=QUESTION, seats="ab", **options):
    stage.play(lines or {})
    return await moot.debate(question, models=stage.models(*seats), **{"options": OPTIONS} | options)


async def hostile_runs(stage):
    """One run of each protocol, with hostile text wherever a user or a model can put it."""
    Path(HOSTILE_NAME).write_text(f"first line\nthe quoted line {SCRIPT}\n")
    point = {"severity": "high", "quote": f"the quoted line {SCRIPT}", "text": HOSTILE_LINES}
    objections = {"objections": [point, point | {"quote": f"unfound {HOSTILE}", "severity": "low"}]}
    said = {"reasoning": HOSTILE_LINES, "position": HOSTILE}
    lists = dict.fromkeys(
        ["rationale", "agreements", "disagreements", "remainingRisks", "nextActions"], (HOSTILE,)
    )
    stage.play(
        {
            ("b", "answer"): said | {"position": f"Not {HOSTILE}"},
            "revise": lambda call: said | {"responses": respond(call.user, "accept")},
            "conclude": said | lists | {"conclusion": HOSTILE_LINES},
            "audit": {"findings": [HOSTILE], "verdict": "upheld"},
            "draft": HOSTILE_LINES,
            "redraft": f"Changed. {HOSTILE_LINES}",
            "assess": objections | {"verdict": "REVISE"},
        }
        | dict.fromkeys(["answer", "challenge", "advocate"], said)
        | dict.fromkeys(["critique", "inspect"], objections)
    )
    shared = {"models": stage.models(), "context": HOSTILE_LINES, "criteria": [HOSTILE]}
    files = [HOSTILE_NAME]
    first = await moot.debate(HOSTILE_LINES, files=files, rounds=1, **shared)
    results = [
        first,
        await moot.refine(HOSTILE_LINES, files=files, rounds=2, follow=first.id, **shared),
        await moot.review(files, **shared),
        await moot.challenge(HOSTILE_LINES, files=files, rounds=1, thoughts=HOSTILE_LINES, **shared),
    ]
    Path(HOSTILE_NAME).unlink()  # So that its name is also in the notice of staleness.
    return results


def fill_history(database, count, conclusion_words=8):
    """Only the rows that history lists. Returns their ids, newest first; pairs of runs share a time."""
    rng, start = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    words = ["queue", "cache", "schema", "index", "latency", "rollback", "tenant", "budget", "replica"]
    rows = [
        (
            f"{number:012x}",
            rng.choice(["debate", "refine", "review", "challenge"]),
            f"Question {number}: {' '.join(rng.choices(words, k=12))}?",
            rng.choice(["consensus", "decision", "disagreement", "partial"]),
            " ".join(rng.choices(words, k=conclusion_words)),
            round(rng.random(), 2),
            (start + timedelta(minutes=number // 2)).isoformat(timespec="microseconds"),
        )
        for number in range(count)
    ]
    with database.transaction() as session:
        session.execute_many(
            "INSERT INTO runs (id, kind, question, status, conclusion, confidence, created_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            rows,
        )
    return [row[0] for row in reversed(rows)]
