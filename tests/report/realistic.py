"""Runs whose question and replies are laid out as people and models really write them."""

from pathlib import Path

import moot
from tests.support.cast import respond

CODE = "def claim(db):\n    row = db.one(NEXT)\n\n    return row"
QUESTION = (
    "Should we keep our job queue in Postgres or move it to Kafka? "
    + "We run about forty jobs a second, and twice that at the end of a month. " * 4
    + "Workers claim a job like this:\n\n"
    + "\n".join(line and f"    {line}" for line in CODE.split("\n"))
    + "\n\nIs that safe with eight workers?"
)
CONTEXT = "Three engineers, and nobody on call.\n\n- Postgres 16\n  - one replica\n- No JVM experience"
CRITERIA = ["Little upkeep", "No job is lost"]
OPTIONS = ["Postgres", "Kafka", "A hosted queue"]
TABLE = "| Option | Upkeep |\n| :--- | ---: |\n| Postgres | 1 h |\n| Kafka | 9 h |"
NESTED = "1. Add the index\n   - on `run_at`\n   - and on `state`\n2. Deploy"
CPP = "```c++\nstd::vector<Job> jobs;\nif (a < b && *p) {\n    run(jobs[0]);\n}\n```"


def laid_out(lead):
    return f"{lead}\n\n{TABLE}\n\n{NESTED}\n\n{CPP}"


def _lines():
    fault = {
        "severity": "high",
        "title": "Two workers can claim one job",
        "quote": "row = db.one(NEXT_JOB_WITHOUT_A_LOCK)",
        "text": laid_out("Nothing locks the row."),
        "fix": laid_out("Lock it."),
    }
    kafka = {"reasoning": laid_out("Only a log can replay events."), "position": "Kafka"}

    def answers(decision, lead, **more):
        return lambda call: {"responses": respond(call.user, decision, text=laid_out(lead), **more)}

    return {
        ("b", "answer"): kafka,
        ("b", "critique"): {"objections": [fault]},
        ("a", "revise"): lambda call: answers("rebut", "We lock elsewhere.")(call) | {"position": "Postgres"},
        ("b", "revise"): kafka,
        "conclude": {
            "position": "Postgres",
            "conclusion": laid_out("Stay on Postgres."),
            "rationale": ["It is already run and backed up.", laid_out("It costs less.")],
            "remainingRisks": ["The table can bloat."],
            "nextActions": ["Run this:\n```sql\nCREATE INDEX ON jobs (run_at)\n  WHERE state = 0;\n```"],
        },
        ("a", "inspect"): {"objections": [fault]},
        "examine": answers("confirm", "I traced it."),
        "draft": laid_out("# The queue"),
        "assess": [
            {"objections": [fault | {"quote": "Add the index"}], "verdict": "REVISE"},
            lambda call: (
                answers("fixed", "It is mended.", quote="The queue, with a lock")(call)
                | {"objections": [], "verdict": "PASS"}
            ),
        ],
        "redraft": laid_out("# The queue, with a lock"),
        "challenge": kafka,
        "advocate": lambda call: {
            "citations": [{"id": "T1", "quote": "No new infrastructure this year", "stance": "conflicts"}],
            "reasoning": laid_out("You ruled it out."),
            "position": "Postgres",
        },
    }


async def run_of(stage, kind, lines=None, **more):
    Path("jobs.py").write_text("def claim(db):\n    row = db.one(NEXT_JOB_WITHOUT_A_LOCK)\n    return row\n")
    stage.play(_lines() | (lines or {}))
    own = {
        "debate": {"options": OPTIONS, "rounds": 1},
        "challenge": {"thoughts": "No new infrastructure this year, as we agreed.", "rounds": 1},
    }
    shared = {"models": stage.models(), "context": CONTEXT, "criteria": CRITERIA, "files": ["jobs.py"]}
    return await moot.run(kind, QUESTION, **shared | own.get(kind, {}) | more)
