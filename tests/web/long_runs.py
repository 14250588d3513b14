"""Scripted runs with text as long, and as laid out, as models really write it."""

from pathlib import Path

import moot
from tests.report.reviews import BANNED, CONFIRM, INJECTION, INVENTED, ON_PURPOSE, SESSION, UNSURE, review
from tests.support.cast import respond, sort_by

QUESTION = (
    "Should we keep our job queue in Postgres or move it to Kafka? We run about forty jobs a second, twice "
    "that at the end of a month, and we have three engineers with nobody on call at night. Finance also "
    "wants to be able to replay a day of billing events whenever a price list turns out to be wrong."
)
STAY = "Keep the queue in Postgres, and claim jobs with `SKIP LOCKED`."
MOVE = "Move billing events to a managed Kafka, and leave the other jobs where they are."
DISSENT = """\
A queue table **forgets a job once it is done**, and replay is the one thing that finance asked for. Keeping \
finished rows turns the table into a log, with none of the tools that a log comes with.

- **Replay.** A consumer group can be rewound to any offset. In Postgres somebody writes, tests and keeps a \
script for that, and runs it in a hurry on the day when the invoices are wrong.
- **Bloat.** Eighty updates a second leave seven million dead rows a day. One long report that holds a \
snapshot stops `VACUUM`, and the queue slows down with it.
  - We saw this in March, when the export ran for five hours.
- **Upkeep.** A managed service takes away most of the work that the others fear.

| | Postgres | Managed Kafka |
|---|---|---|
| Replay of a day | A script of our own | Built in |
| Cost a month | Nothing more | About $400 |

I would change my mind if finance said that it can do without replay, or if a load test showed that the \
table stays fast with ninety days of finished jobs in it. Neither has been tried, and the second takes about \
two days. Until then the cheaper option is only cheaper on paper."""
CONCLUSION = """\
Stay on Postgres. Eighty jobs a second is a small fraction of what one table can serve, and a job can be \
enqueued **in the same transaction** as the change that causes it.

For replay, write each billing event to an append-only table, partitioned by day:

```sql
CREATE TABLE billing_events (id bigint, at timestamptz NOT NULL, payload jsonb) PARTITION BY RANGE (at);
```"""
FOR_STAYING = {
    "reasoning": "Three engineers cannot run a second system, and the load is small.",
    "position": STAY,
}
FOR_MOVING = {"reasoning": DISSENT, "position": MOVE}


def _answering(decision, text, said):
    return lambda call: said | {"responses": respond(call.user, decision, text=text)}


SPLIT = {
    "answer": FOR_STAYING,
    ("c", "answer"): FOR_MOVING,
    ("c", "critique"): {
        "objections": [
            {
                "severity": "medium",
                "title": "Nothing here gives finance its replay",
                "quote": "cannot run a second system, and the load is small",
                "text": "Two things are missing:\n\n1. Where **finished** jobs are kept\n2. Who reruns them",
            }
        ]
    },
    "revise": _answering("accept", "True. An *append-only* table would meet it.", FOR_STAYING),
    ("c", "revise"): FOR_MOVING,
    "sort": sort_by(lambda position: position),
    "conclude": {
        "position": STAY,
        "conclusion": CONCLUSION,
        "conditions": [
            "Alert when the oldest waiting job is five minutes old.",
            "Run reports on the replica.",
        ],
        "rationale": [
            "**Upkeep:** it is already backed up and watched.",
            "No job is lost between two systems.",
        ],
        "remainingRisks": ["A long transaction can hold back `VACUUM`."],
        "nextActions": ["Load-test it with ninety days of events."],
        "openQuestions": ["How far back must finance be able to replay?"],
    },
}


async def debate(stage, lines=None, question=QUESTION, **more):
    stage.play(SPLIT | (lines or {}))
    given = {"context": "Postgres 16, with one replica.", "criteria": ["Little upkeep", "No job is lost"]}
    return await moot.debate(question, **{"models": stage.models(*"abc"), "rounds": 1} | given | more)


async def findings(stage, **more):
    fix = 'Pass the name as a **bound** parameter:\n\n```python\ndb.execute("… name = ?", [name])\n```'
    pairs = (INJECTION | {"fix": fix}, CONFIRM), (BANNED, UNSURE), (SESSION, ON_PURPOSE), (INVENTED, UNSURE)
    return await review(stage, *pairs, **more)


DRAFT = """\
# Maintenance on Saturday

Hi all, we will be doing some maintenance. The database may be down for 45 minutes or so.

- Save your work
- Ask in the support channel if anything looks wrong
"""
REVISED = DRAFT.replace("we will be doing some maintenance", "we upgrade Postgres at **08:00 UTC**").replace(
    "45 minutes or so", "54 minutes"
)
VAGUE = {
    "severity": "high",
    "title": "It gives no time",
    "quote": "doing some maintenance",
    "text": "Say when.",
}


def mending(call):
    if "08:00" not in call.user:
        return {"objections": [VAGUE], "verdict": "REVISE"}
    return {"responses": respond(call.user, "fixed"), "objections": [], "verdict": "PASS"}


async def refine(stage, lines=None, **more):
    stage.play({"assess": mending, "redraft": REVISED} | (lines or {}))
    Path("notice.md").write_text(DRAFT)
    return await moot.refine("Make this notice clear", draft=Path("notice.md"), models=stage.models(), **more)


THOUGHTS = (
    "2026-01-10: Our customers keep asking for the export, so we should launch it this quarter.\n\n"
    "2026-06-02: " + "We talked about hiring, the office move and the roadmap. " * 12
    + "We won’t launch anything before the security audit. Lunch was late.\n\n"
    "The beta has run for two months without an incident."
)  # fmt: skip


async def challenge(stage, **more):
    citations = [
        {"id": "T1", "quote": "we should launch it this quarter", "stance": "supports"},
        {"id": "T2", "quote": "We won't launch anything before the security audit", "stance": "conflicts"}
        | {"decides": True, "contradicts": ["T1"]},
        {"id": "T3", "quote": "two months without an incident", "stance": "supports"},
    ]
    case = "Launch, for two reasons:\n\n- The **beta** was quiet.\n- A flag can take it back in a minute."
    stage.play(
        {
            "challenge": {"reasoning": case, "position": "Launch now, behind a flag."},
            "advocate": {
                "citations": citations,
                "reasoning": "In June you **ruled out** any launch before the audit.",
                "position": "Wait for the security audit.",
            },
        }
    )
    given = {"thoughts": THOUGHTS, "rounds": 1, "models": stage.models()}
    return await moot.challenge("Should we launch the export now?", **given | more)
