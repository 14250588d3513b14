"""Finding and starting other programs, alike on every system."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def find_program(name: str, env: Mapping[str, str]) -> Path | None:
    """Unlike `shutil.which`, it takes no bare name from the working folder, which may be a stranger's."""
    if Path(name).name != name:
        places = [Path(name).absolute()]
    else:
        places = [Path(folder, name) for folder in env.get("PATH", "").split(os.pathsep)]
    suffixes = (".exe", ".cmd", ".bat") if os.name == "nt" and not Path(name).suffix else ("",)
    for path in (Path(f"{place}{suffix}") for place in places for suffix in suffixes):
        if path.is_absolute() and os.access(path, os.X_OK) and path.is_file():
            return path
    return None


def start_detached(command: Sequence[str | Path], **options: Any) -> "subprocess.Popen[bytes]":
    """In a process group of its own, so that the terminal's Ctrl-C reaches only moot, which ends it."""
    return subprocess.Popen(
        command,
        start_new_session=True,  # Windows ignores this, and takes the flag instead.
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )
