"""Renders the Markdown prompts, which a user's own files override."""

import json
from functools import cache
from pathlib import Path

import jinja2
import jinja2.meta

from moot import protocols
from moot.engine.fitting import Prompt
from moot.protocols.floor import Ask
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.text import fence
from moot.support.decoding import decode_text

BUILT_IN = Path(protocols.__file__).parent / "prompts"


class Prompts:
    """The prompts of one run."""

    def __init__(self, brief: Brief, overrides: Path | None = None) -> None:
        self._brief, self._folder = brief, overrides
        self._overrides = _read_overrides(overrides) if overrides and overrides.is_dir() else ()
        self._stable: dict[bool, tuple[str, str, tuple[str, ...]]] = {}
        for compact in (False, True):
            _environment(self._overrides, compact)

    def build(self, ask: Ask, *, compact: bool) -> Prompt:
        system, question, evidence = self.stable(compact=compact)
        history = (self.render("history", compact, **view) for view in ask.history)
        return Prompt(
            system=system,
            question=question,
            # The referee compares two sentences, many times over, and has no use for the evidence.
            evidence=() if ask.form.step == "referee" else evidence,
            history=tuple(block for block in history if block),
            task=self.render(ask.form.step, compact, **ask.view),
        )

    def stable(self, *, compact: bool) -> tuple[str, str, tuple[str, ...]]:
        """The rules, the question and the evidence: what every prompt of the run starts with."""
        if compact not in self._stable:
            documents = self._brief.evidence.documents
            evidence = tuple(self.render("evidence", compact, document=document) for document in documents)
            self._stable[compact] = self.render("rules", compact), self.render("brief", compact), evidence
        return self._stable[compact]

    def render(self, name: str, compact: bool, /, **view: object) -> str:
        template = _environment(self._overrides, compact).get_template(f"{name}.md")
        try:
            return template.render(brief=self._brief, **view).strip()
        except Exception as error:
            if not self._overrides:
                raise
            raise UsageError(
                f"The prompt {name}.md cannot be filled in: {error}. Mend or remove your override in "
                f"{self._folder}. If the run has begun, `moot resume {self._brief.id}` continues it."
            ) from error


def _read_overrides(folder: Path) -> tuple[tuple[str, str], ...]:
    overrides = []
    for path in sorted([*folder.glob("*.md"), *folder.glob("compact/*.md")]):
        if path.name.startswith("."):
            continue
        if not (BUILT_IN / path.name).exists():
            names = ", ".join(sorted(known.name for known in BUILT_IN.glob("*.md")))
            raise UsageError(f"{path} overrides no prompt. Name it one of: {names}.")
        try:
            source = decode_text(path.read_bytes(), str(path))
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
        try:
            unknown = _variables(source) - _variables((BUILT_IN / path.name).read_text("utf-8")) - {"brief"}
        except jinja2.TemplateSyntaxError as error:
            raise UsageError(
                f"{path}, line {error.lineno}: {error.message} Mend or remove the file."
            ) from error
        if unknown:
            raise UsageError(
                f"{path} uses {', '.join(sorted(unknown))}, which it is not given. See {BUILT_IN}."
            )
        overrides.append((path.relative_to(folder).as_posix(), source))
    return tuple(overrides)


def _variables(source: str) -> set[str]:
    return jinja2.meta.find_undeclared_variables(_environment((), False).parse(source))


@cache
def _environment(overrides: tuple[tuple[str, str], ...], compact: bool) -> jinja2.Environment:
    own = dict(overrides)
    if compact:
        own |= {name.removeprefix("compact/"): source for name, source in overrides if "/" in name}
    folders = [BUILT_IN / "compact", BUILT_IN] if compact else [BUILT_IN]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(own), jinja2.FileSystemLoader(folders)]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"fence": fence, "json": lambda text: json.dumps(text, ensure_ascii=False)}
    return environment
