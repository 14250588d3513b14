"""How soon `moot mcp` answers, what its definitions weigh, and a debate longer than a client will wait."""

import asyncio
import json
import statistics
import subprocess
import sys
import time

from benchmarks.harness import clean_home
from moot.mcp.definitions import list_tools
from tests.support.cast import Cast
from tests.support.cli import MOOT
from tests.support.mcp_clients import OLDER, Stdio, python_client
from tests.support.vendor_server import Say, VendorServer

STARTS = 15
TARGET_OVER_IMPORT_S = 0.2
TARGET_DEFINITION_BYTES = 6000
DEBATE_S = 90
PATIENCE_S = 60
STEPS = 4  # Of a debate between two seats that agree.
HELLO = {"protocolVersion": OLDER, "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n"
IMPORT = "import mcp.server.mcpserver; print('imported', flush=True); input()"


def verdict(met):
    return "met" if met else "MISSED"


def seconds_to_first_line(command, expected):
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(INITIALIZE)
        process.stdin.flush()
        line = process.stdout.readline()
        took = time.perf_counter() - began
    assert expected in line, line
    return took


def start_up():
    """In turns, so that a busy moment slows both alike. Both include starting Python."""
    pairs = [
        (
            seconds_to_first_line([sys.executable, "-c", IMPORT], "imported"),
            seconds_to_first_line([*MOOT, "mcp"], "serverInfo"),
        )
        for _ in range(STARTS)
    ]
    sdk, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    over = statistics.median(mine - theirs for theirs, mine in pairs)
    print(
        f"initialize: {ours:.2f} s, against {sdk:.2f} s to import the SDK's server; {over:+.2f} s, "
        f"median of {STARTS} pairs (target {TARGET_OVER_IMPORT_S} s): {verdict(over <= TARGET_OVER_IMPORT_S)}"
    )


def definitions():
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in list_tools(local=True)]
    size = len(json.dumps(tools, separators=(",", ":")))
    print(
        f"definitions: {size:,} bytes (target under {TARGET_DEFINITION_BYTES:,}): "
        f"{verdict(size < TARGET_DEFINITION_BYTES)}"
    )


async def long_debate():
    cast = Cast()
    with VendorServer(lambda call: Say(cast(call), delay=DEBATE_S / STEPS)) as models:
        server = Stdio("-m", f"a@{models.url}", "-m", f"b@{models.url}")
        async with python_client(server, timeout=PATIENCE_S) as agent:
            calls, result = [], None
            while not result or result["status"] == "running":
                began = time.perf_counter()
                if result:
                    result = (await agent.call("get_run", id=result["id"])).data
                else:
                    result = (
                        await agent.call("debate", question="Which?", options=["Postgres", "Kafka"])
                    ).data
                calls.append(time.perf_counter() - began)
    took = result["durationMs"] / 1000
    met = result["status"] == "consensus" and took >= DEBATE_S and max(calls) < PATIENCE_S
    print(
        f"a {took:.0f} s debate of scripted models: {result['status']} after {len(calls)} calls, the longest "
        f"{max(calls):.1f} s (the client gives up at {PATIENCE_S} s): {verdict(met)}"
    )


def main():
    with clean_home():
        definitions()
        start_up()
        asyncio.run(long_debate())


if __name__ == "__main__":
    main()
