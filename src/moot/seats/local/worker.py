"""The program that holds one model: llama.cpp's server, on a loopback port.

It reads its options as one line of JSON, answers with its address, and exits when its input closes,
so it never outlives moot. It is run by path and imports nothing of moot.
"""

import contextlib
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

IDLE_SECONDS = 600
CPU_BATCH = 64
"""As quick as larger batches on a CPU. Progress and cancels are noticed only between batches."""


def thread_count(cpu_max: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """Physical cores, within the affinity mask and a container's quota. More threads only slow it."""
    import psutil

    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if sys.platform != "darwin":  # It has no affinity.
        limits.append(len(psutil.Process().cpu_affinity()))
    with contextlib.suppress(OSError, ValueError):  # No such file, or a quota of "max".
        quota, period = map(int, cpu_max.read_text().split())
        limits.append(math.ceil(quota / period))
    return min(limits)


def _params(llama: Any, options: dict[str, Any]) -> Any:
    params = llama.CommonParams()
    params.model.path = options["path"]
    params.n_ctx = options["context"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [options["key"]] if options["key"] else []
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1  # Errors only.
    params.sleep_idle_seconds = IDLE_SECONDS
    # One slot reads the seats' common prefix once. A second would save less by batching than it
    # spends on reading that prefix again.
    params.n_parallel = 1
    params.cache_ram_mib = 0
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = thread_count()
    params.cpuparams.poll = params.cpuparams_batch.poll = 0
    if all(device["name"] == "CPU" for device in llama.get_device_info()):
        params.n_batch = params.n_ubatch = CPU_BATCH
        params.fit_params = False
        params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        # Weights are repacked for the CPU as they load; a mapped file would keep both copies resident.
        params.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
    return params


def main() -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    options = json.loads(sys.stdin.readline())
    try:
        import xllamacpp

        server = xllamacpp.Server(_params(xllamacpp, options))
    except (ImportError, RuntimeError) as error:
        sys.exit(str(error))
    print(server.listening_address, file=answer, flush=True)
    sys.stdin.read()
    os._exit(0)  # An orderly shutdown would first finish the reply in hand.


if __name__ == "__main__":
    main()
