"""From a `local` spec to a GGUF file on disk."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from moot import hub
from moot.records.errors import Code, SeatError, UsageError
from moot.records.events import Notice, Notify

DEFAULT_REPO = "HuggingFaceTB/SmolLM3-3B"
FIRST_DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
"""Release 0.1.0's. Whoever has downloaded it keeps it, until they ask for the other."""
PUBLISHED = {
    FIRST_DEFAULT_REPO: (f"{FIRST_DEFAULT_REPO}-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf"),
    "ibm-granite/granite-3.3-2b-instruct": (
        "ibm-granite/granite-3.3-2b-instruct-GGUF",
        "granite-3.3-2b-instruct-Q4_K_M.gguf",
    ),
    DEFAULT_REPO: ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"),
}
"""Models whose makers keep, or point to, a GGUF file in another repository. It is a third of the download."""
DOWNLOAD_SIZES = {
    FIRST_DEFAULT_REPO: "1.1 GB; 3.4 GB from some mirrors",
    "ibm-granite/granite-3.3-2b-instruct": "1.5 GB; 5.1 GB from some mirrors",
    DEFAULT_REPO: "1.9 GB; 6.2 GB from some mirrors",
}
DOWNLOAD_SIZE = DOWNLOAD_SIZES[DEFAULT_REPO]
BETTER_DEFAULT = (
    f"`local` is still the model that you downloaded earlier. The default is now {DEFAULT_REPO}, which "
    f"reasons better. Give -m local:{DEFAULT_REPO} once to download it ({DOWNLOAD_SIZE}), and `local` "
    "then means that."
)
PREFERRED = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")

HUB_SPEC = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?::(?P<file>(?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf))?", re.A)
PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


@dataclass(frozen=True)
class HubModel:
    repo: str
    file: str | None = None


Source = Path | HubModel


def parse(spec: str) -> Source:
    if spec == "local":
        return HubModel(default_repo())
    target = spec.removeprefix("local:")
    match = HUB_SPEC.fullmatch(target)
    if match and (match["file"] or not target.lower().endswith(".gguf")):
        return HubModel(match["repo"], match["file"])
    if target.lower().endswith(".gguf"):
        return _gguf_file(target)
    raise UsageError(
        f"{spec!r} names no model. Write local, local:OWNER/REPO, local:OWNER/REPO:FILE.gguf "
        "or local:PATH.gguf."
    )


def default_repo() -> str:
    """What `local` means on this machine."""
    with suppress(SeatError):  # A bad setting is explained when a model is fetched.
        if not on_disk(HubModel(DEFAULT_REPO)) and on_disk(HubModel(FIRST_DEFAULT_REPO)):
            return FIRST_DEFAULT_REPO
    return DEFAULT_REPO


def short_name(source: Source) -> str:
    name = source.stem if isinstance(source, Path) else source.repo.partition("/")[2]
    return re.sub(r"[-_.](instruct|gguf)\b", "", name.lower()) or "local"


def on_disk(source: Source) -> Path | None:
    """The file, if it is ready to load. Never uses the network. Raises SeatError."""
    if isinstance(source, Path):
        return source
    if source.file is None and _converted(source.repo).is_file():
        return _converted(source.repo)
    if source.file is None and source.repo in PUBLISHED:
        return hub.cached(*PUBLISHED[source.repo])
    file = source.file or _choose(hub.cached_files(source.repo))
    parts = [hub.cached(source.repo, part) for part in _parts(file)] if file else [None]
    return parts[0] if all(parts) else None


def to_download(source: Source) -> str | None:
    """Its name and size, unless it is here. Never uses the network."""
    with suppress(SeatError):  # A bad setting is explained when a model is fetched.
        if isinstance(source, HubModel) and not on_disk(source):
            size = None if source.file else DOWNLOAD_SIZES.get(source.repo)
            return f"{source.repo} ({size or 'size not known until then'})"
    return None


def obtain(source: Source, notify: Notify) -> Path:
    """Blocks while it downloads or converts. Raises SeatError."""
    if isinstance(source, Path):
        return source
    if path := on_disk(source):
        return path
    if source.file is None and source.repo in PUBLISHED:
        if path := _published(source.repo, notify):
            return path
    elif file := source.file or _choose(hub.list_files(source.repo)):
        first, *_ = [hub.fetch(source.repo, part, notify) for part in _parts(file)]
        return first
    return _convert(source.repo, notify)


def _published(repo: str, notify: Notify) -> Path | None:
    """None to convert instead: some mirrors carry only the original weights, which may be here already."""
    try:
        return hub.fetch_if_there(*PUBLISHED[repo], notify)
    except SeatError as error:
        has_weights = any(name.endswith(".safetensors") for name in hub.cached_files(repo))
        if error.code == Code.UNREACHABLE and has_weights:
            return None
        raise


def _gguf_file(name: str) -> Path:
    try:
        path = Path(name).expanduser().absolute()
        with path.open("rb") as file:
            magic = file.read(4)
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(
            f"Cannot read the model file {name}: {getattr(error, 'strerror', error)}. Check the path; "
            "a file on the hub is written local:OWNER/REPO:FILE.gguf."
        ) from error
    if magic != b"GGUF":
        raise UsageError(
            f"{path} is not a GGUF file. It may be a web page or a Git LFS pointer; download it again."
        )
    return path


def _choose(files: list[str]) -> str | None:
    """The usual four-bit file. `mmproj` files are a model's image encoder, not the model."""
    models = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file.lower())
    preferred = [file for kind in PREFERRED for file in models if kind in file.lower()]
    return next(iter(preferred or models), None)


def _parts(file: str) -> list[str]:
    """llama.cpp is given the first part of a split model, and finds the others beside it."""
    if not (match := PART.search(file)):
        return [file]
    count = max(1, int(match[2]))
    return [f"{file[: match.start()]}-{part:05}-of-{match[2]}.gguf" for part in range(1, count + 1)]


def _converted(repo: str) -> Path:
    return hub.converted_folder() / f"{repo.replace('/', '--')}.gguf"


def _convert(repo: str, notify: Notify) -> Path:
    from moot.seats.local import checkpoint, convert

    target = _converted(repo)
    unfinished = target.with_suffix(".part")

    def progress(done: int, total: int) -> None:
        if not done:
            hub.require_space(target.parent, total)
        notify(Notice(text=f"Converting {repo} for llama.cpp, once", done=done, total=total))

    try:
        original = checkpoint.download(repo, notify)
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            try:
                if not target.is_file():
                    convert.convert(original, unfinished, progress)
                    unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)
    except checkpoint.Unconvertible as error:
        raise SeatError(
            Code.MODEL_NOT_FOUND,
            f"{repo} has no GGUF file, and cannot be converted: {error}. "
            f"Name a repository of GGUF files instead; one is often called {repo}-GGUF.",
        ) from error
    except OSError as error:
        raise hub.write_failure(f"the converted {repo}", target.parent, error) from error
    return target
