"""Renders the Markdown prompts, which a user's own files override."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import jinja2
import jinja2.meta

from moot import protocols
from moot.engine.fitting import Block, Prompt
from moot.engine.outline import outline_of
from moot.judging.kinds import kind_of
from moot.judging.reading.edits import marker_width
from moot.protocols import PROTOCOLS, protocol_named
from moot.protocols.floor import Ask, SandboxFacts
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.evidence import Document
from moot.records.parts import Piece
from moot.records.text import fence
from moot.support.decoding import decode_text
from moot.support.files import cannot_read

SHARED = Path(protocols.__file__).parent / "prompts"
LEFT_OUT_NAMED = 20
SCRIPT_CHARS_SHOWN = (None, 1500, 500, 150)
"""Of each script, output and diff in a form, as the seat's context allows."""
_ROLES_IN_ORDER = ("subject", "reference", "generated")


def built_in_prompts() -> dict[str, Path]:
    """By the name under which a user overrides it: `rules.md`, `compact/answer.md` and so on."""
    return {name: path for folder in _folders() for name, path in prompts_in(folder).items()}


def built_in_forms() -> dict[str, Path]:
    """The parts that code depends on, such as what a reply must hold. No override reaches them."""
    return _forms_in(_folders())


@cache
def _forms_in(folders: tuple[Path, ...]) -> dict[str, Path]:
    return {f"forms/{path.name}": path for folder in folders for path in sorted(folder.glob("forms/*.md"))}


def prompts_in(folder: Path) -> dict[str, Path]:
    paths = sorted([*folder.glob("[!.]*.md"), *folder.glob("compact/[!.]*.md")])
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _folders() -> tuple[Path, ...]:
    folders = (folder for each in PROTOCOLS.values() for folder in each.procedure.prompts)
    return (SHARED, *dict.fromkeys(folders))


class Prompts:
    """The prompts of one run."""

    def __init__(self, brief: Brief, overrides: Path | None = None) -> None:
        self._brief, self._folder = brief, overrides
        self._overrides = _read_overrides(overrides) if overrides and overrides.is_dir() else ()
        self._openings: dict[bool, Prompt] = {}
        self._bare_openings: dict[bool, Prompt] = {}
        self._documents = {each.name: each for each in brief.evidence.documents}
        self._blocks: dict[tuple[Piece, bool], Block] = {}
        self._forms = built_in_forms()
        self._subject = protocol_named(brief.kind).subject
        self._environments = {
            compact: _environment(_folders(), self._overrides, compact) for compact in (False, True)
        }

    def build(self, ask: Ask, *, compact: bool) -> Prompt:
        opening = self.opening(compact=compact, shows=ask.shows, part=ask.part)
        history = (self.render("history", compact, **view) for view in ask.history)
        forms = list(dict.fromkeys("" if compact else self._form(ask, most) for most in SCRIPT_CHARS_SHOWN))
        task = [self.render(ask.step.name, compact, **ask.view), *filter(None, forms[:1])]
        return replace(
            opening,
            evidence=opening.evidence if ask.step.sees_evidence else (),
            history=tuple(block for block in history if block),
            task="\n\n".join(task),
            abridgements=tuple(pairwise(forms)),
            draft=ask.allowed.draft or "",
        )

    def opening(
        self, *, compact: bool, shows: Sequence[Piece] | None = None, part: int | None = None
    ) -> Prompt:
        """The rules, the question and the evidence: what a prompt starts with. The rest is as in an `Ask`."""
        if shows is None:
            return self._whole_opening(compact)
        names = [each.name for each in shows]
        beside = [
            Piece(name=each.name)
            for each in self._brief.evidence.background
            if not (each.rules and names) or any(map(each.rules.governs, names))
        ]
        pieces = sorted([*shows, *beside], key=lambda each: _rank(self._documents[each.name], compact))
        bare = self._bare_opening(compact)
        note = self.render("forms/part", False, small=compact, part=part, outline=self._outline)
        return replace(
            bare,
            question=f"{bare.question}\n\n{note}",
            evidence=tuple(self._block(each, compact) for each in pieces),
        )

    @cached_property
    def _outline(self) -> str:
        return outline_of(self._brief)

    def _block(self, piece: Piece, compact: bool) -> Block:
        if (piece, compact) not in self._blocks:
            document = self._documents[piece.name]
            text = self._shown(replace(document, text=piece.of(document.text)), compact)
            if piece.end is not None:
                text = f"{self.render('forms/piece', False, piece=piece)}\n\n{text}"
            self._blocks[piece, compact] = Block(piece.name, text)
        return self._blocks[piece, compact]

    def _shown(self, document: Document, compact: bool) -> str:
        text = self.render("evidence", compact, document=document)
        if not document.rules:
            return text
        return f"{self.render('forms/governs', False, folders=document.rules.folders)}\n\n{text}"

    def _whole_opening(self, compact: bool) -> Prompt:
        if compact not in self._openings:
            documents = sorted(self._brief.evidence.documents, key=lambda each: _rank(each, compact))
            blocks = (Block(each.name, self._shown(each, compact)) for each in documents)
            self._openings[compact] = replace(self._bare_opening(compact), evidence=tuple(blocks))
        return self._openings[compact]

    def _bare_opening(self, compact: bool) -> Prompt:
        if compact not in self._bare_openings:
            question = [self.render("brief", compact), self._coverage()]
            self._bare_openings[compact] = Prompt(
                system=self.render("rules", compact),
                question="\n\n".join(filter(None, question)),
                evidence=(),
            )
        return self._bare_openings[compact]

    def offer_to_look(self, *, steps: int, most: int, sandbox: SandboxFacts | None, draft: bool) -> str:
        changed = any(receipt.changed for receipt in self._brief.evidence.receipts)
        offers = [self.render("forms/look", False, steps=steps, most=most, changed=changed)]
        if steps and sandbox:
            offers.append(self.render("forms/run", False, sandbox=sandbox, draft=draft))
        return "\n\n".join(offers)

    def _form(self, ask: Ask, most_chars: int | None) -> str:
        """An embedded seat needs none, since a schema holds its reply to the form."""
        name = f"forms/{ask.step.name}"
        if f"{name}.md" not in self._forms or not (
            form := self.render(name, False, most_chars=most_chars, **ask.view)
        ):
            return ""
        overridden = self.is_overridden(ask.step.name)
        return f"{self.render('forms/overridden', False)}\n\n{form}" if overridden else form

    def is_overridden(self, name: str) -> bool:
        return f"{name}.md" in dict(self._overrides)

    def _coverage(self) -> str:
        """Tells the seats what is only for reference, what is missing, and what a mask is."""
        brief, evidence = self._brief, self._brief.evidence
        left_out = [f"{each.name}: {each.reason}" for each in evidence.receipts if each.state != "sent"]
        more = len(left_out) - LEFT_OUT_NAMED
        typed = (brief.question, brief.context, brief.draft, brief.thoughts, *brief.earlier_tasks)
        return self.render(
            "forms/coverage",
            False,
            references=[
                each.name
                for each in evidence.documents
                if each.role == "reference" and each.kind != "decision" and not each.rules
            ],
            rules=evidence.has_rules,
            follows=next(
                (each.name for each in evidence.documents if each.name == f"run {brief.follows}"), None
            ),
            left_out=left_out[:LEFT_OUT_NAMED] + [f"and {more:,} more"] * (more > 0),
            masked=any(each.masked for each in evidence.receipts)
            or any("[masked" in text for text in typed if text),
        )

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


def _rank(document: Document, compact: bool) -> float:
    """The last is the first to be cut. House rules would fill an embedded seat before it saw any code."""
    if document.rules:
        return 0.5 if compact else -1
    return _ROLES_IN_ORDER.index(document.role)


def _read_overrides(folder: Path) -> tuple[tuple[str, str], ...]:
    overrides, built_in = [], built_in_prompts()
    for name, path in prompts_in(folder).items():
        if not (original := built_in.get(path.name)):
            names = ", ".join(sorted(known for known in built_in if "/" not in known))
            raise UsageError(f"{path} overrides no prompt. Name it one of: {names}.")
        try:
            source = decode_text(path.read_bytes(), str(path))
        except OSError as error:
            raise cannot_read(path, error) from error
        originals = {original, built_in.get(name, original)}  # A compact one may use more variables.
        given = {"brief", "subject"}.union(*(variables_of(each.read_text("utf-8")) for each in originals))
        try:
            unknown = variables_of(source) - given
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
    environment.globals |= {"kind_of": kind_of, "marker_width": marker_width}
    return environment
