"""What all the scripts of a run find round them: the copies, the tools, the scratch folders and the user."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from moot.evidence import git
from moot.evidence.items import shown
from moot.evidence.secrets import is_secret_file
from moot.records.lookups import Project
from moot.records.scripts import Execution
from moot.records.text import some_of
from moot.settings import Settings
from moot.workspace.files import Files, Kept
from moot.workspace.gate import Gate
from moot.workspace.opening import tracking
from moot.workspace.sandbox.bubblewrap import MB, World
from moot.workspace.sandbox.copies import Copies
from moot.workspace.sandbox.imports import import_roots
from moot.workspace.sandbox.listed import listed_paths
from moot.workspace.sandbox.process import Ending
from moot.workspace.sandbox.tools import find_tools
from moot.workspace.sandbox.wanted import files_missed, program_missed

SMALL_SCRATCH_BYTES = 64 * MB
PAGE_BYTES = 4096
_ENVIRONMENT = {"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"}
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "MAVEN_ARGS": "--offline", "UV_NO_SYNC": "1"}
"""These tools would otherwise try the network although they have all that they need."""


class Site:
    def __init__(
        self,
        project: Project,
        kept: Kept,
        settings: Settings,
        changed: Sequence[str],
        files: Files | None = None,
    ) -> None:
        """Blocks, and raises Refusal. `changed` holds whole paths."""
        self.root, self._env, self._config = Path(project.path), settings.env, settings.config.sandbox
        home = self._env.get("HOME", "")
        self._home = Path(home if home.startswith("/") and home != "/" else "/home/user")
        inside = (path for path in map(Path, changed) if path.is_relative_to(self.root))
        self.changed = [path.relative_to(self.root).as_posix() for path in inside]
        self.copies = Copies(project, kept, files)
        self.import_roots = import_roots(self.changed, self.copies.own)

        listed, self.warnings = listed_paths(self._config, self.root, self.changed)
        repository = tracking(self.root) if self.root.exists() else None
        top = repository.top if repository else self.root
        self.tools = find_tools(self.root, top, self.copies.own, self._home, self._env, listed)
        self.warnings += self.tools.warnings
        inside = (path for path in self.tools.read_only if path.is_relative_to(self.root))
        self.mounted = [path.relative_to(self.root).as_posix() for path in inside]
        self.archives = {side: self.copies.packed(side, self.mounted) for side in self.copies.sides}

        self._rightly_missed = {name for names in self.copies.names.values() for name in names}
        if repository and project.staged:  # A commit that forgets a new file is at fault.
            new = repository.git("-C", project.path, "ls-files", "-z", "--others", "--exclude-standard")
            self._rightly_missed.update(git.fields(new))

    @property
    def faults(self) -> list[str]:
        """For the seats as well as the owner."""
        if not (names := [*Gate.showable(map(shown, sorted(self.copies.left_out)))]):
            return []
        return [
            f"Scripts get neither version of {some_of(names, 5)}. moot cannot copy a file that is "
            "unreadable, nor an unstaged one that is very large or that git filters or recodes. "
            "Stage it with git add."
        ]

    def user_files(self) -> dict[str, str]:
        return {
            "/etc/passwd": f"user:x:{os.getuid()}:{os.getgid()}::{self._home}:/bin/sh\n",
            "/etc/group": f"user:x:{os.getgid()}:\n",
            "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
        }

    def world(self, env: Mapping[str, str]) -> World:
        disk = self._config.disk_mb * MB
        packed = max(os.fstat(archive.fileno()).st_size for archive in self.archives.values())
        copy = packed + PAGE_BYTES * len(self.copies.own)  # In memory, each file takes up whole pages.
        small = dict.fromkeys([Path("/dev/shm"), *self.tools.caches], SMALL_SCRATCH_BYTES)
        own = {"HOME": str(self._home), "USER": "user"}
        if self.import_roots:
            own["PYTHONPATH"] = os.pathsep.join(str(self.root / each) for each in self.import_roots)
        return World(
            scratch={**small, Path("/tmp"): disk, self._home: disk, self.root: disk + copy},
            read_only=self.tools.read_only,
            links=self.tools.links,
            env={**_ENVIRONMENT, **_OFFLINE, **self.tools.env, **own, **env},
        )

    def execution_of(self, ending: Ending, hide: Callable[[str], str] = str) -> Execution:
        """Blocks. A script that fails for want of a file which the real folder has shows nothing."""
        output, stopped, wanted = ending.output.shown(hide), ending.stopped, None
        missed = files_missed(output, self.root, self.import_roots)
        if lacking := next(filter(self._is_kept_out, missed), None):
            stopped = stopped or ("file" if ending.exit_code else None)
            wanted = None if lacking in self.copies.own or is_secret_file(lacking) else lacking
        elif (program := program_missed(output, self._env)) and stopped == "tool":
            wanted = str(program)
        return Execution(exit_code=ending.exit_code, output=output, stopped=stopped, wanted=wanted)

    def _is_kept_out(self, name: str) -> bool:
        is_mounted = any(Path(name).is_relative_to(each) for each in self.mounted)
        return not (is_mounted or name in self._rightly_missed)
