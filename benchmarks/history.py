"""The history page at 10,000 runs, from a real `moot serve` on SQLite.

A run's words are drawn from the manual, as often as they occur there. Each has a conclusion of about 1,500
characters, four objections, reasons and risks, and read five of a repository's 2,000 files. A review read
them from git's index. One file in fifty has changed since.
"""

import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

import httpx2
import psutil

from moot.evidence.staleness import SETTLED_SECONDS
from moot.records.evidence import Receipt
from moot.records.objections import Objection
from tests.support.cli import start_moot
from tests.support.decisions import open_runs
from tests.support.needs import ROOT
from tests.support.stored import brief, result

RUNS = 10_000
FILES = 2000
TARGET_MS = 100
REPEATS = 20
QUERIES = {
    "the first page": "/",
    "an older page near the end": "/?before=2025-01-03_0",
    "a newer page": "/?after=2025-06-01_0",
    "a common word": "/?q=seat",
    "a word of one old run's objection": "/?q=zurich",
    "a word in no run": "/?q=elephant",
    "two Japanese characters": "/?q=東京",
    "four common words": "/?q=model+review+file+objection",
    "ten words": "/?q=the+seat+is+a+model+that+reads+each+changed+file.",
    "protocol and status": "/?kind=review&status=partial",
    "a status that no run has": "/?status=interrupted",
    "unmarked": "/?outcome=unmarked",
    "between two days": "/?since=2025-03-01&until=2025-09-30",
    "stale": "/?stale=yes",
    "not stale": "/?stale=no",
    "a common word, stale": "/?q=seat&stale=yes",
    "a word and every filter": "/?q=seat&kind=review&outcome=unmarked&since=2025-02-01&stale=yes",
}


def make_files(folder):
    receipts = []
    for number in range(FILES):
        path, data = folder / f"part{number % 40}/file{number}.py", f"value = {number}\n".encode() * 400
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        receipts.append(
            Receipt(name=path.name, state="sent", path=str(path), sha256=sha256(data).hexdigest())
        )
    for receipt in receipts[::50]:
        Path(receipt.path).write_text("Changed.")
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return receipts


def store_runs(runs, receipts):
    rng, start = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    manual = " ".join(path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md")))
    words = [word for word in re.findall("[A-Za-z]+[.,]?", manual) if "zurich" not in word.lower()]

    def text(count):
        return " ".join(rng.choices(words, k=count))

    for number in range(RUNS):
        kind = rng.choice(["debate", "refine", "review", "challenge"])
        asked = replace(
            brief(f"{rng.getrandbits(48):012x}", f"{text(15)}?", context=text(40)),
            kind=kind,
            created_at=(start + timedelta(minutes=50 * number)).isoformat(timespec="microseconds"),
        )
        titles = [text(8), text(8), text(8), "Zürich and 東京 differ" if number == 12 else text(8)]
        ended = replace(
            result(asked, rng.choice(["consensus", "decision", "disagreement", "partial"]), text(280)),
            choice=text(1),
            objections=[
                Objection(id="O1", by="a", against=None, severity="low", title=title, text=text(45))
                for title in titles
            ],
            rationale=[text(20), text(20), text(20)],
            remaining_risks=[text(20), text(20)],
            evidence=[
                replace(each, origin="index" if kind == "review" else "file")
                for each in rng.sample(receipts, 5)
            ],
        )
        runs.create(asked).finish(ended)


def timed(client, path):
    started = time.perf_counter()
    response = client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000, response.text


def measure(client, server, name, path):
    """The server's CPU time is given too, since other work on the machine hardly changes it."""
    before = sum(server.cpu_times()[:2])
    times, pages = zip(*(timed(client, path) for _ in range(REPEATS)), strict=True)
    cpu_ms = (sum(server.cpu_times()[:2]) - before) * 1000 / REPEATS
    shown = re.search('id="count">(.*?)<', pages[-1])
    print(
        f"History at {RUNS:,} runs, {name} ({shown[1] if shown else 'no run'}): "
        f"median {statistics.median(times):.0f} ms, CPU {cpu_ms:.0f} ms, slowest {max(times):.0f} ms "
        f"(target {TARGET_MS} ms: {'met' if max(times) <= TARGET_MS else 'MISSED'})"
    )


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("MOOT_DATABASE_URL", None)
        os.environ |= {"MOOT_HOME": home}
        runs = open_runs()
        store_runs(runs, make_files(Path(home).resolve() / "project"))
        time.sleep(SETTLED_SECONDS)
        with start_moot("serve", "--port", 0) as server:
            try:
                address = server.stdout.readline().strip()
                root = address.partition("/?")[0]
                with httpx2.Client(base_url=root, trust_env=False, timeout=600) as client:
                    client.get(address)
                    print(f"Once for each server, its first page: {timed(client, '/')[0]:.0f} ms")
                    print(
                        f"Once for each server, reading every file: {timed(client, '/?stale=yes')[0]:.0f} ms"
                    )
                    for name, path in QUERIES.items():
                        measure(client, psutil.Process(server.pid), name, path)
                    runs.database.execute("DELETE FROM listings")
                    print(f"Once after an upgrade, the first search: {timed(client, '/?q=seat')[0]:.0f} ms")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
