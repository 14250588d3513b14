"""The ways to read a quote: as written, then without more and more of what a model puts round it."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from moot.records.text import well_formed

IsFile = Callable[[str], bool]

MAX_REMARKED = 1000
"""The longest quote in which a remark in free words is looked for."""

_DIFF_MARKER = re.compile(r"^[+-](?!\d)", re.M)
_LINE_NUMBER = re.compile(r"^ *L?\d+(?::|\t| *\|)(?!\d)", re.M)

_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|[nrt"\\/])')
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#\d{1,5}|#x[0-9a-fA-F]{1,4});")
_FENCE = re.compile(
    r"(?:```|~~~)[`~]*+(?:[\w+#.:/=\"-]{0,80}+(?: \w+=\S+)? *+$"
    r"|(?:py|python|js|javascript|ts|typescript|diff|sql|bash|sh|json|yaml|java|rust) )?"
    r"|\A<(?:code|pre|blockquote)>(?:<code>)?|(?:</code>)?</(?:code|pre|blockquote)>\Z",
    re.M,
)
_BETWEEN_FENCES = re.compile(r"^```\s*+^(?=```)", re.M)
_BLOCK_QUOTE = re.compile(r"^ *+(?:>+(?: |$))++", re.M)
_MARKS = "`\"'“”‘’«»「」"

_FILE = r"[`*\"']{0,3}(?P<file>(?:[A-Za-z]:)?[\w./\\@~+-]{1,200}+)[`*\"']{0,3}"
_NUMBER = r"(?P<line>\d{1,9})(?:(?: ?[-–] ?| to )L?\d{1,9}|:\d{1,3}(?=[:)\]]))?(?!\d|[.,]\d)"
_LINE_WORD = r"(?:(?:lines?|ln|zeile|ligne|línea)[ .:]{0,2}|L)"
_CITATIONS = (
    r"lines \d{1,9}(?:(?:,? and|,| &) \d{1,9}){1,9}(?=[:)\]]|$)|(?:code|quote|snippet|excerpt)(?=:\s)",
    rf"{_FILE}(?::L?|#L|\((?=\d+\):)|[,:]? \(?(?:at |on )?{_LINE_WORD}){_NUMBER}",
    rf"{_LINE_WORD}{_NUMBER}(?:(?: of| in|,) {_FILE}(?=[:)\]]|$))?",
    r"(?:sheet [^:\n]{1,40}?,? )?(?:row|page|slide|p\.) ?\d{1,9}(?=[:)\]])",
    rf"{_FILE}(?=[:)\]]|$)",
)
_LEAD_IN = r"(?:(?:in|at|on|from|see|near|around|file:?) )?"
_HEADS = [
    re.compile(
        rf"^ *+(?:# |// )?[(\[*`]{{0,2}}{_LEAD_IN}(?:{citation})"
        r"[)\]*`]{0,2}(?::\**|,| [-–—|] )? ?",
        re.I | re.M,
    )
    for citation in _CITATIONS
]
_TAILS = [
    re.compile(
        rf"(?:[ \n][(\[]|(?:[ \n](?:#|//|--?|[–—@])|[`\"”],?) )"
        rf"{_LEAD_IN}(?:{citation})[)\]]?\.? *+$",
        re.I | re.M,
    )
    for citation in _CITATIONS
]
_GUTTER = re.compile(
    r"^ *+(?:(?:>|-->|→) *+)?(?P<sign>[+-] *+(?=\d+(?:[:|│\t]| [ |│])))?"
    r"\[?(?P<line>\d{1,9})(?:[-–]\d{1,9}(?=:))?"
    r"(?: ++\d{1,9}(?= *+[|│]|  | [+-]))?(?P<rule> *+[|│→]|:(?!\d)|\t|[.)\]-](?= )|(?= )|$)",
    re.M,
)
_SIGN = re.compile(r"^(?: *+[+-](?= )| ?[+-](?![\d.]))", re.M)
_GAP_LINE = re.compile(
    r"^[ \t+-]*+(?:(?:#|//|/\*|<!--|\{/\*|[(\[<])[^\n]{0,60}?"
    r"(?:\.\.\.|…|\b(?:snip|snipped|omitted|elided|skipped|truncated|unchanged)\b)[^\n]{0,60}"
    r"|(?:\.\.\.|…) ?(?:[(\[][^\n]{0,60}[)\]]|[^\n]{0,40}(?:\.\.\.|…))|[⋮⋯]|\.\.|@@[^\n]*+) *+$",
    re.I | re.M,
)
_POINTER = re.compile(
    r"(?:(?:#|//|/\*|<!--|--) ?(?:<[-=<]+|←|⬅|👈|\^)|(?<=\s)(?:<--+ |<== |←|⬅|👈))[^\n]*+"
    r"|^[ \t]*+[~^]*\^[~^]*+(?: [^\n]*+)?$| ?[(\[](?:sic|emphasis (?:mine|added))[)\]]",
    re.M,
)
_COMMENT = re.compile(r"(?<=\S)[ \t]++(?:#|//|/\*|<!--|-- |<- )[^\n]*+")
_MARKED_THEN_REMARK = re.compile(r"([`\"“].+[`\"”])[,.:]?\s+(?:[(\[]|[-–—]+ )[^`\"]*+", re.S)
_CODE_THEN_REMARK = re.compile(r"(.+[)\]};:])\s+(?:\([a-zA-Z]+ [\w ,']+\)|[–—] [^\n]+)", re.S)
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[A-Z])|(?<=。)(?=\w)")


@dataclass(frozen=True)
class Reading:
    """The text to look for, what the rest of the quote said, and what makes it safe to drop that rest."""

    text: str
    file: str | None = None
    line: int | None = None
    marker: str = ""
    """The diff marker that the quote began with."""
    removed: str = ""
    """Lines that the same hunk must have too."""
    lost_number: bool = False
    """A number was cut from the front, so the source may not have another one there."""
    lost_citation: bool = False
    """Something like "(line 12)" was cut from the end, so the source may not go on in the same way."""
    starts_line: bool = False
    """What was cut from the front could be a misquotation, so the source must have nothing there."""
    ends_line: bool = False
    """The same for the end."""
    at_its_line: bool = False
    """The number in front was a line number only if the text is near that line."""


def plain_texts(quote: str) -> list[str]:
    """The quote as written, then without line numbers and diff markers. Old objection ids rest on these."""
    unescaped = quote.replace("\\n", "\n").replace("\\t", "\t")
    return [quote, *(_DIFF_MARKER.sub("", _LINE_NUMBER.sub("", text)) for text in (quote, unescaped))]


def plain_readings(quote: str, unwrapped: Reading) -> list[Reading]:
    written, *stripped = plain_texts(quote)
    cut = Reading(
        "", line=unwrapped.line, marker=unwrapped.marker, lost_number=bool(_LINE_NUMBER.match(quote))
    )
    return [Reading(written, marker=unwrapped.marker), *(replace(cut, text=text) for text in stripped)]


def spellings(quote: str) -> list[str]:
    """The quote, and the same with JSON's escapes and HTML's entities read once and twice."""
    once = _unescaped(quote)
    return list(dict.fromkeys([quote, once, _unescaped(once)]))


def _unescaped(text: str) -> str:
    def read(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if code[0] == "u" else {"n": "\n", "t": "\t", "r": ""}.get(code, code)

    text = well_formed(_ESCAPE.sub(read, text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def unwrappings(quote: str, is_file: IsFile) -> list[Reading]:
    """Each reading has one more wrapping off than the one before it."""
    text = quote.replace("\r\n", "\n").strip()
    if text[:1] + text[-1:] in ('""', "“”"):
        text = text[1:-1]
    text = _FENCE.sub("", _BETWEEN_FENCES.sub("...\n", text))
    readings = [Reading(_BLOCK_QUOTE.sub("", text).strip("\n"))]
    readings.append(_without_citations(readings[-1], is_file))
    for unwrap in (_without_pointers, _without_gutter, _without_signs):
        readings.append(unwrap(readings[-1]))
    # A citation is always taken off; as written, the quote has been tried with it.
    return list({reading.text: reading for reading in readings[1:]}.values())


def _without_citations(reading: Reading, is_file: IsFile) -> Reading:
    for patterns, at_head in ((_TAILS, False), (_HEADS, True)):
        text = reading.text.rstrip() if at_head else reading.text
        text = text[1:] if at_head and text[:1] in "\"“'" else text
        for pattern in patterns:
            cited = pattern.match(text) if at_head else pattern.search(text, max(len(text) - 300, 0))
            if not cited:
                continue
            file, line = cited.groupdict().get("file"), cited.groupdict().get("line")
            unknown = file is not None and not is_file(file)
            if unknown and not (line and re.search(r"\w\.[A-Za-z]|/", file or "")):
                continue
            repeated = line and (not at_head or "\n" in text)
            reading = replace(
                reading,
                text=(
                    pattern.sub("", text) if repeated else text[: cited.start()] + text[cited.end() :]
                ).strip("\n"),
                file=file or reading.file,
                line=int(line) if line else reading.line,
                lost_number=reading.lost_number or at_head,
                lost_citation=reading.lost_citation or not at_head,
                starts_line=reading.starts_line or (at_head and unknown),
                ends_line=reading.ends_line or (not at_head and unknown),
            )
            break
    return reading


def _without_pointers(reading: Reading) -> Reading:
    return replace(reading, text=_POINTER.sub("", _GAP_LINE.sub("...", reading.text)))


def _without_gutter(reading: Reading) -> Reading:
    text = reading.text.lstrip('`"“.…\n')
    if not (gutter := _GUTTER.match(text)):
        return reading
    bare, count = _GUTTER.subn(lambda each: (each["sign"] or "")[:1], text)
    doubtful = gutter["rule"].strip() in ("", ".", ")", "-") and gutter["rule"] != "\t"
    return replace(
        reading,
        text=_GAP_LINE.sub("...", bare),
        line=int(gutter["line"]),
        lost_number=True,
        starts_line=reading.starts_line or doubtful,
        at_its_line=count == 1 and not gutter["rule"] and not bare.startswith("  "),
    )


def _without_signs(reading: Reading) -> Reading:
    text = reading.text.strip(_MARKS)
    first = _SIGN.match(text)
    return replace(reading, text=_SIGN.sub("", text), marker=first[0].strip() if first else "")


def guesses(unwrapped: list[Reading]) -> Iterator[Reading]:
    """Readings that drop or move more, to try when the unwrapped ones fail."""
    first, last = unwrapped[0].text.strip(), unwrapped[-1]
    if (code := _COMMENT.sub("", last.text)) != last.text:
        yield replace(last, text=code, ends_line=True)
    marked = _MARKED_THEN_REMARK.fullmatch(first) if len(first) < MAX_REMARKED else None
    if remarked := marked or (len(last.text) < MAX_REMARKED and _CODE_THEN_REMARK.fullmatch(last.text)):
        yield replace(last, text=remarked[1], ends_line=True)
    if len(unwrapped) > 1:
        signed = unwrapped[-2].text.strip(_MARKS)
        signed = signed if "\n" in signed else signed.replace(" + ", "\n+ ", 1)
        rows = [(row.lstrip()[:1], _SIGN.sub("", row)) for row in signed.split("\n")]
        added, removed = ("\n".join(row for sign, row in rows if sign == side) for side in "+-")
        if added and removed:
            new = "\n".join(row for sign, row in rows if sign != "-")
            yield replace(last, text=new, marker="", removed=removed)
    sentences = _SENTENCE_END.split(last.text)
    if len(sentences) > 1 and min(map(len, sentences)) >= 12:
        yield replace(last, text=" ... ".join(sentences))
