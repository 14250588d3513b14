"""How long a review in parts takes beside one part, and how its calls and memory grow.

python -m benchmarks.parts

The seats are scripted, and every call takes CALL_SECONDS. Each seat looks one thing up, objects to one line
in every fifth file, and confirms the other's objections. Ten files are one part. That size and FILES are
run in turn, and the median of each is kept; ten times FILES is run once.
"""

import json
import re
import resource
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import clean_home, measured, report
from tests.support.cast import Cast
from tests.support.vendor_server import Say, VendorServer

CALL_SECONDS = 1
CONTEXT_TOKENS = 32_000
LINES = 60
FILES = 150
REPEATS = 3
REVIEW = [sys.executable, "-m", "moot", "review", "--diff", "-m", "a", "-m", "b", "--json"]


class Figures(NamedTuple):
    parts: int
    calls: int
    tokens: int
    seconds: float
    run_seconds: float
    cpu_seconds: float
    megabytes: float


def repository(top, files):
    top.mkdir()
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "Start"]):
        subprocess.run(["git", *identity, *words], cwd=top, check=True, capture_output=True)
    for number in range(files):
        # Numbers have one width, so that ten times the files is ten times the text.
        path = top / f"package{number // 50:02}" / f"folder{number // 5:03}" / f"module{number:04}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        body = [f"value_{number:04}_{at} = compute(orders, {number:04}, {at})" for at in range(2, LINES + 1)]
        path.write_text("\n".join([f"from .module{number - 1:04} import compute", *body, ""]))


def inspect(call):
    shown = re.findall(rf"^\+(value_(\d*[05])_{10 + ord(call.model) % 2} = .*)$", call.user, re.MULTILINE)
    if "## Looked up" not in call.user:
        return {"lookups": [{"search": f"value_{shown[0][1] if shown else 0}_2 "}]}
    return {
        "objections": [
            {
                "severity": "high",
                "quote": line,
                "text": f"{line.split()[0]} is wrong when there are no orders.",
            }
            for line, _ in shown
        ]
    }


def reviewed(home, files):
    if not (top := Path(home, f"{files} files")).exists():
        repository(top, files)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with chdir(top):
        seconds, megabytes, output = measured(REVIEW)
    after, result = resource.getrusage(resource.RUSAGE_CHILDREN), json.loads(output)
    assert [each["state"] for each in result["evidence"]] == ["sent"] * files
    assert [each["basis"] for each in result["objections"]] == ["confirmed"] * (2 * files // 5)
    return Figures(
        parts=len(result["parts"]) or 1,
        calls=result["usage"]["calls"],
        tokens=result["usage"]["inputTokens"],
        seconds=seconds,
        run_seconds=result["durationMs"] / 1000,
        cpu_seconds=after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        megabytes=megabytes,
    )


def main():
    cast = Cast({"inspect": inspect})
    with clean_home() as home, VendorServer(lambda call: Say(cast(call), delay=CALL_SECONDS)) as server:
        seat = '[seats.{0}]\nmodel = "{0}@{1}"\ncontext_tokens = {2}\n'
        Path(home, "config.toml").write_text(
            "".join(seat.format(n, server.url, CONTEXT_TOKENS) for n in "ab")
        )
        reviewed(home, 10)  # Compiles moot, and makes the store.
        pairs = [(reviewed(home, 10), reviewed(home, FILES)) for _ in range(REPEATS)]
        one, some = (Figures(*map(median, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True))
        many = reviewed(home, 10 * FILES)
    assert one.parts == 1
    for files, each in ((10, one), (FILES, some), (10 * FILES, many)):
        note = (
            f"parts {each.parts}, calls {each.calls}, CPU {each.cpu_seconds:.1f} s, {each.megabytes:.0f} MB"
        )
        report(f"{files:,} files, start-up included", each.seconds, " s", note=note)
    report(f"Wall time of {FILES} files over one part's", some.seconds / one.seconds, "x", 2)
    report("The same, from the first call to the verdict", some.run_seconds / one.run_seconds, "x", 2)
    for name, field in (("Calls", "calls"), ("Peak memory", "megabytes")):
        report(f"{name} for ten times the files", getattr(many, field) / getattr(some, field), "x", 10)
    for files, each in ((FILES, some), (10 * FILES, many)):
        each_file = 1000 * (each.megabytes - one.megabytes) / (files - 10)
        report(f"Memory beyond one part's, for each further file, at {files:,}", each_file, " KB")
    report("Tokens sent for ten times the files", many.tokens / some.tokens, "x")
    report("CPU time for ten times the files", many.cpu_seconds / some.cpu_seconds, "x")


if __name__ == "__main__":
    main()
