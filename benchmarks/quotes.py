"""Locating quotes in 2 MB of evidence, indexing included. The ordinary text is Python's standard library."""

import random
import re
import sysconfig
import time
from pathlib import Path

from moot.judging.quotes import QuoteFinder
from moot.records.evidence import Document

SIZE = 2_000_000
TARGET_S = 1.0
ABSENT = 36
ABSENT_TARGET_S = 2.0


def library():
    documents, left = [], SIZE
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        if left > 0:
            documents.append(Document(name=path.name, text=path.read_text("utf-8", "replace")[:left]))
            left -= len(documents[-1].text)
    return documents


def as_diff(document):
    rows = [" + - "[number % 5] + line for number, line in enumerate(document.text.split("\n"))]
    return Document(name=document.name, text="\n".join(["@@ -1,9 +1,9 @@", *rows]), kind="diff")


def quotes(documents):
    """Pairs of a quote and whether it should be found: a third each exact, misspelt and negated."""
    lines = [line.strip() for document in documents for line in document.text.split("\n")]
    lines = [line for line in lines if len(line.split()) >= 8 and re.search(r" [a-z]{7,} ", line)]
    for number, line in enumerate(random.Random(1).sample(lines, 100)):
        word = re.search(r" [a-z]{7,} ", line)[0]
        changed = (word, word[:3] + word[4:], " never" + word)[number % 3]
        yield line.replace(word, changed, 1), number % 3 < 2


def cut_up(text, files):
    size = SIZE // files
    return [Document(name=f"src/{at}.py", text=text[at * size : (at + 1) * size]) for at in range(files)]


def absent(text):
    """Each kind of quote that is not there: the text to search, and how to make the nth quote."""
    lines = [line for line in text.split("\n") if len(line.split()) >= 4]
    starts = random.Random(2).sample(range(len(lines) - 500), ABSENT)
    repetitive = "if a == b:\n    go(a, b)\n" * (SIZE // 24)

    def real(n, count):
        return "\n".join(lines[starts[n] : starts[n] + count])[:19_900]

    return {
        "short and common": (text, lambda n: f"self.value = {9000 + n}"),
        "wrapped": (text, lambda n: f"```python\nsrc/{n}.py:3: {real(n, 3)} != {9000 + n}  # <-- bug\n```"),
        "20,000 characters": (text, lambda n: f"{real(n, 500)} != {9000 + n}"),
        "many ellipses": (text, lambda n: "self ... ( self ... " * 990 + f"!= {9000 + n}"),
        "repetitive, ellipses": (repetitive, lambda n: "go(a, b) ... " * (1500 - n) + "b == a"),
        "repetitive, lines": (repetitive, lambda n: "go(a, b)\n" * (2200 - n) + "b == a"),
        "repetitive, nearly there": (repetitive, lambda n: repetitive[: 24 * (1 + 23 * n)] + "b == a"),
        "punctuation": (text, lambda n: ("`(-# \\n> 1|" * 1800)[n:] + f"!= {9000 + n}"),
    }


def measure(name, documents, cases, target):
    started, cpu = time.perf_counter(), time.process_time()
    finder = QuoteFinder(documents)
    right = sum((finder.find(quote) is not None) == there for quote, there in cases)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(
        f"{len(cases)} {name}: {seconds:.2f} s, {cpu:.2f} s of CPU "
        f"(target {target:.0f} s: {'met' if seconds < target else 'MISSED'}); {right} judged right"
    )


def main():
    files = library()
    text = "\n".join(document.text for document in files)
    cases = list(quotes(files))
    layouts = {
        f"{len(files)} files": files,
        "one file": [Document(name="all", text=text)],
        "diffs": [as_diff(document) for document in files],
    }
    for name, documents in layouts.items():
        measure(f"quotes in 2 MB as {name}", documents, cases, TARGET_S)
    for name, (source, quote) in absent(text).items():
        cases = [(quote(n), False) for n in range(ABSENT)]
        for count in (2000, 1):
            measure(f"absent quotes ({name}) in {count} files", cut_up(source, count), cases, ABSENT_TARGET_S)


if __name__ == "__main__":
    main()
