"""Secrets that follow a telling name: in a setting, a call, a flag, a header, XML or prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from moot.evidence.secrets.marks import Secret
from moot.evidence.secrets.names import in_full, is_any_key, is_map_key, is_telling, least_look
from moot.evidence.secrets.values import Look, look_of, without_terms, words_of

_NAME_END = re.compile(
    r"(?:p(?:ass|w|sk|epper|at\b)|s(?:ecret|alt|ig\b)|token|key|auth|c(?:red|ookie)|bearer|dockerconfigjson)"
    r"""[\w.-]{0,60}+(?=[\s"'`\\\[\]:=>(<*|?,])"""
)
_MEMBER = re.compile(r"::[~A-Za-z_]")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LOOK_BACK = 80
_LOOK_AHEAD = 100
# Most mentions of a key or a token have nothing near them that could be generated, and end here.
_LONG_VALUE = re.compile(r"[0-9A-Z][^\s\"']{5}")

_QUOTED = r"""(?:[brNL@]|(?:\[\]byte|Secret\w{0,6}|String::from)\()?(?P<quote>\\?["']|`)
    (?P<quoted>(?:(?!(?P=quote))[^\n\\]|(?!(?P=quote))\\.|(?<!\W[brNL])\b'\b){4,}+)(?P=quote)"""
_IN_A_WORD = r"""[^\s"'`()\[\]{}<>,;\\=:]"""
_BARE = rf"(?P<bare>(?:(?!&){_IN_A_WORD}){{4,}}+={{0,2}}+)(?![(\[{{<:=\w]|(?<=-)>)"
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
_SIGN = r"""(?:\\?["'])?(?:\[\d{0,4})?\]?(?::[ ]?[\w&\[\]<>|?' ]{1,24}?(?=[ ]=))?
    (?P<sign>[ \t]{0,40}+(?:=>|[:?]?=(?!=)|<-|(?<![ ]):|:(?![a-z]))[ \t]{0,40}+)"""

_SETTING = re.compile(rf"""(?x){_SIGN}(?P<bare>[^\s"'`]\S{{3,}}+)(?=[ \t]*+(?:\r?\n|\Z|\#))""")
_SETTING_START = re.compile(r"[+-]?[ \t]*+(?:(?:[#;]|//)[ \t]*+)?(?:-[ ]|(?i:export|set|env|arg)[ ])?")
_ASSIGNED = re.compile(rf"(?x){_SIGN}{_VALUE}")
_CONNECTION = re.compile(r"""=(?![\w.]++\([\w,.]*\))(?P<bare>[^\s;"'&}]{4,200}+)(?=[;"'&])""")
_FIRST_ARGUMENT_OF = (
    r"(?i)(?:env|get|fetch|define|default|set|put|add|config|propert|setting|option|argument|var|flag\.)"
    r"""\w{0,24}\((?:&[\w.]+,)?\s*["']\Z"""
)


@dataclass(frozen=True)
class _Form:
    """One way to join a name to its value: what follows the name, and what must come before it."""

    after: re.Pattern[str]
    before: re.Pattern[str] | None
    least: Look


def _form(after: str, before: str | None = None, least: Look = Look.PLAIN) -> _Form:
    return _Form(re.compile("(?x)" + after), re.compile(before) if before else None, least)


_FORMS = (
    # os.environ.get("DB_PASSWORD", "…"), define("DB_PASSWORD", "…")
    _form(
        rf"""["'],\s{{0,40}}+(?:(?:type=\w+,\s+)?default(?:Value|_value)?[ ]?[=:][ ]?)?{_QUOTED}""",
        before=_FIRST_ARGUMENT_OF,
    ),
    # env.DB_PASSWORD || "…", and its kin in other languages
    _form(
        rf"""(?:["'][)\]])?\s{{0,20}}+
        (?: \|\|=? | \?\?=? | \?: | or[ ] | \.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_?\|)? | (?<=\)[ ])\{{
          | \|[ ]?default\( )\s{{0,20}}+{_QUOTED}"""
    ),
    # A string on the next line, or as the default of a field
    _form(rf"(?::[ ]\w{{1,20}})?[ ]=[ ]?(?:[(\\]?\r?\n[+-]?[ \t]++|[\w.]{{1,30}}\(default=){_QUOTED}"),
    # ${DB_PASSWORD:-…}
    _form(r"""(?::?[-=]|:)["']?(?P<bare>[^\s"'{}?+][^\s"'{}]{3,200}+)["']?\}""", before=r"\$\{\Z"),
    # setPassword("…"), setToken("…")
    _form(rf"(?<=[a-z_][Pp]assword)\({_QUOTED}\)"),
    _form(rf"(?<![A-Z_]{{3}})[ ]?\({_QUOTED}[,)]", least=Look.MIXED),
    # password == "…"
    _form(rf"""(?<!(?i:token))(?:["'][\])])?[ ]?[=!]==?[ ]?{_QUOTED}""", least=Look.MIXED),
    # name="password" value="…", also as two keys in YAML or JSON
    _form(
        rf"""["']?,?\s{{1,40}}+[+-]?[ ]*+["']?(?:\w+:|Parameter)?[vV]alue["']?[ ]?[:=][ ]?{_VALUE}""",
        before=r"""(?i)(?:name|key)["']?[ ]?[:=][ ]?["']?\Z""",
    ),
    # <password>…</password>, <property name="password">…</property>, a property list
    _form(
        r"""(?:"?(?:[ ][\w:]++="[^"<>]{0,200}+"){0,4}>|</key>\s{0,40}<string>)
        (?:<!\[CDATA\[)?(?P<quoted>[^\s<>]{4,}?)(?:\]\]>)?</""",
        before=r"""(?:<(?:\w+:)?|(?:name|key)="|<key>)\Z""",
    ),
    # "password": {"value": "…"}
    _form(rf"""["']?:[ ]?\{{\s{{0,40}}+["']?value["']?:[ ]?{_QUOTED}"""),
    # storePassword "…" in Gradle, #define PASSWORD "…" in C
    _form(rf"[ \t]{{1,40}}+{_QUOTED}(?=;?\r?\n|\Z)", before=r"(?:(?:\A|\n)[+-]?[ \t]*|#define )\Z"),
    # variable "password" { default = "…" }
    _form(rf""""[ ]\{{[^{{}}]{{0,200}}?\bdefault[ ]*+=[ ]{_QUOTED}""", before=r'variable "\Z'),
    # Several plain words in YAML: a passphrase, or any that end in a number
    _form(r"(?<=(?i:phrase)):[ ](?P<bare>[a-z]++(?:[ ][a-z]++){3,11}+)(?=\r?\n|\Z)"),
    _form(r":[ ](?P<bare>(?:[a-z]{4,}+[ ]){2,6}+\d++)(?=\r?\n|\Z)"),
    # auth admin:…, and the `secret 0 …` of a router
    _form(rf"[ ](?:\w{{1,30}}:|[057][ ])(?P<bare>{_IN_A_WORD}{{6,200}}+)(?=\r?\n|\Z)", least=Look.MIXED),
    # A YAML value on the next line
    _form(r":[ ][|>]-?\r?\n[ ]++(?P<quoted>\S{4,}+)(?=\r?\n|\Z)", least=Look.MIXED),
    # A plain word is a password after `--user me --password`, and after `login me password` in a .netrc
    _form(rf"[ ](?!-){_VALUE}", before=r"(?:[ ]--?(?:u|user|username)[ =]|machine \S+\s+login )\S+\s+\Z"),
    # --password …, requirepass …, and prose
    _form(
        rf"""(?:[ ]{{1,20}}+|[*`:]{{1,4}}+[ ]|[ ]is:?[ ])
        (?:{_QUOTED}|(?![|/-])(?P<bare>{_IN_A_WORD}{{4,200}}(?<![.]))(?=[.,;]?(?:\s|\Z)|["'`]))""",
        least=Look.MIXED,
    ),
    # Any punctuation may stand between a name and a value that is plainly generated.
    _form(
        r"""(?:[ \t"'`*|:=>,(]{1,8}+(?i:is|bearer|basic|token|value|session\w{0,4}+|base64)\b)?+
        [ \t"'`*|:=>,(]{1,8}+(?P<bare>(?:\w{1,8}\.)?[\w+/][\w+/%~-]{11,}+={0,2}+)(?![(\[]|\.\w)""",
        least=Look.GENERATED,
    ),
    # However they are joined, the next string on the line is the secret if it plainly looks like one.
    _form(
        r"""["']?(?:[^\n"';,{}]{0,40}+|,[ ]?)(?:["']\\)?["'](?P<quoted>[\w!@#$%^&*+/=.~-]{7,500}+)\\?["']""",
        least=Look.STRONG,
    ),
)

# "Password" as a label, in the languages that write it in plain letters.
_TRANSLATION = re.compile(
    r"(?i)passwort|kennwort|wachtwoord|wagwoord|passord|adgangskode|kodeord|salasana|senha|contrase|palavra"
    r"|mot de passe|heslo|haslo|geslo|lozinka|zaporka|parol|sandi\b|laluan|pasahitz|cyfrinair|nenosiri|geheim"
    r"|\Ase[cg]re[dt]o\Z"
)
_EXPRESSION = re.compile(
    r"[!*&@$-]{0,2}[A-Za-z_]\w*+(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*+)*+(?:[(\[<].*)?[,;)]|[\w.:>$@?&-]*+[(\[<{].*"
    r"|[@$&*]?[A-Za-z_]\w*+(?:(?:[?!]?\.#?|->|::)[A-Za-z_]\w*+)+[?!]?|[*&!:][A-Za-z_-]+[,;]?|[uif]\d+|[=>|/].*|.*[,;]"
)
_MESSAGE_KEY = re.compile(r"(?:\w+\.){0,3}(?:validations?|errors?|messages?|labels?|forms?)\.[A-Za-z_.]+\Z")
_BOAST = re.compile(r"(?i)(?:my|super|top|very)[-_]?(?:super|secret|secure|strong|pass)")
_VARIABLE = re.compile(r"_*[A-Za-z]+(?:_[A-Za-z]+)*_?\d?")
_SNAKE_CASE = re.compile(r"[a-z]++(?:_[a-z0-9]++)++")
_SECTION = re.compile(r"(?m)^\[[\w .:\"-]+\]\r?$")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class _Name:
    text: str
    end: int
    least: Look
    before: str
    """What precedes it, as far back as any form looks."""
    is_set_to_a_string: bool
    """As in code; a translation file has a colon, quotes round the name, or none round the value."""


def assigned_secrets(text: str) -> Iterator[Secret]:
    # Names are sought in a lower-case copy with the same offsets, which is far faster than ignoring case.
    folded = text.encode("ascii", "replace").decode().lower()
    has_sections, done = bool(_SECTION.search(text)), 0
    for found in _NAME_END.finditer(folded):
        if found.start() < done:
            continue
        window = max(found.start() - _LOOK_BACK, 0)
        start = window + len(folded[window : found.start()].rstrip(_NAME_CHARACTERS))
        written = text[start : found.end()]
        if (least := least_look(written)) is None or folded.endswith("checksum/", 0, start):
            continue
        if least is Look.GENERATED and not _LONG_VALUE.search(text, found.end(), found.end() + _LOOK_AHEAD):
            continue
        before, end = text[max(start - _LOOK_BACK, 0) : start], found.end()
        if is_map_key(written, text[end]) or _MEMBER.match(text, end):
            continue
        if least_look(in_full(written, before)) is None:
            continue
        name = _Name(written, end, least, before, text.startswith((' = "', " = '", '="', "='"), end))
        if match := _assigned(text, name, has_sections) or _joined(text, name):
            span = match.span(_group(match))
            done = span[1]
            yield [span]


def _group(match: re.Match[str]) -> str:
    return "quoted" if match.groupdict().get("quoted") else "bare"


def _assigned(text: str, name: _Name, has_sections: bool) -> re.Match[str] | None:
    """`name = value`. A value without quotes is data in a config file and a variable in code."""
    lead = name.before.rpartition("\n")[2]
    if lead.endswith("${"):
        return None
    if _SETTING_START.fullmatch(lead) and (match := _SETTING.match(text, name.end)):
        least = _least_for_setting(name, match["sign"], match["bare"], lead, has_sections)
        return match if least and _is_secret(name, match["bare"], least) else None
    if lead.endswith((";", "?", "&")) and (match := _CONNECTION.match(text, name.end)):
        return match if _is_secret(name, match["bare"], Look.PLAIN) else None
    if not (match := _ASSIGNED.match(text, name.end)):
        return None
    if value := match["quoted"]:
        # In `"password: " + x + "!"` the quote closes a string, and `a ? "password" : "text"` is a choice.
        is_choice = lead.rstrip("\"'").endswith("? ") and ":" in match["sign"]
        return (
            match
            if not is_choice and value == value.strip() and _is_secret(name, value, Look.PLAIN)
            else None
        )
    value = match["bare"]
    if match["sign"] == "=" and (name.text.isupper() or name.text.startswith("-") or lead.endswith("=")):
        is_argument = text.startswith((",", ")"), match.end()) or (value.isupper() and "_" in value)
        return match if not is_argument and _is_secret(name, value, Look.PLAIN) else None
    return match if not _is_code(value) and _is_secret(name, value, Look.MIXED) else None


def _least_for_setting(name: _Name, sign: str, value: str, lead: str, has_sections: bool) -> Look | None:
    """For a bare value that ends its line; None where it reads as code."""
    if name.text.isupper() and sign == "=":
        return None if re.fullmatch(r"[`$].*\)|[\w.]+[(\[].*[)\]],?|[\w.]+[,(\[]", value) else Look.PLAIN
    if _is_expression(value):
        return None
    if name.text.isupper() and sign.strip() == ":":
        return Look.PLAIN
    if sign.strip() == ":":
        is_one_word = value.isdigit() or bool(re.fullmatch("[a-z-]+", value))
        if is_one_word or _BOAST.match(value):
            return Look.PLAIN
        return None if _is_code(value) else Look.MIXED
    if not lead and (sign == "=" or has_sections):
        return Look.PLAIN
    return None if _is_code(value) else Look.MIXED


def _is_expression(value: str) -> bool:
    """A token with a dot in it only looks like an attribute, and base64 only like a path."""
    parts = value.split(".") if re.fullmatch(r"[\w.]+|/[\w+/]+=*", value) else []
    is_token = any(len(part) >= 16 and look_of(part) is Look.GENERATED for part in parts)
    return not is_token and bool(_EXPRESSION.fullmatch(value))


def _is_code(value: str) -> bool:
    if _is_expression(value) or (_SNAKE_CASE.fullmatch(value) and is_telling(value.rpartition("_")[2])):
        return True
    value = value.removeprefix("!")
    if not _VARIABLE.fullmatch(without_terms(value)) or look_of(value) is Look.GENERATED:
        return False
    words = words_of(value)
    return (
        len(words) > 2 or is_telling(words[0]) or words[0] in ("arg", "input", "param", "value", "var", "str")
    )


def _joined(text: str, name: _Name) -> re.Match[str] | None:
    for form in _FORMS:
        if (match := form.after.match(text, name.end)) and (
            not form.before or form.before.search(name.before)
        ):
            value = match[_group(match)]
            may_be_code = form.least > Look.PLAIN and _group(match) == "bare"
            if _is_secret(name, value, form.least) and not (may_be_code and _is_expression(value)):
                return match
    return None


def _is_secret(name: _Name, value: str, least: Look) -> bool:
    look = look_of(value)
    if look < max(least, name.least):
        return False
    if look is Look.GENERATED:
        return not (
            is_any_key(in_full(name.text, name.before)) and (_UUID.fullmatch(value) or len(value) < 24)
        )
    if look >= Look.MIXED:
        return value.isascii() or any(map(str.isdigit, value))
    return not _is_label(name, value) and not _is_name(name.text, value)


def _is_label(name: _Name, value: str) -> bool:
    """Words for people, as in a translation. A password of plain words is nearly always in lower case."""
    if not value.isascii() or _TRANSLATION.search(value) or value.endswith((":", "?", ".")):
        return True
    if " " in value:
        return not re.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+)+", value) or bool(re.search("pass|secret", value))
    is_variable = (name.text.isupper() and "_" in name.text) or name.is_set_to_a_string
    # `"SecretKey": "TitkosKulcs"` is the name again, word for word, in another language.
    mirrors = all(re.fullmatch("(?:[A-Z][a-z]+){2}", words) for words in (name.text, value))
    if mirrors and not _BOAST.match(value):
        return not is_variable
    return not is_variable and bool(re.fullmatch(r"(?:[A-Z][a-z]+|[A-Z]+)(?:-[A-Za-z]+)*!?", value))


def _is_name(name: str, value: str) -> bool:
    """The name of a field, a variable or a stored secret, such as `db_password` or `OPENAI_API_KEY`."""
    words = words_of(value)
    if _MESSAGE_KEY.match(value):
        return True
    if set(words) <= set(words_of(name)) and any(map(is_telling, words)):
        return True
    if len(words) < 2 or not any(map(is_telling, words)) or words[0] in ("my", "super", "top", "very"):
        return False
    is_key = words[0] in ("pref", "key", "extra") or "." in value or "/" in value
    return is_key or value.isupper() or not name.isupper()
