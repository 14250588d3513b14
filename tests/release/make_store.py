"""Writes this release's store fixture, with what it holds beside it. Run it once for each release."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import moot
from benchmarks.harness import clean_home
from moot.api.launch import Launcher
from moot.api.material import Sources
from tests.support.cast import Cast
from tests.support.cli import moot_cli
from tests.support.faults import lively_debate
from tests.support.vendor_server import Fail, VendorServer

STORES = Path(__file__).with_name("stores")
NOTES = ["We should not move the job queue to Kafka before the audit. See ADR-12.", "東京のオフィスは狭い。"]
MODELS = ["openai:a", "anthropic:b", "google:c"]


async def make_runs(server):
    fault = {"severity": "high", "quote": "total / count", "text": "It divides by zero."}
    server.script = lively_debate(lambda call: 0)
    debate = await moot.debate("Postgres or Kafka?", models=MODELS, options=["Postgres", "Kafka"])
    server.script = Cast(
        {
            "assess": [
                {"objections": [fault | {"quote": "first draft"}], "verdict": "REVISE"},
                {"verdict": "PASS"},
            ],
            ("a", "inspect"): {"objections": [fault]},
            ("c", "revise"): Fail(401),
        }
    )
    await moot.refine("Write a note on backups", models=MODELS[:2])
    upload = Sources(uploads=[("mean.py", b"def mean(total, count):\n    return total / count\n")])
    await (await Launcher().start("review", "", {"models": MODELS[:2]}, upload)).drive()
    await moot.challenge("Should we move the job queue to Kafka?", models=MODELS[:2])
    await moot.debate("Which queue, a year on?", models=MODELS, follow=debate.id)
    return debate.id


def main():
    STORES.mkdir(exist_ok=True)
    with clean_home() as home, VendorServer() as server:
        os.environ.update(server.env())
        for note in NOTES:
            moot_cli("notes", "add", note, "--date", "2026-03-01")
        moot_cli("outcome", asyncio.run(make_runs(server)), "right", "--note", "It held.")
        runs = json.loads(moot_cli("list", "--json").stdout)
        shown = [json.loads(moot_cli("show", run["id"], "--json").stdout) for run in runs]
        with closing(sqlite3.connect(Path(home, "moot.db"))) as store:
            store.execute("VACUUM INTO ?", [str(STORES / f"{moot.__version__}.db")])
    held = {"list": runs, "show": shown, "notes": NOTES}
    (STORES / f"{moot.__version__}.json").write_text(json.dumps(held) + "\n")


if __name__ == "__main__":
    main()
