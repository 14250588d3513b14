"""The sandbox of one run: it readies both sides of the change once, and runs each script on a new copy."""

import asyncio
import os
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from moot.evidence.secrets import mask_secrets
from moot.judging.scripts import advice_on
from moot.protocols.floor import Draft, SandboxFacts
from moot.records.errors import Code, SeatError, UsageError
from moot.records.events import Notice, Notify
from moot.records.lookups import Project
from moot.records.scripts import Execution, Side
from moot.records.text import storable
from moot.settings import Settings
from moot.workspace.files import Kept, Refusal
from moot.workspace.sandbox import imports
from moot.workspace.sandbox.bubblewrap import MB, World, find_bubblewrap
from moot.workspace.sandbox.copies import Copy
from moot.workspace.sandbox.process import Ending, Job, execute
from moot.workspace.sandbox.tools import Tools, find_tools
from moot.workspace.sandbox.wanted import wanted_in

HEAD_CHARS, TAIL_CHARS = 2000, 4000
SHARED_MEMORY_BYTES = 64 * MB
_ENVIRONMENT = {"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"}


class ProjectSandbox:
    def __init__(self, project: Project, kept: Kept, settings: Settings, changed: Sequence[str]) -> None:
        """`changed` holds the paths of the files whose changes are under review."""
        self._project, self._kept, self._env = project, kept, settings.env
        self._root, self._limits = Path(project.path), settings.config.sandbox
        self._own = self._limits.for_project(self._root)
        inside = (path for path in map(Path, changed) if path.is_relative_to(self._root))
        self._changed = [path.relative_to(self._root).as_posix() for path in inside]
        home = self._env.get("HOME", "")
        self._home = Path(home if home.startswith("/") and home != "/" else "/home/user")
        self._slots = asyncio.Semaphore(min(max((os.cpu_count() or 1) // 2, 2), 4))
        self._archives: dict[Side, IO[bytes]] = {}
        self._names: dict[Side, set[str]] = {}
        self._tools, self._roots = Tools(), list[str]()
        self._warnings: list[str] = []
        self.facts = SandboxFacts()

    async def prepare(self, notify: Notify) -> list[str]:
        try:
            await asyncio.to_thread(self._pack)
        except (Refusal, UsageError, OSError) as error:
            raise SeatError(Code.UNAVAILABLE, f"The project cannot be copied as it was. {error}") from None
        notes = await self._set_up(notify) if self._own.setup else []
        notes += await self._check_imports()
        self.facts = SandboxFacts(
            seconds=self._limits.seconds,
            has_before="before" in self._archives,
            programs=self._tools.programs,
            dependencies=self._tools.dependencies,
            import_roots=self._roots,
            setup=self._own.setup and mask_secrets(self._own.setup)[0],
            faults=notes,
        )
        return [*notes, *self._warnings]

    async def run(
        self, script: str, side: Side = "after", *, draft: Draft | None = None, seconds: float | None = None
    ) -> Execution:
        job = self._job(script, side)
        job, env = replace(job, seconds=min(job.seconds, seconds or job.seconds)), {}
        if draft:
            path = Path(draft.path or "draft")
            given = f"/run/moot/draft/{path.name}"
            job, env = replace(job, files={**job.files, given: draft.text}), {"MOOT_DRAFT": given}
            if path.is_relative_to(self._root):
                place = shlex.quote(str(path))
                job = replace(
                    job, first=f"mkdir -p {shlex.quote(str(path.parent))}; cat {shlex.quote(given)} >{place}"
                )
                env = {"MOOT_DRAFT": str(path)}
        return await self._execute(job, env)

    def close(self) -> None:
        for archive in self._archives.values():
            archive.close()

    def _pack(self) -> None:
        sides: list[Side] = ["after", "before"] if self._project.before else ["after"]
        copies = {side: Copy(self._project, self._kept, side) for side in sides}
        self._names = {side: set(copy.every_name) for side, copy in copies.items()}
        names = set().union(*self._names.values())
        self._tools = find_tools(self._root, names, self._home, self._env, self._listed())
        self._roots = imports.import_roots(self._changed, names)
        self._archives = {side: copy.packed(self._mounted) for side, copy in copies.items()}

    def _listed(self) -> list[Path]:
        """The owner's read-only paths. A change cannot turn one into a link that leads elsewhere."""
        paths = []
        for written in self._own.read_only:
            path = Path(os.path.normpath(self._root / os.path.expanduser(written)))  # noqa: PTH111
            inside = path.is_relative_to(self._root)
            if not path.exists():
                fault = "is not there" if written not in self._limits.read_only else ""
            elif inside and path.resolve() != path:
                fault = "is a link; list the path that it leads to"
            elif path == self._root or (
                inside and any((self._root / each).is_relative_to(path) for each in self._changed)
            ):
                fault = "holds changed files, which scripts must see before and after"
            else:
                paths.append(path)
                continue
            self._warnings += [
                f"Scripts do not get {written}, of `read_only` in the config: it {fault}."
            ] * bool(fault)
        return paths

    @property
    def _mounted(self) -> list[str]:
        inside = (path for path in self._tools.read_only if path.is_relative_to(self._root))
        return [path.relative_to(self._root).as_posix() for path in inside]

    async def _set_up(self, notify: Notify) -> list[str]:
        """Scripts then start from what the command left. If it fails on one side, they do on neither."""
        notify(Notice(text="Running the set-up command in the sandbox."))
        built: dict[Side, IO[bytes]] = {side: tempfile.TemporaryFile() for side in self._archives}  # noqa: SIM115
        jobs = [
            replace(
                self._job(self._own.setup or "", side),
                seconds=self._limits.setup_seconds,
                keep_in=archive,
                not_kept=self._mounted,
            )
            for side, archive in built.items()
        ]
        runs = dict(zip(built, await asyncio.gather(*(self._execute(job, {}) for job in jobs)), strict=True))
        if not (failed := [side for side, run in runs.items() if not run.passed]):
            built, self._archives = self._archives, built
        for unused in built.values():
            unused.close()
        if not failed:
            return []
        run = runs[failed[0]]
        self._warnings += advice_on([run], self._project.path)
        when = f" {failed[0]} the change" if len(failed) < len(runs) else ""
        ending = " ".join(run.output[-400:].split())
        return [f"The set-up command {run.outcome}{when}, so scripts start without it. It ended: {ending}"]

    async def _check_imports(self) -> list[str]:
        names = self._names.get("before", ())
        files = [*self._changed, *imports.packages_under(self._roots, names)]
        modules = [*imports.modules_among(files, names).items()]
        expected = {module: self._root / name for name, (_, module) in modules[: imports.MOST_MODULES]}
        if not expected:
            return []
        run = await self.run(imports.check_script(expected), "before")
        if not run.passed:
            return [f"moot could not check that Python imports the old code: the check {run.outcome}."]
        if not run.wanted:  # An unchanged package may be an optional one, whose dependencies are absent.
            expected = {module: self._root / name for name, (_, module) in modules if name in self._changed}
        faults = [*imports.faults_in(run.output, expected)]
        self._warnings += advice_on([run], self._project.path) if faults else []
        return faults[:3]

    def _job(self, script: str, side: Side) -> Job:
        user = f"user:x:{os.getuid()}:{os.getgid()}::{self._home}:/bin/sh\n"
        return Job(
            script=script,
            folder=self._root,
            archive=self._archives[side],
            seconds=self._limits.seconds,
            memory_mb=self._limits.memory_mb,
            processes=self._limits.processes,
            files={
                "/etc/passwd": user,
                "/etc/group": f"user:x:{os.getgid()}:\n",
                "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
            },
        )

    async def _execute(self, job: Job, env: dict[str, str]) -> Execution:
        disk, tools = self._limits.disk_mb * MB, self._tools
        # In memory, each file takes up whole pages.
        copy_bytes = os.fstat(job.archive.fileno()).st_size + 4096 * len(self._names["after"])
        if self._roots:
            env = env | {"PYTHONPATH": os.pathsep.join(str(self._root / each) for each in self._roots)}
        world = World(
            scratch={
                Path("/dev/shm"): SHARED_MEMORY_BYTES,
                Path("/tmp"): disk,
                self._home: disk,
                self._root: disk + copy_bytes,
            },
            read_only=tools.read_only,
            links=tools.links,
            env=_ENVIRONMENT | tools.env | {"HOME": str(self._home), "USER": "user"} | env,
        )
        try:
            async with self._slots:
                ending = await execute(find_bubblewrap(self._env) or Path("bwrap"), world, job)
        except OSError as error:
            return Execution(stopped="sandbox", output=error.strerror or "")
        return await asyncio.to_thread(self._as_shown, ending)

    def _as_shown(self, ending: Ending) -> Execution:
        is_whole = ending.size == len(ending.head) + len(ending.tail)
        parts = [ending.head + ending.tail] if is_whole else [ending.head, ending.tail]
        output = "".join(mask_secrets(storable(part.decode(errors="replace")))[0] for part in parts).rstrip()
        if len(output) > HEAD_CHARS + TAIL_CHARS:
            output = (
                f"{output[:HEAD_CHARS]}\n[… left out, of {ending.size:,} bytes …]\n{output[-TAIL_CHARS:]}"
            )
        wanted = wanted_in(output, self._root, self._roots, set().union(*self._names.values()))
        if wanted and any((self._root / wanted).is_relative_to(each) for each in self._tools.read_only):
            wanted = None
        return Execution(exit_code=ending.exit_code, output=output, stopped=ending.stopped, wanted=wanted)
