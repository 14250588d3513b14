"""The jobs of the form, the history and an outcome, in one real Chromium."""

import re
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

import moot
from tests.support.decisions import NO_EMBEDDINGS, QUESTION, debate, fill_history, open_runs
from tests.web.conftest import served

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(chromium):
    expect.set_options(timeout=60_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium.socket)
        yield browser
        await browser.close()


class Desk:
    """A server that can be restarted, and a browser's tabs on it."""

    def __init__(self, browser, models):
        self._browser, self._models = browser, models
        self._serving, self._context = AsyncExitStack(), None
        self.site, self.faults = None, []

    async def start(self):
        """On the same port as before, and with a new token."""
        port = int(self.site.root.rpartition(":")[2]) if self.site else 0
        self.site = await self._serving.enter_async_context(served(self._models, port))

    async def stop(self):
        await self._serving.aclose()

    async def tab(self, path, *, script=True):
        if not self._context:
            self._context = await self._browser.new_context(java_script_enabled=script)
            self._context.on("weberror", lambda error: self.faults.append(error.error))
            self._context.on(
                "console", lambda line: "Security" in line.text and self.faults.append(line.text)
            )
            await self._context.request.get(self.site.address, max_redirects=0)
        page = await self._context.new_page()
        await page.goto(self.site.root + path)
        return page

    async def close(self):
        await self._context.close()
        await self.stop()


@pytest_asyncio.fixture(loop_scope="module")
async def desk(browser, stage, write_config):
    write_config(NO_EMBEDDINGS)
    stage.play({})
    desk = Desk(browser, stage.models())
    await desk.start()
    yield desk
    await desk.close()
    assert desk.faults == []


def upload(name):
    return {"name": name, "mimeType": "text/plain", "buffer": f"The text of {name}.".encode()}


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def press_and_load(page, name):
    async with page.expect_event("load"):
        await press(page, name)


async def started(page):
    await page.wait_for_url(re.compile("/runs/"))
    return open_runs().brief(page.url.rpartition("/")[2])


async def test_the_form_keeps_its_text_and_files_through_refusals_and_a_restart(desk):
    page = await desk.tab("/new")
    await page.locator("[name=question]").fill(QUESTION)
    await page.locator("[name=options]").fill("Postgres, Kafka")
    for name in ("one.txt", "two.txt", "three.txt"):
        await page.locator("[name=files]").set_input_files(upload(name))
    await press(page, "Remove two.txt")
    await expect(page.locator(".chosen li")).to_contain_text(["one.txt", "three.txt"])
    await page.locator("summary").click()
    await page.locator("[name=timeout]").fill("soon")
    await page.locator("summary").click()
    await press(page, "Start")
    await expect(page.get_by_role("alert")).to_contain_text("“Time limit”")
    await expect(page.locator("[name=timeout]")).to_be_focused()
    await page.locator("[name=timeout]").fill("5 min")

    await desk.stop()
    await press(page, "Start")
    await expect(page.get_by_role("alert")).to_contain_text("could not be sent")
    await desk.start()
    await press(page, "Start")
    await page.get_by_label("Token").fill("a guess")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    await page.get_by_label("Token").fill(desk.site.address)
    await page.keyboard.press("Enter")

    made = await started(page)
    assert (made.question, made.options, made.limits.timeout) == (QUESTION, ["Postgres", "Kafka"], 300)
    assert [each.name for each in made.evidence.documents] == ["one.txt", "three.txt"]
    await page.goto(f"{desk.site.root}/new")
    await expect(page.locator("[name=question]")).to_have_value("")


async def test_a_reload_after_a_restart_asks_for_the_token_and_brings_the_text_back(desk):
    page = await desk.tab("/new")
    await page.get_by_role("radio", name="Refine").check()
    await page.locator("[name=draft]").fill("Acme.io")
    await page.locator("[name=files]").set_input_files(upload("brand.txt"))
    await desk.stop()
    await desk.start()
    assert (await page.reload()).status == 401
    await page.get_by_label("Token").fill(desk.site.address.partition("=")[2])
    await press_and_load(page, "Continue")
    await expect(page.locator("[name=draft]")).to_be_visible()
    await expect(page.locator("[name=draft]")).to_have_value("Acme.io")
    await expect(page.locator(".lost")).to_contain_text("Choose these again: brand.txt")
    await press_and_load(page, "Discard what I typed")
    await expect(page.locator("[name=draft]")).to_have_value("")


async def test_a_broken_config_is_in_sight_after_a_reload_and_costs_no_text(desk, write_config):
    page = await desk.tab("/new")
    await page.locator("[name=question]").fill(QUESTION)
    write_config("[seats")
    await page.goto(page.url)
    await expect(page.get_by_text("not valid TOML")).to_be_in_viewport(timeout=5000)
    await expect(page.locator("[name=question]")).to_have_value(QUESTION, timeout=5000)


async def test_an_export_after_a_restart_asks_for_the_token(desk, stage):
    page = await desk.tab(f"/runs/{(await debate(stage)).id}")
    await desk.stop()
    await desk.start()
    await page.get_by_role("link", name="Markdown").click()
    await page.get_by_label("Token").fill(desk.site.address)
    async with page.expect_download() as download:
        await press(page, "Continue")
    assert QUESTION in Path(await (await download.value).path()).read_text("utf-8")


async def test_with_no_script_a_form_is_carried_through_the_sign_in(desk, stage):
    runs = open_runs()
    id = (await debate(stage)).id
    run, form = await desk.tab(f"/runs/{id}", script=False), await desk.tab("/new")
    await run.get_by_label("What happened").fill('It "held"\n<b>well</b>')
    await form.locator("[name=question]").fill(QUESTION)
    await form.locator("[name=files]").set_input_files(upload("plan.txt"))
    await desk.stop()
    await desk.start()
    await press_and_load(run, "It was right")
    await press_and_load(form, "Start")
    for page, token in [(run, "a guess"), (run, desk.site.address), (form, desk.site.address)]:
        await page.get_by_label("Token").fill(token)
        await press_and_load(page, "Continue")
    assert (runs.summary(id).outcome, runs.summary(id).outcome_note) == ("right", 'It "held"\n<b>well</b>')
    await expect(form.locator("[name=question]")).to_have_value(QUESTION)
    await expect(form.locator(".lost")).to_contain_text("plan.txt")
    assert len(runs.newest(5)) == 1  # No run began without its file.


async def test_follow_up_opens_the_earlier_runs_own_form(desk, stage):
    Path("plan.md").write_text("The plan.")
    earlier = await debate(stage, context="We are four.", files=["plan.md"], rounds=2, chair="b", auditor="a")
    page = await desk.tab(f"/new?follow={earlier.id[:6]}")
    await expect(page.locator(".new .notice").first).to_contain_text("not sent again")
    await press(page, "Start")
    made, then = await started(page), open_runs().brief(earlier.id)
    for name in ("kind", "question", "context", "options", "limits", "roles"):
        assert getattr(made, name) == getattr(then, name), name
    assert made.follows == earlier.id

    Path("note.md").write_text("We ship soon.\n\nThanks.\n")
    refined = await moot.refine("Be brief", draft=Path("note.md"), models=stage.models())
    await page.goto(f"{desk.site.root}/new?follow={refined.id}")
    await expect(page.locator("[name=draft]")).to_have_value(refined.conclusion)
    await page.locator("[name=question]").fill("Add a date")
    await press(page, "Start")
    made = await started(page)
    assert (made.kind, made.draft, made.draft_name) == ("refine", refined.conclusion, "note.md")
    assert made.earlier_tasks == ["Be brief"]


async def test_an_old_tab_erases_no_note_and_an_outcome_is_cleared(desk, stage):
    runs = open_runs()
    id = (await debate(stage)).id
    silent, typing, newer = [await desk.tab(f"/runs/{id}") for _ in range(3)]

    def saved():
        return runs.summary(id).outcome, runs.summary(id).outcome_note

    await newer.get_by_label("What happened").fill("Three outages.")
    await press_and_load(newer, "It was right")
    await press_and_load(silent, "It was wrong")
    assert saved() == ("wrong", "Three outages.")

    await typing.get_by_label("What happened").fill("We rolled back.")
    await typing.reload()  # What was typed comes back, and still has not seen the newer note.
    await press(typing, "It was wrong")
    await expect(typing.locator("#outcome-problem")).to_contain_text("changed after this page was opened")
    assert saved() == ("wrong", "Three outages.")
    await press_and_load(typing, "It was wrong")
    both = "Three outages.\n\nWe rolled back."
    assert saved() == ("wrong", both)

    await press(newer, "Clear the outcome")
    await expect(newer.get_by_label("What happened")).to_have_value(both)
    assert saved() == ("wrong", both)
    await desk.stop()
    await desk.start()
    await press(newer, "Clear the outcome")
    await newer.get_by_label("Token").fill(desk.site.address)
    async with newer.expect_event("load"):
        await newer.keyboard.press("Enter")
    assert saved() == (None, None)
    await expect(newer.get_by_label("What happened")).to_have_value(both)


async def test_the_history_is_searched_filtered_and_paged_on_a_phone(desk, stage):
    fill_history(open_runs().database, 70)
    Path("plan.md").write_text("The plan.")
    await debate(stage, question="Where should Zürich run payroll?", files=["plan.md"])
    Path("plan.md").write_text("Another plan.")
    page = await desk.tab("/")
    await page.set_viewport_size({"width": 390, "height": 800})
    for link, extent in [("Older", "31 to 60"), ("Older", "61 to 71"), ("Newer", "31 to 60")]:
        await page.get_by_role("link", name=link, exact=True).click()
        await expect(page.locator("#count")).to_have_text(f"{extent} of 71 runs")

    await page.get_by_role("searchbox").fill("zurich payroll.")
    await press_and_load(page, "Search")
    await expect(page.locator(".history li")).to_contain_text([re.compile(r"Postgres[^$]*stale")])
    await page.get_by_role("searchbox").fill("")
    await page.locator("summary").click()
    await page.get_by_label("Staleness").select_option("Stale")
    await press_and_load(page, "Apply")
    await expect(page.locator("#count")).to_have_text("1 run")
    await page.get_by_label("From").fill("2025-02-02")
    await page.get_by_label("To", exact=True).fill("2025-02-01")
    await press_and_load(page, "Apply")
    await expect(page.get_by_role("alert")).to_contain_text("“From” is after “To”")
    await page.get_by_label("From").fill("")
    await page.get_by_label("Staleness").select_option("Any")
    await press_and_load(page, "Apply")
    await expect(page.locator("#count")).to_have_text("1 to 30 of 70 runs")
    assert await page.evaluate("document.documentElement.scrollWidth") <= 390
