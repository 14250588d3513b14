"""A review's open objections, with what GitHub and GitLab need of each: a level, a file and an identity."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Literal

from moot.evidence.git import repository_top
from moot.records.evidence import Evidence
from moot.records.objections import Objection
from moot.records.result import VERDICTS, Result
from moot.records.severity import SEVERITIES, Severity, at_least
from moot.report.coverage import grounds_of
from moot.report.dossier import Dossier
from moot.report.layout import excerpt_of
from moot.report.objections import in_full, place_of
from moot.report.places import Spot, spots_of
from moot.report.text import one_line

Level = Literal["error", "warning", "note"]
LEVELS: dict[Severity, Level] = {"high": "error", "medium": "warning", "low": "note"}
NO_ONE_FILE = "It is about no one file."
"""For a format that must list such a finding under a file all the same."""


@dataclass(frozen=True)
class Finding:
    objection: Objection
    level: Level
    """An error is what fails the review."""
    spots: list[Spot]
    """Every place where it may be, with paths from the repository's top. Empty if it names no file."""
    path: str
    """The file to list it under: that of its first spot, else the first under review."""
    line: int | None
    """None unless it is certain."""
    fingerprint: str
    """Distinct within the run, and the same in a later one for as long as the quoted words are."""
    is_removed: bool
    """Whether it quotes only code that the change takes out, so that its line now holds something else."""

    def message(self, separator: str) -> str:
        """Its whole text, with its place where no line marks that."""
        parts = [in_full(self.objection, separator)]
        if self.is_removed:
            parts.append(
                f"It is about code that this change removes: {one_line(self.objection.quote or '', 200)}"
            )
        if not self.line and (place := place_of(self.objection)):
            parts.append(f"At {place}.")
        return separator.join(parts)


def findings_of(dossier: Dossier) -> list[Finding]:
    """The open objections that count, gravest first. Of equals, one that is proved comes first."""
    files, objections = _Files(dossier.brief.evidence, dossier.result), dossier.result.objections
    spots = {each.id: files.spots_of(each) for each in objections}
    fingerprints = _fingerprints(objections, spots)
    counting = (each for each in objections if each.blocks)
    findings = []
    for each in sorted(counting, key=lambda each: (SEVERITIES.index(each.severity), not each.is_proved)):
        first = next(iter(spots[each.id]), None)
        # A result from 0.1.0 keeps the level of its severity.
        fails = each.basis and at_least(each.severity, dossier.brief.fail_on)
        findings.append(
            Finding(
                objection=files.placed(each),
                level="error" if fails else LEVELS[each.severity],
                spots=spots[each.id],
                path=first.path if first else files.first,
                line=first.line if first and each.location else None,
                fingerprint=fingerprints[each.id],
                is_removed={row.kind for row in excerpt_of(each, dossier)} == {"removed"},
            )
        )
    return findings


def others_of(dossier: Dossier) -> list[Objection]:
    """Those that are no findings, with their places from the repository's top as well."""
    files = _Files(dossier.brief.evidence, dossier.result)
    return [files.placed(each) for each in dossier.result.objections if not each.blocks]


def first_file(dossier: Dossier) -> str:
    """Where to list what is about the whole review, in a format that needs a file for everything."""
    return _Files(dossier.brief.evidence, dossier.result).first


def no_verdict(result: Result) -> str:
    """Why the findings may not be all. Empty if the review has its verdict."""
    if result.status in VERDICTS:
        return ""
    errors = [f"{name}: {each.error.message}" for name, each in result.providers.items() if each.error]
    state = "failed" if result.status == "failed" else f"is {result.status}"
    opening = f"The review {state}, so this is no verdict and findings may be missing."
    return " ".join(filter(None, [opening, result.stop_reason, grounds_of(result), *errors]))


def quoted_words(objection: Objection) -> str:
    """They name a finding better than the model's wording, which differs in every run."""
    return " ".join((objection.quote or objection.text).split())


def _fingerprints(objections: list[Objection], spots: dict[str, list[Spot]]) -> dict[str, str]:
    """Those on the same words are numbered by id. A fixed or dismissed one keeps its number, so that it
    does not pass to the next."""
    seen, fingerprints = Counter[str](), {}
    numbered = (each for each in objections if each.blocks or each.state in ("accepted", "dismissed"))
    for each in sorted(numbered, key=lambda each: (len(each.id), each.id)):
        path = spots[each.id][0].path if spots[each.id] else ""
        digest = sha256(f"{path}\0{quoted_words(each)}".encode(errors="replace")).hexdigest()[:16]
        seen[digest] += 1
        fingerprints[each.id] = f"{digest}:{seen[digest]}"
    return fingerprints


class _Files:
    """Turns the names that the seats saw into paths from the top of the repository."""

    def __init__(self, evidence: Evidence, result: Result) -> None:
        self._documents = evidence.documents
        self._kinds = {each.name: each.kind for each in evidence.documents}
        self._read_at = {each.name: each.path for each in [*result.evidence, *evidence.receipts]}
        names = [*(each.name for each in evidence.subject), *self._read_at]
        self.first = next(filter(None, map(self._path_of, names)), ".")

    def spots_of(self, objection: Objection) -> list[Spot]:
        spots = spots_of(objection, self._documents)
        if not spots and objection.against and objection.against in self._kinds:
            spots = [Spot("", objection.against, None)]
        paths = ((spot, path) for spot in spots if (path := self._path_of(spot.path)))
        return [Spot(spot.label.replace(spot.path, path, 1), path, spot.line) for spot, path in paths]

    def placed(self, objection: Objection) -> Objection:
        labels = [spot.label for spot in self.spots_of(objection) if spot.label]
        if not labels:
            return objection
        return (
            replace(objection, location=labels[0])
            if objection.location
            else replace(objection, places=labels)
        )

    def _path_of(self, name: str) -> str | None:
        """None for a note. A second file of one name, called "a.py (2)", is found by where it was read."""
        kind, read_at = self._kinds.get(name, "file"), self._read_at.get(name)
        if kind not in ("file", "diff"):
            return None
        numbered = re.fullmatch(r"(.+) \(\d+\)", name)
        is_second = numbered is not None and numbered[1] in self._read_at
        if kind == "diff" and not is_second:
            return name
        if read_at and (path := _from_the_top(Path(read_at), name)):
            return path
        return (read_at and read_at.replace("\\", "/")) if is_second else name


def _from_the_top(path: Path, name: str) -> str | None:
    """The top is sought from the folder that the review ran in, so that a submodule's is not taken for it."""
    parts = PurePosixPath(name).parts
    ran_in = path.parents[len(parts) - 1] if path.parts[1:][-len(parts) :] == parts else path.parent
    top = repository_top(ran_in) or repository_top(path.parent)
    return path.relative_to(top).as_posix() if top else None
