import asyncio
import os
import signal
import subprocess
import sys
import threading

import pytest

from moot import hub
from moot.records.errors import Code, SeatError
from moot.support.background import in_background
from tests.support.fake_hub import fake_hub as fake_hub

FILE = ("acme/model", "weights.bin")
WEIGHTS = bytes(range(256)) * 100_000
FETCH = f"""
import asyncio, sys
from moot import hub
from moot.support.background import in_background
asyncio.run(in_background(lambda: hub.fetch(*{FILE}, lambda notice: None)))
"""


def failure(*file):
    with pytest.raises(SeatError) as caught:
        hub.fetch(*file, lambda notice: None)
    return caught.value


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_a_download_announces_its_size_then_reports_progress(fake_hub):
    fake_hub.files[FILE] = WEIGHTS
    notices = []
    assert hub.fetch(*FILE, notices.append).read_bytes() == WEIGHTS
    (text,) = {notice.text for notice in notices}
    assert "acme/model" in text and "26 MB" in text
    done = [notice.done for notice in notices]
    assert done == sorted(done) and (done[0], done[-1]) == (0, len(WEIGHTS)) and len(set(done)) > 2
    assert {notice.total for notice in notices} == {len(WEIGHTS)}


def test_a_download_prints_nothing_and_sends_no_telemetry(fake_hub, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
    fake_hub.files[FILE] = WEIGHTS
    run = python(FETCH)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    assert {path for _, path in fake_hub.requests} == {"/acme/model/resolve/main/weights.bin"}
    assert not any("agent/" in agent for agent in fake_hub.agents)


def test_a_cached_file_needs_no_network(fake_hub):
    fake_hub.files[FILE] = b"small"
    hub.fetch(*FILE, pytest.fail)
    fake_hub.requests.clear()
    assert python(FETCH).returncode == 0
    assert fake_hub.requests == []


@pytest.mark.parametrize(
    ("status", "code", "cure"),
    [
        (403, Code.MODEL_NOT_FOUND, "HF_TOKEN"),
        (404, Code.MODEL_NOT_FOUND, "Check the name"),
        (429, Code.RATE_LIMITED, "later"),
        (503, Code.SERVER_ERROR, "later"),
    ],
)
def test_a_refusal_is_reported_after_one_request(fake_hub, status, code, cure):
    fake_hub.files[FILE] = status
    error = failure(*FILE)
    assert error.code == code and cure in str(error) and "acme/model" in str(error)
    assert len(fake_hub.requests) == 1


def test_no_network_is_unreachable(fake_hub):
    fake_hub.shutdown()
    fake_hub.server_close()
    error = failure(*FILE)
    assert error.code == Code.UNREACHABLE and "Check the connection" in str(error)


def test_offline_mode_is_named(fake_hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE is set" in python(FETCH).stderr
    assert fake_hub.requests == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "ftp://127.0.0.1"),
        ("HF_ENDPOINT", "http://127.0.0.1:port"),
        ("HF_TOKEN", "“hf_secret”"),
        ("HF_HUB_ETAG_TIMEOUT", "30s"),
        ("SSL_CERT_FILE", "no-such.pem"),
    ],
)
def test_a_setting_that_cannot_be_used_is_named_without_its_value(fake_hub, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    last = python(FETCH).stderr.splitlines()[-1]
    assert "SeatError: Cannot download" in last and name in last and value not in last


def test_a_setting_that_stops_the_hub_library_is_a_failed_check(fake_hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "30s")
    run = python("from moot.seats.local import checks; print(checks(None))")
    assert "ok=False" in run.stdout and "HF_HUB_ETAG_TIMEOUT" in run.stdout


def test_a_blank_folder_variable_counts_as_unset(fake_hub, monkeypatch, tmp_path):
    fake_hub.files[FILE] = b"small"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    monkeypatch.setenv("HF_HOME", "")
    monkeypatch.setenv("HF_HUB_CACHE", "")
    assert python(FETCH).returncode == 0
    assert [path.parts[len(tmp_path.parts)] for path in tmp_path.rglob("weights.bin")] == ["caches"]


def test_a_file_too_large_for_the_disk_is_refused_before_it_is_downloaded(fake_hub):
    fake_hub.files[FILE] = b"x"
    fake_hub.claimed_size = 10**18
    error = failure(*FILE)
    assert error.code == Code.WRITE_FAILED and "Free some space" in str(error)
    assert fake_hub.downloads() == []


def test_a_cache_that_cannot_be_written_is_named(fake_hub):
    fake_hub.files[FILE] = b"x"
    fake_hub.cache.write_text("a file where the folder should be")
    error = failure(*FILE)
    assert error.code == Code.WRITE_FAILED and "HF_HOME" in str(error)


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_a_stalled_download_and_the_next_one_is_whole(fake_hub):
    fake_hub.files[FILE] = WEIGHTS
    fake_hub.stall = True
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + FETCH
    child = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
    try:
        assert fake_hub.stalled.wait(60)
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == -signal.SIGINT
    finally:
        child.kill()
    assert hub.cached(*FILE) is None

    (part,) = fake_hub.cache.rglob("*.incomplete")
    os.utime(part, (0, 0))
    fake_hub.stall = False
    assert hub.fetch(*FILE, lambda notice: None).read_bytes() == WEIGHTS
    assert not part.exists()


async def test_background_work_gives_its_result_or_error_and_a_cancel_does_not_wait():
    assert await in_background(lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        await in_background(lambda: 1 / 0)
    release = threading.Event()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(in_background(release.wait), 0.05)
    release.set()
