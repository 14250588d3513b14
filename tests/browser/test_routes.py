"""Reaching a browser, sharing it, and leaving it as it was."""

import asyncio
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import psutil
import pytest

from moot.seats.browser.profile import everyday_profiles
from moot.settings import Settings
from tests.support.listener import Heard
from tests.support.replicas.calls import ask, failure, until

DEBATE = ["debate", "Tea or coffee?", "-m", "web:chatgpt", "-m", "web:gemini", "--json"]


def moot(*arguments):
    command = [sys.executable, "-m", "moot", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def allow_debugging(port_file, monkeypatch, tmp_path):
    for name in ("HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    folder = everyday_profiles(Settings.load())[0]
    folder.mkdir(parents=True)
    (folder / "DevToolsActivePort").write_text(port_file)


@asynccontextmanager
async def socket_only(browser, allowed):
    """Chrome as after chrome://inspect: HTTP is 404, and a handshake waits for the user."""
    handshakes = []

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"GET /devtools/browser"):
            writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
            return writer.close()
        handshakes.append(head)
        await allowed.wait()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", browser.port)
        far_writer.write(head)
        return await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], handshakes


async def test_the_users_tabs_are_untouched_even_when_stuck(replicas, seat):
    browser, site = replicas.browser, replicas.gemini
    theirs = [browser.open_tab(f"{site.origin}/user-{kind}") for kind in ("busy", "dialog")]
    try:
        await until(lambda: site.saw("busy") and site.saw("asking"))
        before, one = browser.tabs().keys(), seat("gemini")
        assert (await ask(one)).text == "OK"
        await one.aclose()
        await until(lambda: browser.tabs().keys() == before)
        assert not site.saw("answered")
    finally:
        for tab in theirs:
            browser.close_tab(tab)


async def test_an_http_address_works_where_only_the_socket_is_served(replicas, seat, monkeypatch, tmp_path):
    allowed, heard = asyncio.Event(), Heard()
    async with socket_only(replicas.browser, allowed) as (port, handshakes):
        allow_debugging(f"{port}\n{replicas.browser.port_file.split()[1]}", monkeypatch, tmp_path)
        monkeypatch.setenv("BROWSER_AI_CDP_URL", f"http://127.0.0.1:{port}")
        settings = Settings.load()
        seats = [seat(name, settings) for name in ("chatgpt", "gemini")]
        calls = asyncio.gather(*(ask(one, heard=heard) for one in seats))
        await until(lambda: heard.notices)
        assert "choose Allow" in heard.notices[0]
        allowed.set()
        assert [reply.text for reply in await calls] == ["OK", "OK"]
        assert len(handshakes) == 1
        for one in seats:
            await one.aclose()


async def test_a_given_address_has_no_fallback(replicas, seat, launchable, monkeypatch, tmp_path):
    allow_debugging(replicas.browser.port_file, monkeypatch, tmp_path)
    monkeypatch.setenv("BROWSER_AI_CDP_URL", f"http://127.0.0.1:{free_port()}/?token=hush")
    error = await failure(ask(seat("gemini")))
    assert error.code == "UNREACHABLE" and "moot login --debug" in str(error) and "hush" not in str(error)
    assert not launchable() and not replicas.gemini.messages


async def test_the_everyday_chrome_is_used_unless_a_profile_is_set(
    replicas, seat, launchable, monkeypatch, tmp_path
):
    allow_debugging(replicas.browser.port_file, monkeypatch, tmp_path)
    one = seat("gemini")
    await ask(one)
    assert one.conversation_url in replicas.browser.tabs().values() and not launchable()
    await one.aclose()

    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.setenv("BROWSER_AI_PROFILE_DIR", "my profile")
    one = seat("gemini")
    await ask(one)
    assert one.conversation_url not in replicas.browser.tabs().values() and launchable()
    await one.aclose()
    await until(lambda: not launchable())
    assert (tmp_path / "cwd/my profile/Default").is_dir()
    assert (tmp_path / "cwd/my profile").stat().st_mode & 0o077 == 0
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


async def test_a_folder_of_other_files_is_not_made_a_profile(seat, launchable, monkeypatch, tmp_path):
    (tmp_path / "cwd/thesis.txt").write_text("mine")
    monkeypatch.setenv("BROWSER_AI_PROFILE_DIR", ".")
    assert "no Chrome profile" in str(await failure(ask(seat("gemini"))))
    assert [path.name for path in (tmp_path / "cwd").iterdir()] == ["thesis.txt"]


async def test_a_run_queues_behind_another_process_which_cleans_up_on_sigterm(replicas, seat):
    replicas.chatgpt.plan, replicas.gemini.plan = ["hold"], ["hold"]
    before, heard = replicas.browser.tabs().keys(), Heard()
    with moot(*DEBATE) as other:
        try:
            await until(lambda: replicas.chatgpt.saw("held") and replicas.gemini.saw("held"))
            one = seat("gemini")
            call = asyncio.create_task(ask(one, heard=heard))
            await until(lambda: heard.notices)
            assert "another moot" in heard.notices[0] and heard.calls == ["queued"]
        finally:
            other.terminate()
        assert (await call).text == "OK"
    await one.aclose()
    assert replicas.chatgpt.saw("stopped") and replicas.gemini.saw("stopped")
    await until(lambda: replicas.browser.tabs().keys() <= before)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
async def test_a_chrome_that_moot_started_ends_with_it(replicas, launchable, monkeypatch, tmp_path, name):
    allow_debugging(f"{free_port()}\n/devtools/browser/stale", monkeypatch, tmp_path)
    replicas.gemini.plan = ["hold"]
    with moot(*DEBATE) as run:
        try:
            await until(lambda: replicas.gemini.saw("held"))
            assert launchable()
        finally:
            run.send_signal(getattr(signal, name))
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == {"SIGINT": 130, "SIGKILL": -9}[name]
    await until(lambda: not launchable())


async def test_a_chrome_left_behind_is_ended_by_the_next_run(replicas, seat, launchable):
    replicas.gemini.plan = ["hold"]
    with moot(*DEBATE) as run:
        try:
            await until(lambda: replicas.gemini.saw("held"))
            children = psutil.Process(run.pid).children()
            (left,) = [child for child in children if child in launchable()]
            for watchdog in set(children) - {left}:
                watchdog.kill()
        finally:
            run.kill()
    assert left in launchable()
    assert (await ask(seat("gemini"))).text == "OK"
    assert left not in launchable()


async def test_login_debug_leaves_a_chrome_that_runs_use_and_never_close(seat, launchable):
    port = free_port()
    for _ in range(2):
        with moot("login", "--debug", "--port", str(port)) as login:
            assert login.communicate()[0] == f"BROWSER_AI_CDP_URL=http://127.0.0.1:{port}\n"
    one = seat("gemini")
    assert (await ask(one)).text == "OK"
    await one.aclose()
    socket.create_connection(("127.0.0.1", port)).close()


def test_login_opens_both_sites_in_a_chrome_with_no_port(replicas, launchable, monkeypatch, tmp_path, home):
    (tmp_path / "chrome").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\n')
    monkeypatch.setenv("DISPLAY", ":none")
    with moot("login") as login:
        assert "then quit" in login.communicate()[1] and login.returncode == 0
    arguments = (tmp_path / "arguments").read_text()
    assert arguments.split()[-2:] == [replicas.chatgpt.url, replicas.gemini.url]
    assert f"--user-data-dir={home.resolve()}/browser-profile " in arguments
    assert "debugging" not in arguments and "headless" not in arguments


async def test_a_profile_in_use_is_explained(seat, launchable, tmp_path):
    (tmp_path / "chrome").write_text("#!/bin/sh\nexit 0\n")  # As Chrome does once it has handed over.
    error = await failure(ask(seat("gemini")))
    assert error.code == "UNAVAILABLE" and "quit it" in str(error)
