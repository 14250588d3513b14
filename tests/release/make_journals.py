"""Writes this release's prompts, and its journals: a run of each protocol, and a batch.

Later releases cut each journal short at every turn, and must resume it.
"""

import json
import os
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import moot
from benchmarks.harness import clean_home
from moot.engine.prompts import built_in_prompts
from tests.release.make_store import save
from tests.support.cast import Cast, task_of
from tests.support.cli import moot_cli
from tests.support.faults import lively_debate
from tests.support.vendor_server import Say, VendorServer

JOURNALS = Path(__file__).with_name("journals")
FILES = {
    "mean.py": "def mean(total, count):\n    log(total)\n    return total / count\n\n\nPRECISION = 2\n",
    "rows.csv": "question,kind,options,files\nWhich queue?,,Postgres|Kafka,\nWhich queue?,,Postgres|Kafka,\n"
    ",review,,mean.py\nWrite a note on backups,refine,,mean.py\n",
}
TWO = ["-m", "openai:a", "-m", "openai:b"]
THREE = [*TWO, "-m", "openai:c"]
BATCH = ["batch", "rows.csv", "--quick", "--json", *TWO]
COMMANDS = {
    "lively debate": ["debate", "Postgres or Kafka?", "--option", "Postgres", "--option", "Kafka", *THREE],
    "open debate": ["debate", "Which queue?", *TWO],
    "refine": ["refine", "Write a note on backups", *TWO],
    "review": ["review", "mean.py", *THREE],
    "challenge": ["challenge", "Which queue?", "--thoughts", "We should use Kafka.", "--rounds", "2", *TWO],
}


def _fault(text, quote, severity="high"):
    return {"severity": severity, "quote": quote, "text": text}


def _echo(call, decision, **more):
    """Each response repeats its objection, which shows if it is later filed under another's id."""
    shown = re.findall(r"^### (O\d+):.*?^Objection: (.*?)$", task_of(call.user), re.MULTILINE | re.DOTALL)
    return [{"id": id, "text": f"On: {text}", "decision": decision, **more} for id, text in shown]


def _assess(call):
    if "The second draft." not in task_of(call.user):
        return {"objections": [_fault("It names no tool.", "The first draft.")], "verdict": "REVISE"}
    return {"responses": _echo(call, "fixed"), "objections": [], "verdict": "PASS"}


def script_for(name):
    """No reply depends on the order of calls, so a resumed run meets the same seats."""
    if name == "lively debate":
        return lively_debate(lambda call: 0, "accept")
    division = "return total / count"
    cited = {"id": "T1", "quote": "We should use Kafka.", "stance": "supports"}
    return Cast(
        {
            # Slow, so that this seat's critique is journalled before its own answer.
            ("a", "answer"): Say(
                json.dumps({"reasoning": "It is simple.", "position": "Postgres"}), delay=0.3
            ),
            ("b", "answer"): {"position": "Kafka" if name == "open debate" else "Postgres"},
            "critique": lambda call: {"objections": [_fault(f"{call.model} has a doubt.", None, "low")]},
            "assess": _assess,
            ("a", "inspect"): {"objections": [_fault("It divides by zero.", division)]},
            ("b", "inspect"): {
                "objections": [
                    _fault("The result is never rounded.", division),
                    _fault("Nothing defines log.", "log(total)"),
                ]
            },
            ("c", "inspect"): {"objections": [_fault("It is unused.", "PRECISION = 2", "low")]},
            "examine": lambda call: {"responses": _echo(call, "confirm")},
            "advocate": {"citations": [cited], "reasoning": "The notes say so.", "position": "Kafka"},
        }
    )


def write_files():
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def main():
    ids = {}
    with clean_home() as home, TemporaryDirectory() as folder, chdir(folder), VendorServer() as server:
        os.environ.update(server.env("openai"))
        write_files()
        for name, command in COMMANDS.items():
            server.script = script_for(name)
            ids[name] = json.loads(moot_cli(*command, "--json").stdout)["id"]
        ids["batch"] = [json.loads(line)["id"] for line in moot_cli(*BATCH).stdout.splitlines()]
        save(home, folder, JOURNALS / f"{moot.__version__}.db")
    (JOURNALS / f"{moot.__version__}.json").write_text(json.dumps(ids, indent=2) + "\n")
    prompts = {name: path.read_text("utf-8") for name, path in sorted(built_in_prompts().items())}
    (JOURNALS / f"{moot.__version__}-prompts.json").write_text(json.dumps(prompts, indent=0) + "\n")
