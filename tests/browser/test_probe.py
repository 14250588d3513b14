from moot.seats.browser import checks, probe
from moot.settings import Settings


async def test_a_healthy_site_passes_and_its_outline_holds_no_text(replicas, tmp_path):
    replicas.script = lambda site, conversation: "A private answer with $secret^2$"
    found = await probe("chatgpt", Settings.load(), tmp_path / "report")

    assert [check.ok for check in found] == [True] * 7
    outline = (tmp_path / "report/chatgpt-outline.txt").read_text()
    assert 'data-talvt-turn-state="complete"' in outline and "<- composer" in outline
    for private in (
        "private",
        "secret",
        "Reply with",
        "Salainen",
        "0badc0de",
        *replicas.chatgpt.conversations,
    ):
        assert private not in outline


async def test_the_first_failing_step_is_named_and_the_outline_shows_the_change(
    replicas, impatient, tmp_path
):
    replicas.gemini.page["rename"] = ["send-button", "launch-button"]
    *passed, failed, outline = await probe("gemini", Settings.load(), tmp_path)
    assert all(check.ok for check in [*passed, outline])
    assert (failed.name, failed.ok) == ("web:gemini send", False) and "PAGE_CHANGED" in failed.detail
    assert 'class="launch-button"' in (tmp_path / "gemini-outline.txt").read_text()


def test_the_quick_check_opens_nothing(launchable, home):
    (check,) = checks(Settings.load())
    assert check.ok and not launchable() and not (home / "browser-profile").exists()
