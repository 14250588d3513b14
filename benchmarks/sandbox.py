"""What a script costs beyond its own time, in a repository of 5,000 files beside a large node_modules.

python -m benchmarks.sandbox
"""

import asyncio
import subprocess
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import clean_home, report
from moot.records.evidence import Receipt
from moot.settings import Settings
from moot.workspace import note_project
from moot.workspace.sandbox import ProjectSandbox

FILES = 5000
IGNORED_FILES = 20_000
TRIES = 20


def repository(top):
    """Each file has 8 KB, and one has an uncommitted edit."""
    folders = {"src": FILES, "node_modules": IGNORED_FILES, "build": IGNORED_FILES}
    for folder, files in folders.items():
        for number in range(files):
            path = top / folder / f"part{number // 25}/module{number}.js"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"export const a{number:05} = 1234567;\n" * 260)
    (top / ".gitignore").write_text("node_modules\nbuild\n")
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for command in ("init", "add .", "commit -m Start"):
        subprocess.run(["git", *settings, *command.split()], cwd=top, check=True, capture_output=True)
    edited = top / "src/part0/module0.js"
    edited.write_text("export const edited = 1;\n")
    return edited


async def measure(top, edited):
    began = time.perf_counter()
    changed = [Receipt(name=edited.name, state="sent", path=str(edited), changed=True)]
    given = {"staged": False, "under_review": changed, "exclude": (), "began_ns": time.time_ns()}
    project, kept = note_project(top, cwd=top, names_from=top, **given)
    sandbox = ProjectSandbox(project, kept, Settings.load(), [str(edited)])
    await sandbox.prepare(print)
    report("Readying both sides, once a run", time.perf_counter() - began, " s")
    seconds = []
    for side in ("before", "after") * (TRIES // 2):
        began = time.perf_counter()
        run = await sandbox.run("test -f src/part199/module4999.js", side)
        seconds.append(time.perf_counter() - began)
        assert run.passed, run
    report(f"A script that does nothing, the slowest of {TRIES}", max(seconds), " s", target=0.5)
    report("The median", median(seconds), " s")
    copied = await sandbox.run("find . -xdev -type f | wc -l; find node_modules -type f | wc -l")
    in_copy, mounted = map(int, copied.output.split())
    report("Ignored files copied", in_copy - FILES - 1, target=0, note=f"{mounted:,} are mounted")
    sandbox.close()


def main():
    with clean_home() as home:
        top = Path(home, "repository").resolve()
        edited = repository(top)
        time.sleep(0.1)  # A file's times come from a coarser clock.
        asyncio.run(measure(top, edited))


if __name__ == "__main__":
    main()
