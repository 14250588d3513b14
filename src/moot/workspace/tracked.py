"""The files that git tracks: a commit's, and the differences from it that were noted as the run began."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from moot.evidence import git
from moot.evidence.attributes import attributes_in
from moot.evidence.binaries import HEAD_BYTES
from moot.evidence.changes import FILE, LINK, PROGRAM, SUBMODULE
from moot.evidence.filters import without_ident
from moot.evidence.items import MAX_FILE_BYTES
from moot.evidence.paths import is_behind_link
from moot.evidence.reading import Content, read_content
from moot.evidence.versions import same_text
from moot.records.lookups import Difference, Project
from moot.workspace.files import CopiedFile, Kept, Kind, Refusal, Version, changed_since, holds
from moot.workspace.folder import edited_since

MOST_FROM_STORE = 1000
"""With more files than this to fetch from git's store, it is quicker to have git search the commit."""
FILES_A_BATCH = 2000

_KINDS: dict[str, Kind] = {PROGRAM: "program", LINK: "link"}
_GREP = ("-c", "submodule.recurse=false", "grep", "--no-color", "--no-textconv", "-z", "-l", "-a", "-F")


class TrackedFiles:
    def __init__(self, project: Project, kept: Kept) -> None:
        self.root, self._project, self._copies = Path(project.path), project, kept.copies
        self._commit = project.commit or ""

    @cached_property
    def _repository(self) -> git.Repository:
        repository = git.Repository(self.root, from_hook=True)
        repository.stay_offline()
        return repository

    @cached_property
    def _above(self) -> str:
        """What a name from the top of the repository has before one from the root."""
        return "".join(f"{part}/" for part in self.root.relative_to(self._repository.top).parts)

    def _below(self, names: Iterable[str]) -> set[str]:
        return {name.removeprefix(self._above) for name in names if name.startswith(self._above)}

    def _git(self, *arguments: str, fine: tuple[int, ...] = (0,)) -> list[str]:
        done = self._repository.run("--literal-pathspecs", *arguments, "--", self._above or ".")
        return git.fields(git.output(done, fine))

    @cached_property
    def _differences(self) -> dict[str, Difference]:
        noted = self._project.differences
        return {name: noted[self._above + name] for name in self._below(noted)}

    @cached_property
    def _entries(self) -> dict[str, tuple[str, str | None]]:
        """Each file's mode and blob. The blob is None where git has not got the text."""
        listed = (entry.partition("\t") for entry in self._git("ls-tree", "-r", "-z", self._commit))
        entries: dict[str, tuple[str, str | None]] = {
            name.removeprefix(self._above): (about[:6], about.rpartition(" ")[2]) for about, _, name in listed
        }
        for name, difference in self._differences.items():
            mode = LINK if difference.link else PROGRAM if difference.executable else FILE
            entries[name] = mode, difference.blob
            if difference == Difference():
                del entries[name]
        return entries

    @cached_property
    def _blobs(self) -> dict[str, str | None]:
        return {name: blob for name, (mode, blob) in self._entries.items() if mode not in (LINK, SUBMODULE)}

    def names(self) -> Collection[str]:
        return self._blobs

    def encrypted(self, earlier: Iterable[str] = ()) -> Collection[str]:
        names = [self._above + name for name in self._blobs]
        attributes = attributes_in(self._repository, names, self._commit, earlier)
        return self._below(name for name in names if attributes[name].encrypted)

    def version(self, name: str) -> Version:
        if not (blob := self._blobs[name]):
            digest = self._differences[name].sha256
            content = self._copies.get(digest or "") or self._working(name)
            if not content or content.digest != digest:
                raise changed_since() if digest else Refusal("It could not be read when the run began.")
            return Version(content, digest)
        if not (sizes := self._repository.sizes([blob])):
            raise Refusal("git does not have its text here.")
        if sizes[blob] > MAX_FILE_BYTES:
            return Version(Content(self._repository.first_bytes(blob, HEAD_BYTES), whole=False), None)
        content, working = Content(self._repository.contents(sizes)[blob]), self._working(name)
        # A filter or an encoding can make the working file another form of the same text.
        if working and (same_text(content, working) or self._is_untouched(name)):
            return Version(content, working.digest)
        return Version(content, content.digest, "index" if self._project.staged or not working else "file")

    def _is_untouched(self, name: str) -> bool:
        with suppress(OSError):
            return not (self._project.staged or edited_since(self.root / name, self._project.began_ns))
        return False

    def _working(self, name: str) -> Content | None:
        path = self.root / name
        with suppress(OSError):
            return None if is_behind_link(path) else read_content(path)
        return None

    def holding(self, text: bytes, *, any_case: bool) -> tuple[Iterable[str], int]:
        """git searches a working tree three times as fast as a commit, so it does where the two are alike."""
        grep = (*_GREP, *["-i"] * any_case, "-e", os.fsdecode(text))
        found = self._below(self._git(*grep, fine=(0, 1)))
        unlike = self._below(
            self._git("diff-index", "-z", "--name-only", "--ignore-submodules", self._commit)
        )
        unlike = (unlike | self._not_checked_out) - self._differences.keys()
        if len(unlike) > MOST_FROM_STORE:
            in_commit = self._git(*grep, self._commit, fine=(0, 1))
            found, unlike = self._below(name.partition(":")[2] for name in in_commit), set()
        by_hand = {name: self._blobs[name] for name in (*unlike, *self._differences) if name in self._blobs}
        stored = self._repository.read(filter(None, by_hand.values()), MAX_FILE_BYTES)
        found, unsearched = (found - by_hand.keys()) & self._blobs.keys(), 0
        for name, blob in by_hand.items():
            try:
                if holds(stored[blob] if blob else self.version(name).content.data, text, any_case=any_case):
                    found.add(name)
            except (KeyError, Refusal):
                unsearched += 1
        return found, unsearched

    def links_and_submodules(self) -> Collection[str]:
        return [name for name, (mode, _) in self._entries.items() if mode in (LINK, SUBMODULE)]

    def uncopyable(self, names: Iterable[str]) -> Collection[str]:
        noted = {name: self._differences[name].sha256 for name in names if name in self._differences}
        edited = [name for name, digest in noted.items() if digest]
        attributes = attributes_in(self._repository, [self._above + name for name in edited], self._commit)
        return {name for name, digest in noted.items() if digest == ""} | {
            name for name in edited if attributes[self._above + name].filter or self._as_stored(name) is None
        }

    def _as_stored(self, name: str) -> bytes | None:
        """An edited file as git would store it, or None if git would give it another encoding.

        All other files come from git's store, and a script must not be able to tell the two kinds apart.
        """
        data, path = self.version(name).content.data, self._above + name
        if not any(sign in data for sign in (b"\r\n", b"$Id:", b"\0")):
            return data
        # git leaves alone the line ends of a file that was committed with CRLF.
        committed = self._repository.read([f"{self._commit}:{path}"], MAX_FILE_BYTES)
        if any(b"\r\n" in each for each in committed.values()):
            return data
        blob = self._repository.run("hash-object", "--stdin", f"--path={path}", feed=data).stdout
        plain = without_ident(Content(data)).data
        forms = dict.fromkeys([data, data.replace(b"\r\n", b"\n"), plain, plain.replace(b"\r\n", b"\n")])
        return next(
            (form for form in forms if self._repository.git("hash-object", "--stdin", feed=form) == blob),
            None,
        )

    def size(self, names: Iterable[str]) -> int:
        blobs = [blob for name in names if (blob := self._entries[name][1])]
        sizes = self._repository.sizes(blobs)
        return sum(sizes.get(blob, 0) for blob in blobs) + sum(
            len(each.data) for each in self._copies.values()
        )

    def members(self, names: Iterable[str]) -> Iterator[CopiedFile]:
        """A blob that a partial clone lacks is left out."""
        waiting = iter(names)
        while entries := {name: self._entries[name] for name in islice(waiting, FILES_A_BATCH)}:
            blobs = filter(None, (blob for _, blob in entries.values()))
            stored = self._repository.contents(self._repository.sizes(blobs))
            for name, (mode, blob) in entries.items():
                kind = _KINDS.get(mode, "file")
                if mode == SUBMODULE:
                    yield CopiedFile(name, "folder", b"")
                elif blob in stored:
                    yield CopiedFile(name, kind, stored[blob])
                elif not blob:
                    link = self._differences[name].link
                    yield CopiedFile(name, kind, os.fsencode(link) if link else self._as_stored(name) or b"")

    @cached_property
    def _not_checked_out(self) -> set[str]:
        """Or that git has been told to take as unchanged."""
        return self._below(entry[2:] for entry in self._git("ls-files", "-z", "-v") if entry[0] != "H")
