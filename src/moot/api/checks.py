"""The owner's `--check` commands: where they run, and whether this process may run them."""

# os.path answers for any path, where pathlib raises on an overlong name or a folder that is private.
# ruff: noqa: PTH113

import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path

from moot.api.drafts import DraftValues
from moot.api.options import Options
from moot.api.project import Permission, from_the_top, set_aside_in
from moot.evidence import mask_secrets
from moot.evidence.formats.recognition import is_document
from moot.evidence.git import repository_top
from moot.protocols.floor import Checker
from moot.protocols.options import CHECK, DRAFT, EXCLUDE, REPO
from moot.records.brief import Brief
from moot.records.errors import UsageError, about_field
from moot.records.resuming import check_flags
from moot.records.scripts import Checks
from moot.records.text import storable
from moot.settings import Settings
from moot.support.encoding import encode_like
from moot.support.processes import find_program

_BLIND = (
    "The check “{}” does not name $MOOT_DRAFT, and the draft stands in for no file of a project, so it "
    "may not see the draft. Name the file with --draft or -o, or use $MOOT_DRAFT."
)


def with_checks(
    brief: Brief,
    permission: Permission,
    options: Options,
    settings: Settings,
    *,
    for_workers: bool,
    earlier: Sequence[Brief],
) -> tuple[Brief, Permission]:
    """Blocks. `earlier` are the refinements that this one carries on, the latest first."""
    if not (commands := _commands(options.get(CHECK.name))):
        return brief, permission
    if for_workers:
        raise UsageError("Workers run no checks. Leave ", CHECK.named, " out, or do not queue the run.")
    from moot.workspace.sandbox import check_size_for

    _need_sandbox(settings)
    _refuse_masked(commands, earlier)
    for command in commands:
        _refuse_bad_syntax(command, settings)
    here, files = (
        Path.cwd().resolve(),
        _files_the_draft_replaces(brief, () if DRAFT.name in options else earlier),
    )
    folder = permission.folder or _folder_to_copy(files, here)
    place = next((file for file in files if folder and file.is_relative_to(folder)), None)
    checks = Checks(
        commands=list(map(_masked, commands)),
        masked=[_masked(each) for each in commands if _masked(each) != each],
        folder=str(folder) if folder else None,
        cwd=str(here if here.is_relative_to(folder) else folder) if folder else None,
        place=str(place) if place else None,
        exclude=set_aside_in(str(folder), earlier, permission.exclude or _globs(options, folder)),
    )
    with about_field(CHECK.name):
        check_size_for(checks)
    brief = replace(brief, checks=checks, warnings=[*brief.warnings, *blind_checks(checks)])
    return brief, replace(permission, checks=commands)


def blind_checks(checks: Checks) -> list[str]:
    """A warning for each that may pass without seeing the draft."""
    return [_BLIND.format(each) for each in checks.commands if not checks.place and "MOOT_DRAFT" not in each]


def with_checks_again(
    brief: Brief, permission: Permission, given: Sequence[str] | None, settings: Settings
) -> Permission:
    """Blocks. For a resume, which must be given the same commands, and may not be sent to another folder."""
    commands, checks = _commands(given), brief.checks
    if not checks:
        if commands:
            raise UsageError(
                f"Run {brief.id} began without ", CHECK.named, ". Leave it out, or follow the run with it."
            )
        return permission
    _refuse_masked(commands, [brief])
    if sorted(map(_masked, commands)) != sorted(checks.commands):
        raise UsageError(
            f"Run {brief.id} began with checks, and a stored run holds no permission to run them. The user "
            f"must give the same ones again: {check_flags(checks.commands)}"
        )
    folder, here = Path(checks.folder or Path.cwd()).resolve(), Path.cwd().resolve()
    is_at_hand = folder == permission.folder or any(
        inner.is_relative_to(outer) and not _is_too_wide(outer)
        for inner, outer in permutations([here, folder])
    )
    if checks.folder and not (is_at_hand and folder.is_dir()):
        raise UsageError(
            f"The checks of run {brief.id} run on a copy of {folder}. Resume it from that folder"
            + f", or give it with {REPO.named.flag}" * bool(brief.project)
            + "."
        )
    _need_sandbox(settings)
    return replace(permission, checks=sorted(commands, key=lambda each: checks.commands.index(_masked(each))))


def checker_for(
    brief: Brief, permission: Permission, values: DraftValues, settings: Settings
) -> Checker | None:
    if not (brief.checks and permission.checks):
        return None
    from moot.workspace.sandbox import CheckSandbox, DraftFile

    source = brief.draft_source
    original = _bytes_of(brief.checks.place or (source.path if source and source.name else None))
    file = DraftFile(
        name=brief.draft_name or "draft",
        content_of=partial(_as_a_file, values, original),
        hide=values.masked.hide if values.masked else str,
    )
    return CheckSandbox(brief.checks, permission.checks, file, settings)


def _as_a_file(values: DraftValues, original: bytes, draft: str) -> bytes:
    """As it would be written over its file: with its masked values, its encoding and its line ends."""
    with suppress(UsageError):
        draft = values.masked.restore(draft) if values.masked else draft
    return encode_like(draft, values.original or original)[0]


def _bytes_of(path: str | None) -> bytes:
    with suppress(OSError):
        return Path(path).read_bytes() if path and os.path.isfile(path) else b""
    return b""


def _commands(given: Sequence[str] | None) -> list[str]:
    if any(storable(each) != each for each in given or ()):
        raise UsageError(CHECK.named, " is not valid text. Put the command in a script, and name that.")
    return list(dict.fromkeys(given or ()))


def _refuse_masked(commands: Sequence[str], briefs: Sequence[Brief]) -> None:
    """A command that was copied from a report would run with a mark in place of its secret."""
    for command in commands:
        if any(brief.checks and command in brief.checks.masked for brief in briefs):
            raise UsageError(
                CHECK.named,
                f" “{command}” had a secret, which moot does not store. Put it back in place of [masked].",
            )


def _refuse_bad_syntax(command: str, settings: Settings) -> None:
    """It would fail on every draft, and the reviser would be paid to mend that. `bash -n` runs nothing."""
    if command.startswith("#!") or not (bash := find_program("bash", settings.env)):
        return
    read = subprocess.run([bash, "-n", "-O", "extglob"], input=command.encode(), capture_output=True, env={})
    if read.returncode:
        why = read.stderr.decode(errors="replace").partition("\n")[0].partition(": ")[2]
        raise UsageError(CHECK.named, _masked(f" “{command}” is not valid bash ({why}). Check its quotes."))


def _masked(command: str) -> str:
    return mask_secrets(command)[0]


def _files_the_draft_replaces(brief: Brief, earlier: Sequence[Brief]) -> list[Path]:
    """The candidates, the likeliest first. A converted document, such as a Word file, is never one."""
    if not (source := brief.draft_source) or not source.name:
        return []
    is_text = source.path and not is_document(b"", source.path)
    place = earlier[0].checks.place if earlier and earlier[0].checks else None
    files = [place, source.path if is_text else None, source.output]
    return [Path(each) for each in files if each]


def _folder_to_copy(files: Sequence[Path], here: Path) -> Path | None:
    """A file's repository; else the working folder, if that holds it; else its own folder."""
    folders = [
        *(repository_top(file.parent) for file in files),
        *(here for file in files if file.is_relative_to(here)),
        *(file.parent for file in files),
    ]
    usable = (each for each in folders if each and storable(str(each)) == str(each))
    return next((each for each in usable if not _is_too_wide(each)), None)


def _is_too_wide(folder: Path) -> bool:
    """The home and the folder for temporary files hold much that is no part of any project."""
    wide = (os.path.expanduser("~"), tempfile.gettempdir(), "/tmp")  # noqa: PTH111
    return any(Path(each).resolve().is_relative_to(folder.resolve()) for each in wide)


def _globs(options: Options, folder: Path | None) -> list[str]:
    return [from_the_top(glob, [folder]) for glob in options.get(EXCLUDE.name) or ()] if folder else []


def _need_sandbox(settings: Settings) -> None:
    from moot.workspace.sandbox import why_unusable

    if why := why_unusable(settings.env):
        raise UsageError(CHECK.named, f" needs a sandbox, and moot runs nothing without one. {why}")
