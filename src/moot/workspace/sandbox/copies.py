"""A project's files before and after a change, each packed once into a tar file that has no name on disk."""

import tarfile
import tempfile
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from typing import IO

from moot.records.errors import OptionName, UsageError
from moot.records.lookups import Project
from moot.records.scripts import Side
from moot.workspace.files import Files, Kept
from moot.workspace.gate import Gate
from moot.workspace.opening import files_of
from moot.workspace.sandbox.bubblewrap import MB

MAX_PROJECT_BYTES = 500 * MB


class Copy:
    """One side. It holds the files that seats may look up, unmasked, and the links that git tracks."""

    def __init__(self, project: Project, kept: Kept, side: Side) -> None:
        self._began_s = project.began_ns // 10**9
        # What could not be read after the change is left out before it too, so that the sides are alike.
        unread = files_of(project, kept).unread()
        if side == "before":
            project = replace(project, commit=project.before, differences={})
        self.files: Files = files_of(project, kept)
        self.every_name = [*self.files.names(), *self.files.links_and_submodules()]
        self.names = [
            name for name in Gate(project, self.files).let_through(self.every_name) if name not in unread
        ]

    def packed(self, mounted: Collection[str]) -> IO[bytes]:
        """Blocks, and raises Refusal. What lies under a `mounted` name is left out."""
        below = tuple(f"{name}/" for name in mounted)
        names = [name for name in self.names if not f"{name}/".startswith(below)]
        file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the run
        with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name, kind, data in self.files.members(names):
                entry = tarfile.TarInfo(name)
                entry.mtime, entry.mode = self._began_s, 0o644 if kind == "file" else 0o755
                if kind == "link":
                    entry.type, entry.linkname = tarfile.SYMTYPE, data.decode(errors="surrogateescape")
                elif kind == "folder":
                    entry.type = tarfile.DIRTYPE
                else:
                    entry.size = len(data)
                archive.addfile(entry, BytesIO(data))
        file.flush()
        return file


def check_size(project: Project, kept: Kept) -> None:
    """Blocks."""
    copy = Copy(project, kept, "after")
    if (size := copy.files.size(copy.names)) > MAX_PROJECT_BYTES:
        raise UsageError(
            f"Each script gets a copy of {project.path}, which has {size // MB:,} MB, and the limit is "
            f"{MAX_PROJECT_BYTES // MB} MB. Set large files aside with ",
            OptionName("exclude"),
            ".",
        )
