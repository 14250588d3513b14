"""Renders the Markdown prompts, which a user's own files override."""

import json
from functools import cache
from pathlib import Path

import jinja2
import jinja2.meta

from moot import protocols
from moot.engine.fitting import Prompt
from moot.protocols import PROTOCOLS, protocol_named
from moot.protocols.floor import Ask
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.text import fence
from moot.support.decoding import decode_text

SHARED = Path(protocols.__file__).parent / "prompts"


def built_in_prompts() -> dict[str, Path]:
    """By the name under which a user overrides it: `rules.md`, `compact/answer.md` and so on."""
    return {name: path for folder in _folders() for name, path in prompts_in(folder).items()}


def prompts_in(folder: Path) -> dict[str, Path]:
    paths = sorted([*folder.glob("[!.]*.md"), *folder.glob("compact/[!.]*.md")])
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _folders() -> tuple[Path, ...]:
    return (SHARED, *dict.fromkeys(folder for each in PROTOCOLS.values() for folder in each.prompts))


class Prompts:
    """The prompts of one run."""

    def __init__(self, brief: Brief, overrides: Path | None = None) -> None:
        self._brief, self._folder = brief, overrides
        self._overrides = _read_overrides(overrides) if overrides and overrides.is_dir() else ()
        self._stable: dict[bool, tuple[str, str, tuple[str, ...]]] = {}
        self._subject = protocol_named(brief.kind).subject
        self._environments = {
            compact: _environment(_folders(), self._overrides, compact) for compact in (False, True)
        }

    def build(self, ask: Ask, *, compact: bool) -> Prompt:
        system, question, evidence = self.stable(compact=compact)
        history = (self.render("history", compact, **view) for view in ask.history)
        return Prompt(
            system=system,
            question=question,
            evidence=evidence if ask.step.sees_evidence else (),
            history=tuple(block for block in history if block),
            task=self.render(ask.step.name, compact, **ask.view),
        )

    def stable(self, *, compact: bool) -> tuple[str, str, tuple[str, ...]]:
        """The rules, the question and the evidence: what every prompt of the run starts with."""
        if compact not in self._stable:
            documents = self._brief.evidence.documents
            evidence = tuple(self.render("evidence", compact, document=document) for document in documents)
            self._stable[compact] = self.render("rules", compact), self.render("brief", compact), evidence
        return self._stable[compact]

    def render(self, name: str, compact: bool, /, **view: object) -> str:
        template = self._environments[compact].get_template(f"{name}.md")
        try:
            return template.render(brief=self._brief, subject=self._subject, **view).strip()
        except Exception as error:
            if not self._overrides:
                raise
            raise UsageError(
                f"The prompt {name}.md cannot be filled in: {error}. Mend or remove your override in "
                f"{self._folder}. If the run has begun, `moot resume {self._brief.id}` continues it."
            ) from error


def _read_overrides(folder: Path) -> tuple[tuple[str, str], ...]:
    overrides, built_in = [], built_in_prompts()
    for name, path in prompts_in(folder).items():
        if not (original := built_in.get(path.name)):
            names = ", ".join(sorted(known for known in built_in if "/" not in known))
            raise UsageError(f"{path} overrides no prompt. Name it one of: {names}.")
        try:
            source = decode_text(path.read_bytes(), str(path))
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
        try:
            unknown = variables_of(source) - variables_of(original.read_text("utf-8")) - {"brief", "subject"}
        except jinja2.TemplateSyntaxError as error:
            raise UsageError(
                f"{path}, line {error.lineno}: {error.message} Mend or remove the file."
            ) from error
        if unknown:
            raise UsageError(
                f"{path} uses {', '.join(sorted(unknown))}, which it is not given. See {original}."
            )
        overrides.append((name, source))
    return tuple(overrides)


def variables_of(source: str) -> set[str]:
    return jinja2.meta.find_undeclared_variables(_environment((), (), False).parse(source))


@cache
def _environment(
    folders: tuple[Path, ...], overrides: tuple[tuple[str, str], ...], compact: bool
) -> jinja2.Environment:
    own = dict(overrides)
    if compact:
        own |= {name.removeprefix("compact/"): source for name, source in overrides if "/" in name}
        folders = (*(folder / "compact" for folder in folders), *folders)
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(own), jinja2.FileSystemLoader(folders)]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"fence": fence, "json": lambda text: json.dumps(text, ensure_ascii=False)}
    return environment
