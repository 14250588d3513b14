"""Locating 100 quotes in 2 MB of evidence, indexing included. The text is Python's standard library."""

import random
import re
import sysconfig
import time
from pathlib import Path

from moot.judging.quotes import QuoteFinder
from moot.records.evidence import Document

SIZE = 2_000_000
TARGET_S = 1.0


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


def main():
    files = library()
    cases = list(quotes(files))
    layouts = {
        f"{len(files)} files": files,
        "one file": [Document(name="all", text="\n".join(document.text for document in files))],
        "diffs": [as_diff(document) for document in files],
    }
    for name, documents in layouts.items():
        started, cpu = time.perf_counter(), time.process_time()
        finder = QuoteFinder(documents)
        right = sum((finder.find(quote) is not None) == there for quote, there in cases)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        print(
            f"100 quotes in 2 MB as {name}: {seconds:.2f} s, {cpu:.2f} s of CPU "
            f"(target {TARGET_S:.0f} s: {'met' if seconds < TARGET_S else 'MISSED'}); {right} judged right"
        )


if __name__ == "__main__":
    main()
