"""Passwords that have no name, and are known by their place in a URL, a command or a call."""

import re
from collections.abc import Iterator

from moot.evidence.secrets.marks import Secret
from moot.evidence.secrets.values import Look, look_of

_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)(?![ ])[^\n"']{1,200}+|(?!-)[^\s"'`;|&]{1,200}+))"""


def _command(program: str, flag: str, value: str = _ARGUMENT) -> str:
    """A flag of the same command. Stopping at the program's next mention keeps the search linear."""
    return rf"{program}(?:(?!{program})[^\n|;&]|(?<=\\)\n){{0,400}}?{flag}{value}"


# Each starts with fixed text, which the regular expression engine finds fastest.
_PLACES = (
    r"""://[^\s:/@"']{0,100}+:(?P<value>[^\s/"']{1,200})@(?!sha256:)(?=[\w\[$%{])""",
    # People do not escape the slash in a generated password. After a port, one starts the path.
    r"""://[\w.%+-]{0,100}+:(?!\d*+/|[$%{<\[])(?P<value>[^\s@"':]{1,200}+)@(?!sha256:)(?=[\w\[])""",
    r""":(?<=\w:)(?P<value>[^\s:@"'/]{1,100}+)@(?:tcp|unix)\(""",
    r"""jdbc:oracle:\w{1,8}:\w{1,40}/(?P<value>[^\s@"']{1,100}+)@""",
    _command(
        r"curl\b",
        r"""[ ](?:-[a-zA-Z]{0,5}[uU][ ]?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}+:""",
        r"""(?P<value>[^\s"'`]{1,200}+)""",
    ),
    *(
        _command(program, r"""(?:[ ]|,[ ]?["'])-p(?!\d+:\d)""")
        for program in (r"mysql(?:dump|admin|import|check|sh)?\b", r"mariadb\b")
    ),
    _command(r"mongo(?:sh|dump|restore|export|import)?[ ](?=-|\S+[ ]-)", r"(?<=[ ])-p[ ](?!\d+:\d)"),
    _command(r"login[ ](?=-|\S+[ ]-)", r"(?<=[ ])-p[ ]"),
    rf"sshpass[ ]-p[ ]?{_ARGUMENT}",
    _command(r"redis-cli\b", r"[ ]-a[ ]"),
    _command(r"sqlcmd\b", r"[ ]-P[ ]?"),
    _command(r"ldap(?:search|add|modify|delete|whoami|passwd)\b", r"[ ]-w[ ]?"),
    _command(r"mosquitto_[ps]ub\b", r"[ ]-P[ ]"),
    _command(r"ipmitool\b", r"[ ]-P[ ]"),
    _command(r"net[ ]use[ ]", r"[ ]/user:\S{1,100}+[ ](?![/*])"),
    r"<keyMaterial>(?P<value>[^\n<]{1,200}+)<",
    rf"net[ ]user[ ][\w.-]{{1,60}}+[ ](?![/*])(?=\S{{1,200}}+[ ]/){_ARGUMENT}",
    _command(r"freerdp3?\b", r"[ ]/p:"),
    *(_command(rf"{program}[ ][a-z][ ]", r"(?<=[ ])-p") for program in ("7za?", "rar")),
    rf"mc[ ]alias[ ]set[ ]\S{{1,60}}+[ ]http\S{{1,200}}+[ ]\S{{1,60}}+[ ]{_ARGUMENT}",
    rf"snmp-server[ ]community[ ]{_ARGUMENT}",
    r"""WiFi\.begin\([^\n(),]{1,100}+,[ ]?"(?P<value>[^\n"]{1,200}+)\"""",
    r"""(?:mnemonic|MNEMONIC)["']?[ ]?[:=][ ]?["']?(?P<value>[a-z]{3,8}+(?:[ ][a-z]{3,8}+){11,23}+)""",
    _command(r"zip[ ]", r"(?<=[ ])-P[ ]"),
    _command(r"smbclient\b", r"[ ]-U[ ]?[\w\\/.-]{1,60}%"),
    r"sqlplus[ ](?:-\w[ ])?\w{1,40}/(?P<value>[^\s@]{1,200}+)",
    rf"lftp[ ]-u[ ][\w.@-]{{1,60}},{_ARGUMENT}",
    r"PASSWORD[ ]FOR[ ]\S{1,100}[ ]?=[ ]?(?:PASSWORD\()?'(?P<value>[^\s']{1,200}+)'",
    rf"stats[ ]auth[ ]\w{{1,40}}:{_ARGUMENT}",
    rf"rabbitmqctl[ ](?:add_user|change_password)[ ]\S{{1,60}}[ ]{_ARGUMENT}",
    rf"htpasswd[ ]-(?=\w*b)(?:\w*n\w*|\w+[ ]\S{{1,200}})[ ]\S{{1,60}}[ ]{_ARGUMENT}",
    rf"-pass(?:in|out)?[ ]pass:{_ARGUMENT}",
    rf"requirepass[ ]{_ARGUMENT}(?=[\"']?(?:[ ]-|\r?\n|\Z))",
    rf"ConvertTo-SecureString[ ](?:-String[ ])?{_ARGUMENT}",
    r"""echo[ ]["']?\w{1,40}:(?P<value>[^\s"']{1,200}+)["']?[ ]?\|[ ]?(?:sudo[ ])?chpasswd""",
    rf"""echo[ ]{_ARGUMENT}["']?[ ]?\|[ ]?(?:sudo[ ]-S|[^\n|]{{0,100}}--(?:password-)?stdin)""",
    r"IDENTIFIED[ ](?:WITH[ ]\w+[ ])?BY[ ]" + _ARGUMENT,
    r"identified[ ](?:with[ ]\w+[ ])?by[ ]'(?P<value>[^\s']{1,200}+)'",
    r"PASSWORD(?<=[ ]PASSWORD)[ ]'(?P<value>[^\s']{1,200}+)'",
)
_CALLS = (
    "login",
    "auth[ ]?=",
    "Auth",
    "Credentials?",
    "getConnection",
    "PDO",
    "mysqli(?:_connect)?",
    "FTP",
    "authenticate",
    "Sequelize",
    "create_(?:super)?user",
    r"jwt\.(?:encode|decode|sign|verify)",
)
_USER_THEN_PASSWORD = r"""[ ]?\((?:[^\n(),]{1,150}+,[ ]?){1,2}["'](?P<value>[^\s"']{4,200}+)["'][,)]"""
# What password rules demand: both cases, a digit and a sign. Little else has them all in so few characters.
_BY_THE_RULES = r"""(?x:(?=[^\s"']{0,31}[A-Z])(?=[^\s"']{0,31}[a-z]{2})
    (?=[A-Za-z0-9]{1,31}+(?:[!@\#%^*]|\$(?!\d+\b)))(?P<value>[A-Za-z0-9][A-Za-z0-9!@\#$%^&*]{7,31}+))"""
_USERS = r"(?:admin|administrator|root|sa|postgres|user|guest|[\w.+-]{1,40}+@[\w.-]{3,60}+)"
# "Password" in notes and settings that are written in other languages, from its second letter on.
_TRANSLATED = (
    "asswort", "ASSWORT", "ennwort", "achtwoord", "enha", "SENHA", "ontrase[nñ]a", "CONTRASE[NÑ]A",
    "ot[ _]de[ _]passe", "asło", "ösenord", "ароль", "密码", "密碼", "パスワード", "비밀번호",
)  # fmt: skip
_AFTER_A_LABEL = r"""(?x:(?:_\w{1,20}+)?(?:["']?[ ]?[:=：是][ ]?|[ ](?:ist|lautet|is|es|est|é)[ ])
    ["'`]?(?P<value>(?a:[\w!@\#$%^&*+.-]){6,200}+)(?=["'`;\s]|\Z))"""
# Other things stand in these places too, so the value must look like more than a word.
_LIKELY_PLACES = (
    *((call + _USER_THEN_PASSWORD, Look.MIXED) for call in _CALLS),
    *((word + _AFTER_A_LABEL, Look.MIXED) for word in _TRANSLATED),
    (rf"""["']{_USERS}["'],[ ]?["'](?P<value>[^\s"']{{4,200}}+)["'][,)]""", Look.STRONG),
    (r"""[ ]-[uU][ ]\S{1,60}+[ ]-[pP][ ]["']?(?P<value>[^\s"':/]{6,200}+)(?![:/])""", Look.MIXED),
    (r""""(?P<value>[^\s"]{6,20}+)(?<!abcdef)(?<!ABCDEF)"\.toCharArray\(""", Look.MIXED),
    (rf""",[ ]?["']{_BY_THE_RULES}["'][,).]""", Look.STRONG),
    (rf"@[a-z][\w.-]{{3,60}}+[ ]?[/:|][ ]?{_BY_THE_RULES}(?!\S)", Look.STRONG),
    (r"""TOTP\(["'](?P<value>[A-Z2-7]{16,}+)""", Look.MIXED),
    (r"""(?:appid|\.login)=(?P<value>[0-9a-f]{32,40}+)\b""", Look.GENERATED),
    (r"""-oauth":[ ]?\{\s{0,40}+"[a-z.-]{4,60}+":[ ]?"(?P<value>[\w-]{20,}+)""", Look.GENERATED),
    (
        r"""_(?:AUTH|auth)[=:][ ]?["']?[a-z]\w{0,30}+[:/](?P<value>[^\s"'/:,]{6,200}+)(?=["'\s]|\Z)""",
        Look.MIXED,
    ),
    (r"""_HEADERS[=:][ ]?["']?[\w-]{1,40}+=(?P<value>\w{20,}+)""", Look.GENERATED),
    (
        r"""(?:sid|(?:Client|algoliasearch)\([^\s(),]{1,60}+),[ ]?["'](?P<value>[0-9a-f]{32})["']""",
        Look.GENERATED,
    ),
    (r"""://(?P<value>[\w-]{16,200}+)@""", Look.GENERATED),
    (r"""B(?:earer|asic)[ ](?P<value>[\w.~+/-]{16,}+={0,2})""", Look.GENERATED),
    (r"""-Signature=(?P<value>[\w%]{16,}+)""", Look.GENERATED),
)


def placed_secrets(text: str) -> Iterator[Secret]:
    for pattern, least in (*((place, Look.PLAIN) for place in _PLACES), *_LIKELY_PLACES):
        for match in re.finditer(pattern, text):
            if look_of(match["value"]) >= least:
                yield [match.span("value")]
