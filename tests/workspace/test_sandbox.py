"""The real bubblewrap, against files and listeners that each test sets up."""

import asyncio
import os
import socket
import sys
import time
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from moot.judging.scripts import advice_on
from moot.protocols.floor import Draft
from moot.records.errors import SeatError, UsageError
from moot.records.evidence import Receipt
from moot.settings import Settings
from moot.workspace import note_project
from moot.workspace.sandbox import ProjectSandbox, check_size, copies, why_unusable
from tests.support.sandbox import is_running
from tests.workspace.conftest import commit, git, write

pytestmark = pytest.mark.usefixtures("with_bubblewrap")
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    (tmp_path / "ada").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "ada"))
    return tmp_path / "ada"


def noted(changed=(), **options):
    receipts = [
        Receipt(name=each, state="sent", path=str(Path(each).absolute()), changed=True) for each in changed
    ]
    options = {"staged": False, "exclude": (), "began_ns": time.time_ns(), "under_review": receipts} | options
    return note_project(Path.cwd(), cwd=Path.cwd(), names_from=Path.cwd(), **options)


@pytest.fixture
def opened(user_home):
    """Opens the working folder. `warnings` are those of getting it ready."""
    made = []

    async def open_(changed=(), **options):
        paths = [str(Path(each).absolute()) for each in changed]
        made.append(ProjectSandbox(*noted(changed, **options), Settings.load(), paths))
        made[-1].warnings = await made[-1].prepare(lambda notice: None)
        return made[-1]

    yield open_
    for sandbox in made:
        sandbox.close()


def program(path, text):
    write({path: f"#!/bin/sh\n{text}\n"})
    Path(path).chmod(0o755)


async def both(sandbox, script):
    return [(await sandbox.run(script, side)).output for side in ("before", "after")]


async def test_each_script_gets_its_own_copy_at_the_projects_path(opened, project):
    project({"a.txt": "kept\n"})
    sandbox = await opened()
    first = await sandbox.run("pwd; echo spoilt >a.txt; touch new /tmp/new ~/new && cat a.txt; exit 3")
    assert (first.output, first.exit_code, first.stopped) == (f"{Path.cwd()}\nspoilt", 3, None)
    assert (await sandbox.run("cat a.txt; ls new /tmp/new ~/new 2>/dev/null | wc -l")).output == "kept\n0"
    assert (Path("a.txt").read_text(), Path("new").exists()) == ("kept\n", False)


async def test_nothing_outside_is_read_or_written(opened, user_home, tmp_path):
    write(
        {
            user_home / ".ssh/id": "private",
            tmp_path / "beside.txt": "private",
            user_home / "bin/mine": "private",
        }
    )
    commit({"a.txt": "", ".gitignore": "notes.txt\n", ".env": "A=private", "away/x.txt": "private"})
    Path("link").symlink_to(tmp_path / "beside.txt")
    git("add", "link")
    write({"notes.txt": "private", "untracked.txt": "private"})
    sandbox = await opened(exclude=["away"])
    found = await sandbox.run(f"grep -rs private . ~ {tmp_path}; cat link 2>/dev/null; ls -A")
    assert found.output.split() == [".gitignore", "a.txt", "link"]
    writable = await sandbox.run(
        f"for d in / /usr/bin /etc /dev {sys.prefix}/lib; do test -w $d && echo $d; done"
    )
    await sandbox.run("echo spoilt >../beside.txt; echo spoilt >link")
    assert (writable.output, (tmp_path / "beside.txt").read_text()) == ("", "private")


@pytest.mark.parametrize(("kind", "device"), [(socket.SOCK_STREAM, "tcp"), (socket.SOCK_DGRAM, "udp")])
async def test_it_has_no_network(opened, kind, device):
    commit({"a.txt": ""})
    with socket.socket(type=kind) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        if device == "tcp":
            listener.listen()
        run = await (await opened()).run(
            f"echo hi >/dev/{device}/127.0.0.1/{listener.getsockname()[1]}; echo tried"
        )
        with pytest.raises(BlockingIOError):
            listener.accept() if device == "tcp" else listener.recv(9)
    assert run.output.endswith("tried")


async def test_it_has_none_of_the_environment_and_its_output_is_masked(opened, monkeypatch):
    monkeypatch.setenv("DEPLOY_WORD", "swordfish")
    commit({"settings.py": f'TOKEN = "{TOKEN}"\n'})
    script = f"env; grep -aos swordfish /proc/*/environ; grep -c {TOKEN[:12]} settings.py; cat settings.py"
    output = (await (await opened()).run(script)).output
    assert ("swordfish" in output, "MOOT_HOME" in output) == (False, False)
    assert output.endswith('1\nTOKEN = "[masked]"')


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("sleep 987", "time"),
        ("for i in $(seq 300); do sleep 987 & done; wait", "processes"),
        ("python -c 'import time; x = b\"x\" * 300_000_000; time.sleep(987)'", "memory"),
        ("for i in 1 2 3; do head -c 4M /dev/zero >/tmp/$i || exit; done", "disk"),
        ("cat /dev/zero >big", "disk"),
        ("yes", "output"),
        ("no-such-tool --version", "tool"),
    ],
)
async def test_a_limit_stops_it_and_shows_nothing(opened, write_config, script, limit):
    write_config(f"[sandbox]\nmemory_mb = 200\ndisk_mb = 8\nseconds = {1 if limit == 'time' else 120}")
    commit({"a.txt": ""})
    run = await (await opened()).run(script)
    assert (run.stopped, run.passed, run.failed, len(run.output) < 6100) == (limit, False, False, True)
    assert not is_running("sleep 987")


async def test_what_a_script_leaves_running_ends_with_it_and_a_cancel_ends_it(opened):
    commit({"a.txt": ""})
    sandbox = await opened()
    assert (await sandbox.run("setsid sleep 986 & echo done")).output == "done"
    running = asyncio.create_task(sandbox.run("sleep 985"))
    while not is_running("sleep 985"):
        await asyncio.sleep(0.02)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    assert (is_running("sleep 986"), is_running("sleep 985")) == (False, False)


async def test_before_and_after_are_the_two_sides_of_the_change_whatever_is_edited_since(opened):
    program("old.sh", "echo ran")
    commit({"a.txt": "one\n", "gone.txt": ""})
    write({"a.txt": "two\n"})
    program("new.sh", "echo new")
    Path("gone.txt").unlink()
    Path("to").symlink_to("a.txt")
    paths = [str(Path("a.txt").absolute())]
    sandbox = ProjectSandbox(*noted(["a.txt", "new.sh", "to"]), Settings.load(), paths)
    write({"a.txt": "three\n"})
    await sandbox.prepare(lambda notice: None)
    assert await both(sandbox, "exec 2>/dev/null; ./old.sh; cat a.txt to; ./new.sh; ls gone.txt") == [
        "ran\none\ngone.txt",
        "ran\ntwo\ntwo\nnew",
    ]
    sandbox.close()


async def test_staged_is_the_index_and_a_base_is_where_the_branch_left_it(opened):
    commit({"a.txt": "base\n"})
    git("tag", "start")
    commit({"a.txt": "head\n"})
    write({"a.txt": "staged\n"})
    git("add", ".")
    write({"a.txt": "working\n"})
    assert await both(await opened(["a.txt"], staged=True), "cat a.txt") == ["head", "staged"]
    assert await both(await opened(["a.txt"], base="start"), "cat a.txt") == ["base", "working"]


@pytest.mark.parametrize(
    ("rule", "committed", "edited", "after"),
    [
        ("text eol=crlf", "one\r\n", "one\r\ntwo\r\n", ["one$", "one$\ntwo$"]),
        ("ident", "$Id$\n", "$Id: 12ab $\ntwo\n", ["$Id$$", "$Id$$\ntwo$"]),
        ("-text", "one\n", "one\r\n", ["one$", "one^M$"]),
        ("-text", "one\r\n", "one\r\ntwo\r\n", ["one^M$", "one^M$\ntwo^M$"]),
    ],
)
async def test_what_git_does_on_checkout_is_no_part_of_the_change(opened, rule, committed, edited, after):
    commit({".gitattributes": f"a.txt {rule}\n", "a.txt": committed})
    write({"a.txt": edited})
    assert await both(await opened(["a.txt"]), "cat -A a.txt") == after


@pytest.mark.parametrize("rule", ["filter=tidy", "working-tree-encoding=UTF-16"])
async def test_a_file_that_git_would_transform_is_on_neither_side_until_staged(opened, rule):
    commit({".gitattributes": f"a.txt {rule}\n", "a.txt": "one\n".encode("utf-16")})
    git("config", "filter.tidy.clean", "cat")
    write({"a.txt": "two\n".encode("utf-16")})
    sandbox = await opened(["a.txt"])
    assert (await both(sandbox, "ls"), (await sandbox.run("cat a.txt")).stopped) == (["", ""], "file")
    assert "neither version of a.txt" in sandbox.warnings[0]
    git("add", ".")
    sandbox = await opened(["a.txt"], staged=True)
    assert (await both(sandbox, "ls"), sandbox.warnings) == (["a.txt", "a.txt"], [])


async def test_a_new_file_that_cannot_be_sent_is_copied_unless_it_is_secret(user_home):
    commit({"a.txt": ""})
    new = {"logo.png": b"\x89PNG\r\n\x1a\n\0", ".env": "A=private"}
    write(new)
    await asyncio.sleep(0.02)
    receipts = [
        Receipt(name=each, state="withheld", path=str(Path.cwd() / each), changed=True) for each in new
    ]
    sandbox = ProjectSandbox(*noted(under_review=receipts), Settings.load(), [])
    await sandbox.prepare(lambda notice: None)
    assert await both(sandbox, "ls -A") == ["a.txt", "a.txt\nlogo.png"]
    sandbox.close()


@pytest.mark.parametrize(
    ("name", "staged", "stopped", "wanted"),
    [
        ("ignored.txt", False, "file", "ignored.txt"),
        (".env", False, "file", None),
        ("excluded.txt", False, "file", None),
        ("deleted.txt", False, None, None),
        ("ignored.txt", True, "file", "ignored.txt"),
        ("forgotten.txt", True, None, None),
    ],
)
async def test_missing_a_file_that_only_the_sandbox_lacks_is_no_failure(
    opened, name, staged, stopped, wanted
):
    commit({".gitignore": "ignored.txt\n.env\n", "deleted.txt": "", "excluded.txt": ""})
    git("rm", "--cached" if staged else "-q", "deleted.txt")
    write(dict.fromkeys(["ignored.txt", ".env", "forgotten.txt"], ""))
    sandbox = await opened(["deleted.txt"], staged=staged, exclude=["excluded.txt"])
    run = await sandbox.run(f"cat {name}")
    assert (run.stopped, run.failed, run.wanted) == (stopped, not stopped, wanted)


async def test_a_submodule_is_an_empty_folder(opened):
    commit({"a.txt": ""})
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/lib")
    git("commit", "-qm", "Add")
    write({"vendor/lib/inside.c": ""})
    assert (await (await opened()).run("find vendor")).output == "vendor\nvendor/lib"


async def test_a_copy_that_can_no_longer_be_made_is_refused(user_home):
    write({"a.txt": "one\n"})
    sandbox = ProjectSandbox(*noted(), Settings.load(), [])
    await asyncio.sleep(0.02)
    write({"a.txt": "two\n"})
    with pytest.raises(SeatError, match="edited since the run began"):
        await sandbox.prepare(lambda notice: None)


def make_venv(files, folder=".venv"):
    venv.create(folder, symlinks=True)
    packages = next(Path(folder).glob("lib/python*/site-packages"))
    write({packages / name: text for name, text in files.items()})


@pytest.mark.parametrize("editable", [True, False])
async def test_python_imports_each_sides_own_code_and_the_venvs_packages(opened, editable):
    commit({"src/shop/__init__.py": "import dep\nSIDE = 'old'\n", ".gitignore": ".venv\n"})
    write({"src/shop/__init__.py": "import dep\nSIDE = 'new'\n"})
    installed = (
        {"shop.pth": str(Path("src").absolute())} if editable else {"shop/__init__.py": "SIDE = 'installed'"}
    )
    make_venv({"dep.py": "", **installed})
    sandbox = await opened(["src/shop/__init__.py"])
    assert (sandbox.warnings, sandbox.facts.dependencies) == ([], [".venv"])
    assert await both(sandbox, "python -c 'import shop; print(shop.SIDE)'") == ["old", "new"]
    assert (await sandbox.run("touch .venv/lib/x")).failed


@pytest.mark.parametrize(
    ("file", "module"), [("src/shop.py", "shop"), ("shop.py", "shop"), ("src/acme/shop/a.py", "acme.shop.a")]
)
async def test_a_module_outside_any_package_comes_from_the_copy_too(opened, file, module):
    commit({file: "print('old')\n", "pyproject.toml": "", ".gitignore": ".venv\n"})
    write({file: "print('new')\n"})
    make_venv({file.removeprefix("src/"): "print('installed')"})
    sandbox = await opened([file])
    assert (sandbox.warnings, await both(sandbox, f"cd /tmp; python -c 'import {module}'")) == (
        [],
        ["old", "new"],
    )


async def test_a_script_is_not_run_by_the_check_nor_the_library_hidden(opened):
    commit({"src/main.py": "raise SystemExit\n", "src/types.py": "raise SystemExit\n"})
    write({"src/main.py": "", "src/types.py": ""})
    sandbox = await opened(["src/main.py", "src/types.py"])
    assert (sandbox.warnings, await both(sandbox, "python -c 'import re; print(1)'")) == ([], ["1", "1"])


async def test_an_environment_elsewhere_is_asked_for_and_used_once_active(opened, user_home, monkeypatch):
    commit({"shop/__init__.py": "import dep\n"})
    write({"shop/__init__.py": "import dep, os\n"})
    make_venv({"dep.py": ""}, user_home / "envs/shop")
    assert "Activate the project's virtual environment" in (await opened(["shop/__init__.py"])).warnings[1]
    monkeypatch.setenv("PATH", f"{user_home}/envs/shop/bin{os.pathsep}{os.environ['PATH']}")
    assert (await opened(["shop/__init__.py"])).warnings == []


async def test_a_part_of_a_repository_gets_the_dependencies_above_it(opened, monkeypatch):
    commit({"app/a.txt": "", "other/b.txt": "", ".gitignore": "node_modules\n.venv\n.python-version\n"})
    program("node_modules/.bin/lint", "echo linted")
    make_venv({"dep.py": "print('imported')"})
    write({".python-version": "system\n"})
    monkeypatch.chdir("app")
    run = await (await opened()).run("lint; python -c 'import dep'; ls -A ..")
    assert run.output.split() == ["linted", "imported", ".python-version", ".venv", "app", "node_modules"]


async def test_caches_in_node_modules_are_scratch(opened):
    commit({".gitignore": "node_modules\n"})
    write({"node_modules/vite/index.js": "", "node_modules/.cache/stale": ""})
    assert f"Make the empty folder {Path.cwd()}/node_modules/.vite-temp" in (await opened()).warnings[0]
    Path("node_modules/.vite-temp").mkdir()
    sandbox = await opened()
    run = await sandbox.run("cd node_modules; touch {.cache,.vite-temp,vite}/new 2>/dev/null; find . -type f")
    assert sorted(run.output.split()) == ["./.cache/new", "./.vite-temp/new", "./vite/index.js"]
    assert (sandbox.warnings, [*Path().rglob("new")]) == ([], [])


async def test_a_program_is_asked_for_by_the_line_that_gives_it(opened, user_home, write_config, monkeypatch):
    program(user_home / "pipx/lint/bin/lint", f"cat {user_home}/pipx/lint/lib/rules")
    write({user_home / "pipx/lint/lib/rules": "rules", user_home / ".local/bin/mine": ""})
    (user_home / ".local/bin/lint").symlink_to(user_home / "pipx/lint/bin/lint")
    monkeypatch.setenv("PATH", f"{user_home}/.local/bin{os.pathsep}{os.environ['PATH']}")
    commit({"a.txt": ""})
    sandbox, line = await opened(), f'read_only = ["{user_home}/.local/bin/lint"]'
    mine, absent, denied = [advice_on([await sandbox.run(each)], "") for each in ("lint", "lent", "./a.txt")]
    assert (mine[0].endswith(f"{line}."), "not on your PATH" in absent[0], denied) == (True, True, [])
    write_config(f"[sandbox]\n{line}")
    assert (await (await opened()).run("lint; ls ~/.local/bin")).output == "ruleslint"


async def test_ignored_tools_work_in_a_project_that_is_the_home(opened, monkeypatch):
    commit({".gitignore": ".nvm\n"})
    program(".nvm/v20/bin/node", "echo mine")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("PATH", f"{Path.cwd()}/.nvm/v20/bin{os.pathsep}{os.environ['PATH']}")
    assert (await (await opened()).run("node")).output == "mine"


async def test_it_is_told_when_before_would_import_other_code(opened):
    commit({"shop/__init__.py": "", ".gitignore": ".venv\n"})
    write({"shop/__init__.py": "A = 1\n"})
    make_venv(
        {
            "built/shop/__init__.py": "",
            "shop.pth": "import sys; sys.path.insert(0, sys.path[-1] + '/built'); import shop",
        }
    )
    sandbox = await opened(["shop/__init__.py"])
    assert "Python takes shop from " in sandbox.warnings[0]
    assert sandbox.facts.faults == sandbox.warnings


async def test_a_generated_file_is_asked_for_by_the_line_that_gives_it(opened, write_config):
    commit({"shop/__init__.py": "from shop._version import V\n", ".gitignore": "_version.py\n"})
    write({"shop/__init__.py": "from shop._version import V\nA = 1\n", "shop/_version.py": "V = 7\n"})
    table, line = f'[sandbox.projects."{Path.cwd()}"]', 'read_only = ["shop/_version.py"]'
    fault, advice = (await opened(["shop/__init__.py"])).warnings
    assert ("cannot import shop" in fault, f"{table}, add {line}" in advice) == (True, True)
    write_config(f"{table}\n{line}\n")
    sandbox = await opened(["shop/__init__.py"])
    assert (sandbox.warnings, await both(sandbox, "python -c 'import shop; print(shop.V)'")) == (
        [],
        ["7", "7"],
    )


async def test_the_set_up_builds_each_side_once(opened, write_config):
    commit({"a.txt": "old\n", ".gitignore": "node_modules\n"})
    write({"a.txt": "new\n", "node_modules/dep/index.js": "dep\n"})
    write_config('[sandbox]\nsetup = "cat a.txt node_modules/dep/index.js >built; date +%N >stamp"')
    sandbox = await opened(["a.txt"])
    assert await both(sandbox, "cat built") == ["old\ndep", "new\ndep"]
    assert await both(sandbox, "cat stamp") == await both(sandbox, "cat stamp")


async def test_a_set_up_that_fails_on_one_side_is_used_on_neither(opened, write_config):
    commit({"a.txt": "old\n"})
    write({"a.txt": "new\n"})
    write_config('[sandbox]\nsetup = "touch built; grep -q old a.txt || { echo it broke; exit 2; }"')
    sandbox = await opened(["a.txt"])
    assert sandbox.warnings == [
        "The set-up command exits 2 after the change, so scripts start without it. It ended: it broke"
    ]
    assert await both(sandbox, "ls") == ["a.txt", "a.txt"]


async def test_tools_in_the_home_work_and_what_lies_beside_them_stays_out(opened, user_home, monkeypatch):
    program(user_home / ".nvm/versions/node/v20/bin/node", 'cat "$(dirname "$0")/../lib/core"')
    program(user_home / ".cargo/bin/rustup", "cat ~/.rustup/toolchain")
    program(user_home / "tools/go1/bin/go", "echo go")
    program(user_home / ".local/bin/deploy", "echo private")
    (user_home / ".cargo/bin/cargo").symlink_to("rustup")
    (user_home / ".local/bin/go").symlink_to(user_home / "tools/go1/bin/go")
    own = {".nvm/versions/node/v20/lib/core": "node\n", ".rustup/toolchain": "rust\n"}
    own |= dict.fromkeys([".cargo/credentials.toml", ".local/share/notes", ".nvm/.npmrc"], "private")
    write({user_home / name: text for name, text in own.items()})
    bins = [user_home / each for each in (".nvm/versions/node/v20/bin", ".cargo/bin", ".local/bin")]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, bins), os.environ["PATH"]]))
    commit({"a.txt": ""})
    assert (await (await opened()).run("node; cargo; go; grep -rs private ~")).output == "node\nrust\ngo"


async def test_a_change_cannot_name_what_the_sandbox_holds(opened, user_home, write_config):
    write({user_home / "keys/lib/id": "private", user_home / "keys/bin/note": "private"})
    write_config('[sandbox]\nread_only = ["generated"]')
    commit({"a.txt": "", "env/pyvenv.cfg": f"home = {user_home}/keys/bin\n"})
    for name in ("node_modules", "generated", "env/lib"):
        Path(name).symlink_to(user_home / "keys")
    sandbox = await opened(["node_modules", "generated", "env/lib"])
    assert (await sandbox.run("grep -Rs private . ~; ls env")).output.split() == ["lib", "pyvenv.cfg"]
    assert "generated, of `read_only` in the config: it is a link" in sandbox.warnings[0]


async def test_a_draft_is_a_file_and_in_its_place_if_it_has_one(opened):
    commit({"it's.py": "old\n"})
    sandbox = await opened()
    loose = await sandbox.run('cat "$MOOT_DRAFT" *.py', draft=Draft("typed\n", None))
    placed = await sandbox.run(
        'cat "$MOOT_DRAFT" *.py', draft=Draft("new\n", str(Path("it's.py").absolute()))
    )
    assert (loose.output, placed.output) == ("typed\nold", "new\nnew")


async def test_a_sandbox_that_breaks_shows_nothing(opened, tmp_path, monkeypatch):
    commit({"a.txt": ""})
    program(tmp_path / "broken/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'broken'}{os.pathsep}{os.environ['PATH']}")
    run = await (await opened()).run("true")
    assert (run.stopped, run.failed, "uid map" in run.output) == ("sandbox", False, True)
    assert "apparmor_restrict_unprivileged_userns" in why_unusable(os.environ)


def test_a_project_over_the_limit_is_refused(monkeypatch, project):
    monkeypatch.setattr(copies, "MAX_PROJECT_BYTES", 1000)
    project({"big.txt": "x" * 2000, "a.txt": ""})
    noted_project, kept = noted()
    with pytest.raises(UsageError, match="Set large files aside with --exclude"):
        check_size(noted_project, kept)
    check_size(replace(noted_project, exclude=["big.txt"]), kept)
