"""A debate's `disagreements` holds the dissenters' own words, then the chair's on what would settle it."""

from moot.records.result import Position, Result


def dissent_of(result: Result, position: Position) -> str:
    """Its entry in `disagreements`, if it has one."""
    opening = f"{position.seat}: {position.final}"
    return next((each for each in result.disagreements if each.startswith(opening)), "")


def own_words(result: Result) -> list[str]:
    """The dissent itself. In a result with no courses, that is every entry."""
    if not result.courses:
        return result.disagreements
    return list(filter(None, (dissent_of(result, each) for each in result.positions)))


def would_settle(result: Result) -> list[str]:
    dissent = own_words(result)
    return [each for each in result.disagreements if each not in dissent]
