"""A toy fifth protocol, whole in this module: each seat answers once, and enough of them must agree."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.judging.reading import JsonReply, Position
from moot.protocols.floor import Ask
from moot.protocols.option_spec import Option
from moot.protocols.spec import Procedure, ProtocolSpec, StepSpec

QUORUM = Option(name="quorum", type="integer", least=1, most=8, default=1, help="How many seats must agree.")

_POSITION = Position()
VOTE = StepSpec(name="vote", reply=JsonReply(_POSITION, deciding=_POSITION), doing="voting", title="Votes")

_PROMPTS = TemporaryDirectory()
Path(_PROMPTS.name, "vote.md").write_text(
    '# Your turn: answer\n\n{{ quorum }} must agree. {"position": "..."}'
)


async def poll(floor):
    view = {"quorum": QUORUM.value_in(floor.brief)}
    await floor.ask_all(Ask(step=VOTE, seat=seat, round=1, view=view) for seat in floor.brief.panel)
    return "Everyone has voted."


def score(transcript, result, complete):
    votes = Counter(reply.position for _, reply in transcript.replies(VOTE.name))
    if not votes:
        return replace(result, status="failed")
    [(winner, backers)] = votes.most_common(1)
    status = "decision" if backers >= QUORUM.value_in(transcript.brief) else "disagreement"
    return replace(result, status=status, conclusion=winner)


POLL = ProtocolSpec(
    name="poll",
    summary="Each seat votes once.",
    tagline="Vote once.",
    for_agents="One paid call a model.",
    own_options=(QUORUM,),
    load_procedure=lambda: Procedure(
        steps=(VOTE,),
        prompts=(Path(_PROMPTS.name),),
        run=poll,
        score=score,
        estimate=lambda brief: [(seat, VOTE) for seat in brief.panel],
    ),
)
