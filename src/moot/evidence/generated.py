"""Lock files and minified bundles: text that a tool wrote, and that gives way to what people wrote."""

import re

_LOCK_FILES = """
    package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock
    poetry.lock uv.lock pdm.lock Pipfile.lock pylock.toml pixi.lock conda-lock.yml
    Cargo.lock go.sum go.work.sum Gopkg.lock glide.lock Gemfile.lock composer.lock mix.lock rebar.lock
    Podfile.lock Package.resolved Cartfile.resolved pubspec.lock packages.lock.json paket.lock gradle.lockfile
    flake.lock renv.lock conan.lock stack.yaml.lock cabal.project.freeze MODULE.bazel.lock Chart.lock
    .terraform.lock.hcl
"""
_LOCK_FILE_NAMES = frozenset(_LOCK_FILES.split())
_BUNDLE_NAME = r"""(?x)(?:
    [.-](?:min|bundle|chunk)\.(?:[cm]?js|css) | (?:\A|/)bundle\.(?:[cm]?js|css) | \.(?:[cm]?js|css)\.map
  | (?:\A|/)(?:dist|build|out|vendor|assets)/.*\.(?:[cm]?js|css)
)\Z"""
_LONG_LINE = 250


def is_generated(name: str, text: str, declared: bool | None) -> bool:
    """`declared` is what the base's .gitattributes says, which settles it."""
    if declared is not None:
        return declared
    if name.rpartition("/")[2] in _LOCK_FILE_NAMES:
        return True
    return bool(re.search(_BUNDLE_NAME, name)) and _is_minified(text)


def _is_minified(text: str) -> bool:
    """Lines are counted, not characters, so that one huge line does not outweigh the code round it."""
    lines = (line.strip() for line in text.split("\n"))
    code = [line for line in lines if len(line) >= _LONG_LINE or (line and not re.match(r"/[/*]|\*", line))]
    return sum(len(line) >= _LONG_LINE for line in code) * 2 > len(code)
