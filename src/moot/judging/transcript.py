"""A run's turns, in an order that does not depend on which finished first."""

from collections import Counter
from collections.abc import Iterable, Sequence

from moot.judging.agreement import Agreement
from moot.judging.lookups import quotable
from moot.judging.quotes import Found, QuoteFinder
from moot.judging.scripts import OUTPUT, output_of
from moot.records.brief import Brief
from moot.records.evidence import Document
from moot.records.reply import Reply
from moot.records.turn import Turn


class Transcript:
    """All that the score is computed from. A later turn replaces an earlier one of the same name."""

    def __init__(
        self,
        brief: Brief,
        steps: Sequence[str],
        turns: Iterable[Turn] = (),
        spent: Sequence[Turn] | None = None,
    ) -> None:
        """`steps` are the protocol's, in their order within a round."""
        self.brief = brief
        self._step_order = {step: index for index, step in enumerate(steps)}
        self._spent = spent
        self._turns: dict[str, Turn] = {}
        self._sorted: list[Turn] | None = None
        self._before: dict[tuple[str, int], list[Turn]] = {}
        self._looked_up_before: dict[tuple[str, int], QuoteFinder | None] = {}
        """These three are worked out once between two turns, since a run in parts has hundreds."""
        self._seat_order = {member.name: index for index, member in enumerate(brief.members)}
        self.agreement = Agreement(has_options=bool(brief.options))
        documents = brief.evidence.documents
        files = [each for each in documents if each.kind in ("file", "diff") and not each.rules]
        self._evidence = QuoteFinder(documents)
        self._files = self._evidence if len(files) == len(documents) else QuoteFinder(files)
        self._texts: dict[tuple[str, str], QuoteFinder] = {}
        self._looked_up: dict[tuple[tuple[str, float], ...], QuoteFinder] = {}
        self._found: dict[tuple[object, ...], Found | None] = {}
        for turn in turns:
            self.add(turn)

    def add(self, turn: Turn) -> None:
        if turn.looking:
            return
        self._turns[turn.name] = turn
        self.agreement.add(turn)
        self._sorted, self._before, self._looked_up_before = None, {}, {}

    @property
    def turns(self) -> list[Turn]:
        if self._sorted is None:
            self._sorted = sorted(self._turns.values(), key=self._order)
        return list(self._sorted)

    @property
    def spent(self) -> Sequence[Turn]:
        """Every turn ever paid for, which after a resume is more than `turns`."""
        return self.turns if self._spent is None else self._spent

    def turns_of(self, *steps: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.step in steps]

    def before(self, step: str, round: int) -> list[Turn]:
        if (step, round) not in self._before:
            place = round, self._step_order[step]
            self._before[step, round] = [turn for turn in self.turns if self._order(turn)[:2] < place]
        return list(self._before[step, round])

    def replies(self, *steps: str) -> list[tuple[Turn, Reply]]:
        """The turns of these steps that were answered. A failed turn is never a vote or an approval."""
        return [(turn, turn.reply) for turn in self.turns_of(*steps) if turn.reply]

    def replies_to_number(self, *steps: str) -> list[tuple[Turn, Reply]]:
        """A turn that a resume mended is last in its step, so that the ids of the partial result hold."""
        failures = Counter(each.name for each in self.spent if each.error)

        def place(turn: Turn) -> tuple[int, ...]:
            # Release 0.1.0, which kept no `answered_by`, numbered by seat alone.
            return *self._order(turn)[:2], failures[turn.name] if turn.answered_by else 0

        return sorted(self.replies(*steps), key=lambda pair: place(pair[0]))

    def settled(self, first: str, second: str) -> bool:
        return self.agreement.settled(first, second)

    def same(self, first: str, second: str) -> bool:
        return self.agreement.same(first, second)

    def differ(self, first: str, second: str) -> bool:
        return self.agreement.differ(first, second)

    def doubts_about(self, pairs: Iterable[tuple[str, str]]) -> list[str]:
        """A warning if some pair counts as different only because the referee could not tell."""
        for first, second in pairs:
            if self.agreement.in_doubt(first, second):
                return [
                    f"The referee could not tell whether “{first}” and “{second}” agree, so they count as "
                    "different. Read both. --option, or another --referee, can settle it."
                ]
        return []

    def find_in_evidence(self, turn: Turn, quote: str | None) -> Found | None:
        """Or in what had been looked up by the time of the turn that gives the quote."""
        found = self._find(self._evidence, quote) or self._find_in_lookups(turn, quote)
        return found or self.find_in_output(turn, quote)

    def find_in_files(
        self, turn: Turn, quote: str | None, prefer: str | None, line: int | None = None
    ) -> Found | None:
        """The same, but not in notes or earlier decisions, which show nothing about a file."""
        given = self._find(self._files, quote, prefer, line)
        looked_up = self._find_in_lookups(turn, quote, prefer, line)
        if not (given and looked_up):
            return given or looked_up
        # A diff shows only some of a file, so the line that the seat means may be in the rest.
        return max((given, looked_up), key=lambda found: (found.path == prefer, found.line == line))

    def _find_in_lookups(
        self, turn: Turn, quote: str | None, prefer: str | None = None, line: int | None = None
    ) -> Found | None:
        """Later look-ups do not count, or they would change what a finished turn came to."""
        if not turn.part:
            finders = [self._finder_of([*self.before(turn.step, turn.round), turn])]
        else:  # The turns of a step share one index of what came before them.
            if (when := (turn.step, turn.round)) not in self._looked_up_before:
                self._looked_up_before[when] = self._finder_of(self.before(*when))
            finders = [self._finder_of([turn]), self._looked_up_before[when]]
        return next(filter(None, (self._find(each, quote, prefer, line) for each in finders if each)), None)

    def _finder_of(self, turns: list[Turn]) -> QuoteFinder | None:
        """For what these turns looked up."""
        turns = [each for each in turns if each.lookups and each.reply]
        key = tuple((each.name, each.started_at) for each in turns)
        if turns and key not in self._looked_up:
            self._looked_up[key] = QuoteFinder(quotable(turns))
        return self._looked_up.get(key)

    def find_in_output(self, turn: Turn, quote: str | None) -> Found | None:
        """Of the scripts that had been run by the time of the turn."""
        turns = (each for each in (*self.before(turn.step, turn.round), turn) if each.reply)
        output = output_of(turns, quote or "")
        return self.find_in(quote, OUTPUT, output) if output else None

    def find_plainly(self, quote: str, prefer: str | None) -> Found | None:
        key = ("plainly", quote, prefer)
        if key not in self._found:
            self._found[key] = self._evidence.find_plainly(quote, prefer)
        return self._found[key]

    def find_in(self, quote: str | None, name: str, text: str, line: int | None = None) -> Found | None:
        if (name, text) not in self._texts:
            self._texts[name, text] = QuoteFinder([Document(name=name, text=text)])
        return self._find(self._texts[name, text], quote, None, line)

    def _find(
        self, finder: QuoteFinder, quote: str | None, prefer: str | None = None, line: int | None = None
    ) -> Found | None:
        """The score is worked out afresh after every step, and a search is its one costly part."""
        key = (finder, quote, prefer, line)
        if key not in self._found:
            self._found[key] = finder.find(quote, prefer, line) if quote else None
        return self._found[key]

    def _order(self, turn: Turn) -> tuple[int, int, int, int, str, list[str]]:
        seat = self._seat_order.get(turn.seat, len(self._seat_order))
        return turn.round, self._step_order[turn.step], seat, turn.part or 0, turn.batch or "", turn.about
