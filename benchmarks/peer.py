"""Times llm-council-core. `benchmarks.speed --peer PYTHON` runs this with that environment's Python."""

import asyncio
import json
import os
import resource
import sys
import time
from pathlib import Path


async def main(url, at_once):
    models = ["bench/a", "bench/b", "bench/c"]
    gateway = {"enabled": True, "base_url": f"{url}/chat/completions"}
    config = {"council": {"gateways": {"default": "openrouter", "providers": {"openrouter": gateway}}}}
    Path("council.yaml").write_text(json.dumps(config))
    os.environ.update(
        HOME=str(Path.cwd()),
        LLM_COUNCIL_CONFIG="council.yaml",
        LLM_COUNCIL_TELEMETRY="off",
        LLM_COUNCIL_OFFLINE="true",
        LLM_COUNCIL_MODELS=",".join(models),
        LLM_COUNCIL_CHAIRMAN=models[0],
        OPENROUTER_API_KEY="made-up",
    )
    from llm_council.council import run_full_council
    from llm_council.gateway.resolver import resolve_endpoint

    assert resolve_endpoint()[0].startswith(url), "the peer is not pointed at the loopback server"

    async def seconds(councils):
        began = time.perf_counter()
        results = await asyncio.gather(*(run_full_council("Which?", True, models) for _ in range(councils)))
        assert all(len(answers) == len(rankings) == 3 for answers, rankings, *_ in results)
        return time.perf_counter() - began

    await seconds(1)
    one = await seconds(1)
    many = await seconds(at_once) if at_once > 1 else one
    print(json.dumps([one, many, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3]))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
