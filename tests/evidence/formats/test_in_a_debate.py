from tests.support.cli import moot_cli
from tests.support.documents import SAVED


def test_every_seat_is_shown_what_libreoffice_saved(stage):
    files = ["-f", SAVED / "contract.docx", "-f", SAVED / "budget.xlsx"]
    done = moot_cli("debate", "Is this safe to sign?", *files, *stage.flags(), "--quick")
    assert done.returncode == 0, done.stderr
    first_prompts = {call.model: call.user for call in reversed(stage.calls)}
    assert set(first_prompts) == {"a", "b"}
    for prompt in first_prompts.values():
        assert "[deleted by Supplier: Liability is capped at the fees paid.]" in prompt
        assert "4 | Hosting | $1,200.50 | 2026-03-04 | Acme | 12.5%" in prompt
