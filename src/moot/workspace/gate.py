"""The one gate between seats and a project: only masked text that could have been sent as evidence."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from moot.evidence.exclusions import Exclusions
from moot.evidence.filters import is_pointer
from moot.evidence.items import MAX_CHARS, shown
from moot.evidence.packing import with_secrets_masked
from moot.evidence.reading import from_content
from moot.evidence.secrets import is_secret_file, mask_secrets
from moot.records.dismissals import DISMISSALS_FILE
from moot.records.lookups import Excerpt, Project
from moot.records.text import storable
from moot.workspace.files import Files, Refusal

FILES_KEPT = 64


class Gate:
    """It deals in the names that seats see, which have the project's prefix."""

    def __init__(self, project: Project, files: Files) -> None:
        self._project, self._files = project, files
        self.read = lru_cache(FILES_KEPT)(self._read)

    @cached_property
    def names(self) -> dict[str, str]:
        """For each file that may be reached, its own name. Put those that are shown through `showable`."""
        return {self._shown(name): name for name in self.let_through(sorted(self._files.names()))}

    def let_through(self, names: Iterable[str]) -> Iterator[str]:
        """Those of the project's own names that are neither secret nor set aside."""
        root, secret = self._files.root.as_posix(), {*self._files.encrypted(), *self._project.withheld}
        exclusions = Exclusions(self._project.exclude, Path(self._project.cwd))
        for name in names:
            is_secret = not secret.isdisjoint({name, _plain(name)}) or is_secret_file(f"{root}/{name}")
            if not (is_secret or name == DISMISSALS_FILE or _is_excluded(name, self._project, exclusions)):
                yield name

    def _shown(self, name: str) -> str:
        return self._project.prefix + _plain(name)

    @staticmethod
    def showable(names: Iterable[str]) -> Iterator[str]:
        """A name can itself hold a secret."""
        return (name for name in names if not mask_secrets(name)[1])

    def holding(self, text: str, *, any_case: bool) -> tuple[list[str], int]:
        """The files whose unmasked bytes hold the text, and how many could not be searched.

        That a file is among them must never be told: only what `read` gives may be matched and shown.
        """
        found, unsearched = self._files.holding(text.encode(), any_case=any_case)
        return sorted(called for called in map(self._shown, found) if called in self.names), unsearched

    def _read(self, called: str) -> Excerpt:
        """All of a file. Raises Refusal."""
        name = self.names[called]
        version = self._files.version(name)
        item = from_content(called, version.content, named=False, to_review=True)
        if item.withheld:
            raise Refusal(mask_secrets(f"It cannot be shown: {item.withheld.reason}.")[0])
        if is_pointer(item.text):
            raise Refusal("It cannot be shown: it is kept in Git LFS.")
        if len(item.text) > MAX_CHARS:
            raise Refusal(f"It cannot be shown: it has over {MAX_CHARS:,} characters.")
        item, path = with_secrets_masked(item), str(self._files.root / name)
        return Excerpt(
            name=called,
            lines=list(enumerate(item.text.removesuffix("\n").split("\n"), 1)) if item.text else [],
            places=list(item.places),
            path=path if storable(path) == path else None,
            sha256=version.sha256,
            origin=version.origin,
            masked=item.masked,
        )


def matches_a_file(glob: str, project: Project, names: Iterable[str]) -> bool:
    alone = Exclusions([glob.removeprefix("!")], Path(project.cwd))
    return any(_is_excluded(name, project, alone) for name in names)


def _is_excluded(name: str, project: Project, exclusions: Exclusions) -> bool:
    """A glob may start at the project, at the working folder, or where the evidence's names do."""
    if not exclusions:
        return False
    from_here = shown(os.path.relpath(f"{project.path}/{name}", project.cwd).replace(os.sep, "/"))
    return any(exclusions.covers(start + _plain(name), from_here) for start in {project.prefix, ""})


def _plain(name: str) -> str:
    """As `shown`, but quick enough for every name of a large project."""
    return name if name.isascii() and name.isprintable() else shown(name)
