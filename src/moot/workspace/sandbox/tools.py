"""Finds the tools and dependencies that a project's scripts need, and no more of the user's files."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from moot.support.processes import find_program
from moot.workspace.sandbox.bubblewrap import SYSTEM_PATH, system_folders
from moot.workspace.sandbox.dependencies import caches_in, dependency_folders, warnings_on

PROGRAMS = (
    *("python", "python3", "pytest", "node", "npm", "pnpm", "yarn", "deno", "bun", "cargo", "rustc", "go"),
    *("java", "javac", "mvn", "gradle", "dotnet", "ruby", "php", "perl", "cc", "gcc", "g++", "clang", "make"),
    *("cmake", "git", "sqlite3", "zsh", "fish", "uv"),
)

# Of an installation such as ~/.pyenv or ~/.cargo, only these: its top may hold settings and tokens.
_PARTS = (
    *("bin", "shims", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg", "*-linux-gnu"),
    *("version", "versions", "plugins", "installs", "Cellar"),
)
_FURTHER_PARTS = {
    "cargo": ("registry", "git"),
    "go": ("src", "pkg", "go.env", "VERSION"),
    "java": ("conf", "release"),
    "mvn": ("boot",),
}
_IN_THE_HOME = {
    "python3": (".local/lib/python*",),
    "cargo": (".rustup", ".cargo/registry", ".cargo/git"),
    "go": ("go/pkg/mod",),
    "mvn": (".m2/repository",),
}
_VARIABLES = ("PYENV_ROOT", "PYENV_VERSION", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME", "JAVA_HOME")
"""They only say where tools are, or which to use."""
_VERSION_FILES = (".python-version", ".tool-versions")
MOST_LINKS = 8


@dataclass
class Tools:
    read_only: list[Path] = field(default_factory=list)
    links: dict[Path, Path] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    programs: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    """The project's own folders of them, by their names from its top."""
    caches: list[Path] = field(default_factory=list)
    """Folders among those, which scripts get empty and may write."""
    warnings: list[str] = field(default_factory=list)


def find_tools(
    root: Path,
    top: Path,
    names: Collection[str],
    home: Path,
    env: Mapping[str, str],
    listed: Collection[Path],
) -> Tools:
    """Blocks. `names` are all the project's own files, and `listed` is what its owner has added."""
    own = _with_their_folders(root, names)
    tools, paths, bins = Tools(), _version_files(root, home, own), []
    for folder in dependency_folders(root, top, own):
        tools.dependencies.append(os.path.relpath(folder, root))
        if folder.name == "node_modules":
            paths.append(folder)
            bins.append(folder / ".bin")
            tools.caches += caches_in(folder)
            tools.warnings += warnings_on(folder)
        else:
            paths += _parts_of(folder, "python")
            bins.append(folder / "bin")
    bins += [Path(each) for each in env.get("PATH", "").split(os.pathsep) if each.startswith("/")]

    search, links = {"PATH": os.pathsep.join(map(str, [*bins, SYSTEM_PATH]))}, list[Path]()
    listed_programs = [path for path in listed if path.parent in bins and path.is_file()]
    paths += [path for path in listed if path not in listed_programs]
    usual = filter(None, (find_program(name, search) for name in PROGRAMS))
    for program in dict.fromkeys([*usual, *listed_programs]):
        tools.programs.append(program.name)
        paths += [path for pattern in _IN_THE_HOME.get(program.name, ()) for path in home.glob(pattern)]
        # What stands among the project's own files comes from the copy or not at all.
        for step in (each for each in _way_to(program) if own.isdisjoint([each, *each.parents[:2]])):
            if _is_installation(step.parent.parent, home) and step.parent.name in ("bin", "shims"):
                paths += _parts_of(step.parent.parent, program.name)
            else:
                (links if step.is_symlink() else paths).append(step)
    if env.get("RUSTUP_HOME", "").startswith("/"):
        paths.append(Path(env["RUSTUP_HOME"]))

    system = system_folders()
    tools.read_only = _outermost([path for path in paths if not _is_under(path, system)])
    there = [*system, *tools.read_only]
    tools.links = {link: link.resolve() for link in links if not _is_under(link, there)}
    singles = {path.parent for path in (*tools.read_only, *tools.links)}
    bins = [each for each in bins if _is_under(each, there) or each in singles]
    tools.env = {name: env[name] for name in _VARIABLES if name in env}
    tools.env["PATH"] = os.pathsep.join(dict.fromkeys([*map(str, bins), *SYSTEM_PATH.split(os.pathsep)]))
    return tools


def _with_their_folders(root: Path, names: Collection[str]) -> set[Path]:
    folders = {Path(name.rpartition("/")[0]) for name in names}
    folders |= {above for folder in folders for above in folder.parents}
    return {root / name for name in names} | {root / folder for folder in folders}


def _version_files(root: Path, home: Path, own: Collection[Path]) -> list[Path]:
    """They tell pyenv and asdf which version to run, and git often ignores them."""
    files = (folder / name for folder in (root, *root.parents, home) for name in _VERSION_FILES)
    found = (file for file in files if file not in own and os.path.isfile(file))  # noqa: PTH113
    return [file for file in found if file.parent == home or not file.is_symlink()]


def _way_to(program: Path) -> list[Path]:
    """The program, and each link that leads from it to the real file."""
    steps = [program]
    while steps[-1].is_symlink() and len(steps) < MOST_LINKS:
        steps.append(Path(os.path.normpath(steps[-1].parent / steps[-1].readlink())))
    return [step for step in dict.fromkeys([*steps, program.resolve()]) if step.exists()]


def _is_installation(folder: Path, home: Path) -> bool:
    """~/bin and ~/.local/bin are not: beside them lie the user's own files, and in them private scripts."""
    return not any(folder in (each, each / ".local", *each.parents) for each in (home, home.resolve()))


def _parts_of(installation: Path, program: str) -> list[Path]:
    """A part that is a link out of the installation is left out."""
    found = (path for part in (*_PARTS, *_FURTHER_PARTS.get(program, ())) for path in installation.glob(part))
    return [path for path in found if path.resolve().is_relative_to(installation.resolve())]


def _is_under(path: Path, folders: Collection[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(folders)


def _outermost(paths: Collection[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(paths) if not _is_under(path.parent, paths)]
