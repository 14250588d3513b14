"""The JSON kept in `public.memories`, which the dual-agent-debate skill also writes and reads."""

import json
from typing import Any

from pydantic_core import from_json

from moot.memory import decisions
from moot.records.result import Result
from moot.records.text import storable


def content(result: Result) -> str:
    """The skill's keys, then the whole result. What `summary` needs comes first."""
    outcome = {
        "written_by": "models",
        "run_id": result.id,
        "status": result.status,
        "query": result.question,
        "conclusion": result.conclusion,
        "agreed": result.status == "consensus",
        "final_similarity": result.exchanges[-1].similarity if result.exchanges else None,
        "rounds_executed": len(result.exchanges),
        "rounds": [
            {"round": e.round, "similarity": e.similarity, "reply": e.reply} for e in result.exchanges
        ],
        "timestamp": result.created_at,
        "model": next((provider.spec for provider in result.providers.values()), None),
        "result": result.to_dict(),
    }
    return json.dumps(outcome, ensure_ascii=False)


def metadata(result: Result) -> str:
    return json.dumps({"run_id": result.id, "query": storable(result.question), "written_by": "models"})


def read(stored: str) -> tuple[str, str, str]:
    """Question, status and conclusion. The JSON may be cut short: by us in reading, or by the old skill."""
    try:
        outcome: Any = from_json(stored, allow_partial="trailing-strings")
    except ValueError:
        outcome = None
    if not isinstance(outcome, dict):
        return "", "unknown", stored[: decisions.SUMMARY_CHARS]
    rounds = outcome.get("rounds")
    replies = (
        [item.get("reply") for item in rounds if isinstance(item, dict)] if isinstance(rounds, list) else []
    )
    status = outcome.get("status") or ("agreed" if outcome.get("agreed") else "not agreed")
    conclusion = outcome.get("conclusion") or next(filter(None, reversed(replies)), "")
    return str(outcome.get("query") or ""), str(status), str(conclusion)
