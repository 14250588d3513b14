"""Unified diffs of texts."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from moot.evidence import git


def hunks(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """The unified diff of each old and new text, without file headers, from one run of git."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with tempfile.TemporaryDirectory(prefix="moot-") as scratch:
        folder = Path(scratch)
        for side, name in enumerate("ab"):
            (folder / name).mkdir()
            for number, pair in enumerate(pairs):
                if pair[0] != pair[1]:
                    (folder / name / str(number)).write_bytes(pair[side].encode())
        # No configuration and no repository is in reach.
        env |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
        done = git.run(["diff", "--no-index", "--no-renames", "--text", "a", "b"], folder, env)
    _, *parts = re.split(r"(?m)^diff --git a/a/(\d+) .*\n(?:[^@].*\n)*", git.output(done, (0, 1)).decode())
    found = dict(zip(parts[::2], parts[1::2], strict=True))
    return [found.get(str(number), "") for number in range(len(pairs))]
