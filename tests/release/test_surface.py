import subprocess
import sys
import tomllib

import moot
from moot.records import plan, result
from tests.release.surface import PINNED, REFERENCE, reference, surface
from tests.support.cli import moot_cli
from tests.support.needs import ROOT


def test_the_public_surface_is_as_pinned():
    assert surface().splitlines() == PINNED.read_text("utf-8").splitlines()


def test_a_plan_is_still_where_the_first_release_had_it():
    assert (result.Plan, result.Estimate) == (moot.Plan, plan.Estimate)


def test_the_command_reference_is_current():
    assert reference() == REFERENCE.read_text("utf-8")


def test_the_version_is_the_packages():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert (moot.__version__, moot_cli("--version").stdout) == (version, f"moot {version}\n")


def test_starting_imports_nothing_heavy():
    code = "import sys, moot.cli.main as cli; cli.build_app(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"asyncio", "jinja2", "mcp", "numpy", "pydantic", "pydantic_ai", "rich", "starlette"}
    assert not loaded & {"moot.judging", "moot.engine"}


def test_the_shell_completes_commands():
    env = {"_MOOT_COMPLETE": "complete_bash", "COMP_WORDS": "moot re", "COMP_CWORD": "1"}
    assert moot_cli(env=env).stdout.split() == ["refine", "review", "resume"]
