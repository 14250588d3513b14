"""The history page at 10,000 runs, from a real `moot serve`. Each conclusion has 1,500 characters."""

import os
import re
import statistics
import tempfile
import time

import httpx2

from tests.support.cli import start_moot
from tests.support.decisions import fill_history, open_runs

RUNS = 10_000
TARGET_MS = 100
REPEATS = 20
QUERIES = {
    "the first page": "/",
    "a page near the end": f"/?before=2025-01-01T01:00:00_{0:012x}",
    "a common word": "/?q=latency",
    "one old run, by its words": "/?q=Question+12:",
    "a word in no run": "/?q=elephant",
    "a word in no run, not in ASCII": "/?q=%C3%A9clair",
    "four words, the last in no run": "/?q=queue+cache+schema+zeppelin",
    "kind and status": "/?kind=review&status=partial",
    "a status that no run has": "/?status=interrupted",
}


def measure(client, name, path):
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        response = client.get(path).raise_for_status()
        times.append((time.perf_counter() - started) * 1000)
    listed, median = len(re.findall('href="/runs/', response.text)), statistics.median(times)
    print(
        f"History at {RUNS:,} runs, {name} ({listed} listed): median {median:.0f} ms, "
        f"slowest {max(times):.0f} ms (target {TARGET_MS} ms: {'met' if median <= TARGET_MS else 'MISSED'})"
    )


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("MOOT_DATABASE_URL", None)
        os.environ |= {"MOOT_HOME": home}
        fill_history(open_runs().database, RUNS, conclusion_words=210)
        with start_moot("serve", "--port", 0) as server:
            try:
                address = server.stdout.readline().strip()
                with httpx2.Client(base_url=address.partition("/?")[0], trust_env=False) as client:
                    client.get(address)
                    for name, path in QUERIES.items():
                        measure(client, name, path)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
