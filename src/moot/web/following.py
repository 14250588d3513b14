"""The form of a follow-up, filled in from the earlier run."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from moot.api.history import result_of
from moot.api.host import Host
from moot.api.next_review import is_unworded
from moot.protocols import protocol_named
from moot.protocols.options import CONTEXT, CRITERIA, DRAFT, FOLLOW, MODELS
from moot.records.brief import Brief, Limits, holders_of
from moot.records.errors import about_field
from moot.records.result import Result
from moot.web.fields import offered


@dataclass(frozen=True)
class Earlier:
    brief: Brief
    result: Result
    """As it is stored, with marks for its draft's secrets."""

    @property
    def is_draft(self) -> bool:
        """A follow-up of the same protocol takes up its text, files, context and criteria by itself."""
        return protocol_named(self.brief.kind).concludes_with_draft

    @property
    def files(self) -> list[str]:
        """What its seats were given, and a follow-up's are not."""
        documents = self.brief.evidence.documents
        return [each.name for each in documents if each.kind in ("file", "diff") and not each.rules]

    @property
    def used_the_machine(self) -> bool:
        """It read a repository or ran commands, which a run from the page cannot."""
        brief = self.brief
        return bool(brief.project or brief.checks) or any(each.changed for each in brief.evidence.receipts)


def earlier_run(host: Host, prefix: str) -> Earlier:
    with about_field(FOLLOW.name):
        id = host.runs.resolve(prefix)
    return Earlier(host.runs.brief(id), result_of(host.runs, id))


def filled_in(host: Host, earlier: Earlier, seats: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each field's name and text. `seats` are those that the form offers."""
    brief, usual = earlier.brief, asdict(Limits())
    value: object
    yield "kind", brief.kind
    if not (earlier.is_draft or is_unworded(brief)):
        yield "question", brief.question
    for option in offered():
        if option == DRAFT:
            value = host.restored(earlier.result).conclusion if earlier.is_draft else None
        elif option.name in usual:
            value = getattr(brief.limits, option.name)
            value = None if value == usual[option.name] else value
        elif earlier.is_draft and option in (CONTEXT, CRITERIA):
            value = None
        else:
            value = option.value_in(brief) if option.in_brief else None
        if value is not None and value is not False:
            yield option.name, _as_typed(value)
    yield from _seating(brief, seats)


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(value)
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _seating(brief: Brief, seats: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Nothing unless the form offers them all, since part of a panel is not what anyone chose."""
    specs = {member.name: member.spec for member in brief.members}
    if not set(specs.values()) <= set(seats):
        return
    ticked = [spec for spec in seats if spec in map(specs.get, brief.panel)]
    yield from ((MODELS.name, spec) for spec in ticked)
    for role in protocol_named(brief.kind).roles:
        holders = [specs[seat] for seat in holders_of(role.name, brief.roles) if seat in specs]
        if holders != [ticked[role.seat % len(ticked)]]:
            yield from ((role.name, spec) for spec in holders)
