"""Turns that end in an error."""

import asyncio
from itertools import cycle

import pytest

from tests.support.listener import Heard
from tests.support.replicas.calls import ask, failure, layouts, until


@layouts()
async def test_a_guest_is_sent_nothing(layout, seat):
    layout.page["guest"] = True
    error = await failure(ask(seat(layout.name)))
    assert (error.code, error.retryable, layout.messages) == ("AUTH_REQUIRED", False, [])
    assert "moot login" in str(error)


async def test_a_redirect_to_the_login_page(replicas, seat):
    replicas.chatgpt.page["redirect"] = "/auth/login"
    assert (await failure(ask(seat("chatgpt")))).code == "AUTH_REQUIRED"


@layouts()
async def test_a_rate_limit(layout, seat, impatient):
    layout.plan = ["rate-limit"]
    error = await failure(ask(seat(layout.name)))
    assert (error.code, error.retryable) == ("RATE_LIMITED", False)
    assert "Olet saavuttanut rajan" in str(error)


async def test_a_rate_limit_that_is_showing_stops_the_send(replicas, seat):
    replicas.chatgpt.page["rateLimit"] = True
    assert (await failure(ask(seat("chatgpt")))).code == "RATE_LIMITED"
    assert not replicas.chatgpt.messages


async def test_a_bot_check_that_nobody_clears(replicas, seat, write_config):
    write_config("[browser.sites.chatgpt]\ncheck_wait = 0.2")
    replicas.chatgpt.check = True
    assert (await failure(ask(seat("chatgpt")))).code == "BOT_CHECK"


async def test_a_bot_check_that_reloads_itself_gets_one_wait(replicas, seat, write_config):
    write_config("[browser.sites.chatgpt]\ncheck_wait = 1.5")
    again = "<script>setTimeout(() => location.reload(), 300)</script>"
    pages, heard = cycle([f"<title>Just a moment</title>{again}", again]), Heard()
    replicas.chatgpt.get = lambda path: next(pages) if path == "/" else None
    async with asyncio.timeout(60):
        assert (await failure(ask(seat("chatgpt"), heard=heard))).code == "BOT_CHECK"
    assert sum("bot check" in notice for notice in heard.notices) == 1


async def test_a_refused_message_is_reported_although_the_stop_button_stays(replicas, seat, impatient):
    replicas.gemini.plan = ["snackbar-and-stop"]
    async with asyncio.timeout(60):
        error = await failure(ask(seat("gemini")))
    assert (error.code, error.retryable) == ("SERVER_ERROR", True)


async def test_nobody_is_waited_for_in_a_headless_chrome(replicas, launchable, seat):
    replicas.chatgpt.check, heard = True, Heard()
    error = await failure(ask(seat("chatgpt"), heard=heard))
    assert (error.code, error.retryable) == ("BOT_CHECK", False)
    assert "headless" in str(error) and not any("waits" in notice for notice in heard.notices)


async def test_a_page_that_stays_in_work_mode_is_sent_nothing(replicas, seat, write_config):
    write_config("[browser.sites.chatgpt]\npatience = 1")
    replicas.chatgpt.page["workMode"] = "stuck"
    error = await failure(ask(seat("chatgpt")))
    assert (error.code, replicas.chatgpt.messages) == ("PAGE_CHANGED", []) and "Work mode" in str(error)


@pytest.mark.parametrize(
    ("name", "scenario", "answer", "code", "retryable"),
    [
        ("chatgpt", "never-left", "OK", "UNREACHABLE", False),
        ("chatgpt", "cancelled", "Half of an answer", "TRUNCATED", False),
        (
            "gemini",
            "normal",
            "I seem to be encountering an error. Can I help otherwise?",
            "SERVER_ERROR",
            True,
        ),
        ("gemini", "normal", "", "EMPTY_REPLY", False),
        ("gemini", "canvas", "I have written it for you.", "UNREADABLE", False),
    ],
)
async def test_what_looks_finished_but_is_no_answer(
    replicas, seat, impatient, name, scenario, answer, code, retryable
):
    site = getattr(replicas, name)
    site.plan, replicas.script = [scenario], lambda *_: answer
    error = await failure(ask(seat(name)))
    assert (error.code, error.retryable, len(site.messages)) == (code, retryable, 1)


@layouts("classic")
async def test_chatgpts_two_answers_get_no_vote_and_a_new_conversation(layout, seat):
    layout.plan = ["choice"]
    one = seat("chatgpt")
    error = await failure(ask(one))
    assert error.retryable and "A/B" in str(error)
    assert (await ask(one)).text == "OK"
    assert len(layout.conversations) == 2 and not layout.saw("voted")


@layouts()
async def test_a_cancel_stops_the_site_and_keeps_the_text_so_far(replicas, layout, seat):
    replicas.script = lambda site, conversation: "first half. other half."
    layout.plan, heard = ["hold"], Heard()
    call = asyncio.create_task(ask(seat(layout.name), heard=heard))
    await until(lambda: layout.saw("held"))
    looks = len(heard.calls)
    await until(lambda: len(heard.calls) > looks + 1)
    call.cancel()
    await asyncio.wait([call])
    assert call.cancelled() and "".join(heard.deltas).endswith("first half.")
    await until(lambda: layout.saw("stopped"))


async def test_a_tab_lost_in_mid_answer(replicas, seat):
    site, one, heard = replicas.gemini, seat("gemini"), Heard()
    replicas.script = lambda name, conversation: "first half. other half."
    site.plan = ["normal", "hold"]
    await ask(one, stable=("EVIDENCE",))
    call = asyncio.create_task(ask(one, heard=heard, stable=("EVIDENCE",)))
    await until(lambda: site.saw("held"))
    looks = len(heard.calls)
    await until(lambda: len(heard.calls) > looks + 1)
    (tab,) = [tab for tab, url in replicas.browser.tabs().items() if url == one.conversation_url]
    replicas.browser.close_tab(tab)

    error = await failure(call)
    assert (error.code, error.retryable, "".join(heard.deltas)) == ("UNAVAILABLE", False, "first half.")
    await ask(one, stable=("EVIDENCE",))
    assert ["EVIDENCE" in message for message in site.messages] == [True, False, True]


@pytest.mark.parametrize(
    ("element", "old", "selector"),
    [
        ("composer", "ql-editor", ".renamed"),
        ("send", "send-button", ".renamed button"),
        ("user_message", "user-query", "renamed"),
        ("answer", "markdown", "model-response .renamed"),
        ("finished", "response-footer", ".renamed.complete"),
    ],
)
async def test_a_changed_page_is_named_and_can_be_mended(
    replicas, seat, write_config, element, old, selector
):
    replicas.gemini.page["rename"] = [old, "renamed"]
    write_config("[browser.sites.gemini]\npatience = 1")
    broken = seat("gemini")
    error = await failure(ask(broken))
    await broken.aclose()
    assert (error.code, error.retryable) == ("PAGE_CHANGED", False)
    assert f"`{element}`" in str(error) and "[browser.sites.gemini.selectors]" in str(error)

    write_config(f"[browser.sites.gemini.selectors]\n{element} = '{selector}'")
    assert (await ask(seat("gemini"))).text == "OK"


async def test_a_selector_that_is_not_css_is_named(seat, write_config):
    write_config("[browser.sites.gemini.selectors]\nquota = 'a[['")
    assert "`quota` (a[[) is not valid CSS" in str(await failure(ask(seat("gemini"))))


async def test_code_with_hidden_lines_is_refused_rather_than_cut(replicas, seat):
    replicas.chatgpt.page["hideEditorState"] = True
    replicas.script = lambda site, conversation: "```\n" + "line\n" * 50 + "```"
    error = await failure(ask(seat("chatgpt")))
    assert error.code == "PAGE_CHANGED" and "only some of its lines" in str(error)


@layouts("chatgpt", "gemini")
async def test_an_input_limit_lower_than_expected_sends_nothing(layout, seat):
    layout.page["limit"] = 3000
    error = await failure(ask(seat(layout.name), "word " * 1000))
    assert (error.code, layout.messages) == ("PROMPT_TOO_LARGE", [])
    assert "max_chars" in str(error)


async def test_a_site_that_is_down(replicas, seat):
    replicas.gemini.close()
    error = await failure(ask(seat("gemini")))
    assert (error.code, error.retryable) == ("UNREACHABLE", True)
