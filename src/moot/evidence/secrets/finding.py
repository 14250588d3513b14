"""Where the secrets are in a text."""

import re
from collections.abc import Iterator

from moot.evidence.secrets.marks import Secret

# Patterns are compiled on first use, to keep the import light.
_TOKEN = r"""(?x)(?:(?<![A-Za-z0-9_])|(?<=\\n))(?:
    sk-(?=[\w-]{0,60}[0-9A-Z])(?:ant-|proj-|or-|lf-|svcacct-|admin-|(?=[A-Za-z0-9]{20}))[\w-]{16,}+
  | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}+ | whsec_[A-Za-z0-9+/]{24,}+
  | gh[pousr]_[A-Za-z0-9]{30,}+ | github_pat_\w{30,}+ | glpat-[\w-]{20,}+
  | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w-]{30,}+ | GOCSPX-[\w-]{20,}+
  | xox[abeprs]-[\w-]{10,}+ | xapp-\d-[\w-]{10,}+ | hooks\.slack\.com/services/T[\w/]{20,}+
  | (?:hf|gsk|npm|r8|sbp|shpat|dop_v1)_[A-Za-z0-9]{30,}+ | sb_secret_[\w-]{20,}+
  | (?:xai|pplx)-[A-Za-z0-9]{30,}+ | pypi-Ag[\w-]{40,}+ | SG\.[\w-]{20,30}+\.[\w-]{30,}+
  | (?:hv[sb]\.|ATATT3|dckr_pat_|tskey-|nvapi-|tvly-|PMAK-|glsa_|lin_api_|ntn_|lsv2_)
    (?=[\w-]{0,40}\d)[\w=-]{24,}+
  | dapi[0-9a-f]{32}\b | (?:bot)?\d{8,12}:AA[\w-]{30,}+ | discord(?:app)?\.com/api/webhooks/\d++/[\w-]{30,}+
  | AGE-SECRET-KEY-1[A-Z0-9]{40,}+ | (?<!-)eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+
)"""
_URL_PASSWORD = r"""://[^\s:/@"']{0,100}+:(?P<value>[^\s/"']{1,200})@(?!sha256:)(?=[\w\[])"""
# People do not escape the slash in a generated password. After a port, one starts the path.
_URL_PASSWORD_WITH_SLASH = r"""(?x)://[\w.%+-]{0,100}+:(?!\d*+/|[$%{<\[])(?P<value>[^\s@"']{1,200}+)
    @(?!sha256:)(?=[\w\[])"""
_CURL_USER = r"""(?x)curl\b(?:(?!curl\b)[^\n|;&]|(?<=\\)\n){0,500}?
    [ ](?:-[a-zA-Z]{0,5}[uU][ ]?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}+:(?P<value>[^\s"'`]{1,200}+)"""
_AUTHORIZATION = r"(?:Bearer|bearer|Basic) (?P<value>[\w.~+/-]{16,}+={0,2})"
# In a .env file a value runs to the end of its line, whatever it holds. A call or an index is code.
_ENV_PASSWORD = r"""(?mx)^[+-]?(?:export[ ])?[A-Z0-9_]{0,60}(?:PASSWORD|PASSWD|_PASS|SECRET)=
    (?![\w.]*+[(\[]|["'`$])(?P<value>[^\s&(;,<]{1,200}+[&(;,<]\S++)$"""
_ASSIGNMENT = r"""(?xi)
    (?P<name>pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|secret|private|account|auth
      |signing|encryption|master|role)[_-]?key(?:_base)?)
    (?:\\?["'])?\]?(?::[ ]?\w{1,12}(?=[ ]=))?(?P<sign>[ \t]{0,20}+(?:=>|:=|=|:)[ \t]{0,20}+)
    (?:[br]?\\?(?P<quote>["'])(?P<quoted>(?:[^"'\n\\]|\b'\b|\\[^"'\n]){4,500}+)\\?(?P=quote)
      |(?P<bare>[^\s"'`()\[\]{}<>,;&\\]{4,500}+[\w+/]*+)(?![(\[{<]))"""
# Flags, headers, XML, SQL, calls and prose each join a name to its value in a way of their own. So any
# punctuation may stand between them, and in return the value must look generated.
_NAME_BEFORE = r"""(?xi)(?:
    (?: pass(?:word|wd|phrase) | pwd | secret | token | credentials? | authorization | auth\b | cookie
      | identified[ ]by | (?:api|access|private|client)[ _-]?key | (?-i:_KEY) | [?&]sig\b | amz-signature )
    (?:[_-][a-z0-9]{1,12}+){0,2}+
    (?:[ \t"'`*|:=>,(]{1,8}+(?:is|bearer|token|value|session\w{0,4}+)\b | ["']?\n[ \t+]{1,40}+value:)?+
    [ \t"'`*|:=>,(]{1,8}+
  | [ ](?:-u|--user)[ ]["']?[^\s:]++:
)\Z"""
_NAME_WITHIN = 100
_LONG_WORD = r"(?:(?<![\w+/%~-])|(?<=://))(?P<value>\w[\w+/%~-]{11,}+={0,2}+)(?![(\[]|\.\w)"
_PLACEHOLDER = (
    r"(?i)\A(?:[$%]\(?[a-z_]\w*+\)?[s%]?|%s|\W*+|(.)\1*+|pass|pwd|user|none|null|true|false|test|required)\Z"
    r"|\$[{(]|\{.*\}|<.*>|\[masked|\.\.\.|\*\*\*|xxx|your[-_ ]|example|change[-_]?me|placeholder|redacted"
)
_LONGEST_PLACEHOLDER = 200
_NAME_OF_A_SECRET = r"(?:[a-z_.-]++\d?|[A-Z_]++\d?|[A-Z]?[a-z]++(?:[A-Z][a-z]++)*+):?"

_KEY_HEADER = r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-----?"
_KEY_FOOTER = r"-----? ?END "
_BASE64 = r"[A-Za-z0-9+/=]"
_MAX_KEY_CHARS = 20_000


def find_secrets(text: str) -> list[Secret]:
    """In the order of the text, and never overlapping."""
    found = list(_private_keys(text))
    found += [[match.span()] for match in re.finditer(_TOKEN, text)]
    for pattern, group_of in (
        (_URL_PASSWORD, _password),
        (_URL_PASSWORD_WITH_SLASH, _password),
        (_CURL_USER, _password),
        (_AUTHORIZATION, _authorization),
        (_ENV_PASSWORD, _password),
        (_ASSIGNMENT, _assigned_secret),
        (_LONG_WORD, _generated),
    ):
        found += [[match.span(group)] for match in re.finditer(pattern, text) if (group := group_of(match))]
    apart: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret[0][0], -secret[-1][1])):
        if not apart or secret[0][0] >= apart[-1][-1][1]:
            apart.append(secret)
    return apart


def _is_placeholder(value: str) -> bool:
    """A long random value holds "xxx" by chance."""
    return len(value) <= _LONGEST_PLACEHOLDER and bool(re.search(_PLACEHOLDER, value))


def _password(match: re.Match[str]) -> str | None:
    value = match["value"]
    return None if _is_placeholder(value) or value.lower() == "password" else "value"


def _authorization(match: re.Match[str]) -> str | None:
    return "value" if _looks_random(match["value"]) else None


def _generated(match: re.Match[str]) -> str | None:
    """Digits and both cases alternate far more often in a generated value than in a name."""
    value, text, start = match["value"], match.string, match.start()
    if not re.search(r"\d", value) or not _looks_random(value):
        return None
    if len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value)) * 5 < len(value):
        return None
    before = text[max(start - _NAME_WITHIN, 0) : start]
    is_url_user = before.endswith("://") and text.startswith("@", match.end())
    return "value" if is_url_user or re.search(_NAME_BEFORE, before) else None


def _assigned_secret(match: re.Match[str]) -> str | None:
    group = "quoted" if match["quoted"] else "bare"
    value, name = match[group], match["name"]
    if _is_placeholder(value) or re.match(r"\.{0,2}/[a-z]+/|~/|\w+://", value):
        return None
    is_password = bool(re.search("(?i)pass|pwd|secret$", name))
    # A bare value is a literal in a .env file, but in code it is the name of a variable.
    literal = group == "quoted" or (name.isupper() and match["sign"] == "=" and not value.isupper())
    if not literal and not _is_setting(match):
        return None
    if re.fullmatch(_NAME_OF_A_SECRET, value) and re.search("(?i)pass|pwd|secret|token|key", value):
        return None
    if " " in value:
        return group if is_password and _is_passphrase(value) else None
    if is_password:
        return group if literal or re.search(r"\d", value) else None
    return group if _looks_random(value) else None


def _is_setting(match: re.Match[str]) -> bool:
    """Whether a bare value reads as data, as in YAML, INI or a query string, rather than as an expression."""
    value = match["bare"]
    if re.fullmatch(r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+|[a-z]+\d?(?:_[a-z]*\d{0,3})+|[uif]\d+|=.*", value):
        return False
    if match["sign"] == " = " and re.fullmatch(r"[\d_.]+", value):
        return False
    return not match.string.startswith((",", ")"), match.end())


def _is_passphrase(value: str) -> bool:
    """Not a label or a message, such as "Enter your password"."""
    return bool(re.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+)+", value)) and not re.search("pass|secret", value)


def _looks_random(value: str) -> bool:
    if len(value) < 12 or _is_placeholder(value):
        return False
    changes = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", value))
    return changes >= 2 or len(re.findall("[a-z][A-Z]", value)) * 5 >= len(value) >= 20


def _private_keys(text: str) -> Iterator[Secret]:
    at = 0
    for header in re.finditer(_KEY_HEADER, text):
        start = header.end()
        if start < at or not (body := re.compile(rf"{_BASE64}{{24}}").search(text, start, start + 300)):
            continue
        if re.search(_KEY_FOOTER, text[start : body.start()]):
            continue
        footer = re.compile(_KEY_FOOTER).search(text, start, start + _MAX_KEY_CHARS)
        end = footer.start() if footer else _unclosed_key_end(text, body.start())
        line = re.compile(rf"(?m)(?!^\+)(?<!\\){_BASE64}(?:.*{_BASE64}(?<!\\n))?")
        yield [match.span() for match in line.finditer(text, start, end)]
        at = end


def _unclosed_key_end(text: str, start: int) -> int:
    body = re.compile(rf"{_BASE64}*+(?:(?:\\n|[^A-Za-z0-9]){{1,40}}?{_BASE64}{{16,}}+)*+").match(text, start)
    return body.end() if body else start
