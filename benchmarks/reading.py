"""How often the reader gets the right answer out of real models' recorded replies, and how fast."""

import gzip
import json
import re
import time
from collections import Counter

from moot.judging.reading import Unreadable
from tests.support.needs import SHARED
from tests.support.replies import read

RECORDED = SHARED / "data" / "recorded"
HOSTILE = {
    "open braces": "{",
    "open objects": '{"a":',
    "broken objects": '{"a":]',
    "small objects": '{"a":1}',
    "quotation marks": '" ',
    "think tags": "<think>a</think>",
    "unmatched think tags": "<think>a</thinking>",
    "elements between thinking": "<think>a</think><b>.\n",
    "thinking inside elements": "<b>\n<think>a</think></b>",
    "closing tags": "a </think> b",
    "fences": "```\n",
    "tagged lines": "[HIGH] the claim has no source\n",
    "comments": '"//',
    "spaces": " ",
    "stars": "*",
    "unclosed fences": "```python\n~~~ a\n````b\n",
    "backticks": "`",
    "nested lists": "[",
    "nested objects": '{"objections":[',
    "code samples": '{position: "absolute", top: 0} ',
    "unclosed samples": '{position: \\"',
    "one long sentence": "there is no bug and nothing says it must not merge and ",
    "one long word": "a",
    "blank lines": "\n",
    "list items": "- a (b) [c d]: e\n",
    "decisions": "O1: fixed - yes\n",
    "verdicts": "Verdict: PASS\n",
    "placeholders": "[the rest of the ",
}
SETTINGS = [
    ("assess", "BODY\nPASS"),
    ("assess", '</think>{"verdict":"BODY'),
    ("assess", '{"verdict":"PASS","objections":[BODY'),
    ("inspect", '{"objections":[]}\nBODY'),
    ("conclude", '{"position":"a","conclusion":"BODY"}'),
    ("examine", "O1: refute - BODY"),
    ("redraft", "BODY"),
    ("redraft", "A draft.\n=== RESPONSES ===\nBODY"),
]
"""Each step, and where in its reply the hostile text stands."""


def rows(name):
    with gzip.open(RECORDED / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def position(text, step="answer", **allowed):
    try:
        return read(text, step, **allowed).position
    except Unreadable:
        return None


def boolq_outcomes(questions):
    """A reply is readable when its answer field starts with True, False, Yes or No.

    That is found here with one pattern, since the source's own parser leaves some plain answers blank.
    """
    outcomes = Counter()
    for question in questions:
        for reply in question["replies"].values():
            stated = re.findall(r'"answer"\s*:\s*"?(true|false|yes|no)\b', reply["text"], re.I)
            expected = str(stated[-1].lower() in ("true", "yes")) if stated else None
            if reply["answer"] in ("True", "False"):
                expected = reply["answer"]
            got = position(reply["text"], options=["True", "False"])
            if got is None:
                outcomes["missed" if expected else "refused"] += 1
            else:
                outcomes["right" if got == expected else "wrong"] += 1
    return outcomes


def crux_outcomes(questions):
    """Open answers, compared with the string that closes the reply."""
    outcomes = Counter()
    for question in questions:
        for text in question["replies"].values():
            stated = re.search(r'"answer":\s*("(?:[^"\\]|\\["\\/nrtu])*")\s*}[\s`]*$', text)
            if stated and (expected := json.loads(stated[1], strict=False).strip()):
                got = position(text, "answer")
                outcomes["missed" if got is None else "right" if got == expected else "wrong"] += 1
    return outcomes


def seconds_to_read(text, step):
    started = time.process_time()
    position(text, step, ids=["O1"], draft="An earlier draft.")
    return time.process_time() - started


def hostile_timings(size):
    """The CPU seconds that each kind of reply of this many characters takes, in its slowest setting."""
    return {
        name: max(
            seconds_to_read(setting.replace("BODY", unit * (size // len(unit)) + "x"), step)
            for step, setting in SETTINGS
        )
        for name, unit in HOSTILE.items()
    }


def main():
    small, large = hostile_timings(96_000), hostile_timings(384_000)
    for size, timings in (("96 KB", small), ("384 KB", large)):
        name = max(timings, key=timings.get)
        print(f"slowest of {len(timings)} hostile replies of {size}: {timings[name]:.2f} s of CPU ({name})")
    growth, name = max((large[name] / max(small[name], 0.02), name) for name in HOSTILE)
    print(f"four times the size takes at most {growth:.1f} times as long ({name}); quadratic would be 16")
    if not RECORDED.exists():
        print("recorded replies skipped: ../shared/data is absent")
        return
    boolq = boolq_outcomes(rows("boolq_replies"))
    readable = boolq["right"] + boolq["missed"] + boolq["wrong"]
    share = boolq["right"] / readable
    print(
        f"BoolQ: {boolq['right']} of {readable} readable replies read right, {share:.2%} "
        f"(target 99%: {'met' if share >= 0.99 else 'MISSED'}); {boolq['wrong']} wrong, "
        f"{boolq['missed']} called unreadable; {boolq['refused']} with no answer refused"
    )
    crux = crux_outcomes(rows("crux_replies"))
    print(
        f"CRUXEval: {crux['right']} of {crux.total()} read right; "
        f"{crux['wrong']} wrong, {crux['missed']} called unreadable"
    )


if __name__ == "__main__":
    main()
