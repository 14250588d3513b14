"""Every test starts with no key, no user config and no agent CLI in reach."""

import ast
import compileall
import gc
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from moot.engine.prompts import built_in_prompts
from tests.support.cast import Cast
from tests.support.needs import MACHINE_PATH, PRIVATE_VARIABLES, ROOT, program
from tests.support.vendor_server import VendorServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

HARMLESS_PROGRAMS = ("git", "sh", "bash", "env", "cat", "sleep", "uname", "dirname", "readlink", "grep")
SLOW_FIRST = (
    "test_docs.py", "test_real_model.py", "test_real_clis.py", "test_proofs.py", "test_browser.py",
    "test_faults.py", "test_turns.py", "test_clients.py", "test_chaos.py", "test_fault_matrix.py",
    "test_resume.py", "test_lookups.py", "test_routes.py", "test_entailment.py", "test_workers.py",
    "test_api_calls.py", "test_sandbox.py", "test_upgrading.py", "test_local_weights.py",
)  # fmt: skip
"""Workers take whole files. One of these, taken last, would leave the other workers idle."""


def pytest_configure(config):
    # Python's default has it walk the vendors' libraries again and again while it imports them.
    gc.set_threshold(50_000)
    _parse_in_one_thread_at_a_time()
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile moot again.
        compileall.compile_dir(ROOT / "src", quiet=2)


def _parse_in_one_thread_at_a_time():
    """Python 3.11.7 has one depth count for every thread's `ast.parse`: two that overlap raise SystemError.

    They can here: pytest parses huggingface_hub as moot imports it in a thread, and hypothesis has a callback
    in each garbage collection, during which another thread may run.
    """
    lock, parse = threading.RLock(), ast.parse

    def parse_alone(*args, **keywords):
        with lock:
            return parse(*args, **keywords)

    ast.parse = parse_alone


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOW_FIRST)


@pytest.fixture(scope="session")
def bare_path(tmp_path_factory):
    """A PATH with this Python and a few basic programs. Tests find others with `needs.program`."""
    folder = tmp_path_factory.mktemp("bin")
    if os.name == "nt":
        return os.pathsep.join([str(Path(sys.executable).parent), str(Path(shutil.which("git")).parent)])
    for name in HARMLESS_PROGRAMS:
        if found := shutil.which(name, path=MACHINE_PATH):
            (folder / name).symlink_to(found)
    return os.pathsep.join([str(folder), str(Path(sys.executable).parent)])


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path, bare_path):
    """MOOT_HOME, not yet created. The working folder is an empty one beside it."""
    for name in list(os.environ):
        if PRIVATE_VARIABLES.fullmatch(name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", bare_path)
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    return tmp_path / "home"


@pytest.fixture
def with_bubblewrap(home, tmp_path, monkeypatch):
    (tmp_path / "sandbox").mkdir()
    (tmp_path / "sandbox/bwrap").symlink_to(program("bwrap"))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{tmp_path / 'sandbox'}")


@pytest.fixture
def write_config(home):
    def write(text):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def pairwise(home):
    """An override of `referee.md` keeps the referee to comparing pairs."""
    (home / "prompts").mkdir(parents=True)
    shutil.copy(built_in_prompts()["referee.md"], home / "prompts")


class Stage(VendorServer):
    """A server whose models follow a Cast."""

    def __init__(self):
        self.cast = Cast()
        super().__init__(self.cast)

    def play(self, lines):
        self.cast.lines = lines

    def models(self, *names):
        return [f"{name}@{self.url}" for name in names or "ab"]

    def flags(self, *names):
        return [part for spec in self.models(*names) for part in ("-m", spec)]


@pytest.fixture
def stage():
    with Stage() as server:
        yield server
