"""Which folder a run's seats may look into. Only the process that drives a run can give that leave."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from moot.api.material import Sources
from moot.api.options import Options, diff_option
from moot.engine.ports import Workspace
from moot.evidence.exclusions import matches_nothing
from moot.evidence.git import Repository
from moot.evidence.items import shown
from moot.evidence.paths import allowed
from moot.protocols import protocol_named
from moot.protocols.options import BASE, EXCLUDE, NO_REPO, REPO, STAGED
from moot.records.brief import Brief
from moot.records.errors import UsageError, about_field
from moot.records.evidence import Evidence
from moot.records.lookups import Project
from moot.records.text import storable
from moot.settings import Settings
from moot.workspace import Kept, OpenEvidence, OpenProject, note_project
from moot.workspace.gate import matches_a_file
from moot.workspace.opening import files_of


@dataclass(frozen=True)
class Permission:
    """It lives in this process alone."""

    folder: Path | None = None
    kept: Kept = field(default_factory=Kept)
    exclude: Sequence[str] = ()
    """What this process was told to set aside, which holds for a run that began without it too."""
    may_run: bool = False
    checks: Sequence[str] = ()
    """The owner's commands, unmasked, in the order of the brief's."""

    def project_of(self, brief: Brief) -> Project | None:
        if not (project := brief.project) or Path(project.path) != self.folder:
            return None
        further = [glob for glob in self.exclude if glob not in project.exclude]
        return replace(project, exclude=[*project.exclude, *further])

    def workspace_for(self, brief: Brief) -> Workspace | None:
        if brief.split and not brief.project:
            return OpenEvidence(brief.evidence)
        project = self.project_of(brief)
        return OpenProject(project, self.kept) if project else None


def with_project(
    brief: Brief, options: Options, sources: Sources, settings: Settings, began_ns: int
) -> tuple[Brief, Permission]:
    """Blocks. `began_ns` is from before the evidence was gathered."""
    protocol, given, diff = protocol_named(brief.kind), options.get(REPO.name), diff_option(options)
    if given is not None and options.get(NO_REPO.name):
        raise UsageError("Give ", REPO.named, " or ", NO_REPO.named, ", not both.")
    closed = options.get(NO_REPO.name) or settings.config.no_repo or protocol.is_idle(brief)
    if given is None and (closed or not (diff and NO_REPO in protocol.options)):
        return brief, Permission()
    cwd = (sources.cwd or Path.cwd()).resolve()
    names_from = Repository(cwd, from_hook=True).top if diff else cwd
    if given is None and storable(str(names_from)) != str(names_from):
        return brief, Permission()
    with about_field(REPO.name):
        folder = names_from if given is None else _folder(given, cwd, sources.within)
        globs = options.get(EXCLUDE.name) or ()
        project, kept = note_project(
            folder,
            cwd=cwd,
            names_from=names_from,
            staged=bool(options.get(STAGED.name)),
            under_review=brief.evidence.receipts,
            exclude=[from_the_top(glob, [folder, cwd / (given or folder)]) for glob in globs],
            began_ns=began_ns,
            base=options.get(BASE.name),
        )
        names = files_of(project, kept).names() if globs or given is not None else ()
        if given is not None and not (names or diff):
            raise _nothing_to_read(given, project)
    brief = replace(
        brief,
        project=replace(project, given=given is not None),
        evidence=_warning_of_unused(globs, brief.evidence, project, names),
    )
    return brief, Permission(folder, kept, project.exclude)


def from_the_top(glob: str, tops: Sequence[Path]) -> str:
    """`/home/ada/shop/private` becomes `/private`. `tops` are the ways to spell the project's whole path."""
    sign = "!" if glob.startswith("!") else ""
    path = glob.removeprefix("!").replace(os.sep, "/")
    for top in tops:
        if path.startswith(start := f"{top.as_posix()}/"):
            return f"{sign}/{path.removeprefix(start) or '*'}"
    return glob


def set_aside_in(folder: str, earlier: Sequence[Brief], globs: Sequence[str]) -> list[str]:
    """`globs`, after those of the latest of the `earlier` runs that opened or copied this folder."""
    for then in earlier:
        if then.project and then.project.path == folder:
            return list(dict.fromkeys([*then.project.exclude, *globs]))
        if then.checks and then.checks.folder == folder:
            return list(dict.fromkeys([*then.checks.exclude, *globs]))
    return list(globs)


def _nothing_to_read(given: str | Path, project: Project) -> UsageError:
    cure = "git tracks none. Run git add" if project.commit else "it is empty or all ignored. Check it"
    return UsageError(
        f"{shown(str(given))} has no files for seats to read: {cure}, or leave ", REPO.named, " out."
    )


def _warning_of_unused(
    globs: Sequence[str], evidence: Evidence, project: Project, names: Collection[str]
) -> Evidence:
    """A glob is unused only if it matches no file of the evidence and none of the project."""
    warnings = dict.fromkeys(evidence.warnings)
    for written, glob in zip(globs, project.exclude, strict=True):
        if matches_a_file(glob, project, names):
            warnings.pop(matches_nothing(written), None)
        elif not evidence.receipts:  # Where there is evidence, it has given this warning already.
            warnings[matches_nothing(written)] = None
    return replace(evidence, warnings=list(warnings))


def permission_to_resume(brief: Brief, given: str | Path | None, within: Sequence[Path] | None) -> Permission:
    """A server has it where its owner lets it read the folder anyway. Anyone else names the folder again."""
    noted = Path(brief.project.path) if brief.project else None
    if given is None:
        served = noted and any(noted.resolve().is_relative_to(each.resolve()) for each in within or ())
        return Permission(noted if served else None)
    if not noted:
        raise UsageError(
            f"Run {brief.id} began with no folder open. Leave ", REPO.named, " out, or start a new run."
        )
    if _folder(given, Path.cwd(), within) != noted:
        raise UsageError(
            f"Run {brief.id} began with {noted} open. Give ", REPO.named, " that folder, or leave it out."
        )
    return Permission(noted)


def _folder(given: str | Path, cwd: Path, within: Sequence[Path] | None) -> Path:
    folder, name = allowed(given, cwd, within), shown(str(given))
    if not os.path.isdir(folder):  # noqa: PTH112 - pathlib raises on an overlong name
        raise UsageError(f"{name} is not a folder. Give ", REPO.named, " the project's folder.")
    if ".git" in folder.parts:
        raise UsageError(f"{name} is git's own folder. Give ", REPO.named, " the one above it.")
    if storable(str(folder)) != str(folder):
        raise UsageError(f"The path of {name} is not valid text. Rename the folder.")
    return folder
