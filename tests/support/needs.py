"""What a test needs from the machine. With MOOT_TEST_STRICT set, as in CI, a lack is a failure."""

import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("MOOT_TEST_TOOLS") or ROOT / ".tools")
SHARED = ROOT.parent / "shared"
MACHINE_PATH = os.environ.get("PATH", "")
STRICT = bool(os.environ.get("MOOT_TEST_STRICT"))
PRIVATE_VARIABLES = re.compile(
    r"(MOOT_|OPENBRAIN_|BROWSER_AI_|OPENAI_|ANTHROPIC_|GEMINI_|GOOGLE_|OLLAMA_|CLAUDE|CODEX_|OPENCLAW_).*"
    r"|GITHUB_.*|.*(_API_KEY|_BASE_URL)|DEBATE_MODEL|HF_TOKEN|FORCE_COLOR|NO_COLOR"
)


def missing(what):
    if STRICT:
        pytest.fail(f"{what} is missing, and MOOT_TEST_STRICT allows no such skip")
    pytest.skip(f"{what} is missing; .ci/run installs it")


def program(*names):
    """The path of the first of these programs that is installed."""
    search = os.pathsep.join([*map(str, sorted(TOOLS.glob("*/bin"))), MACHINE_PATH])
    for name in names:
        if found := shutil.which(name, path=search):
            return found
    return missing(names[0])


def installed(relative):
    """A file that `.ci/run` puts among the tools."""
    return TOOLS / relative if (TOOLS / relative).exists() else missing(relative)


def shared(relative):
    """Other people's material, which is kept beside the checkout and never in it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent: it is third-party data, not part of the project")
    return path


def shared_rows(relative):
    with gzip.open(shared(f"data/{relative}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
