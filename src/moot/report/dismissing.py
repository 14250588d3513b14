"""The command that dismisses a finding. It carries the finding, so it works without the run in the store."""

import base64
import re
import zlib
from dataclasses import replace

from moot.evidence import mask_secrets
from moot.judging.excerpts import CLIP, as_written, length_of, lines_of
from moot.records.dismissals import Finding, Wording
from moot.records.errors import UsageError
from moot.records.objections import Objection, Remark
from moot.records.result import Result

PREFIX = "finding."
MAX_FINDING_BYTES = 2_000_000


def command_to_dismiss(result: Result, objection: Objection) -> str:
    """One line that means the same in every shell. The person puts a reason in the place of the dots."""
    packed = zlib.compress(finding_of(result, objection).to_json().encode(), 9)
    code = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    return f'moot dismiss {PREFIX}{code} {re.sub("[^A-Za-z0-9]", "", objection.id)} --why "..."'


def finding_in(code: str) -> Finding:
    """From the command's first argument."""
    try:
        packed = base64.urlsafe_b64decode(code.removeprefix(PREFIX) + "==")
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(packed, MAX_FINDING_BYTES).decode()
        if unpacker.eof and (finding := Finding.from_json(text)).wordings:  # At its end is a checksum.
            return finding
    except (ValueError, zlib.error):
        pass
    raise UsageError("The finding in this command is cut short or damaged. Copy the whole command again.")


def finding_of(result: Result, objection: Objection) -> Finding:
    """With secrets masked, even if the run was allowed to send them."""
    merged = [each for each in objection.remarks if each.decision == "raised" and each.text]
    wordings = [
        _wording(result, replace(_in_any_place(objection), path=path), lines, objection.against)
        for path, lines in lines_of(objection).items()
    ] or [_wording(result, objection, [], objection.against)]
    wordings += [
        _wording(result, each, [each.line] if each.line else [], objection.against) for each in merged
    ]
    return Finding(id=objection.id, title=mask_secrets(objection.title)[0], wordings=wordings)


def _in_any_place(objection: Objection) -> Objection:
    """An excerpt is of one place. Where there may be others, their lines share only the quoted words."""
    excerpt, quoted = objection.excerpt or "", as_written(objection.quote or "")
    if objection.location or excerpt.startswith("-") or not all(line in excerpt for line in quoted):
        return objection
    return replace(objection, excerpt="\n".join(f"{CLIP}{line}{CLIP}" for line in quoted))


def _wording(result: Result, said: Objection | Remark, lines: list[int], against: str | None) -> Wording:
    receipts = {each.name: each for each in result.evidence}
    name = said.path or against
    reviewed = [each.name for each in result.evidence if each.state in ("sent", "cut") and each.path]
    return Wording(
        text=mask_secrets(said.text)[0],
        files=[name] if name else reviewed,
        names_file=bool(name),
        excerpt=mask_secrets(said.excerpt or "")[0],
        length=length_of(said),
        lines=lines,
        staged=any(each.origin == "index" for each in result.evidence),
        # A file of a piped diff has no receipt of its own.
        in_diff=any(each.changed for each in result.evidence) or bool(name and name not in receipts),
    )
