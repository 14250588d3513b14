"""Ignore rules on a machine that has no git to apply them."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

_Rule = tuple[re.Pattern[str], bool]
"""What a line matches, and whether it ignores that or lets it back in."""


def ignored_without_git(rules: Mapping[str, str], names: Iterable[str], folders: Container[str]) -> set[str]:
    """`rules` holds the text of `info/exclude` and of each `.gitignore`, by its name from the top."""
    parsed = {file: list(_last_first(text)) for file, text in rules.items()}

    def is_ignored(name: str) -> bool:
        path, slash = PurePosixPath(name), "/" * (name in folders)
        nearest_first = [(str(above / ".gitignore"), path.relative_to(above)) for above in path.parents]
        for file, below in [*nearest_first, ("info/exclude", path)]:
            for pattern, ignores in parsed.get(file, ()):
                if _matches_itself(pattern, f"{below}{slash}"):
                    return ignores
        return False

    return set(filter(is_ignored, names))


def _last_first(text: str) -> Iterator[_Rule]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    for line in reversed(text.split("\n")):
        with suppress(ValueError):  # git passes over a malformed pattern too.
            pattern = GitIgnoreSpecPattern(line)
            if pattern.regex:
                yield pattern.regex, bool(pattern.include)


def _matches_itself(pattern: re.Pattern[str], name: str) -> bool:
    """pathspec also matches all that is in a folder, by which `!src/` would let `src/a.log` back in."""
    return any(not each.groupdict().get("ps_d") or each.end() == len(name) for each in pattern.finditer(name))
