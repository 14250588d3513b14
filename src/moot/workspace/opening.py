"""Notes how a folder stands as a run begins, so that seats see it so however it is edited later."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from moot.evidence import git
from moot.evidence.changes import ABSENT, LINK, SUBMODULE, staged_changes, starting_point, working_changes
from moot.evidence.items import MAX_TOTAL_BYTES, shown
from moot.evidence.reading import Content, read_content
from moot.evidence.secrets import is_secret_file
from moot.records.lookups import Difference, Project
from moot.records.text import storable
from moot.workspace.folder import FolderFiles, edited_since

Copies = dict[str, Content]
"""By digest, the files with uncommitted edits, as they were. They stay in this process."""


def note_project(
    folder: Path,
    *,
    cwd: Path,
    names_from: Path,
    staged: bool,
    under_review: Collection[str],
    exclude: Sequence[str],
    began_ns: int,
) -> tuple[Project, Copies]:
    """Blocks. `under_review` holds absolute paths. `began_ns` is from before the evidence was gathered."""
    inside = folder != names_from and folder.is_relative_to(names_from)
    repository = tracking(folder)
    commit, differences, copies = None, dict[str, Difference](), Copies()
    if repository:
        commit, room = starting_point(repository, None), MAX_TOTAL_BYTES
        for change in (staged_changes if staged else working_changes)(repository, commit):
            path, is_new = repository.top / change.name, change.old_mode == ABSENT
            if change.old_name != change.name and storable(change.old_name) == change.old_name:
                differences.setdefault(change.old_name, Difference())
            if (
                not path.is_relative_to(folder)
                or is_secret_file(change.name)
                or storable(change.name) != change.name
            ):
                continue
            if change.mode in (ABSENT, LINK, SUBMODULE) or (
                change.untracked and str(path) not in under_review
            ):
                differences |= {} if is_new else {change.name: Difference()}
            elif change.blob:
                differences[change.name] = Difference(blob=change.blob)
            else:
                copy = _copy_of(path, began_ns) if room > 0 else None
                differences[change.name] = Difference(sha256=copy.digest or "" if copy else "")
                if copy and copy.digest:
                    copies[copy.digest], room = copy, room - len(copy.data)
    project = Project(
        path=str(folder),
        prefix=f"{shown(folder.relative_to(names_from).as_posix())}/" if inside else "",
        commit=commit,
        differences=differences,
        staged=staged,
        began_ns=began_ns,
        exclude=list(exclude),
        cwd=storable(str(cwd)),
    )
    if not repository:
        FolderFiles(project).names()  # A folder that is too large is refused now, before any call.
    return project, copies


def tracking(folder: Path) -> git.Repository | None:
    """The repository that tracks the folder. A folder that it only happens to contain is a plain one."""
    if not (git.find_git() and (top := git.repository_top(folder))):
        return None
    repository = git.Repository(top, from_hook=True)
    tracked = folder == top or repository.git("--literal-pathspecs", "ls-files", "-z", "--", str(folder))
    return repository if tracked else None


def _copy_of(path: Path, began_ns: int) -> Content | None:
    """None for one that was edited while the evidence was being gathered."""
    with suppress(OSError):
        if os.path.realpath(path) == str(path) and path.is_file():
            content = read_content(path)
            return None if edited_since(path, began_ns) else content
    return None
