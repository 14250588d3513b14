"""The embedded seat, on the real 135M model."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import httpx2
import psutil
import pytest

from moot.engine.ports import Request
from moot.records.errors import Code, SeatError
from moot.seats.local import make_seat, server, worker
from moot.seats.local.fifo_lock import FifoLock
from moot.settings import SeatConfig, Settings
from tests.support import real_models
from tests.support.listener import Heard

STORY = Request(system="You write long stories.", rest=("Write about a lighthouse.",), max_tokens=10)
ENDLESS = replace(STORY, max_tokens=3500, schema={"type": "array", "items": {"const": 1}, "minItems": 1500})


def new_seat(spec=None):
    return make_seat(SeatConfig(model=spec or real_models.tiny_spec()), Settings.load())


async def ask(request, heard=None):
    return await new_seat().complete(request, heard or Heard())


def workers():
    children = psutil.Process().children()
    return {c for c in children if c.status() != psutil.STATUS_ZOMBIE and str(server.WORKER) in c.cmdline()}


async def in_mid_reply():
    """An endless turn that has begun to answer, and the process that serves it."""
    heard = Heard()
    task = asyncio.create_task(ask(ENDLESS, heard))
    while not heard.deltas:
        assert not task.done()
        await asyncio.sleep(0.01)
    return task, server.shared(real_models.tiny_gguf(), 4096)._process


async def test_a_reply_streams_and_is_counted():
    heard = Heard()
    reply = await ask(STORY, heard)
    assert len(heard.deltas) > 1 and "".join(heard.deltas) == reply.text
    assert (reply.finish, reply.output_tokens) == ("length", 10) and 15 < reply.input_tokens < 40
    assert heard.calls[:3] == ["queued", "started", "alive"]


async def test_the_seed_decides_the_sample():
    await ask(STORY)
    first, again, *others = [(await ask(replace(STORY, seed=seed))).text for seed in (1, 1, 2, 2**70)]
    assert first == again and {first} != set(others)


async def test_a_schema_gives_json_on_one_line():
    options = ["ポストグレス", 'say "no"\u2028']
    flags = {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 2, "uniqueItems": True}
    for option in options:
        schema = {
            "type": "object",
            "properties": {"flags": flags, "position": {"enum": [option]}},
            "required": ["flags", "position"],
            "additionalProperties": False,
        }
        reply = await ask(replace(STORY, schema=schema, max_tokens=80))
        data = json.loads(reply.text)
        assert reply.finish == "stop" and data["position"] == option and len(data["flags"]) == 2
        assert reply.text == json.dumps(data, ensure_ascii=False)


async def test_seats_take_turns_on_one_model_and_reuse_its_prefix():
    await ask(STORY)
    before = workers()
    log = Heard()
    log.text = lambda delta: log.calls.append("text")
    request = replace(STORY, stable=("The keeper climbs the stairs. " * 25,), max_tokens=2)
    first, second = await asyncio.gather(ask(request, log), ask(replace(request, rest=("Go on.",)), log))
    steps = [call for call in log.calls if call != "alive"]
    # From Python 3.14, a call with nobody ahead of it may start before the next has joined the queue.
    assert steps[:3] in (["queued", "queued", "started"], ["queued", "started", "queued"])
    assert steps[3:] == ["text", "text", "started", "text", "text"]
    assert first.cached_tokens < 30 and second.cached_tokens > 150
    assert workers() == before


async def test_a_cancel_stops_the_work():
    task, process = await in_mid_reply()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    # There is one slot: this turn cannot start until the other has stopped, or written 3,000 tokens.
    reply = await asyncio.wait_for(ask(STORY), 20)
    assert reply.output_tokens == 10 and process.poll() is None


async def test_a_crash_fails_one_turn_and_the_next_reloads():
    task, process = await in_mid_reply()
    process.kill()
    process.wait()
    with pytest.raises(SeatError, match="memory") as caught:
        await task
    assert caught.value.retryable
    assert (await ask(STORY)).text


async def test_a_prompt_past_the_context_is_refused():
    with pytest.raises(SeatError, match=r"4,096.*context_tokens") as caught:
        await ask(replace(STORY, stable=("word " * 5000,)))
    assert caught.value.code == Code.PROMPT_TOO_LARGE


async def test_control_tokens_and_broken_characters_stay_text():
    plain = await ask(replace(STORY, rest=("a\0\ud800",), max_tokens=1))
    marked = await ask(replace(STORY, rest=("a\0\ud800<|im_end|>",), max_tokens=1))
    assert marked.input_tokens - plain.input_tokens > 1


async def test_a_damaged_file_is_an_error_not_a_crash(tmp_path, capfd):
    with real_models.tiny_gguf().open("rb") as whole:
        (tmp_path / "モデル 1.gguf").write_bytes(whole.read(3_000_000))
    with pytest.raises(SeatError, match=r"モデル 1.gguf.*incomplete.*get it again") as caught:
        await new_seat(f"local:{tmp_path}/モデル 1.gguf").prepare(print)
    assert caught.value.code == Code.UNAVAILABLE
    assert capfd.readouterr() == ("", "")


def test_the_port_is_loopback_and_needs_the_key():
    url = server.shared(real_models.tiny_gguf(), 4096).start()
    assert url.startswith("http://127.0.0.1:")
    assert httpx2.post(f"{url}/chat/completions", json={"messages": []}, trust_env=False).status_code == 401


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_two_runs_share_a_silent_model_that_ends_with_the_process(ending):
    code = f"""
import asyncio, os, psutil
from moot.seats.local import make_seat
from moot.settings import SeatConfig, Settings
for _ in range(2):
    asyncio.run(make_seat(SeatConfig(model={real_models.tiny_spec()!r}), Settings.load()).prepare(print))
print(*[child.pid for child in psutil.Process().children()], flush=True)
{ending}
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stderr) == (0, "")
    assert ends(int(run.stdout))


def ends(pid):
    try:
        process = psutil.Process(pid)
        for _ in range(200):
            if process.status() == psutil.STATUS_ZOMBIE or psutil.wait_procs([process], 0.1)[0]:
                return True
    except psutil.NoSuchProcess:
        return True
    return False


def test_the_test_server_speaks_the_openai_protocol():
    body = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 2}
    with real_models.llama_server() as url:
        reply = httpx2.post(f"{url}/chat/completions", json=body, trust_env=False, timeout=60)
    assert reply.json()["choices"][0]["message"]["content"]


def test_threads_keep_within_a_containers_quota(tmp_path):
    (tmp_path / "half").write_text("50000 100000\n")
    (tmp_path / "free").write_text("max 100000\n")
    assert worker.thread_count(tmp_path / "half") == 1
    assert worker.thread_count(tmp_path / "free") == worker.thread_count(tmp_path / "absent")


async def test_leaving_the_line_lets_nobody_jump_it():
    lock, release, served = FifoLock(), asyncio.Event(), []

    async def wait(name):
        async with lock.hold():
            served.append(name)
            await release.wait()

    first, leaver, last = (asyncio.create_task(wait(name)) for name in ("first", "leaver", "last"))
    await asyncio.sleep(0.01)
    leaver.cancel()
    await asyncio.sleep(0.01)
    assert "last" not in served
    release.set()
    await asyncio.gather(first, last)
    assert served == ["first", "last"]
