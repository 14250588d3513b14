"""The courses of a debate: who held each one blind, and who at the end."""

from moot.judging.agreement import CourseList
from moot.judging.transcript import Transcript
from moot.records.result import Course, Position


def courses_of(transcript: Transcript, positions: list[Position], recommended: str | None) -> list[Course]:
    """The recommended one first, then the others that are still held, then those that were given up."""
    courses = CourseList(transcript.agreement)
    if recommended:
        courses.place(recommended)
    votes_first = sorted(positions, key=lambda each: not each.counted)
    final = {each.seat: courses.place(each.final) for each in votes_first}
    blind = {each.seat: courses.place(each.first) if each.changed else final[each.seat] for each in positions}
    return [
        Course(
            position=label,
            seats=[each.seat for each in positions if final[each.seat] == index and each.counted],
            unfinished=[each.seat for each in positions if final[each.seat] == index and not each.counted],
            blind=[seat for seat in blind if blind[seat] == index],
            recommended=bool(recommended) and index == 0,
            unsure=transcript.agreement.in_doubt(courses.labels[0], label),
        )
        for index, label in enumerate(courses.labels)
    ]
