"""The steps that turn a checked request into a `Brief`. `Launcher.brief` calls them."""

import secrets
from dataclasses import asdict
from datetime import UTC, datetime

from moot.api.checks import with_checks
from moot.api.drafts import DraftValues, with_draft, with_output
from moot.api.following import accounts_in, with_earlier_files, with_earlier_run
from moot.api.history import open_runs, result_of
from moot.api.material import Sources
from moot.api.next_draft import refinements_before, taken_up
from moot.api.next_review import with_earlier_review, with_its_objections
from moot.api.options import Options, check_limits
from moot.api.panel import Seating, panel_specs, unseated_clis
from moot.api.project import Permission, with_project
from moot.api.scripts import with_scripts
from moot.api.team_files import with_team_files
from moot.protocols.options import DRAFT, FOLLOW, ROUNDS
from moot.protocols.spec import ProtocolSpec
from moot.records.brief import CURRENT_FORMAT, Brief, Limits
from moot.records.errors import about_field
from moot.records.result import Result
from moot.settings import Settings

_LIMITS = tuple(asdict(Limits()))


def new_brief(protocol: ProtocolSpec, question: str, options: Options, settings: Settings) -> Brief:
    """With its seats, their roles and its limits."""
    seating = Seating(panel_specs(options.get("models"), settings, protocol), settings)
    seating.give_roles(protocol, options)
    return Brief(
        id=secrets.token_hex(6),
        kind=protocol.name,
        question=question,
        members=seating.members,
        roles=seating.roles,
        limits=_limits(protocol, options, seating, settings),
        warnings=[*unseated_clis(options.get("models"), settings), *seating.warnings],
        created_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        format=CURRENT_FORMAT,
    )


def with_surroundings(
    brief: Brief,
    options: Options,
    sources: Sources,
    settings: Settings,
    *,
    began_ns: int,
    earlier: Result | None,
    repeated: Brief | None,
    take_up: bool,
    for_workers: bool,
) -> tuple[Brief, DraftValues, Permission]:
    """Blocks. Adds house rules, the project, the draft, the run that is followed, and what may be run.

    Call it once the brief has its evidence. `began_ns` is from before that was gathered. `earlier` is the
    run that it follows: `repeated` is that run's brief if its question is being asked again, and `take_up`
    says that its final text is carried on.
    """
    brief, values = with_team_files(brief, options, sources, settings), DraftValues()
    if earlier:
        brief = with_its_objections(brief, earlier)
    brief, permission = with_project(brief, options, sources, settings, began_ns)
    if earlier and brief.carried is not None:
        brief = with_earlier_review(brief, open_runs(settings), earlier, permission, options)
    elif earlier and take_up:
        brief, values = taken_up(brief, open_runs(settings), earlier, options, sources)
    else:
        if (draft := options.get(DRAFT.name)) is not None:
            brief, values = with_draft(brief, draft, sources)
        if repeated:
            brief = with_earlier_files(brief, repeated, options, without=accounts_in(repeated))
        if earlier:
            with about_field(FOLLOW.name):
                brief = with_earlier_run(brief, open_runs(settings), earlier)
    brief = with_output(brief, sources.output)
    brief, permission = with_scripts(brief, permission, options, settings, for_workers=for_workers)
    before = refinements_before(open_runs(settings), brief) if brief.earlier_tasks else []
    brief, permission = with_checks(
        brief, permission, options, settings, for_workers=for_workers, earlier=before
    )
    return brief, values, permission


def followed_run(options: Options, settings: Settings) -> Result | None:
    if not (id := options.get(FOLLOW.name)):
        return None
    with about_field(FOLLOW.name):
        runs = open_runs(settings)
        return result_of(runs, runs.resolve(id))


def _limits(protocol: ProtocolSpec, options: Options, seating: Seating, settings: Settings) -> Limits:
    configured = {name: getattr(settings.config, name) for name in _LIMITS}
    limits = check_limits(configured, source=str(settings.config_file))
    limits |= {name: options[name] for name in _LIMITS if name in options}
    if ROUNDS not in protocol.options:
        limits["rounds"] = 1
    elif rounds := protocol.default_rounds(seating.members):
        limits.setdefault("rounds", rounds)
    return Limits(**limits)
