"""The house rules of the files under review, as the base has them."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from moot.evidence.attributes import attributes_in
from moot.evidence.changes import LINK
from moot.evidence.git import Repository, fields
from moot.evidence.items import EXCLUDED, SECRET, Item, Omission, missing, shown
from moot.evidence.packing import pack
from moot.evidence.reading import Content, from_content
from moot.evidence.secrets import is_secret_file
from moot.records.evidence import RULE_FILES, Evidence, RuleScope

MAX_FILE_BYTES = 64_000
MAX_TOTAL_BYTES = 500_000
MAX_LINKS = 8

_TOO_LARGE = missing(f"over the limit of {MAX_FILE_BYTES:,} bytes", "Shorten it on the base", for_size=True)
_TOO_MANY = missing(
    f"past the limit of {MAX_TOTAL_BYTES:,} bytes of rules in all", "Review fewer folders", for_size=True
)
_NOWHERE = Omission("a link to no file of the base")

Found = list[tuple[Item, RuleScope]]


def rules_in(
    repository: Repository,
    commit: str,
    reviewed: Mapping[str, str],
    is_excluded: Callable[[str], bool],
    *,
    allow_secrets: bool,
) -> Found:
    """The top's come first. `reviewed` gives the path from the top for each name under review."""
    under: dict[str, list[str]] = {}
    for name, path in reviewed.items():
        for above in PurePosixPath(path).parents:
            under.setdefault(f"{above}/" if above.name else "", []).append(name)
    folders = sorted(under, key=lambda folder: (folder.count("/"), folder))
    paths = _sizes(repository, commit, [folder + name for folder in folders for name in RULE_FILES])
    targets = _followed(repository, commit, list(paths))
    by_text: dict[str, tuple[Item, RuleScope]] = {}
    # A file comes before the links to it, so that rules which are sent once go by its name.
    ordered = sorted(paths, key=lambda path: (path.count("/"), targets[path] != path))
    for path, item in _items(repository, commit, ordered, targets, is_excluded, allow_secrets):
        folder = path.removesuffix(posixpath.basename(path))
        nothing_yet = RuleScope(path=shown(targets[path] or path), folders=[], files=[])
        item, scope = by_text.get(item.text or path, (item, nothing_yet))
        files = list(dict.fromkeys([*scope.files, *under[folder]]))
        scope = replace(scope, folders=list(dict.fromkeys([*scope.folders, shown(folder)])), files=files)
        by_text[item.text or path] = item, scope
    return [(item, scope) for item, scope in by_text.values() if item.withheld or item.text.strip()]


def as_evidence(found: Found, allow_secrets: bool) -> Evidence:
    evidence = pack([item for item, _ in found], allow_secrets)
    scopes = {receipt.name: scope for receipt, (_, scope) in zip(evidence.receipts, found, strict=True)}
    return replace(
        evidence, documents=[replace(each, rules=scopes[each.name]) for each in evidence.documents]
    )


def _items(
    repository: Repository,
    commit: str,
    paths: Sequence[str],
    targets: Mapping[str, str | None],
    is_excluded: Callable[[str], bool],
    allow_secrets: bool,
) -> Iterator[tuple[str, Item]]:
    sizes = _sizes(repository, commit, [each for each in targets.values() if each])
    attributes = attributes_in(repository, list(sizes), commit) if sizes else {}
    read: dict[str, Item] = {}
    room = MAX_TOTAL_BYTES
    for path in paths:
        item, target = Item(f"{shown(path)} (house rules)"), targets[path] or ""
        if any(is_excluded(each) for each in (path, target) if each):
            item = item.without(EXCLUDED)
        elif target not in sizes:
            item = item.without(_NOWHERE)
        elif not allow_secrets and (is_secret_file(target) or attributes[target].encrypted):
            item = item.without(SECRET)
        elif target in read:
            item = replace(read[target], name=item.name)
        elif sizes[target] > min(room, MAX_FILE_BYTES):
            item = item.without(_TOO_LARGE if sizes[target] > MAX_FILE_BYTES else _TOO_MANY)
        else:
            room -= sizes[target]
            (data,) = repository.contents({f"{commit}:{target}": sizes[target]}).values()
            item = read[target] = from_content(item.name, Content(data), named=False, to_review=True)
        yield path, replace(item, role="reference", sha256=None)


def _sizes(repository: Repository, commit: str, paths: Sequence[str]) -> dict[str, int]:
    """Of those that the commit has."""
    sizes = repository.sizes(f"{commit}:{path}" for path in paths)
    return {blob.partition(":")[2]: size for blob, size in sizes.items()}


def _followed(repository: Repository, commit: str, paths: list[str]) -> dict[str, str | None]:
    """Where each leads within the commit. None for a link that leaves it, or goes round in a circle."""
    targets: dict[str, str | None] = {path: path for path in paths}
    for _ in range(MAX_LINKS):
        if not (links := _links(repository, commit, {each for each in targets.values() if each})):
            return targets
        targets = {path: links.get(target or "", target) for path, target in targets.items()}
    return {path: None if target in links else target for path, target in targets.items()}


def _links(repository: Repository, commit: str, paths: set[str]) -> dict[str, str | None]:
    listing = repository.git("--literal-pathspecs", "ls-tree", "-z", commit, "--", *paths) if paths else b""
    links: dict[str, str | None] = {}
    for about, _, path in (entry.partition("\t") for entry in fields(listing)):
        if about.startswith(LINK):
            written = repository.ask("cat-file", "blob", about.split()[2])
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
            links[path] = None if target.split("/")[0] in ("", ".", "..") else target
    return links
