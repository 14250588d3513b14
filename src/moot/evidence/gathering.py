"""From what the user named to the evidence that the seats see."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from moot.evidence.attributes import attributes_of
from moot.evidence.diffs import diff_items
from moot.evidence.exclusions import Exclusions
from moot.evidence.files import STDIN, file_items, is_secret, read_named, read_stdin, upload_item
from moot.evidence.formats import Extracted, extract
from moot.evidence.items import MAX_CHARS, MAX_CHARS_IN_PARTS, SECRET, Item, Omission, shown, too_large
from moot.evidence.packing import pack
from moot.evidence.paths import allowed, outside
from moot.evidence.reading import as_missing_if_binary
from moot.evidence.request import Request
from moot.records.dismissals import DISMISSALS_FILE
from moot.records.errors import UsageError, about_field
from moot.records.evidence import Evidence

_READ_BY_MOOT = Omission("the list of dismissed findings, which moot reads itself")


def gather(
    *,
    files: Sequence[str | Path] = (),
    diff: bool = False,
    base: str | None = None,
    staged: bool = False,
    exclude: Sequence[str] = (),
    reference: Sequence[str | Path] = (),
    to_review: bool = False,
    uploads: Sequence[tuple[str, bytes]] = (),
    allow_secrets: bool = False,
    within: Sequence[Path] | None = None,
    cwd: Path | None = None,
) -> Evidence:
    """Blocks while it reads.

    `base` and `staged` each imply `diff`; `staged` compares with the index rather than the working tree.
    `exclude` holds globs as in a .gitignore. `reference` holds files and folders to consult, not to judge.
    `to_review` keeps HTML as source, and sets a named image aside where otherwise it is missing. It
    has the higher limit of size, since a review goes in parts.
    `within`, when given, is the only folders that files and diffs may come from, and stdin is refused.
    """
    cwd = (cwd or Path.cwd()).resolve()
    request = Request(
        cwd=cwd,
        within=within,
        base=base,
        to_review=to_review,
        allow_secrets=allow_secrets,
        exclusions=Exclusions(exclude, cwd),
    )
    with about_field("staged" if staged else "diff" if base is None else "base"):
        items = diff_items(request, staged) if diff or staged or base is not None else []
    with about_field("files" if files else "reference"):
        items += file_items(files, reference, request)
    items += [upload_item(name, data, request) for name, data in uploads]
    items = [item.without(_READ_BY_MOOT) if to_review and _is_dismissals(item) else item for item in items]
    if not any(item.role == "subject" and not item.withheld for item in items):
        # A lock file that was named, with nothing else to judge, is what the question is about.
        items = [replace(i, role="subject") if i.named and i.role == "generated" else i for i in items]
    if not to_review and all(item.withheld and not item.withheld.cure for item in items):
        # With nothing else to go on, the images in a folder or a diff are what the question is about.
        items = [as_missing_if_binary(item) for item in items]
    evidence = pack(items, allow_secrets, MAX_CHARS_IN_PARTS if to_review else MAX_CHARS)
    return replace(evidence, warnings=[*evidence.warnings, *request.exclusions.warnings()])


def _is_dismissals(item: Item) -> bool:
    """It quotes the code and argues for it, which must sway no seat. A file that was moved there is shown."""
    if item.kind == "diff":
        return item.name == DISMISSALS_FILE and "\nrename from " not in item.text
    return bool(item.path and item.path.match(DISMISSALS_FILE)) and not item.named


def read_document(path: str | Path, *, within: Sequence[Path] | None = None) -> Extracted:
    """The whole of one file, or of stdin for "-". Nothing is masked or cut; `within` is as in gather."""
    return read_with_bytes(path, within=within)[0]


def read_with_bytes(
    path: str | Path, *, within: Sequence[Path] | None = None, allow_secrets: bool = False
) -> tuple[Extracted, bytes]:
    name = STDIN if path == "-" else shown(str(path))
    if path == "-" and within is not None:
        raise outside(name, within)
    real = None if path == "-" else allowed(path, Path.cwd(), within)
    content = read_named(real, name) if real else read_stdin()
    if (
        real
        and not allow_secrets
        and is_secret(name, real, attributes_of([real], None, of_secrets=True)[real])
    ):
        raise UsageError(f"{name} is {SECRET.reason}. Name another file.")
    if not content.whole:
        raise too_large(name)
    return extract(content.data, name, as_source=True), content.data
