"""Starts `python -m moot` in a fork of a process that has already imported the vendors' libraries.

Those take up to 4 s to import, several times as long as the rest of a scripted run. The fork is a process
of its own, with the caller's folder, environment and streams, and it imports all of moot afresh.

This file is also two programs. `serve` is the process that is forked. `ask` stands in for moot under
`subprocess.run`: it hands its streams to the fork, and exits as the fork does.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
from functools import cache
from importlib import import_module

LIBRARIES = (
    "genai_prices.data", "jinja2.sandbox", "markdown_it", "openai.resources.chat", "anthropic.resources",
    "pydantic_ai.direct", "pydantic_ai.models.anthropic", "pydantic_ai.models.openai", "typer",
)  # fmt: skip


def warm_command(env):
    """What to run, and `subprocess.run`'s keywords for it. None where only a new Python would be right."""
    if sys.platform != "linux" or _read_at_start(env) != _AT_START:
        return None
    requests = _server().fileno()
    return [sys.executable, "-I", "-S", __file__, "ask", str(requests)], {"pass_fds": [requests]}


def _read_at_start(env):
    return {name: env[name] for name in env if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


_AT_START = _read_at_start(os.environ)


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with theirs:
        command = [sys.executable, "-P", __file__, "serve", str(theirs.fileno())]
        server = subprocess.Popen(command, env=_AT_START, pass_fds=[theirs.fileno()], **pipes)
    said = server.stdout.readline()
    assert said == b"ready\n", said or server.stderr.read()
    atexit.register(lambda: (ours.close(), server.communicate()))
    return ours


def _ask(requests):
    line, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(requests, [b"run"], [0, 1, 2, theirs.fileno()])
    line.sendall(json.dumps([sys.argv[3:], dict(os.environ), os.getcwd()]).encode() + b"\n")  # noqa: PTH109
    code = int(line.recv(16))
    if code < 0:
        os.kill(os.getpid(), -code)
    sys.exit(code)


def _serve(requests):
    gc.disable()
    for name in LIBRARIES:
        import_module(name)
    gc.freeze()  # Or each fork's collector would copy every page.
    gc.enable()
    print("ready", flush=True)
    signal.signal(signal.SIGCHLD, lambda *_: os.wait())  # So that `time pytest` counts the forks.
    while descriptors := socket.recv_fds(requests, 16, 4)[1]:
        if not os.fork():
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _run_and_report(descriptors[:3], socket.socket(fileno=descriptors[3]))
            return
        for each in descriptors:
            os.close(each)


def _run_and_report(streams, line):
    """Forks again: the child is moot, and the parent reports how it ended."""
    with line.makefile() as request:
        args, env, folder = json.loads(request.readline())
    if pid := os.fork():
        # The line closes early only if the test gave up waiting.
        threading.Thread(target=lambda: line.recv(1) or os.kill(pid, signal.SIGKILL), daemon=True).start()
        line.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    line.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = args
    sys.path.insert(0, folder)
    runpy.run_module("moot", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    {"ask": _ask, "serve": _serve}[sys.argv[1]](socket.socket(fileno=int(sys.argv[2])))
