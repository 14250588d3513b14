"""The page in a real Chromium."""

import asyncio
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from moot.report.html import render_html
from moot.store.history import History
from tests.support.cast import step_of
from tests.support.cli import start_moot
from tests.support.decisions import (
    HOSTILE,
    HOSTILE_NAME,
    IMAGE,
    QUESTION,
    SCRIPT,
    WON_OVER,
    debate,
    dossier,
    hostile_runs,
    open_runs,
)
from tests.support.mcp_clients import Http, Stdio, python_client
from tests.support.vendor_server import Hang, Say, VendorServer
from tests.web.conftest import served

ACTIVE = "main :is(script, img, iframe, style, [onerror], a:not([href^='/'], [href^='#']))"


def endless(opening):
    return Say({"reasoning": f"{opening} " + "and so on " * 3000, "position": "Postgres"}, chunk_delay=0.05)


async def test_a_debate_is_started_watched_reloaded_and_exported(page, stage, tmp_path):
    go_on = False

    async def conclude(call):
        while not go_on:
            await asyncio.sleep(0.02)
        return {"conclusion": "Use Postgres.", "position": "Postgres"}

    stage.play(
        WON_OVER | {"conclude": conclude, "audit": [endless("Checking the chair"), {"verdict": "upheld"}]}
    )
    assert "token" not in page.url
    await page.get_by_role("link", name="Start the first run").click()
    await page.locator("[name=question]").fill(QUESTION)
    await page.get_by_label("Options").fill("Postgres")
    await page.locator("[name=evidence]").fill("Peak is 40 jobs a second.")
    upload = {"name": "plan.txt", "mimeType": "text/plain", "buffer": "Café plan\r\n".encode("utf-16")}
    await page.locator("[name=files]").set_input_files(upload)
    await page.get_by_role("button", name="Start").click()
    await expect(page.get_by_role("alert")).to_contain_text("Give two or more")
    await page.get_by_label("Options").fill("Postgres\nKafka\n")  # The rest, the file too, is still there.
    await page.get_by_role("button", name="Start").click()

    await expect(page.locator("#now")).to_contain_text("concluding")
    await expect(page.locator("#positions .reason")).to_have_text("O1")
    assert all("Café plan" in call.user and "40 jobs" in call.user for call in stage.calls)
    await page.locator("#scene-critique-1 summary").click()
    await page.get_by_role("button", name="Cancel").focus()
    go_on = True
    writing = page.locator(".writing")
    await expect(writing).to_contain_text("Checking the chair")
    so_far = await writing.inner_text()
    await expect(writing).to_contain_text(re.compile(re.escape(so_far) + r" \w+"))
    await expect(page.locator("#scene-critique-1")).to_have_attribute("open", "")
    await expect(page.get_by_role("button", name="Cancel")).to_be_focused(timeout=1000)

    calls, before = len(stage.calls), await page.locator("#ledger").inner_text()
    await page.reload()
    assert (await writing.inner_text()).startswith(so_far)
    assert await page.locator("#ledger").inner_text() == before
    assert await page.locator(".timeline tbody tr").count() == calls - 1
    assert len(stage.calls) == calls

    await page.get_by_role("button", name="Cancel").click()
    await expect(page.locator(".verdict.incomplete .status")).to_have_text("cancelled")
    await page.get_by_role("button", name="Resume").click()
    await expect(page.locator(".verdict .status")).to_have_text("consensus")
    await expect(page.locator(".choice")).to_have_text("Postgres")
    await expect(page.locator("#now")).to_have_count(0)
    assert [step_of(call.user) for call in stage.calls[calls:]] == ["audit"]

    await page.get_by_label("What happened").fill("No job was lost.")
    await page.get_by_role("button", name="It was right").press("Enter")
    await expect(page.locator(".notice.right")).to_contain_text("No job was lost.")

    async with page.expect_download() as download:
        await page.get_by_role("link", name="HTML").click()
    await (await download.value).save_as(tmp_path / "run.html")
    await page.context.set_offline(True)
    await page.goto((tmp_path / "run.html").as_uri())
    await expect(page.locator(".conclusion")).to_contain_text("Use Postgres.")
    await expect(page.locator(".choice")).to_have_css("font-size", "32px")


async def test_a_run_of_the_command_line_is_live_and_can_be_cancelled(page, site, stage):
    stage.play({("a", "answer"): endless("From the first seat"), ("b", "answer"): endless("From the second")})
    with start_moot("debate", QUESTION, *stage.flags()) as process:
        try:
            while not stage.calls:
                assert process.poll() is None
                await asyncio.sleep(0.05)
            await page.goto(f"{site.root}/?status=running")
            await page.get_by_role("link", name=QUESTION).click()
            await expect(page.locator(".writing")).to_contain_text(["From the first seat", "From the second"])
            left, right = [await each.bounding_box() for each in await page.locator("#now .turn").all()]
            assert left["y"] == right["y"] and left["x"] < right["x"]
            await page.get_by_role("button", name="Cancel").click()
            await expect(page.locator(".verdict .status")).to_have_text("cancelled")
            assert await asyncio.to_thread(process.wait, 60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_run_of_an_agent_is_live_and_can_be_cancelled(page, site, stage, transport):
    stage.play({("a", "answer"): endless("From the first seat"), ("b", "answer"): endless("From the second")})
    token = site.address.partition("token=")[2]
    server = Stdio(*stage.flags()) if transport == "stdio" else Http(f"{site.root}/mcp", token)
    async with python_client(server) as agent:
        id = (await agent.call("debate", question=QUESTION, wait=0)).data["id"]
        await page.goto(f"{site.root}/runs/{id}")
        await expect(page.locator(".writing")).to_contain_text(["From the first seat", "From the second"])
        await page.get_by_role("button", name="Cancel").click()
        await expect(page.locator(".verdict .status")).to_have_text("cancelled")
        assert (await agent.call("get_run", id=id)).data["status"] == "cancelled"


async def test_a_page_says_when_its_server_has_gone(page, site, stage):
    stage.play({"answer": Hang()})
    started = await site.owner.post("/new", data={"kind": "debate", "question": QUESTION})
    async with served([]) as second:
        await page.goto(second.address.replace("/?", f"{started.headers['location']}?"))
        await expect(page.locator("#now")).to_contain_text(re.compile("answering, [1-9]"))
        await expect(page.locator("#offline")).to_be_hidden()
    await expect(page.locator("#offline")).to_be_visible()


async def test_hostile_text_stays_text_and_every_page_fits_a_phone(page, site, stage):
    results = await hostile_runs(stage)
    History(open_runs()).record_outcome(results[0].id, "wrong", HOSTILE)
    addresses = [f"{site.root}/", f"{site.root}/new?follow={results[0].id}"]
    for result in results:
        Path(f"{result.kind}.html").write_text(render_html(dossier(result)), encoding="utf-8")
        addresses += [f"{site.root}/runs/{result.id}", Path(f"{result.kind}.html").absolute().as_uri()]
    await page.set_viewport_size({"width": 360, "height": 700})
    for address in addresses:
        await page.goto(address)
        await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        text = await page.locator("main").inner_text()
        assert SCRIPT in text and "\u202e" not in text and "\x1b" not in text, address
        assert address in addresses[:2] or (IMAGE in text and HOSTILE_NAME in text), address
        assert await page.locator(ACTIVE).count() == 0, address
        assert await page.locator("h1").count() == 1 and await page.title() != "ran", address
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360, address

    stage.play({"answer": endless(HOSTILE)})
    started = await site.owner.post("/new", data={"kind": "debate", "question": "Which?"})
    await page.goto(site.root + started.headers["location"])
    await expect(page.locator(".writing").first).to_contain_text(re.compile("<script>.*(and so on ){4}"))
    assert await page.locator(ACTIVE).count() == 0


async def test_another_site_cannot_start_a_run(page, site, stage):
    """It is on the same host, so the browser sends it our cookie, and only the Origin tells."""
    fields = "<input name=kind value=debate><input name=question value=Which><button>Go</button>"
    with VendorServer() as other:
        await page.goto(other.root)
        await page.set_content(f'<form method=post action="{site.root}/new">{fields}</form>')
        async with page.expect_response(f"{site.root}/new") as response:
            await page.get_by_role("button").click()
    assert (await response.value).status == 403
    assert open_runs().newest(1) == stage.calls == []


async def test_a_follow_up_is_started_by_keyboard_in_the_dark(page, site, stage):
    earlier = await debate(stage)
    stage.play({"draft": Hang()})
    await page.goto(f"{site.root}/runs/{earlier.id}")
    light = await page.evaluate("getComputedStyle(document.body).backgroundColor")
    await page.emulate_media(color_scheme="dark")
    await expect(page.locator("body")).not_to_have_css("background-color", light)

    await page.get_by_role("link", name="Follow up").press("Enter")
    await expect(page.locator("[name=question]")).to_be_focused()
    await page.keyboard.press("Control+A")
    await page.keyboard.type("Write the announcement")
    await page.keyboard.press("Shift+Tab")
    await page.keyboard.press("ArrowRight")
    await expect(page.locator("[name=draft]")).to_be_visible()
    await expect(page.locator("[name=options]")).to_be_hidden()
    await page.keyboard.press("Enter")
    await expect(page.locator("#now")).to_contain_text("drafting")
    await page.locator(".links").get_by_role("link", name=QUESTION).click()
    await expect(page.locator(".links")).to_contain_text("Followed by")
    await expect(page.locator(".links a")).to_have_text("Write the announcement")
