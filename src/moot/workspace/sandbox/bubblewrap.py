"""The walls of the sandbox: what a script's world holds, as arguments for bubblewrap."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from moot.support.processes import find_program

MB = 1024 * 1024
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PROBE_SECONDS = 20

# Never all of /usr or /etc, which hold other projects and, for root, the machine's keys.
_SYSTEM = (
    *("bin", "sbin", "lib", "lib32", "lib64", "nix/store", "usr/*-linux-*"),
    *(f"{top}/{part}" for top in ("usr", "usr/local") for part in ("*bin", "lib*", "include", "share")),
    *("etc/alternatives", "etc/ld.so.*", "etc/ssl/certs", "etc/ssl/openssl.cnf", "etc/pki/tls/certs"),
    *("etc/localtime", "etc/os-release", "etc/mime.types", "etc/protocols", "etc/services", "etc/fonts"),
    *("etc/java*", "etc/python3*", "etc/perl", "etc/php", "etc/maven/m2.conf", "etc/maven/logging"),
)
_WALLS = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--clearenv"),
)
_INSTALL = "Install bubblewrap 0.8 or newer from your distribution, as with: sudo apt install bubblewrap"
_ALLOW = (
    "It needs user namespaces. On Ubuntu 24.04, GitHub's runners included, allow them with: sudo sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0. A container must be started with them allowed"
)


@dataclass(frozen=True, kw_only=True)
class World:
    """All that a script sees besides the system's programs. Each thing is at its own path."""

    scratch: Mapping[Path, int] = field(default_factory=dict)
    """Empty folders that it may write, with their sizes in bytes. They live in memory and end with it."""
    read_only: Sequence[Path] = ()
    links: Mapping[Path, Path] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)


def system_folders() -> list[Path]:
    return [path for pattern in _SYSTEM for path in Path("/").glob(pattern)]


def walls_round(world: World, files: Mapping[str, int]) -> list[str]:
    """`files` gives, for each path, the descriptor to read its content from."""
    mounts = [(path, ["--size", str(size), "--tmpfs"]) for path, size in world.scratch.items()]
    for path in system_folders():
        is_alias = path.is_symlink() and path.parent == Path("/")
        mounts.append(
            (path, ["--symlink", str(path.readlink())] if is_alias else ["--ro-bind-try", str(path)])
        )
    mounts += [(path, ["--ro-bind-try", str(path)]) for path in world.read_only]
    mounts += [(path, ["--symlink", str(target)]) for path, target in world.links.items()]
    mounts += [(Path(path), ["--perms", "0555", "--ro-bind-data", str(fd)]) for path, fd in files.items()]
    arguments = [*_WALLS, "--proc", "/proc", "--dev", "/dev"]
    for path, how in sorted(mounts, key=lambda mount: len(mount[0].parts)):
        arguments += [*how, str(path)]
    for name, value in {"PATH": SYSTEM_PATH, **world.env}.items():
        arguments += ["--setenv", name, value]
    # These two are in memory too, and have no size of their own.
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/"]


def find_bubblewrap(env: Mapping[str, str]) -> Path | None:
    return find_program("bwrap", {"PATH": env.get("PATH", os.defpath)})


def why_unusable(env: Mapping[str, str]) -> str | None:
    """Blocks while it tries the sandbox. The answer holds the cure."""
    if sys.platform != "linux":
        return "The sandbox is bubblewrap, which runs only on Linux. Run moot there, or under WSL 2."
    if not (program := find_bubblewrap(env)):
        return f"bwrap is not on PATH. {_INSTALL}."
    walls = walls_round(World(scratch={Path("/tmp"): MB}), {})
    try:
        done = subprocess.run(
            [program, *walls, "bash", "-c", "tar --version"],
            env={},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{program} did not run ({type(error).__name__}). {_INSTALL}."
    if not done.returncode:
        return None
    said = done.stderr.decode(errors="replace").strip()
    lacks_a_tool = "execvp" in said or "not found" in said
    cure = _INSTALL if "Unknown option" in said else "Install bash and tar" if lacks_a_tool else _ALLOW
    return f"The sandbox does not start here ({said}). {cure}."
