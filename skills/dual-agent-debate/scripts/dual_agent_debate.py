#!/usr/bin/env python3
"""Debate a question against your earlier thoughts: `moot challenge` with the dual-agent-debate interface."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from typing import Any


def setting(name: str, default: str | None = None) -> str | None:
    return os.environ.get(name, "").strip() or default


def choose_seat(model: str | None) -> str:
    if setting("OPENAI_API_KEY"):
        return f"openai:{model or setting('DEBATE_MODEL', 'gpt-4o-mini')}"
    if shutil.which("openclaw"):
        return f"cli:openclaw/{model}" if model else "cli:openclaw"
    return "local"


def find_moot() -> list[str] | None:
    if find_spec("moot"):
        return [sys.executable, "-P", "-m", "moot"]
    program = shutil.which("moot")
    return [program] if program else None


def run(command: list[str]) -> tuple[bytes, int]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches moot too, which saves and reports.
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.communicate()[0], process.returncode


def report(result: dict[str, Any], seat: str, notes: list[str]) -> dict[str, Any]:
    rounds = [{key: each[key] for key in ("round", "similarity", "reply")} for each in result["exchanges"]]
    open_brain = bool(setting("OPENBRAIN_MCP_URL"))
    context_tool = setting("OPENBRAIN_CONTEXT_TOOL", "search_docs")
    failures = [turn["error"]["message"] for turn in result["rounds"] if turn["error"]]
    return {
        "outcome": {
            "run_id": result["id"],
            "query": result["question"],
            "agreed": result["status"] == "consensus",
            "status": result["status"],
            "final_similarity": rounds[-1]["similarity"] if rounds else None,
            "rounds_executed": len(rounds),
            "rounds": rounds,
            "timestamp": result["createdAt"],
            "model": seat.removeprefix("openai:"),
        },
        "store": stored(result, "Open Brain" if open_brain else "moot's own store"),
        "store_tool": setting("OPENBRAIN_SQL_TOOL", "execute_sql") if open_brain else None,
        "context_tool": context_tool if open_brain and str(context_tool).lower() != "none" else None,
        "notes": list(dict.fromkeys([*notes, result["stopReason"], *failures, *result["warnings"]])),
    }


def stored(result: dict[str, Any], where: str) -> dict[str, Any]:
    writes = [turn for turn in result["rounds"] if turn["step"] == "remember"]
    if not writes:
        return {"ok": False, "error": f"There was no outcome to store. {result['stopReason']}"}
    if writes[-1]["error"]:
        return {"ok": False, "error": writes[-1]["error"]["message"]}
    return {"ok": True, "result": f"Stored in {where}."}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--query", required=True, help="the question or idea to test")
    parser.add_argument("--thoughts", help="your earlier thoughts, instead of recalling them")
    parser.add_argument("--rounds", type=int, default=3, help="the most rounds, 1 to 10 (default 3)")
    parser.add_argument("--agreement-threshold", type=float, help="agreement also needs this similarity")
    parser.add_argument("--model", help="the OpenAI or OpenClaw model")
    args = parser.parse_args()
    moot = find_moot()
    if moot is None:
        parser.error("moot is not installed. Install it as its README says, so that `moot` is on the PATH.")

    seat = choose_seat(args.model)
    ignored = seat == "local" and args.model
    notes = ["--model was ignored: there is no OPENAI_API_KEY and no OpenClaw."] if ignored else []
    command = [*moot, "challenge", "--json", f"--model={seat}", f"--rounds={args.rounds}"]
    if args.thoughts and args.thoughts.strip():
        command.append(f"--thoughts={args.thoughts}")
    if args.agreement_threshold is not None:
        command.append(f"--agreement-threshold={args.agreement_threshold}")
    output, code = run([*command, "--", args.query])
    if output.strip():
        print(json.dumps(report(json.loads(output), seat, notes), indent=2))
    return code


if __name__ == "__main__":
    sys.exit(main())
