"""Turns that end in an answer."""

import asyncio
import logging
import re

import pytest

from moot.engine.ports import Completion
from moot.settings import Settings
from tests.support.listener import Heard
from tests.support.replicas.calls import ask, failure, layouts, until

LONG_CODE = "\n".join(f"row_{n} = {n}" if n % 9 else "" for n in range(1, 121))
ANSWER = f"""## 1. The *plan*

Use **bold**, ~~old~~, `a|b`, snake_case_name, 2 * 3 and [a link](https://example.com/x).

- one
  - nested
    1. deeper
- two

  ```sh
  ls  -l
  ```

3. third
4. fourth

> quoted
>
> twice

| Name | Pipe |
| --- | --- |
| a | x \\| y |

Inline $a_1 \\le \\{{b\\}}$ and:

$$
\\frac{{1}}{{2}} \\\\ x^2
$$

```python
def f():

    return "<b>"


{LONG_CODE}
```

````
```
````

```json
{{"quote": "a \\"b\\"  c\\n", "path": "C:\\\\tmp"}}
```

{{"position": "use_this [1] <T>  twice", "n": 1}}

---

[Sign in](https://accounts.google.com/ServiceLogin) is a link. Sorry, something went wrong: only a quote."""


@pytest.mark.parametrize(
    ("layout", "dil"),
    [("chatgpt", False), ("chatgpt", True), ("classic", False), ("gemini", False)],
    indirect=["layout"],
)
async def test_markdown_comes_back_as_written_and_a_preamble_does_not(replicas, layout, seat, dil):
    replicas.script = lambda site, conversation: ANSWER
    layout.page |= {"draft": "an old draft", "title": "Just a moment of doubt", "dil": dil}
    layout.plan = ["normal" if dil else "preamble"]
    task = 'Two  spaces,\n\n\ttabs, <b>tags</b>, "quotes", 日本語 and 😀'
    one, heard = seat(layout.name), Heard()

    reply = await ask(one, task, heard)

    assert (reply.text, reply.finish, reply.warnings) == (ANSWER, "stop", [])
    assert "".join(heard.deltas).endswith("only a quote.")
    assert heard.calls[:2] == ["queued", "started"]
    (message,) = layout.messages
    assert message.endswith(f"The rules.\n\n{task}") and "old draft" not in message
    (conversation,) = layout.conversations
    assert re.fullmatch(f"{layout.origin}/(c|u/1/app)/{conversation}", one.conversation_url)


async def test_a_slow_start_and_a_late_address_are_waited_for(replicas, seat):
    replicas.script = lambda site, conversation: "one two three four"
    replicas.chatgpt.page["frames"] = 25
    replicas.chatgpt.plan = ["late-address"]
    one, heard = seat("chatgpt"), Heard()
    assert (await ask(one, heard=heard)).text == "".join(heard.deltas) == "one two three four"
    assert one.conversation_url == f"{replicas.chatgpt.origin}/c/{next(iter(replicas.chatgpt.conversations))}"


async def test_text_is_sent_once_and_a_fresh_turn_gets_all_of_it(replicas, seat):
    site, one = replicas.chatgpt, seat("chatgpt")
    site.page["keepTurns"] = 1
    replicas.script = lambda name, conversation: f"Answer {len(site.messages)}"

    await ask(one, "TASK", stable=("EVIDENCE",))
    address = one.conversation_url
    audit = await ask(one, "AUDIT", stable=("EVIDENCE",), fresh=True)
    second = await ask(one, "TASK", stable=("EVIDENCE",), earlier=("ROUND",), system="OTHER")
    third = await ask(one, "TASK", stable=("EVIDENCE",), earlier=("ROUND",))

    assert (audit.text, second.text, third.text) == ("Answer 2", "Answer 3", "Answer 4")
    assert [re.findall("rules|OTHER|EVIDENCE|ROUND|TASK|AUDIT", text) for text in site.messages] == [
        ["rules", "EVIDENCE", "TASK"],
        ["rules", "EVIDENCE", "AUDIT"],
        ["OTHER", "ROUND", "TASK"],
        ["rules", "TASK"],
    ]
    assert [len(turns) for turns in site.conversations.values()] == [3, 1]
    assert one.conversation_url == address
    assert sum(url.startswith(site.origin) for url in replicas.browser.tabs().values()) == 1


@pytest.mark.parametrize(("name", "lines", "parts"), [("chatgpt", 700, 3), ("gemini", 1100, 2)])
async def test_a_long_prompt_goes_in_parts(replicas, seat, name, lines, parts):
    site, heard = getattr(replicas, name), Heard()
    evidence = [f"line {n:04} of the evidence 😀😀😀" for n in range(lines)]
    replicas.script = lambda _, conversation: "Done." if conversation.endswith("Your turn.") else "OK"

    reply = await ask(seat(name), heard=heard, stable=("\n".join(evidence),))

    assert (reply.text, "".join(heard.deltas), reply.warnings) == ("Done.", "Done.", [])
    assert len(site.messages) == parts
    assert re.findall("^line .*", "\n".join(site.messages), re.MULTILINE) == evidence


async def test_a_message_that_the_site_cut_after_sending_counts_as_unseen(replicas, seat):
    replicas.gemini.page["dropAfter"] = 60
    reply = await ask(seat("gemini"))
    assert reply.cut_by_server and "may have cut it" in reply.warnings[0]


async def test_seats_of_a_run_work_at_once_and_calls_on_a_seat_take_turns(replicas, seat):
    settings, waiting = Settings.load(), Heard()
    seats = [seat(name, settings) for name in ("chatgpt", "chatgpt", "gemini")]
    replicas.script = lambda site, conversation: conversation.split()[-1]
    replicas.chatgpt.plan, replicas.gemini.plan = ["hold", "hold"], ["hold"]
    calls = [asyncio.create_task(ask(one, f"task{n}")) for n, one in enumerate(seats)]
    calls.append(asyncio.create_task(ask(seats[2], "task3", waiting)))

    await until(lambda: (replicas.chatgpt.saw("held"), replicas.gemini.saw("held")) == (2, 1))
    assert waiting.calls == ["queued"]
    replicas.chatgpt.release.set()
    replicas.gemini.release.set()

    assert [reply.text for reply in await asyncio.gather(*calls)] == ["task0", "task1", "task2", "task3"]
    assert len({one.conversation_url for one in seats}) == 3


@layouts("chatgpt", "classic")
async def test_a_failed_turn_is_reported_and_then_ignored(layout, seat):
    layout.plan = ["failed", "preamble"]
    one = seat("chatgpt")
    error = await failure(ask(one))
    assert (error.code, error.retryable) == ("SERVER_ERROR", True)
    assert "Jotain meni vikaan" in str(error)
    assert (await ask(one)).text == "OK"
    assert "The rules." in layout.messages[1]


async def test_a_snackbar_is_reported_and_then_ignored(replicas, seat):
    replicas.gemini.plan = ["snackbar", "normal", "toast"]
    one = seat("gemini")
    error = await failure(ask(one))
    assert (error.code, error.retryable) == ("SERVER_ERROR", True)
    assert await ask(one) == Completion(text="OK")
    assert replicas.gemini.messages[1].count("Your turn.") == 1
    beside = await ask(one)
    assert beside.text == "OK" and "Jotain meni vikaan" in beside.warnings[0]


async def test_an_interrupted_connection_is_reloaded_and_not_resent(replicas, seat, impatient):
    replicas.script = lambda site, conversation: "The whole of the answer."
    replicas.chatgpt.plan = ["interrupted"]
    assert (await ask(seat("chatgpt"))).text == "The whole of the answer."
    assert len(replicas.chatgpt.messages) == 1


async def test_a_busy_status_or_an_earlier_turns_causes_no_reload(replicas, seat, write_config):
    write_config("[browser.sites.chatgpt]\npatience = 1")
    site, one = replicas.chatgpt, seat("chatgpt")
    replicas.script = lambda *_: "The whole of the answer."
    site.plan = ["busy", "busy"]
    assert {(await ask(one)).text, (await ask(one)).text} == {"The whole of the answer."}
    assert not site.saw("reopened")


@pytest.mark.parametrize(
    ("layout", "plan"),
    [
        ("chatgpt", ["mark-stays", "stop-stays"]),
        ("classic", ["hidden-stop-stays", "stop-stays"]),
        ("gemini", ["hidden-stop-stays", "stop-stays"]),
    ],
    indirect=["layout"],
)
async def test_a_sign_of_work_that_stays_costs_neither_the_answer_nor_the_chat(replicas, layout, seat, plan):
    replicas.script = lambda *_: f"Answer {len(layout.messages)}"
    layout.plan, one = list(plan), seat(layout.name)
    assert [(await ask(one)).text for _ in range(3)] == ["Answer 1", "Answer 2", "Answer 3"]
    assert (len(layout.conversations), layout.saw("reopened"), layout.saw("stopped")) == (1, 1, 0)


@pytest.mark.parametrize(
    ("layout", "page", "plan"),
    [
        ("chatgpt", {}, ["stop-and-draft-stay"]),
        ("chatgpt", {}, ["mark-flickers"]),
        ("gemini", {}, ["disabled-stop-stays"]),
        ("classic", {"unseenStop": True}, []),
    ],
    indirect=["layout"],
)
async def test_nor_does_one_that_is_disabled_transparent_or_flickering(layout, seat, page, plan):
    layout.page |= page
    layout.plan, one = list(plan), seat(layout.name)
    async with asyncio.timeout(60):
        assert [(await ask(one)).text for _ in range(2)] == ["OK", "OK"]
    assert (len(layout.conversations), len(layout.messages), layout.saw("stopped")) == (1, 2, 0)


@pytest.mark.parametrize(
    ("scenario", "settle", "linger"),
    [("early-finish", 0.05, 1), ("early-finish-hidden", 0.05, 0.5), ("early-finish-unmarked", 1, 2)],
)
async def test_a_finished_mark_that_comes_early_cuts_no_answer(
    replicas, seat, monkeypatch, scenario, settle, linger
):
    """The replica pauses for 1.2 s in mid-answer, which would pass for its end if the marks were trusted."""
    monkeypatch.setattr("moot.seats.browser.answer.SETTLE", settle)
    monkeypatch.setattr("moot.seats.browser.answer.LINGER", linger)
    replicas.script, replicas.chatgpt.plan = lambda *_: "The whole of the answer.", [scenario]
    assert (await ask(seat("chatgpt"))).text == "The whole of the answer."


async def test_no_part_goes_to_a_chat_that_a_bot_check_emptied(replicas, seat, write_config):
    write_config("[browser.sites.gemini]\nmax_chars = 1000")
    site, one, heard = replicas.gemini, seat("gemini"), Heard()
    site.plan, evidence = ["check-on-typing"], ("FIRST " + "word " * 200,)
    call = asyncio.create_task(failure(ask(one, heard=heard, stable=evidence)))
    await until(lambda: heard.notices)
    site.check = False
    assert (await call).retryable and len(site.messages) == 1
    await ask(one, stable=evidence)
    _, whole = site.conversations.values()
    assert "FIRST" in whole[0]["user"] and whole[1]["user"].endswith("Your turn.")


async def test_a_bot_check_that_covers_the_page_is_left_to_the_user_too(replicas, seat):
    site, heard = replicas.chatgpt, Heard()
    site.plan = ["check-over-page"]
    call = asyncio.create_task(ask(seat("chatgpt"), heard=heard))
    await until(lambda: heard.notices or call.done())
    site.release.set()
    assert (await call).text == "OK" and "bot check" in heard.notices[0]


async def test_a_chat_whose_tab_was_closed_to_make_room_goes_on(replicas, seat, monkeypatch):
    monkeypatch.setattr("moot.seats.browser.seat.MOST_TABS_KEPT", 1)
    site, one = replicas.gemini, seat("gemini")
    for part in "ABA":
        await ask(one, stable=(f"EVIDENCE {part}",), fresh=True, thread=part)
    assert [len(turns) for turns in site.conversations.values()] == [2, 1]
    assert ["EVIDENCE" in message for message in site.messages] == [True, True, False]
    await until(lambda: sum(url.startswith(site.origin) for url in replicas.browser.tabs().values()) == 1)


async def test_work_mode_is_left_before_anything_is_sent(replicas, seat):
    site, heard = replicas.chatgpt, Heard()
    site.page["workMode"] = "on"
    assert (await ask(seat("chatgpt"), heard=heard)).text == "OK"
    assert "Work mode" in heard.notices[-1] and not site.saw("sent-to-work")


async def test_a_message_lost_to_a_bot_check_may_be_sent_again_in_its_chat(replicas, seat, write_config):
    write_config("[browser.sites.gemini]\npatience = 1")
    site, one, heard = replicas.gemini, seat("gemini"), Heard()
    site.plan = ["normal", "check-on-send"]
    await ask(one, stable=("EVIDENCE",))
    call = asyncio.create_task(failure(ask(one, heard=heard, stable=("EVIDENCE",))))
    await until(lambda: heard.notices)
    site.check = False
    error = await call
    assert (error.code, error.retryable) == ("BOT_CHECK", True)
    assert (await ask(one, stable=("EVIDENCE",))).text == "OK"
    assert ["EVIDENCE" in message for message in site.messages] == [True, False, False]


async def test_geminis_two_answers_are_closed_without_a_vote(replicas, seat):
    replicas.gemini.plan = ["choice"]
    reply = await ask(seat("gemini"))
    assert reply.text == "OK" and "no vote" in reply.warnings[0]
    assert not replicas.gemini.saw("voted")


async def test_a_quota_banner_alone_is_a_warning(replicas, seat):
    replicas.gemini.page["rateLimit"] = True
    assert "smaller model" in (await ask(seat("gemini"))).warnings[0]


@layouts("chatgpt", "gemini")
async def test_a_bot_check_is_left_to_the_user(layout, seat):
    layout.check, heard = True, Heard()
    call = asyncio.create_task(ask(seat(layout.name), heard=heard))
    await until(lambda: heard.notices and heard.calls.count("alive") > 2)
    assert "bot check" in heard.notices[-1] and "started" not in heard.calls
    layout.check = False
    assert (await call).text == "OK"
    assert not layout.saw("check-clicked")


async def test_logs_hold_nothing_of_the_conversation(replicas, seat, caplog, monkeypatch):
    monkeypatch.setenv("BROWSER_AI_CDP_URL", f"{replicas.browser.url}/?token=secret-token")
    caplog.set_level(logging.DEBUG)
    replicas.script = lambda site, conversation: "secret-answer"
    one = seat("gemini")
    await ask(one, "secret-question")
    await one.aclose()
    for private in ("secret-", *replicas.gemini.conversations, "/devtools/browser/", "Runtime.evaluate"):
        assert private not in caplog.text
