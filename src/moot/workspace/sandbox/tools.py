"""Finds the tools and dependencies that a project's scripts need, and no more of the user's files."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from moot.support.processes import find_program
from moot.workspace.sandbox.bubblewrap import SYSTEM_PATH, system_folders

PROGRAMS = (
    *("python", "python3", "pytest", "node", "npm", "pnpm", "yarn", "deno", "bun", "cargo", "rustc", "go"),
    *("java", "javac", "mvn", "gradle", "dotnet", "ruby", "php", "perl", "cc", "gcc", "g++", "clang", "make"),
    *("cmake", "git", "sqlite3", "zsh", "fish"),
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
    "python3": (".local/lib/python*", ".tool-versions"),
    "node": (".tool-versions",),
    "cargo": (".rustup", ".cargo/registry", ".cargo/git"),
    "go": ("go/pkg/mod",),
    "mvn": (".m2/repository",),
}
_VARIABLES = ("PYENV_ROOT", "PYENV_VERSION", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME", "JAVA_HOME")
"""They only say where tools are, or which to use."""
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt")
MOST_LINKS = 8


@dataclass
class Tools:
    read_only: list[Path] = field(default_factory=list)
    links: dict[Path, Path] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    programs: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    """The project's own folders of them, by their names from its top."""


def find_tools(
    root: Path, names: Collection[str], home: Path, env: Mapping[str, str], listed: Collection[Path]
) -> Tools:
    """Blocks. `names` are all the project's own files, and `listed` is what its owner has added."""
    folders = list(_dependency_folders(root, names))
    own_bins = [folder / (".bin" if folder.name == "node_modules" else "bin") for folder in folders]
    user_bins = [Path(each) for each in env.get("PATH", "").split(os.pathsep) if each.startswith("/")]
    tools = Tools(dependencies=[folder.relative_to(root).as_posix() for folder in folders])
    paths = [*listed]
    for folder in folders:
        paths += [folder] if folder.name == "node_modules" else _parts_of(folder, "python")
    search = {"PATH": os.pathsep.join(map(str, [*own_bins, *user_bins, SYSTEM_PATH]))}
    for name in PROGRAMS:
        if program := find_program(name, search):
            tools.programs.append(name)
            paths += [path for pattern in _IN_THE_HOME.get(name, ()) for path in home.glob(pattern)]
            for step in (each for each in _way_to(program) if not each.is_relative_to(root)):
                if _is_installation(step.parent.parent, home) and step.parent.name in ("bin", "shims"):
                    paths += _parts_of(step.parent.parent, name)
                elif step.is_symlink():
                    tools.links[step] = step.resolve()
                else:
                    paths.append(step)
    paths += [Path(env["RUSTUP_HOME"])] if env.get("RUSTUP_HOME", "").startswith("/") else []
    system = system_folders()
    tools.read_only = _outermost([path for path in paths if not _is_under(path, system)])
    there = [*system, *tools.read_only]
    tools.links = {path: target for path, target in tools.links.items() if not _is_under(path, there)}
    singles = {path.parent for path in (*tools.read_only, *tools.links)}
    bins = [each for each in (*own_bins, *user_bins) if _is_under(each, there) or each in singles]
    tools.env = {name: env[name] for name in _VARIABLES if name in env}
    tools.env["PATH"] = os.pathsep.join(dict.fromkeys([*map(str, bins), *SYSTEM_PATH.split(os.pathsep)]))
    return tools


def _dependency_folders(root: Path, names: Collection[str]) -> Iterator[Path]:
    """One that holds a file of the project is part of the project, and is copied like the rest."""
    files = [PurePosixPath(name) for name in names]
    own = {
        *files,
        *(above for parent in {file.parent for file in files} for above in (parent, *parent.parents)),
    }
    packages = {PurePosixPath(), *(file.parent for file in files if file.name in _MANIFESTS)}
    for package in sorted(packages, key=lambda each: (len(each.parts), each)):
        place = root / package
        if place.resolve() != place:
            continue
        found = [*sorted(each.parent for each in place.glob("*/pyvenv.cfg")), place / "node_modules"]
        for folder in found:
            # A link may lead only to another folder of the same kind.
            is_one = folder.name != "node_modules" or folder.resolve().name == folder.name
            if is_one and folder.is_dir() and package / folder.name not in own:
                yield folder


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
