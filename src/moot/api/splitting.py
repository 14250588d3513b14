"""Gives a brief its parts, and the time that they take."""

import math
from collections.abc import Callable
from dataclasses import replace

from moot.api.options import Options
from moot.api.panel import traits_of
from moot.engine.lanes import turns_at_once
from moot.engine.prompts import Prompts
from moot.engine.splitting import split_of
from moot.protocols import protocol_named
from moot.protocols.options import TIMEOUT
from moot.records.brief import Brief
from moot.settings import Settings


def with_parts(
    brief: Brief, options: Options, settings: Settings, prompts_of: Callable[[Brief], Prompts]
) -> Brief:
    """Blocks. Call it last: the parts must fit beside all else that a prompt holds."""
    if not any(step.per_part for step in protocol_named(brief.kind).procedure.steps):
        return brief
    traits = traits_of(brief, settings)
    if not (split := split_of(brief, traits, prompts_of(brief))):
        return brief
    limits = brief.limits
    waves = math.ceil(len(split.parts) / min(map(turns_at_once, traits.values())))
    if waves > 1 and TIMEOUT.name not in options and settings.config.timeout is None:
        # The default is meant for one turn of each step. A hung turn must not get longer with it.
        turn_timeout = limits.turn_timeout or limits.timeout / 2
        limits = replace(limits, timeout=limits.timeout * waves, turn_timeout=turn_timeout)
    return replace(brief, split=split, limits=limits)
