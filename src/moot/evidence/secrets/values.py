"""How much a value looks like a secret, whatever stands round it."""

import re
from enum import IntEnum


class Look(IntEnum):
    """The less that a name or a place says "secret", the higher the look that its value needs."""

    HARMLESS = 0
    PLAIN = 1  # Words or a number: postgres, 48291057
    MIXED = 2  # Letters with digits or signs: hunter22
    STRONG = 3  # Letters, digits and signs, as password rules demand: Summer2024!
    GENERATED = 4


_LONGEST_CHOSEN = 200
_REFERENCE = re.compile(
    r"""(?x)\[masked
    | \A(?: [$%@:]\(?[A-Za-z_][A-Za-z_.:>-]*+\d?\)?[s%]? | \$\d | %\w )\Z       # a variable
    | \A\$(?: [A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++/?\Z | [A-Za-z_]{3,}+/[a-z]{3} )  # with digits, or in a path
    | \A(?: \{.*\} | <.*> | \[.*\] | __\w+__ | @[a-z._-]+@ | %\d\$\w )\Z       # a slot to fill
    | \$\{ | \A\$\( | \{\{ | \#\{ | <[%?] | \{(?:\$|\w:)?\w*\}                  # a template
    | \A(?: \.{0,2}/[a-z][\w.-]*+(?:/|\Z) | ~/ | [A-Z]:\\ | [\w+.-]+:// )       # a path or a URL
    | \A(?:env|file|classpath|vault|arn|npm|@): | \AENC[(\[] | \A%env\(         # kept elsewhere"""
)
_PLACEHOLDER = re.compile(
    r"""(?xi)\A(?: \W*+ | (.)\1*+ | pass(?:word|wd|phrase)? | pwd | secret | user(?:name)? | none | null
      | undefined | true | false | test | required | optional | empty | hidden | hashed | default | todo
      | string | text | bytes | bool(?:ean)? | number | object | value
      | (?:en|dis)abled | warn | deny | allow | ngModel | x-oauth-basic
      | \W++(?:removed|hidden|masked)\W++ )\Z
    | \.\.\. | … | \*\*\* | xxxx | (?:\b|_)xxx(?:\b|_) | (?:\A|[\W_])your | example | placeholder | redacted
    | (?:change|replace)[-_ ]?(?:me|this) | [-_ ]here\Z | \A(?:x-)?(?:api|auth|access)[-_]?(?:key|token)\Z
    | \A(?:generate|get|insert|enter|put|paste)[-_ ](?:an?|the)[-_ ]"""
)
# Digits that belong to a name, a quantity or a version do not make a password.
_TERM = re.compile(
    r"(?i)(?:sha|md|base|utf|aes|rsa|[hre]s|oauth|saml|argon|pbkdf|u?int|float|crc|pkcs|\bb|\bx)-?"
    r"(?:1|2|5|8|12|16|32|64|128|256|384|509|512)(?!\d)|(?<![a-z])v\d\b|2fa|i18n"
)
_QUANTITY = re.compile(
    r"[~^<>=v-]{0,2}\d+(?:\.\d+)+(?:[-+e][\w.-]+)?|0x[0-9a-fA-F]{1,8}|\d+(?:_\d{3})+|\d+(?:[smhd%]|ms|px|k?Hz)"
    r"|\d+\.(?:second|minute|hour|day|week|month|year)s?|\d{4}-\d\d-\d\d(?:T[\d:.+-]+Z?)?"
)
_CODE = re.compile(
    r"""(?x)\A[\#.][a-z]+(?:[-_][a-z]+)*\Z | \A\#[A-Z]+\Z                       # a selector or a keyword
    | \A\^.*\$\Z | \[[aA0]-[zZ9] | \A\*\. | \A[a-z]*\.\*[a-z]*(?:/|\Z)          # a pattern
    | \A[a-z_]+(?::[\d,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+\Z                         # rules: required|min:8
    | \A[a-z_/]+\#[a-z_]+\Z | \A[\w.+-]+@\d*[a-z][a-z0-9-]*\.[a-z.]{2,8}\Z      # a route or an address
    | &(?:apos|quot|amp|lt|gt|nbsp)\Z | \A[a-z]+\$/\Z                           # markup, the end of a pattern
    | \A\#[0-9a-fA-F]{6}\Z | \Asha\d{1,3}: | \A(?i:fk|idx|uniq)_                # a colour, a digest, an index
    | \.(?:txt|json|ya?ml|pem|key|html?|php|js|py)\Z                            # a file"""
)
# A letter outside ASCII, as Java's properties files and some JSON write it.
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_DIGIT_BESIDE_LETTER = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)")
_HEX = re.compile(r"(?i)(?=.*\d)(?=.*[a-f])(?:0x)?[0-9a-f]{8}[0-9a-f-]{8,}")
_BASE64_LIKE_A_PATH = re.compile(r"(?=(?:[^A-Z]*+[A-Z]){4})/[A-Za-z0-9+/]{19,}+={0,2}")
_ONE_CASE = re.compile(r"(?:[a-z0-9]{6}\.)?[a-z0-9]{16,}|[A-Z0-9]{16,}")
_UNPRONOUNCEABLE = re.compile(r"(?i)[jqxz].*[jqxz]|[b-df-hj-np-tv-xz]{6}")
_STRONG = re.compile(r"(?=.*[a-z])(?=.*\d)(?=.*(?:[!@#$^&*]|%(?![\dsd])))[A-Za-z0-9][\w!@#$%^&*+.-]{6,}")
_SIGN = re.compile(r"[!@#$%^&*+=~].*\w|\w[@#$%^&*]|\w!!|\w=\Z")


def look_of(value: str) -> Look:
    if _ESCAPED_LETTER.search(value) and not re.search(r"\d", _ESCAPED_LETTER.sub("", value)):
        return Look.HARMLESS
    if len(value) > _LONGEST_CHOSEN:
        start = value[:_LONGEST_CHOSEN]
        is_data = " " not in start and not _REFERENCE.search(value[:20]) and _is_generated(start)
        return Look.GENERATED if is_data else Look.HARMLESS
    if _BASE64_LIKE_A_PATH.fullmatch(value) and _is_generated(value):
        return Look.GENERATED
    if len(value) < 4 or _REFERENCE.search(value) or _PLACEHOLDER.search(value):
        return Look.HARMLESS
    if _QUANTITY.fullmatch(value) or _CODE.search(value):
        return Look.HARMLESS
    if " " in value:
        return Look.PLAIN
    if _is_generated(value):
        return Look.GENERATED
    if _STRONG.fullmatch(value):
        return Look.STRONG
    rest = without_terms(value)
    is_mixed = re.search("[A-Za-z]", rest) and (re.search(r"\d", rest) or _SIGN.search(rest))
    return Look.MIXED if is_mixed and len(value) >= 6 else Look.PLAIN


def without_terms(value: str) -> str:
    """With `sha256`, `base64` and the like turned into a plain word."""
    return _TERM.sub("term", value)


def words_of(name: str) -> list[str]:
    return [piece.lower() for piece in _PIECE.findall(name)]


def _is_generated(value: str) -> bool:
    """Digits and both cases alternate far more often in a generated value than in words."""
    if len(value) < 12 or not value.isascii():
        return False
    if _HEX.fullmatch(value) or (_ONE_CASE.fullmatch(value) and _UNPRONOUNCEABLE.search(value)):
        return True
    value = without_terms(value)
    pieces = _PIECE.findall(value)
    if not pieces:
        return False
    mean = sum(map(len, pieces)) / len(pieces)
    changes = len(_DIGIT_BESIDE_LETTER.findall(value))
    if changes >= 6 or (changes >= 2 and mean < 3.3):
        return mean < 5
    return len(value) >= 16 and mean < 3 and len(re.findall("[a-z][A-Z]", value)) >= 3
