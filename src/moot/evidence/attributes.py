"""What `.gitattributes` says of a file, and which version of it is believed about what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from moot.evidence import git
from moot.evidence.paths import name_below
from moot.evidence.scratch import MAX_RULES_BYTES, ScratchRepository, read_rules
from moot.records.errors import OptionName, UsageError

_GENERATED = ("linguist-generated", "gitlab-generated")
# git-crypt and its named keys, transcrypt, git-agecrypt, sops, strongbox, git-secret, ansible-vault, gpg.
_ENCRYPTING = r"(?i)crypt|sops|strongbox|secret|vault|gpg|openssl|\bage\b"


@dataclass(frozen=True)
class Attributes:
    encrypted: bool = False
    """By any version of the rules, so that dropping the rule does not give the file away."""
    generated: bool | None = None
    """By the base alone, so that a change cannot declare itself generated. None where it does not say."""
    filter: str | None = None
    """The clean/smudge filter that git would run on the file now."""
    ident: bool = False


def attributes_in(
    repository: git.Repository, names: Sequence[str], base: str, earlier: Iterable[str] = ()
) -> dict[str, Attributes]:
    """Of files named from the top. `base` and `earlier` are commit ids; `base` is empty before the first."""
    files = _rules_files(names)
    revisions = list(dict.fromkeys(filter(None, [":0", base, repository.head, *earlier])))
    blobs = repository.read((f"{each}:{file}" for each in revisions for file in files), MAX_RULES_BYTES)
    stored = {
        revision: {file: blobs[key] for file in files if (key := f"{revision}:{file}") in blobs}
        for revision in revisions
    }
    local = read_rules(repository.own_file("info/attributes"))
    answers: dict[frozenset[tuple[str, bytes]], dict[str, dict[str, str]]] = {}

    def under(rules: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
        if (key := frozenset(rules.items())) not in answers:
            answers[key] = _matched(repository, names, rules, local)
        return answers[key]

    now, in_base = under(stored[":0"] | _on_disk(repository.top, files)), under(stored.get(base, {}))
    versions = [now, *map(under, stored.values())]
    return {
        name: Attributes(
            encrypted=any(_encrypts(version.get(name, {})) for version in versions),
            generated=_generated(in_base.get(name, {})),
            filter=_running_filter(now.get(name, {}), repository),
            ident=now.get(name, {}).get("ident") == "set",
        )
        for name in names
    }


def attributes_of(paths: Iterable[Path], base: str | None, *, of_secrets: bool) -> dict[Path, Attributes]:
    """Of files anywhere, each by its own repository. Where that has no commit `base`, HEAD is the base.

    `of_secrets` is whether it matters which are encrypted.
    """
    tops: dict[Path, Path] = {}
    grouped: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if (folder := path.parent) not in tops:
            tops[folder] = git.repository_top(folder) or Path(path.anchor)
        grouped[tops[folder]][name_below(tops[folder], path)] = path
    found: dict[Path, Attributes] = {}
    for top, named in grouped.items():
        repository = git.open_repository(git.repository_top(top))
        if repository:
            by_name = attributes_in(repository, [*named], repository.commit(base or "") or repository.head)
        else:
            by_name = _without_history(top, [*named]) if of_secrets else {}
        found |= {path: by_name.get(name, Attributes()) for name, path in named.items()}
    return found


def _without_history(top: Path, names: Sequence[str]) -> dict[str, Attributes]:
    """With no base, nothing is declared generated, and only encryption is left to ask about."""
    rules = _on_disk(top, _rules_files(names))
    filters = (found for data in rules.values() for found in re.findall(rb"\sfilter=(\S+)", data))
    matched = {}
    if any(_encrypts({"filter": each.decode(errors="replace")}) for each in filters):
        if not git.find_git():
            raise UsageError(
                f"{top / next(iter(rules))} may mark files as encrypted, and it takes git to tell which. "
                "Install git, or give ",
                OptionName("allow_secrets"),
                ".",
            )
        matched = _matched(None, names, rules, b"")
    return {name: Attributes(encrypted=_encrypts(matched.get(name, {}))) for name in names}


def _rules_files(names: Iterable[str]) -> list[str]:
    folders = {name.rpartition("/")[0] for name in names}
    return sorted(
        {str(above / ".gitattributes") for each in folders for above in PurePosixPath(each, "_").parents}
    )


def _on_disk(top: Path, files: Iterable[str]) -> dict[str, bytes]:
    return {file: data for file in files if (data := read_rules(top / file))}


def _matched(
    repository: git.Repository | None, names: Sequence[str], rules: Mapping[str, bytes], local: bytes
) -> dict[str, dict[str, str]]:
    with ScratchRepository(repository) as scratch:
        scratch.add_local_rules("info/attributes", local)
        for file, data in rules.items():
            scratch.add_rules(file, data)
        return scratch.attributes(names)


def _encrypts(attributes: Mapping[str, str]) -> bool:
    return bool(re.search(_ENCRYPTING, attributes.get("filter", "")))


def _generated(attributes: Mapping[str, str]) -> bool | None:
    return next((attributes[name] in ("set", "true") for name in _GENERATED if name in attributes), None)


def _running_filter(attributes: Mapping[str, str], repository: git.Repository) -> str | None:
    """git passes over a filter that the configuration does not define."""
    name = attributes.get("filter")
    defined = any(repository.config.get(f"filter.{name}.{key}") for key in ("clean", "smudge", "process"))
    return name if defined else None
