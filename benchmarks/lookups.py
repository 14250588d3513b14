"""What a look-up costs in a repository of 50,000 files, beside git's own search.

python -m benchmarks.lookups
"""

import random
import subprocess
import time
import tracemalloc
from pathlib import Path
from statistics import median

from benchmarks.harness import clean_home, report, timed
from moot.records.lookups import Lookup
from moot.workspace import OpenProject, note_project

FILES = 50_000
TRIES = 9
SEARCHES = {
    "a text in one file": "Marker{}(",
    "a text in 1,900 files": "load_{}(",
    "a text in none": "Absent{}",
}


def name_of(number):
    return f"package{number // 2500}/part{number // 25}/module{number}.py"


def repository(top):
    """Each file is some 3.5 KB, and one has an uncommitted edit."""
    chance = random.Random(1)
    words = [f"{verb}_{number}" for verb in ("get", "set", "load", "save", "parse") for number in range(600)]
    for number in range(FILES):
        lines = [
            f"def {chance.choice(words)}(x):\n    return {chance.choice(words)}(x) + 1000000\n"
            for _ in range(60)
        ]
        (top / name_of(number)).parent.mkdir(parents=True, exist_ok=True)
        (top / name_of(number)).write_text(f"class Marker{number}(Base): ...\n{''.join(lines)}")
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for command in ("init", "add .", "commit -m Start", "repack -ad --window=0", "status"):
        subprocess.run(["git", *settings, *command.split()], cwd=top, check=True, capture_output=True)
    (top / name_of(0)).write_text("class Marker0(Edited): ...\n")


def opened(top):
    given = {"staged": False, "under_review": (), "exclude": (), "began_ns": time.time_ns()}
    return OpenProject(*note_project(top, cwd=top, names_from=top, **given))


def seconds_for(project, verb, target):
    began = time.perf_counter()
    result = project.look(Lookup(verb=verb, target=target), 24_000)
    assert result.state == "done", result.note
    return time.perf_counter() - began


def main():
    with clean_home() as home:
        top = Path(home, "repository").resolve()
        repository(top)
        began = time.perf_counter()
        project = opened(top)
        report("Opening it", time.perf_counter() - began, " s")
        report("The first look-up, which lists the files", seconds_for(project, "read", name_of(1)), " s")
        reads = [seconds_for(project, "read", name_of(number)) for number in range(100, FILES, 1000)]
        report("A read, the slowest of 50", 1000 * max(reads), " ms", target=50)
        report("A list", 1000 * median(seconds_for(project, "list", ".") for _ in range(TRIES)), " ms")
        for what, text in SEARCHES.items():
            ours, gits = [], []
            for number in range(100, 100 + TRIES):
                grep = f"git grep -n -F {'-i' * text.islower()} -e '{text.format(number)}' || true"
                gits.append(timed(grep, shell=True, cwd=top))
                ours.append(seconds_for(project, "search", text.format(number)))
            note = f"{median(ours):.2f} s against {median(gits):.2f} s"
            report(
                f"A search for {what}, in times git grep", median(ours) / median(gits), target=2, note=note
            )
        tracemalloc.start()
        seconds_for(opened(top), "read", name_of(1))
        report("Most memory for opening it and one read", tracemalloc.get_traced_memory()[1] / 1e6, " MB")


if __name__ == "__main__":
    main()
