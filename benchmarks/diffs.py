"""How long gathering from a repository takes at the limit of 2,000 files, and how that grows.

python -m benchmarks.diffs
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import clean_home, measured, report

IMPORTS = "from pathlib import Path; from moot.evidence import gather"
WAYS = {"a folder": "files=['.']", "a diff": "diff=True", "the index": "staged=True"}


def repository(top, files):
    """Each file is some 900 bytes, in a folder of ten, and has one line staged."""
    names = [top / f"package{n // 100}" / f"part{n // 10}" / f"module{n}.py" for n in range(files - 1)]

    def git(*arguments):
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=top, check=True, capture_output=True)

    def stage(last_line):
        for number, name in enumerate(names):
            name.parent.mkdir(parents=True, exist_ok=True)
            body = "".join(f"value_{line} = compute({number}, {line})\n" for line in range(32))
            name.write_text(body + last_line)
        git("add", ".")

    top.mkdir()
    (top / ".gitignore").write_text("*.log\nbuild/\n")
    git("init")
    stage("")
    git("commit", "-m", "Start")
    stage("print(value_0)\n")


def main():
    with clean_home() as home:
        figures = {way: [] for way in WAYS}
        for files in (200, 2000):
            repository(top := Path(home, str(files)), files)
            for way, arguments in WAYS.items():
                script = f"{IMPORTS}; print(len(gather({arguments}, cwd=Path({str(top)!r})).documents))"
                runs = sorted(measured([sys.executable, "-c", script]) for _ in range(3))
                assert int(runs[1][2]) >= files - 1
                figures[way].append(runs[1])
        for way, (small, large) in figures.items():
            report(f"2,000 files of {way}, start-up included", large[0], " s", 5)
            report(f"Peak memory for {way}", large[1], " MB", 500)
            report(f"Time for ten times the files of {way}", large[0] / small[0], "x", 10)


if __name__ == "__main__":
    main()
