"""Everything that the seats will read, gathered once and cleared of secrets."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from moot.api.options import Options, diff_option
from moot.evidence import gather, mask_secrets
from moot.protocols import protocol_named
from moot.protocols.options import BASE, DIFF, DRAFT, EXCLUDE, FILES, REFERENCE, STAGED
from moot.records.brief import OPTION_FIELDS, Brief
from moot.records.errors import UsageError
from moot.records.evidence import Document, Evidence, Recalled, Receipt
from moot.records.text import storable, trimmed


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Where a server lets evidence come from."""

    uploads: Sequence[tuple[str, bytes]] = ()
    within: Sequence[Path] | None = None
    """The only folders that may be read; None for no such limit."""
    cwd: Path | None = None
    """What paths and names are relative to, if not the working folder."""
    output: Path | None = None
    """The file that a final text is to be written to."""
    draft_is_text: bool = False
    """The draft is not a file's name, however it looks."""


async def with_material(brief: Brief, options: Options, sources: Sources) -> Brief:
    """The brief with its evidence, and with the options that its protocol reads, but for a draft."""
    protocol, allow_secrets = protocol_named(brief.kind), bool(options.get("allow_secrets"))
    evidence = await asyncio.to_thread(_evidence, brief, options, sources)
    warnings = list(brief.warnings)

    def clean(what: str, value: Any) -> Any:
        if isinstance(value, str):
            text = storable(value).replace("\r\n", "\n")
            masked, secrets = (text, 0) if allow_secrets else mask_secrets(text)
            if secrets:
                warnings.append(f"A secret in the {what} was masked. --allow-secrets sends it as it is.")
            return masked
        return [clean(what, each) for each in value] if isinstance(value, Sequence) else value

    question = brief.question
    if protocol.judges_evidence and not question:
        question = protocol.judges_evidence(evidence, bool(diff_option(options)))
    fields: dict[str, Any] = {"question": clean("question", question)}
    others: dict[str, Any] = {}
    for option in protocol.options:
        if not option.in_brief or option == DRAFT or (value := options.get(option.name)) is None:
            continue
        if option.type == "text" and not (value := trimmed(value)):
            continue
        (fields if option.name in OPTION_FIELDS else others)[option.name] = clean(option.name, value)
    return replace(
        brief,
        **fields,
        secrets_allowed=allow_secrets,
        protocol_options=others,
        evidence=evidence,
        warnings=warnings,
    )


def _evidence(brief: Brief, options: Options, sources: Sources) -> Evidence:
    files, reference = options.get(FILES.name) or (), options.get(REFERENCE.name) or ()
    diff, is_subject = diff_option(options), protocol_named(brief.kind).judges_evidence is not None
    if not (files or diff or sources.uploads):
        if is_subject and sources.within == []:
            raise UsageError(f"There is nothing to {brief.kind}. Paste its text, or add files.")
        if is_subject:
            raise UsageError(
                f"There is nothing to {brief.kind}. Name files or folders, or use ", DIFF.named, "."
            )
        return Evidence()
    evidence = gather(
        files=files,
        diff=bool(diff),
        base=options.get(BASE.name),
        staged=bool(options.get(STAGED.name)),
        exclude=options.get(EXCLUDE.name) or (),
        reference=reference,
        to_review=is_subject,
        uploads=sources.uploads,
        allow_secrets=bool(options.get("allow_secrets")),
        within=sources.within,
        cwd=sources.cwd,
    )
    # A commit may hold only images, but whoever names files expects some of them to be read.
    if is_subject and not diff and not evidence.subject:
        unseen = [each for each in evidence.receipts if each.state == "withheld"]
        reasons = "; ".join(f"{each.name}: {each.reason}" for each in unseen[:5])
        raise UsageError(
            f"Nothing is left to {brief.kind} ({reasons or 'every file is only a reference'}). "
            "Name files that hold text."
        )
    return evidence


def as_sent(text: str, brief: Brief) -> str:
    """With its secrets masked, unless this run may send them."""
    return text if brief.secrets_allowed else mask_secrets(text)[0]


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
    return with_documents(brief, documents, [*recalled.warnings, *nothing])


def with_documents(brief: Brief, documents: list[Document], warnings: list[str]) -> Brief:
    evidence = brief.evidence
    if protocol_named(brief.kind).is_idle(brief):
        return brief  # An empty diff stays empty.
    receipts = [Receipt(name=document.name, state="sent", chars=len(document.text)) for document in documents]
    evidence = Evidence(
        documents=[*evidence.documents, *documents],
        receipts=[*evidence.receipts, *receipts],
        warnings=[*evidence.warnings, *warnings],
    )
    return replace(brief, evidence=evidence)
