"""Masking for text that is only read: evidence, notes, and the two sides of a diff."""

from collections import defaultdict
from collections.abc import Iterator

from moot.evidence.secrets.finding import find_secrets
from moot.evidence.secrets.marks import MASK, Span, unused_marks, with_marks
from moot.judging.reading.marks import numbers_used


def mask_secrets(text: str) -> tuple[str, int]:
    """The text with tokens, private keys and literal passwords masked, and how many there were."""
    secrets = find_secrets(text)
    return with_marks(text, ((span, MASK) for secret in secrets for span in secret)), len(secrets)


def mask_versions(old: str, new: str) -> tuple[str, str]:
    """Two versions of a file, masked so that a diff of them shows the lines that really changed.

    Where masking would hide a change, the values are told apart by number: `[masked]`, `[masked-2]`.
    A number says only in which order the values were met.
    """
    # A line that is secret in one version is so in the other, whatever became of the lines round it.
    spans = dict([*_secret_lines(old), *_secret_lines(new)])
    if not spans:
        return old, new
    masked = {line: with_marks(line, ((span, MASK) for span in spans[line])) for line in spans}
    alike: dict[str, tuple[list[str], list[str]]] = {shown: ([], []) for shown in masked.values()}
    versions = old.split("\n"), new.split("\n")
    for side, lines in enumerate(versions):
        for line in lines:
            if (shown := masked.get(line, line)) in alike:
                alike[shown][side].append(line)

    used = numbers_used(old) | numbers_used(new)
    fresh = unused_marks(used, first=2)
    numbered: dict[str, str] = defaultdict(lambda: next(fresh))
    for shown, (before, after) in alike.items():
        if before and after and before != after:
            # A line that really says `[masked]` keeps that mark to itself.
            plain = shown if shown in (*before, *after) else before[0]
            kept = [plain[start:end] for start, end in spans.get(plain, ())]
            for line in dict.fromkeys(line for line in (*before, *after) if line in spans):
                values = [line[start:end] for start, end in spans[line]]
                marks = [MASK if kept[n : n + 1] == [v] else numbered[v] for n, v in enumerate(values)]
                masked[line] = with_marks(line, zip(spans[line], marks, strict=True))
    old, new = ("\n".join(masked.get(line, line) for line in lines) for lines in versions)
    return old, new


def _secret_lines(text: str) -> Iterator[tuple[str, list[Span]]]:
    """Each line that holds a secret, with the places in that line."""
    pending = [span for secret in find_secrets(text) for span in secret][::-1]
    while pending:
        start = text.rfind("\n", 0, pending[-1][0]) + 1
        end = text.find("\n", pending[-1][0])
        end = len(text) if end < 0 else end
        spans = []
        while pending and pending[-1][0] < end:
            first, last = pending.pop()
            spans.append((first - start, last - start))
        yield text[start:end], spans
