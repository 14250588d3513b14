"""Everything that the seats will read, gathered once and cleared of secrets."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from moot.api.options import MAX_TEXT_CHARS, Options
from moot.evidence import gather, mask_secrets, read_text
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.evidence import Document, Evidence, Recalled, Receipt
from moot.records.result import Result
from moot.records.text import some_of, storable

_FILE_NAME = re.compile(r"-|[^\s\0]*\w\.[A-Za-z]{1,8}")


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Where a server lets evidence come from."""

    uploads: Sequence[tuple[str, bytes]] = ()
    within: Sequence[Path] | None = None
    """The only folders that may be read; None for no such limit."""
    cwd: Path | None = None
    """What paths and names are relative to, if not the working folder."""


async def with_material(brief: Brief, options: Options, sources: Sources) -> Brief:
    """The brief with its evidence and texts."""
    files, diff, draft = options.get("files") or (), bool(options.get("diff")), options.get("draft")
    allow_secrets = bool(options.get("allow_secrets"))
    if brief.kind == "review" and not (files or diff or sources.uploads):
        raise UsageError("There is nothing to review. Name files or folders, or use --diff.")
    evidence = Evidence()
    if files or diff or sources.uploads:
        evidence = await asyncio.to_thread(
            gather,
            files=files,
            diff=diff,
            base=options.get("base"),
            uploads=sources.uploads,
            allow_secrets=allow_secrets,
            within=sources.within,
            cwd=sources.cwd,
        )
    if brief.kind == "review" and not evidence.documents and (evidence.receipts or not diff):
        reasons = (
            "; ".join(f"{each.name}: {each.reason}" for each in evidence.receipts[:5]) or "no text was found"
        )
        raise UsageError(f"Nothing is left to review ({reasons}). Name files that hold text.")

    if draft is not None:
        draft = await asyncio.to_thread(_draft_text, draft, sources, allow_secrets)
    warnings = list(brief.warnings)

    def clean(what: str, text: str) -> str:
        text = storable(text).replace("\r\n", "\n")
        masked, secrets = (text, 0) if allow_secrets else mask_secrets(text)
        if secrets:
            warnings.append(f"A secret in the {what} was masked. --allow-secrets sends it as it is.")
        return masked

    return replace(
        brief,
        question=clean("question", brief.question or _review_request(evidence, diff)),
        context=clean("context", options.get("context") or "").strip(),
        criteria=[clean("criteria", criterion) for criterion in options.get("criteria") or ()],
        options=[clean("options", option) for option in options.get("options") or ()],
        thoughts=clean("thoughts", options.get("thoughts") or "").strip() or None,
        draft=None if draft is None else clean("draft", draft),
        evidence=evidence,
        warnings=warnings,
    )


def _review_request(evidence: Evidence, diff: bool) -> str:
    names = [" ".join(document.name.split()) for document in evidence.documents]
    listed = some_of(names, 3)
    return f"Review the changes to {listed}" if diff and names else f"Review {listed or 'the changes'}"


def _draft_text(draft: str | Path, sources: Sources, allow_secrets: bool) -> str:
    """A Path, or a string that is just a file's name, is read. Any other string is the draft itself."""
    text = str(draft)
    if isinstance(draft, Path) or _FILE_NAME.fullmatch(text):
        text = read_text(text, within=sources.within, allow_secrets=allow_secrets)
    if not text.strip():
        raise UsageError(
            "The draft is empty. Give one with text in it, or leave --draft out to have one written."
        )
    if len(text) > MAX_TEXT_CHARS:
        raise UsageError(
            f"The draft has {len(text):,} characters, and the limit is {MAX_TEXT_CHARS:,}. Split it."
        )
    return text


def with_recalled(brief: Brief, recalled: Recalled) -> Brief:
    documents = [
        Document(
            name=" ".join(filter(None, [thought.source or thought.id, thought.date])),
            text=thought.text,
            kind="note" if thought.kind == "note" else "decision",
        )
        for thought in recalled.thoughts
    ]
    nothing = [] if documents else ["--recall found no related notes or decisions."]
    return _with_documents(brief, documents, [*recalled.warnings, *nothing])


def with_earlier_run(brief: Brief, earlier: Result) -> Brief:
    if not earlier.conclusion:
        raise UsageError(f"Run {earlier.id} has no conclusion to follow ({earlier.status}). Resume it first.")
    lines = [
        f"Question: {earlier.question}",
        f"Status: {earlier.status}",
        f"Conclusion: {earlier.conclusion}",
    ]
    lines += [f"Open objection ({each.severity}): {each.text}" for each in earlier.objections if each.blocks]
    document = Document(name=f"run {earlier.id}", text="\n\n".join(lines), kind="decision")
    return _with_documents(replace(brief, follows=earlier.id), [document], [])


def _with_documents(brief: Brief, documents: list[Document], warnings: list[str]) -> Brief:
    evidence = brief.evidence
    if brief.kind == "review" and not evidence.documents:
        return brief  # An empty diff stays empty.
    receipts = [Receipt(name=document.name, state="sent", chars=len(document.text)) for document in documents]
    evidence = Evidence(
        documents=[*evidence.documents, *documents],
        receipts=[*evidence.receipts, *receipts],
        warnings=[*evidence.warnings, *warnings],
    )
    return replace(brief, evidence=evidence)
