"""Compares the files of a review with those of an earlier one, and finds its objections' code again."""

import os
import re
from dataclasses import replace
from pathlib import Path

from moot.judging.excerpts import lines_of
from moot.judging.ledger import with_quote
from moot.judging.quotes import Found, QuoteFinder
from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.sources import Source
from moot.protocols.review.raised import is_beside_the_change
from moot.records.brief import Brief, Carried, Fixed
from moot.records.evidence import Document
from moot.records.objections import Objection
from moot.workspace import OpenProject

_MOVED_BY_A_REBASE = re.compile(r"^(?:@@ -\d|index [0-9a-f]+\.\.).*$", re.MULTILINE)


class FilesSince:
    """It reads whole files, since a diff shows only some lines. None of them goes into a prompt."""

    def __init__(self, then: Brief, now: Brief, project: OpenProject | None, *, had_verdict: bool) -> None:
        self._then, self._now, self._project = then, now, project
        self._paths = {each.name: each.path for each in then.evidence.receipts if each.path}
        called = {each.path: each.name for each in now.evidence.receipts}
        self._names = {name: called[path] for name, path in self._paths.items() if path in called}
        """What a file is called now. From another folder, it has another name."""
        self._old = {self._name(each.name): each for each in _subject(then)}
        self._new = {each.name: each for each in _subject(now)}
        self._in_old, self._in_new = QuoteFinder(_subject(then)), QuoteFinder(_subject(now))
        self._withheld = {each.name for each in now.evidence.receipts if each.state == "withheld"}
        self._same = {
            name
            for name, new in self._new.items()
            if name in self._old and _substance(self._old[name]) == _substance(new)
        }
        self._in_patch: dict[str, str] = {}
        """Of a patch that is the whole subject, the files that are the same, each with the patch's name."""
        self._left_the_patch: list[str] = []
        if len(self._new) == 1 and self._old.keys() == self._new.keys() and not self._same:
            self._compare_patches(*self._new)
        self._was_gone = {each.objection.id for each in then.carried or () if each.quote_gone and had_verdict}
        if not had_verdict and then.carried is not None:  # What had changed by then is still to be checked.
            self._same &= set(map(self._name, then.untouched))

    def _compare_patches(self, name: str) -> None:
        if {self._old[name].kind, self._new[name].kind} != {"file"}:
            return
        old, new = _files_in(self._old[name]), _files_in(self._new[name])
        if old == new:
            self._same.add(name)
        elif set(old.pop(name, ())) <= set(new.pop(name, ())):  # Else a rename, say, may have left it.
            others = {each.name for each in self._now.evidence.documents}
            self._in_patch = {path: name for path in new if new[path] == old.get(path) and path not in others}
            self._left_the_patch = [path for path in old if path not in new]
            self._same.update(self._in_patch)

    @property
    def untouched(self) -> list[str]:
        """With the same text, wherever its lines now are."""
        return [name for name in (*self._new, *self._in_patch) if name in self._same]

    @property
    def unchanged(self) -> list[str]:
        """Untouched, and under the same house rules."""
        documents = {name: self._in_patch.get(name, name) for name in self.untouched}
        return [
            name
            for name, document in documents.items()
            if _rules(self._now, document) == _rules(self._then, self._old[document].name)
        ]

    @property
    def dropped(self) -> list[str]:
        """What has left the change, or was deleted. The rest may have depended on it."""
        return self._left_the_patch + [
            name
            for name, old in self._old.items()
            if name not in self._new
            and name not in self._withheld
            and (old.kind == "diff" or self._is_deleted(old.name))
        ]

    def is_set_aside(self, objection: Objection) -> bool:
        """This review may not show its file, and so may not show what was said of it."""
        names = {self._name(each) for each in (objection.against, objection.path) if each}
        is_kept_back = self._project and any(map(self._project.keeps_back, names))
        return bool(is_kept_back or names & self._withheld)

    def placed(self, objection: Objection) -> Carried:
        if self.is_set_aside(objection):
            return Carried(objection=objection, set_aside=True)
        against = objection.against and self._name(objection.against)
        if objection.quote and objection.quote_found:
            found, is_gone = self._find(objection)
        else:
            found, is_gone = None, self._is_deleted(objection.against or "")
        predates = objection.predates and (not found or is_beside_the_change(self._now, found))
        objection = replace(objection, against=against, predates=predates)
        if found:
            found = self._with_other_files(objection, found)
            objection = replace(with_quote(objection, objection.quote, found), against=found.name)
        is_same = (objection.path if objection.path in self._in_patch else against) in self._same
        was_changed = not is_same and (against in self._old or against in self._new)
        newly_gone = is_gone and not (is_same and objection.id in self._was_gone)
        return Carried(objection=objection, quote_gone=is_gone, touched=newly_gone or was_changed)

    def _with_other_files(self, objection: Objection, found: Found) -> Found:
        """Where its file was in doubt, `path` is only a guess, and finding it there settles nothing."""
        anywhere = self._in_new.find(objection.quote or "") if len(lines_of(objection)) > 1 else None
        if anywhere and {*found.places} < {*anywhere.places}:
            return replace(found, places=anywhere.places, certain=False)
        return found

    def is_undone(self, fixed: Fixed) -> bool:
        """The code at fault is there, and either it had been taken out or the code that mended it has."""
        objection = fixed.objection
        if self.is_set_aside(objection) or not (fixed.quote_gone or fixed.fixes):
            return False
        now = self.placed(objection)
        if objection.quote and objection.quote_found:
            if not self._find(objection)[0]:
                return False
        elif now.quote_gone or now.objection.against not in (None, *self._new):
            return False
        return fixed.quote_gone or all(self._lacks(path, quote) for path, quote in fixed.fixes.items())

    def _lacks(self, old_name: str, quote: str) -> bool:
        name = self._name(old_name)
        if (in_change := self._in_new.find(quote, name)) and not in_change.is_removed:
            return False
        whole = self._whole(name, old_name)
        return bool(whole and not QuoteFinder([whole]).find(quote, name))

    def _find(self, objection: Objection) -> tuple[Found | None, bool]:
        """Where its quote is now, and whether it is surely gone. A diff that lacks a line says neither."""
        quote, line = objection.quote or "", objection.line
        path = self._name(old_path := objection.path or objection.against or "")
        whole = self._whole(path, old_path)
        in_file = whole and QuoteFinder([whole]).find(quote, path, line)
        in_change = self._in_new.find(quote, path, line)
        if in_change and in_change.path != path and self._was_in(in_change.path, quote):
            in_change = None  # Its like in another file, and not the code that was moved there.
        was = self._in_old.find(quote, old_path, line)
        if was and was.is_removed:  # The fault is that the change removes it.
            if in_change and in_change.is_removed:
                return in_change, False
            return None, bool(in_file)
        if in_change and not in_change.is_removed and (not in_file or in_file.location == in_change.location):
            return in_change, False
        return in_file or None, not in_file and bool(whole or in_change)

    def _was_in(self, path: str, quote: str) -> bool:
        found = self._in_old.find(quote, path)
        return bool(found and self._name(found.path) == path)

    def _whole(self, name: str, old_name: str) -> Document | None:
        """The file as it is now; empty if it is no more. None where that cannot be known."""
        if (document := self._new.get(name)) and document.kind == "file":
            return (
                document
                if name not in {each.name for each in self._now.evidence.receipts if each.missing}
                else None
            )
        if self._project and (document := self._project.document(name)):
            return document
        return Document(name=name, text="") if self._is_deleted(old_name) else None

    def _is_deleted(self, old_name: str) -> bool:
        path = self._paths.get(old_name)
        return bool(path and not os.path.lexists(path) and self._would_be_here(Path(path)))

    def _would_be_here(self, path: Path) -> bool:
        """The earlier run may have been made in another clone, or on another machine."""
        project = self._now.project
        return path.is_relative_to(project.path) if project else path.parent.is_dir()

    def _name(self, old: str) -> str:
        return self._names.get(old, old)


def _subject(brief: Brief) -> list[Document]:
    return [each for each in brief.evidence.documents if not each.is_background]


def _substance(document: Document) -> tuple[str, str]:
    text = _MOVED_BY_A_REBASE.sub("@@", document.text) if document.kind == "diff" else document.text
    return document.kind, text


def _files_in(document: Document) -> dict[str, list[str]]:
    """The substance of each file's diffs in a patch. All other text is under the document's own name."""
    files: dict[str, list[str]] = {}
    for source in split_patch(Source.of(document)):
        text = "\n".join(source.lines)
        if source.is_diff:
            text = _MOVED_BY_A_REBASE.sub("@@", text.removesuffix("\n"))
        files.setdefault(source.path, []).append(text)
    return files


def _rules(brief: Brief, name: str) -> set[str]:
    return {each.text for each in brief.evidence.documents if each.rules and each.rules.governs(name)}
