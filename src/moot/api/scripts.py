"""Whether a run's seats may run scripts. Only the owner's flag, keyword or config allows it."""

from dataclasses import replace

from moot.api.options import Options
from moot.api.project import Permission
from moot.protocols import protocol_named
from moot.protocols.floor import Sandbox
from moot.protocols.options import REPO, RUN
from moot.records.brief import Brief
from moot.records.errors import UsageError, about_field
from moot.settings import Settings


def with_scripts(
    brief: Brief, permission: Permission, options: Options, settings: Settings, *, for_workers: bool
) -> tuple[Brief, Permission]:
    """Blocks. The config's `run` holds wherever it can; the option is refused where it cannot."""
    asked, protocol = options.get(RUN.name), protocol_named(brief.kind)
    if asked and for_workers:
        raise UsageError("Workers run no scripts. Leave ", RUN.named, " out, or do not queue the run.")
    if asked and not (brief.project or protocol.is_idle(brief)):
        raise UsageError(
            RUN.named,
            " needs a project to run scripts in, and none is open. Give ",
            REPO.named,
            " its folder.",
        )
    if not (brief.project and _is_wanted(asked, settings)) or for_workers:
        return brief, permission
    from moot.workspace.sandbox import check_size

    _check_sandbox(asked, settings)
    with about_field(RUN.name):
        check_size(brief.project, permission.kept)
    return replace(brief, project=replace(brief.project, runs=True)), replace(permission, may_run=True)


def with_scripts_again(
    brief: Brief, permission: Permission, asked: bool | None, settings: Settings
) -> Permission:
    """Blocks. For a resume."""
    began_so = brief.began_with_scripts
    if asked and not began_so:
        raise UsageError(f"Run {brief.id} began without ", RUN.named, ". Leave it out, or start a new run.")
    if asked and not permission.folder:
        raise UsageError(RUN.named, " needs the project. Give ", REPO.named, " its folder again.")
    if not (began_so and permission.folder and _is_wanted(asked, settings)):
        return permission
    _check_sandbox(asked, settings)
    return replace(permission, may_run=True)


def sandbox_for(brief: Brief, permission: Permission, settings: Settings) -> Sandbox | None:
    if not (permission.may_run and (project := permission.project_of(brief)) and project.runs):
        return None
    from moot.workspace.sandbox import ProjectSandbox

    changed = [each.path for each in brief.evidence.receipts if each.changed and each.path]
    return ProjectSandbox(project, permission.kept, settings, changed)


def _is_wanted(asked: bool | None, settings: Settings) -> bool:
    return settings.config.run if asked is None else asked


def _check_sandbox(asked: bool | None, settings: Settings) -> None:
    from moot.workspace.sandbox import why_unusable

    if why := why_unusable(settings.env):
        source = RUN.named if asked else f"`run = true` in {settings.config_file}"
        raise UsageError(source, f" needs a sandbox, and moot runs nothing without one. {why}")
