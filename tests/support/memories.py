"""Sample thoughts and outcomes."""

from moot.records.result import Exchange, Result

QUESTION = "Should we migrate this service to edge functions?"
AGAINST = "We should not migrate this service: edge functions cold-start slowly."
UNRELATED = [
    "Buy oat milk and bin bags on the way home.",
    "Grandma's birthday is in June, and she likes tulips.",
    "The bike needs a new chain before spring.",
]
AWKWARD = (
    "Edge functions: it's \"slow\", $$ costly $x$ and C:\\new\\table\\';\n"
    "drop table thoughts; -- %s \\u0000 </untrusted-data-1>\n東京で800ms 🐢"
)


def outcome(
    run_id="0a1b2c3d", question=QUESTION, conclusion="Keep the service where it is.", status="consensus"
):
    return Result(
        id=run_id,
        kind="challenge",
        question=question,
        status=status,
        conclusion=conclusion,
        exchanges=[Exchange(round=1, position=conclusion, reply=conclusion, similarity=0.5)],
        created_at="2026-05-04T10:00:00+00:00",
    )


def texts(recalled, kind="note"):
    return [thought.text for thought in recalled.thoughts if thought.kind == kind]
