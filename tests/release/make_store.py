"""Writes this release's store, for SQLite and for PostgreSQL, with what it holds beside it."""

import asyncio
import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from typer.testing import CliRunner

import moot
from benchmarks.harness import clean_home
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.cli.main import build_app
from tests.support.cast import NITPICKS, ONE_COURSE, Cast, respond
from tests.support.cli import moot_cli
from tests.support.drafts import edit
from tests.support.faults import lively_debate
from tests.support.needs import program
from tests.support.postgres import Postgres
from tests.support.vendor_server import Fail, VendorServer

STORES = Path(__file__).with_name("stores")
NOTES = ["We should not move the job queue to Kafka before the audit. See ADR-12.", "東京のオフィスは狭い。"]
MODELS = ["openai:a", "anthropic:b", "google:c"]
CONFIG = '[seats.small]\nmodel = "openai:a"\ncontext_tokens = 12000\n'
CHECK = 'grep -q nightly "$MOOT_DRAFT"'
LINES = 110
"""Of each of two files that the small seat cannot hold at once."""
WITH_PATHS = [
    ("briefs", "brief"),
    ("results", "result"),
    ("turns", "turn"),
    ("listings", "project"),
    ("seen_files", "origin"),
    ("seen_files", "path"),
]


def printed(*args):
    done = CliRunner().invoke(build_app(), args)
    assert done.stdout, done.stderr
    return done.stdout


def fixed(call):
    return {"responses": respond(call.user, "fixed"), "objections": [], "verdict": "PASS"}


async def make_runs(server):
    fault = {"severity": "high", "quote": "total / count", "text": "It divides by zero."}
    server.script = lively_debate(lambda call: 0)
    debate = await moot.debate("Postgres or Kafka?", models=MODELS, options=["Postgres", "Kafka"])
    server.script = Cast(
        {
            "assess": [
                {"objections": [fault | {"quote": "first draft"}], "verdict": "REVISE"},
                fixed,
            ],
            ("a", "inspect"): {"objections": [fault]},
            **NITPICKS,
            ("c", "revise"): Fail(401),
        }
    )
    await moot.refine("Write a note on backups", models=MODELS[:2])
    upload = Sources(uploads=[("mean.py", b"def mean(total, count):\n    return total / count\n")])
    await (await Launcher().start("review", "", {"models": MODELS[:2]}, upload)).drive()
    await moot.challenge("Should we move the job queue to Kafka?", models=MODELS[:2])
    await moot.debate("Which queue, a year on?", models=MODELS, follow=debate.id)
    return debate.id


async def make_reviews(server):
    """With look-ups, a house rule and a proof; then, after a fix and a dismissal, a second review."""
    rule = "A sum must be exact, whatever its terms."
    adding, greeting = "echo $(($1 + $2))", "echo 'adding them'"
    Path("REVIEW.md").write_text(f"{rule}\n")
    Path("usage.md").write_text("Run add.sh with two numbers.\n")
    Path("add.sh").write_text(f"{adding}\n")
    Path("total.sh").write_text("sh add.sh 2 2\n")
    for args in ("init -qb main", "add .", "commit -qm Start"):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args.split()], check=True
        )
    Path("add.sh").write_text("echo $(($1 + $2 + 1))\n")
    Path("total.sh").write_text(f"{greeting}\nsh add.sh 2 2\n")
    lookups = [{"read": "usage.md"}, {"search": "add.sh"}, {"list": "."}, {"run": "sh total.sh"}]
    too_high = {
        "severity": "high",
        "quote": "echo $(($1 + $2 + 1))",
        "title": "Sums are one too high",
        "text": "Adding 2 and 2 now gives 5.",
        "fix": "Drop the + 1.",
        "rule": rule,
        "proof": 'test "$(sh add.sh 2 2)" = 4',
    }
    noisy = {"severity": "medium", "quote": greeting, "text": "It prints more than the total."}
    server.script = Cast({("a", "inspect"): [{"lookups": lookups}, {"objections": [too_high, noisy]}]})
    first = await moot.review(diff=True, run=True, models=MODELS[:2])
    assert first.objections[0].basis == "proved"
    moot_cli("dismiss", first.id, "O2", "--why", "People asked for it.")
    Path("add.sh").write_text(f"{adding}  # exact\n")
    server.script = Cast()
    await moot.review(diff=True, run=True, models=MODELS[:2], follow=first.id)


async def make_review_in_parts(server):
    for name in ("north.py", "south.py"):
        Path(name).write_text("".join(f"{name[:-3]}_{at} = charge(order_{at})\n" for at in range(LINES)))
    fault = {"severity": "high", "quote": "south_7 = charge(order_7)", "text": "It is charged twice."}
    server.script = Cast({"inspect": lambda call: {"objections": [fault] * (fault["quote"] in call.user)}})
    await moot.review(["north.py", "south.py"], no_repo=True, models=["small", MODELS[1]])


async def make_edited_draft(server):
    fault = {"severity": "medium", "quote": "keep each copy for 30 days", "text": "That is too short."}
    assess = [{"objections": [fault], "verdict": "REVISE"}, fixed]
    server.script = Cast({"assess": assess, "redraft": [edit("weekly", "nightly"), edit("30", "90")]})
    draft = "# Backups\n\nWe back up weekly, and keep each copy for 30 days.\n"
    await moot.refine("Make it safe", draft=draft, check=[CHECK], models=MODELS[:2])


async def make_open_debate(server):
    question = "How many jobs are there a second?"
    server.script = Cast(
        {
            ("a", "answer"): {"position": "Use Postgres.", "conditions": ["Vacuum the table nightly."]},
            ("b", "answer"): {
                "position": "Keep jobs in Postgres.",
                "conditions": ["Alert on the queue's age."],
            },
            "sort": ONE_COURSE,
            "conclude": {
                "rationale": ["It is simple."],
                "position": "Use Postgres.",
                "conclusion": "Use Postgres.",
                "conditions": [{"from": ["C1"], "text": "Look after the table."}],
                "openQuestions": [question],
            },
        }
    )
    return (await moot.debate("Where should jobs wait?", criteria=["Upkeep"], models=MODELS[:2])).id


def save(home, folder, target):
    """The store in `home`, with `/project` for the folder that its runs were made in."""
    with closing(sqlite3.connect(Path(home, "moot.db"), isolation_level=None)) as store:
        for table, column in WITH_PATHS:
            store.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '/project')", [folder])
        store.execute("VACUUM INTO ?", [str(target)])
    assert Path(folder).name.encode() not in target.read_bytes(), "Add its column to WITH_PATHS."


def save_for_postgres(target):
    """The present store after `moot copy-store`, as plain SQL with none of psql's commands or settings."""
    with Postgres() as server:
        url = server.create_database()
        assert moot_cli("copy-store", env={"MOOT_DATABASE_URL": url}).returncode == 0
        dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url])
    dump = re.sub(rb"(?m)^(\\(un)?restrict |SET transaction_timeout).*\n", b"", dump)
    target.write_bytes(gzip.compress(dump, mtime=0))


def main():
    saved = STORES / f"{moot.__version__}.db"
    with clean_home() as home, TemporaryDirectory() as folder, chdir(folder), VendorServer() as server:
        os.environ.update(server.env())
        Path(home, "config.toml").write_text(CONFIG)
        for note in NOTES:
            moot_cli("notes", "add", note, "--date", "2026-03-01")
        moot_cli("outcome", asyncio.run(make_runs(server)), "right", "--note", "It held.")
        moot_cli("outcome", asyncio.run(make_open_debate(server)), "wrong")
        for make in (make_review_in_parts, make_edited_draft, make_reviews):
            asyncio.run(make(server))
        save(home, folder, saved)
    with clean_home() as home:
        shutil.copy(saved, Path(home, "moot.db"))
        runs = json.loads(printed("list", "--json"))
        shown = [json.loads(printed("show", run["id"], "--json")) for run in runs]
        assert [run["status"] for run in runs].count("partial") == 1, "A script no longer fits its step."
        save_for_postgres(saved.with_suffix(".sql.gz"))
    saved.with_suffix(".json").write_text(json.dumps({"list": runs, "show": shown, "notes": NOTES}) + "\n")
