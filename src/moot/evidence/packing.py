"""Fits the inputs into the size limit, masks them, and writes the receipts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from moot.evidence.items import EMPTY, MAX_CHARS, Item
from moot.evidence.secrets import mask_secrets
from moot.records.evidence import Document, Evidence, Receipt
from moot.records.text import some_of

CUT_MARK = "[the rest was cut for size]\n"
_NAMES_SHOWN = 5
_LONGEST_SECRET = 20_000


def pack(items: Sequence[Item], allow_secrets: bool) -> Evidence:
    share = _share([len(item.text) for item in items])
    documents, receipts = [], []
    notices: dict[str, list[str]] = defaultdict(list)
    for item in items:
        if item.withheld:
            receipts.append(_receipt(item, "withheld", item.withheld, 0))
            if item.withheld != EMPTY:
                notices[f"Withheld, {item.withheld}"].append(item.name)
            continue
        # Masking comes before the cut, which could otherwise leave half a secret that matches nothing.
        text, masked = item.text[: share + _LONGEST_SECRET], item.masked
        if item.kind == "file" and not allow_secrets:
            text, masked = mask_secrets(text)
        reasons = []
        if cut := len(item.text) > share:
            text = _head(text, share) + CUT_MARK
            reasons.append(
                f"{len(item.text):,} characters, and the evidence is limited to {MAX_CHARS:,} in all"
            )
            notices[f"Cut to fit the limit of {MAX_CHARS:,} characters"].append(item.name)
        if masked:
            reasons.append("secrets masked")
            notices["Secrets masked (--allow-secrets sends them)"].append(item.name)
        documents.append(Document(name=item.name, text=text, kind=item.kind))
        receipts.append(_receipt(item, "cut" if cut else "sent", "; ".join(reasons) or None, len(text)))
    warnings = [f"{notice}: {some_of(names, _NAMES_SHOWN)}." for notice, names in notices.items()]
    warnings += [item.warning for item in items if item.warning]
    return Evidence(documents=documents, receipts=receipts, warnings=warnings)


def _share(lengths: list[int]) -> int:
    """The most that one document may keep, so that a huge file costs the small ones nothing."""
    left = MAX_CHARS
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return share
        left -= length
    return MAX_CHARS


def _head(text: str, limit: int) -> str:
    """Whole lines, unless that would lose most of the room."""
    end = text.rfind("\n", limit // 2, limit)
    return text[: limit if end < 0 else end] + "\n"


def _receipt(
    item: Item, state: Literal["sent", "cut", "withheld"], reason: str | None, chars: int
) -> Receipt:
    path = str(item.path) if item.path else ""
    storable = path.encode(errors="ignore").decode() == path
    return Receipt(
        name=item.name,
        state=state,
        reason=reason,
        chars=chars,
        for_size=item.for_size or state == "cut",
        path=path if path and storable else None,
        sha256=item.sha256,
    )
