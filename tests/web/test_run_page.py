"""What a person does on a run's page, in a real Chromium."""

import asyncio
import shlex
from pathlib import Path

from playwright.async_api import expect

import moot
from moot.report.html import render_html
from moot.store.history import History
from tests.report.reviews import AUTH, BANNED, CONFIRM, INJECTION, SESSION, review, rulings
from tests.support.decisions import dossier, open_runs
from tests.support.drafts import SETUP, VALUE, revising
from tests.support.vendor_server import Fail, Hang
from tests.web import long_runs
from tests.workspace.conftest import commit

PHONE = {"width": 390, "height": 700}


async def on_first_screen(locator):
    await expect(locator).to_be_in_viewport(ratio=1, timeout=5000)


async def test_a_phones_first_screen_has_the_answer_in_every_protocol(page, site, stage):
    await page.set_viewport_size(PHONE)

    async def opened(result):
        await page.goto(f"{site.root}/runs/{result.id}")
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        return page.locator(".verdict")

    debate = await long_runs.debate(stage)
    verdict = await opened(debate)
    for words in ("Keep the queue in Postgres", "0.50", "2 of 3 seats chose this", "Move billing events"):
        await on_first_screen(verdict.locator("p", has_text=words))
    await verdict.get_by_role("link", name="Why").click()
    await on_first_screen(page.get_by_role("heading", name="The case that c makes"))
    await expect(page.locator(".case li strong")).to_have_text(["Replay.", "Bloat.", "Upkeep."])
    await expect(page.locator(".case li li")).to_contain_text("in March")
    await expect(page.locator(".case td").last).to_have_text("About $400")
    assert "**" not in await page.locator("main").text_content()

    names = ["claude-sonnet-4-5-20250929", "Qwen3-Coder-480B-A35B-Instruct-FP8", "c"]
    marked = await long_runs.debate(stage, models=stage.models(*names))
    History(open_runs()).record_outcome(marked.id, "wrong", "It fell over in March. " * 20 + "Sigh.")
    await on_first_screen((await opened(marked)).locator(".dissent"))
    await page.get_by_text("This turned out wrong").click()
    await expect(page.get_by_text("Sigh.").first).to_be_visible()

    verdict = await opened(await long_runs.findings(stage))
    await on_first_screen(verdict.get_by_text("disputed"))
    await verdict.get_by_role("link", name="SQL injection in find_user").click()
    await on_first_screen(page.locator("#O1 .fix pre"))

    verdict = await opened(await long_runs.challenge(stage))
    for words in ("Launch now, behind a flag.", "goes against your own", "We won’t launch anything"):
        await on_first_screen(verdict.get_by_text(words))
    await expect(page.locator(".thought h3 span")).to_have_text(
        ["T2", "conflicts", "decides it", "T1", "supports", "outranked", "T3", "supports"]
    )
    await verdict.get_by_role("link", name="T2").click()
    await on_first_screen(page.locator("#T2 mark"))
    await expect(page.locator("#T2 mark")).to_have_text("We won’t launch anything before the security audit")
    await expect(page.locator(".case strong")).to_have_text("ruled out")


async def test_a_refined_text_gets_more_rounds_and_is_copied_downloaded_and_refined_again(page, site, stage):
    stage.play(revising())
    form = {"kind": "refine", "question": "Mend it", "draft": SETUP, "rounds": "1"}
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.goto(site.root + (await site.owner.post("/new", data=form)).headers["location"])
    await expect(page.locator(".verdict .status")).to_have_text("unresolved")
    await page.get_by_role("button", name="Go on with more rounds").click()
    await expect(page.locator(".verdict .status")).to_have_text("passed")

    mended = SETUP.replace("Conect", "Connect").strip()
    await page.get_by_role("button", name="Copy").click()
    await expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert (await page.evaluate("navigator.clipboard.readText()")).strip() == mended and VALUE in mended
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download").click()
    assert Path(await (await download.value).path()).read_text("utf-8") == f"{mended}\n"

    await page.get_by_role("link", name="Refine again").click()
    await page.locator("[name=question]").fill("Make it friendlier")
    stage.play(revising() | {"redraft": "Hello! " + mended.replace(VALUE, "[masked-1]").removeprefix("# ")})
    await page.get_by_role("button", name="Start").click()
    await expect(page.locator(".sheet")).to_contain_text("Hello! Café set-up")
    await expect(page.locator("#drift h2")).to_have_text("Change from your earlier text")
    await expect(page.locator("#asked")).to_contain_text("Mend it")


async def test_a_lost_seat_gets_another_model_beside_its_error_which_then_goes(page, site, stage):
    go_on = False

    async def slowly(call):
        while not go_on:
            await asyncio.sleep(0.02)
        return long_runs.FOR_MOVING

    lost = await long_runs.debate(stage, {("c", "answer"): Fail(404)})
    await page.set_viewport_size(PHONE)
    await page.goto(f"{site.root}/runs/{lost.id}")
    await on_first_screen(page.locator(".faults"))
    await on_first_screen(page.get_by_role("button", name="Resume"))
    await on_first_screen(page.locator(".leading"))

    stage.play(long_runs.SPLIT | {("c", "answer"): slowly})
    await page.get_by_role("button", name="Resume").click()
    await expect(page.locator("#now")).to_contain_text("answering")
    await expect(page.locator("main")).not_to_contain_text("MODEL_NOT_FOUND")
    stage.play(long_runs.SPLIT | {("c", "critique"): Fail(404), ("c", "revise"): Fail(404)})
    go_on = True
    await expect(page.locator(".faults")).to_contain_text("MODEL_NOT_FOUND")

    await page.get_by_text("Mend or replace a seat").click()
    model = page.get_by_label("Or another model on its server")
    await model.fill("x@http://127.0.0.1:1/v1")
    await model.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("give only a model's name")
    await expect(model).to_have_value("x@http://127.0.0.1:1/v1")
    await model.fill("llama3:8b")
    await model.press("Enter")
    await expect(page.locator(".verdict:not(.incomplete) .choice")).to_be_visible()
    assert "llama3:8b" in {call.model for call in stage.calls}


async def test_a_run_that_met_its_limit_resumes_with_a_new_one(page, site, stage):
    stage.play({"answer": Hang()})
    cut = await moot.debate("Which?", models=stage.models(), timeout=1, turn_timeout=600)
    await page.goto(f"{site.root}/runs/{cut.id}")
    await expect(page.locator(".faults li")).to_contain_text(["raise “Time limit”"])
    await expect(page.get_by_label("Time limit")).to_have_value("2")
    stage.play({})
    await page.get_by_label("Time limit").fill("300")
    await page.get_by_role("button", name="Resume").click()
    await expect(page.locator(".verdict .status")).to_have_text("consensus")
    assert open_runs().brief(cut.id).limits.timeout == 300

    Path("run.html").write_text(render_html(dossier(cut)), encoding="utf-8")
    await page.goto(Path("run.html").absolute().as_uri())
    await expect(page.locator(".choice")).to_have_text("Postgres")
    assert await page.locator("form, button").count() == 0


async def test_a_review_is_followed_up_with_the_mended_file(page, site, stage):
    commit({"AGENTS.md": "Sessions last an hour."})
    first = await review(stage, (SESSION, CONFIRM), (INJECTION, CONFIRM), repo=".")
    fixed, still_open = {"decision": "fixed", "text": "It is an hour."}, {"decision": "open", "text": "No."}
    recheck = rulings((SESSION, fixed), (INJECTION, still_open))
    stage.play({("a", "inspect"): {"objections": [BANNED | {"line": 9}]}, "recheck": recheck})
    await page.goto(f"{site.root}/runs/{first.id}")
    await page.get_by_role("link", name="Follow up").click()
    notice = await page.locator(".new .notice").first.inner_text()
    assert f"--follow {first.id}" in notice and notice.endswith("should read: auth.py")
    await expect(page.locator("[name=question]")).to_have_value("")
    mended = AUTH.replace(SESSION["quote"], "return 3600").encode()
    await page.locator("[name=files]").set_input_files({"name": "auth.py", "mimeType": "", "buffer": mended})
    await page.get_by_role("button", name="Start").click()

    await expect(page.locator(".verdict .status")).to_have_text("unresolved")
    await expect(page.locator(".verdict .briefs .fine")).to_contain_text(["still open", "new"])
    await expect(page.locator("#O1 figcaption")).to_have_text("auth.py:15, before the fix")
    await expect(page.locator("#O3 .around").first).to_contain_text("return allow(user, page)")
    await expect(page.locator(".dismiss")).to_have_count(0)  # An upload is in no repository.
    await page.locator("#O2").get_by_role("link", name="an earlier run").click()
    await expect(page.locator(".objection:target .state")).to_have_text("open")


async def test_the_command_that_resumes_with_checks_is_copied_whole(page, site, stage, with_bubblewrap):
    check = "TOKEN={} grep -q 'on Sunday' $MOOT_DRAFT"
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    result = await long_runs.refine(stage, check=check.format(secret), rounds=1, output="out.md")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.goto(f"{site.root}/runs/{result.id}")
    await page.get_by_text("Go on with more rounds in a terminal").click()
    await expect(page.get_by_text("put yours back")).to_be_visible()
    await page.get_by_role("button", name="Copy the command").click()
    await expect(page.locator(".command button")).to_have_text("Copied")
    assert shlex.split(await page.evaluate("navigator.clipboard.readText()")) == [
        *("moot", "resume", result.id, "-o", str(Path("out.md").resolve())),
        *("--check", check.format("[masked]"), "--rounds", "3"),
    ]
