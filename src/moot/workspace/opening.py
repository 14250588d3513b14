"""Notes how a folder stands as a run begins, so that seats see it so however it is edited later."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from moot.evidence import git
from moot.evidence.changes import (
    ABSENT,
    LINK,
    PROGRAM,
    SUBMODULE,
    Change,
    staged_changes,
    starting_point,
    working_changes,
)
from moot.evidence.items import MAX_TOTAL_BYTES, SECRET, shown
from moot.evidence.paths import is_behind_link
from moot.evidence.reading import Content, read_content
from moot.evidence.secrets import is_secret_file
from moot.records.errors import UsageError
from moot.records.evidence import Receipt
from moot.records.lookups import Difference, Project
from moot.records.text import storable
from moot.workspace.files import Files, Kept
from moot.workspace.folder import FolderFiles, edited_since
from moot.workspace.tracked import TrackedFiles


def files_of(project: Project, kept: Kept) -> Files:
    return (TrackedFiles if project.commit else FolderFiles)(project, kept)


def note_project(
    folder: Path,
    *,
    cwd: Path,
    names_from: Path,
    staged: bool,
    under_review: Sequence[Receipt],
    exclude: Sequence[str],
    began_ns: int,
    base: str | None = None,
) -> tuple[Project, Kept]:
    """Blocks. `began_ns` is from before the evidence was gathered, and `base` is that of its diff."""
    inside = folder != names_from and folder.is_relative_to(names_from)
    project = Project(
        path=str(folder),
        prefix=f"{shown(folder.relative_to(names_from).as_posix())}/" if inside else "",
        staged=staged,
        began_ns=began_ns,
        exclude=list(exclude),
        cwd=storable(str(cwd)),
    )
    earlier = []
    if repository := tracking(folder):
        sent = {each.path: each for each in under_review if each.path and _is_part(each)}
        project, kept = _with_differences(project, repository, sent)
        if any(each.changed for each in under_review):
            _check_not_moved(repository, began_ns)
            if repository.head and repository.top == names_from:
                project = replace(project, before=starting_point(repository, base))
        if base and repository.top == names_from:
            earlier = [repository.commit(base), starting_point(repository, base)]
    else:
        kept = Kept(names=[*FolderFiles(project, Kept()).names()])
    files = files_of(project, kept)
    # The evidence knows more than a name tells, such as that a file was .env until this change.
    secret = (Path(each.path) for each in under_review if each.path and each.reason == SECRET.reason)
    renamed = (path.relative_to(folder).as_posix() for path in secret if path.is_relative_to(folder))
    project = replace(project, withheld=sorted({*map(shown, [*files.encrypted(earlier), *renamed])}))
    if _shares_a_name(project, files.names(), under_review):
        project = replace(project, prefix=f"{shown(folder.name)}/")
    return project, kept


def _is_part(receipt: Receipt) -> bool:
    """A new image is part of a change, though it cannot be sent. The gate still keeps back what it must."""
    return receipt.changed or receipt.state != "withheld"


def tracking(folder: Path) -> git.Repository | None:
    """The repository that tracks the folder. A folder that it only happens to contain is a plain one."""
    if not (git.find_git() and (top := git.repository_top(folder))):
        return None
    if b"not a git repository" in git.run(["rev-parse"], top, git.environment()).stderr:
        return None  # Such as a copy of a linked work tree.
    repository = git.Repository(top, from_hook=True)
    tracked = folder == top or repository.git("--literal-pathspecs", "ls-files", "-z", "--", str(folder))
    return repository if tracked else None


def _with_differences(
    project: Project, repository: git.Repository, sent: Mapping[str, Receipt]
) -> tuple[Project, Kept]:
    """`sent` is by path."""
    commit, room = starting_point(repository, None), MAX_TOTAL_BYTES
    differences, copies = dict[str, Difference](), dict[str, Content]()
    for change in (staged_changes if project.staged else working_changes)(repository, commit):
        path, is_new = repository.top / change.name, change.old_mode == ABSENT
        if change.old_name != change.name and storable(change.old_name) == change.old_name:
            differences.setdefault(change.old_name, Difference())
        if (
            not path.is_relative_to(project.path)
            or is_secret_file(change.name)
            or storable(change.name) != change.name
        ):
            continue
        # git gives no mode for a file that it does not track yet.
        executable = os.access(path, os.X_OK) if change.untracked else change.mode == PROGRAM
        if change.mode in (ABSENT, SUBMODULE) or (change.untracked and str(path) not in sent):
            differences |= {} if is_new else {change.name: Difference()}
        elif change.mode == LINK:
            differences[change.name] = Difference(link=_target_of(change, repository))
        elif change.blob:
            differences[change.name] = Difference(blob=change.blob, executable=executable)
        else:
            copy = _copy_of(path, project.began_ns) if room > 0 else None
            digest = copy.digest or "" if copy else ""
            differences[change.name] = Difference(sha256=digest, executable=executable)
            if copy and copy.digest:
                copies[copy.digest], room = copy, room - len(copy.data)
    for path, receipt in ((Path(path), each) for path, each in sent.items()):
        # What was edited or put back while the evidence was being gathered is known by what was sent.
        is_working_file = receipt.changed and receipt.sha256 and receipt.origin == "file"
        if is_working_file and not project.staged and path.is_relative_to(project.path):
            with suppress(OSError):
                if edited_since(path, project.began_ns):
                    name = path.relative_to(repository.top).as_posix()
                    differences[name] = Difference(sha256=receipt.sha256, executable=os.access(path, os.X_OK))
    return replace(project, commit=commit, differences=differences), Kept(copies)


def _target_of(link: Change, repository: git.Repository) -> str | None:
    with suppress(OSError):
        if link.blob:
            return storable(os.fsdecode(repository.git("cat-file", "blob", link.blob)))
        return storable(str((repository.top / link.name).readlink()))
    return None


def _copy_of(path: Path, began_ns: int) -> Content | None:
    """None for one that was edited while the evidence was being gathered."""
    with suppress(OSError):
        if not is_behind_link(path) and path.is_file():
            content = read_content(path)
            return None if edited_since(path, began_ns) else content
    return None


def _check_not_moved(repository: git.Repository, began_ns: int) -> None:
    """The diff was made a moment before the commit was noted."""
    for log in map(repository.own_file, ("HEAD", "logs/HEAD")):
        with suppress(OSError):
            if edited_since(log, began_ns):
                raise UsageError("A commit or checkout was made while the diff was being read. Run it again.")


def _shares_a_name(project: Project, names: Collection[str], evidence: Sequence[Receipt]) -> bool:
    """Whether one of its files would be called the same as another file of the evidence."""
    return any(
        each.name in names and each.path != str(Path(project.path, each.name))
        for each in evidence
        if each.path and not (project.prefix or each.link)
    )
