"""Which folder a run's seats may look into. Only the process that drives a run can give that leave."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from moot.api.material import Sources
from moot.api.options import Options, diff_option
from moot.engine.ports import Workspace
from moot.evidence.git import Repository
from moot.evidence.items import shown
from moot.evidence.paths import allowed
from moot.protocols import protocol_named
from moot.protocols.options import EXCLUDE, NO_REPO, REPO, STAGED
from moot.records.brief import Brief
from moot.records.errors import UsageError, about_field
from moot.records.text import storable
from moot.settings import Settings
from moot.workspace import Copies, OpenProject, note_project


@dataclass(frozen=True)
class Permission:
    """It lives in this process alone."""

    folder: Path | None = None
    copies: Copies = field(default_factory=dict)

    def workspace_for(self, brief: Brief) -> Workspace | None:
        if brief.project and Path(brief.project.path) == self.folder:
            return OpenProject(brief.project, self.copies)
        return None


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
        project, copies = note_project(
            folder,
            cwd=cwd,
            names_from=names_from,
            staged=bool(options.get(STAGED.name)),
            under_review={
                each.path for each in brief.evidence.receipts if each.path and each.state != "withheld"
            },
            exclude=options.get(EXCLUDE.name) or (),
            began_ns=began_ns,
        )
    return replace(brief, project=replace(project, given=given is not None)), Permission(folder, copies)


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
