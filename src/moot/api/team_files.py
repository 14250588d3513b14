"""What a team keeps in its repository for a review: house rules, and the findings that it has dismissed."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from moot.api.material import Sources
from moot.api.options import Options, diff_option
from moot.api.project import from_the_top
from moot.evidence.dismissals.holding import dismissals_in
from moot.evidence.exclusions import Exclusions, matches_nothing
from moot.evidence.files import STDIN
from moot.evidence.git import Repository, open_repository, repository_top
from moot.evidence.house_rules import Found, as_evidence, rules_in
from moot.evidence.items import shown
from moot.protocols import protocol_named
from moot.protocols.options import BASE, BASE_DISMISSALS, EXCLUDE, NO_REPO, STAGED
from moot.records.brief import Brief
from moot.records.evidence import Evidence
from moot.settings import Settings


def with_team_files(brief: Brief, options: Options, sources: Sources, settings: Settings) -> Brief:
    """Blocks. Where the repository is closed to the seats, they get no rules; dismissals count anyway."""
    if BASE_DISMISSALS not in protocol_named(brief.kind).options:
        return brief
    cwd, evidence = (sources.cwd or Path.cwd()).resolve(), brief.evidence
    rules: Found = []
    dismissals, warnings = [], list(evidence.warnings)
    for repository, reviewed, base in _repositories(evidence, options, cwd, sources.within):
        if not (options.get(NO_REPO.name) or settings.config.no_repo):
            found, used = _rules(repository, reviewed, base, cwd, options)
            rules += found
            warnings = [each for each in warnings if each not in map(matches_nothing, used)]
        holding, about_them = dismissals_in(
            repository,
            reviewed,
            [each for each in evidence.subject if each.name in reviewed or each.name == STDIN],
            base=base,
            staged=bool(options.get(STAGED.name)),
            base_only=bool(options.get(BASE_DISMISSALS.name)),
        )
        dismissals += holding
        warnings += about_them
    added = as_evidence(rules, brief.secrets_allowed)
    evidence = Evidence(
        documents=[*evidence.documents, *added.documents],
        receipts=[*evidence.receipts, *added.receipts],
        warnings=list(dict.fromkeys([*warnings, *added.warnings])),
    )
    return replace(brief, evidence=evidence, dismissals=dismissals)


def _rules(
    repository: Repository, reviewed: dict[str, str], base: str | None, cwd: Path, options: Options
) -> tuple[Found, list[str]]:
    """With the --exclude globs that match any of them. As for a diff, a glob starts here or at the top."""
    if not (reviewed and (commit := repository.commit(base or "HEAD"))):
        return [], []
    top = repository.top
    globs = {glob: from_the_top(glob, [top]) for glob in options.get(EXCLUDE.name) or ()}
    exclusions = Exclusions(list(globs.values()), cwd)

    def is_excluded(path: str) -> bool:
        return exclusions.covers(shown(path), shown(_relative(top / path, cwd)))

    found = rules_in(
        repository, commit, reviewed, is_excluded, allow_secrets=bool(options.get("allow_secrets"))
    )
    return found, [
        written for written, glob in globs.items() if matches_nothing(glob) not in exclusions.warnings()
    ]


def _relative(path: str | Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _repositories(
    evidence: Evidence, options: Options, cwd: Path, within: Sequence[Path] | None
) -> Iterator[tuple[Repository, dict[str, str], str | None]]:
    """Each that holds some of the subject, with the path from its top for each name, and its base."""
    of_diff = Repository(cwd, from_hook=True) if diff_option(options) else None
    receipts = {each.name: each for each in evidence.receipts}
    by_top: dict[Path, dict[str, str]] = {of_diff.top: {}} if of_diff else {}
    for document in evidence.subject:
        path = receipts[document.name].path if document.name in receipts else None
        if of_diff and document.kind == "diff":
            by_top[of_diff.top][document.name] = document.name
        elif path and (top := repository_top(Path(path).parent)):
            by_top.setdefault(top, {})[document.name] = _relative(path, top)
        elif document.name == STDIN and (top := repository_top(cwd)):
            by_top.setdefault(top, {})  # It may be a diff of this repository.
    for top, reviewed in by_top.items():
        if of_diff and top == of_diff.top:
            yield of_diff, reviewed, options.get(BASE.name)
            continue
        may_read = within is None or any(top.is_relative_to(each.resolve()) for each in within)
        if may_read and (repository := open_repository(top)):
            yield repository, reviewed, None
