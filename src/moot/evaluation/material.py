"""What the seats are given with a question: its options, its context and its files."""

import asyncio
import json
from dataclasses import replace
from pathlib import Path

from moot.api.material import Sources, with_material
from moot.evaluation.questions import Question, column_name, short_hash
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.text import some_of
from moot.support.files import is_same_file
from moot.support.tables import Table


async def brief_for(question: Question, template: Brief, sheet: Path) -> Brief:
    brief = replace(template, id=question.id, question=question.asked)
    own = {"options": question.options, "context": question.context, "files": question.files}
    return await with_material(brief, {**brief.protocol_options, **own}, Sources(cwd=sheet.absolute().parent))


def evidence_hash(brief: Brief) -> str:
    """Empty for a question with no files."""
    texts = [document.text for document in brief.evidence.documents]
    return short_hash(json.dumps(texts)) if texts else ""


async def with_files_checked(
    questions: list[Question], table: Table, template: Brief, page: Path | None
) -> list[Question]:
    """Those whose files can be read whole, with ids that follow the files' text. The others are bad rows."""
    hashes: dict[tuple[Path, ...], str] = {(): ""}
    sound = []
    for question in questions:
        await asyncio.sleep(0)  # Lets Ctrl-C in.
        try:
            if (files := tuple(question.files)) not in hashes:
                hashes[files] = await _checked_hash(question, template, table.path, page)
        except UsageError as error:
            table.faults[question.line] = error.worded(column_name)
        else:
            id = short_hash(question.id + hashes[files]) if files else question.id
            sound.append(replace(question, id=id, evidence_hash=hashes[files]))
    return sound


async def _checked_hash(question: Question, template: Brief, sheet: Path, page: Path | None) -> str:
    brief = await brief_for(question, template, sheet)
    if any(sheet.resolve().is_relative_to(file.resolve()) for file in question.files):
        raise UsageError(f"Its files include {sheet.name}, which holds the golds. Name only the others.")
    receipts = brief.evidence.receipts
    if page and any(is_same_file(page, each.path) for each in receipts if each.state != "withheld"):
        raise UsageError(f"Its files include {page}, which --html would overwrite. Give --html another file.")
    if unseen := [each for each in receipts if each.missing or not brief.evidence.documents]:
        names = some_of([f"{each.name} ({each.reason})" for each in unseen], 3)
        raise UsageError(f"The seats cannot be shown all of {names}. Name files that hold text, or fewer.")
    return evidence_hash(brief)
