"""Retrieval quality on public data, and the time and memory of a search among 100,000 notes."""

import gzip
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from moot import memory
from moot.memory import vectors
from moot.memory.encoder import load_encoder
from moot.memory.importing import import_notes
from moot.memory.notes import add_note
from moot.memory.options import DEFAULT_ENCODER
from moot.settings import Settings
from moot.store import open_database

DATA = Path(__file__).parents[2] / "shared/data/retrieval"
RECALL_TARGETS = {"perspectrum": 0.72, "strategyqa": 0.91}
EXACT = {
    "ADR-12": "ADR-12 chose Postgres for the job queue.",
    "東京": "来月、東京に新しいオフィスを開く予定です。",
}
DECOYS = ["ADR-120 chose a font.", "ADR-21 was withdrawn after 12 days.", "京都の紅葉はきれいでした。"]
NOTES = 100_000


def quiet(*_):
    pass


def rows(name):
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def report(name, figure, target, met):
    print(f"{name}: {figure} (target {target}) {'met' if met else 'MISSED'}", flush=True)


def open_store(home):
    os.environ["MOOT_HOME"] = str(home)
    return open_database(Settings.load())


def import_rows(database, path, notes):
    path.write_text("\n".join(map(json.dumps, notes)), "utf-8")
    import_notes(database, [path], quiet)


def search(database, query):
    found = memory.search_notes(Settings.load(), database, query, 10, quiet)
    if found.warnings:
        sys.exit(found.warnings[0])
    return found.thoughts


def recall_at_ten(queries, results):
    return statistics.mean(
        len(set(found) & set(query["relevant"])) / min(10, len(query["relevant"]))
        for query, found in zip(queries, results, strict=True)
    )


def check_exact(database, where):
    found = [[thought.text for thought in search(database, term)[:1]] == [EXACT[term]] for term in EXACT]
    report(f"ADR-12 and 東京 ranked first {where}", f"{sum(found)} of 2", "2", all(found))


def quality(folder, name, encoder):
    notes, queries = rows(f"{name}_notes"), rows(f"{name}_queries")
    database = open_store(folder / name)
    import_rows(database, folder / f"{name}.jsonl", notes)
    for text in (*EXACT.values(), *DECOYS):
        add_note(database, text)
    started = time.perf_counter()
    done = max(vectors.fill(database, "notes", encoder))
    print(f"{name}: embedded {done / (time.perf_counter() - started):.0f} notes a second")

    found = [[(t.source or "").partition("#")[2] for t in search(database, q["query"])] for q in queries]
    matrix = encoder.encode([note["text"] for note in notes])
    nearest = [np.argsort(-matrix @ vector)[:10] for vector in encoder.encode([q["query"] for q in queries])]
    ours = recall_at_ten(queries, found)
    plain = recall_at_ten(queries, [[notes[at]["id"] for at in top] for top in nearest])
    target = RECALL_TARGETS[name]
    met = ours >= max(target, plain)
    report(f"{name} recall at 10", f"{ours:.3f}", f"{target}; plain embeddings give {plain:.3f}", met)
    check_exact(database, f"among {name}")
    return [note["text"] for note in notes], matrix


def build_large(folder, texts, matrix, encoder):
    """Each note joins two real ones, and its vector is their sum: embedding them all would take minutes."""
    rng = random.Random(1)
    pairs = [rng.sample(range(len(texts)), 2) for _ in range(NOTES)]
    database = open_store(folder / "large")
    started = time.perf_counter()
    notes = [{"id": number, "text": f"{texts[a]} {texts[b]}"} for number, (a, b) in enumerate(pairs)]
    import_rows(database, folder / "large.jsonl", notes)
    print(f"Imported {NOTES:,} notes in {time.perf_counter() - started:.0f} s; their vectors are synthetic")

    def synthetic():
        for seq, source in database.execute(
            "SELECT seq, source FROM passages p JOIN notes n ON n.id = p.note_id"
        ):
            vector = matrix[pairs[int(source.partition("#")[2])]].sum(axis=0)
            yield seq, encoder.name, (vector / np.linalg.norm(vector)).astype(vectors.STORED).tobytes()

    with database.transaction() as session:
        session.execute_many(
            "INSERT INTO vectors (passage, model, vector) VALUES (?, ?, ?)", list(synthetic())
        )
    for text in (*EXACT.values(), *DECOYS):
        add_note(database, text)
    check_exact(database, f"among {NOTES:,}")


def time_searches(home, queries):
    """Runs in a fresh process, so that its memory is that of searching alone."""
    database = open_store(home)
    search(database, "warm up")
    seconds = []
    for query in queries:
        started, cpu = time.perf_counter(), time.process_time()
        search(database, query)
        seconds.append((time.perf_counter() - started, time.process_time() - cpu))
    status = Path("/proc/self/status")
    if status.exists():
        return seconds, int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return seconds, psutil.Process().memory_info().rss


def speed(home):
    queries = [query["query"] for name in RECALL_TARGETS for query in rows(f"{name}_queries")]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, peak = pool.submit(time_searches, home, queries).result()
    (median, cpu_median), (slow, cpu_slow) = np.percentile(seconds, [50, 95], axis=0) * 1000
    figure = f"median {median:.0f} ms, 95th percentile {slow:.0f} ms"
    report(f"Warm search among {NOTES:,}", figure, "under 50 ms", slow < 50)
    print(f"  of CPU time, on all threads: median {cpu_median:.0f} ms, 95th percentile {cpu_slow:.0f} ms")
    report("Peak memory of that process", f"{peak / 1e6:.0f} MB", "under 500 MB", peak < 500e6)
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "moot", "notes", "search", queries[0]], check=True, capture_output=True
    )
    print(f"Cold `moot notes search`: {time.perf_counter() - started:.1f} s (no target)")


def main():
    if not DATA.is_dir():
        print("Skipped: ../shared/data/retrieval is absent. It is third-party data, not part of the project.")
        return
    os.environ.pop("MOOT_DATABASE_URL", None)
    encoder = load_encoder(DEFAULT_ENCODER, quiet)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        texts, matrices = zip(*(quality(folder, name, encoder) for name in RECALL_TARGETS), strict=True)
        build_large(folder, [text for some in texts for text in some], np.vstack(matrices), encoder)
        speed(folder / "large")


if __name__ == "__main__":
    main()
