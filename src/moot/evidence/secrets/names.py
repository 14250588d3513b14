"""What a name says of its value. `DB_PASSWORD` holds a password; `showPassword` and `low_pass` do not."""

import re
from functools import lru_cache

from moot.evidence.secrets.values import Look, look_of, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD = re.compile(
    r"\w*(?:password|passwd|passphrase|secret)|pass(?:code)?|pwd?|psk|masterauth"
    r"|(?:require|store|key|ssh|db|pg|root|admin|user|bind|smtp|ftp|mysql|sql|auth)(?:pass|pwd?)"
)
# Run together with a word that is not known, as in `controlpass`.
_COMPOUND = re.compile(
    r"(?!(?:by|com|sur|sub|over|under|tres|encom|render|low|high|band|multi|ask|kee|last|one)pass)\w+pass"
    r"|\w{3,}salt"
)
_TOKEN = re.compile(r"\w*token|(?:api|access|secret|private|auth|app|license|master)key")
_OTHER = _words(
    """key keys pat dockerconfigjson auth authorization credential credentials creds cookie bearer salt pepper
    sig tokens"""
)
_SECRET_KEYS = _words(
    "api access secret private auth signing encryption master jwt hmac shared preshared license admin"
)
# After the telling word, these say which secret it is.
_WHICH = _words(
    """prod production dev development stage staging test testing qa uat local live old new default admin
    root db value plain plaintext raw str string b base confirmation confirm primary secondary backup
    readonly ro rw"""
)
# After it, these say that the value is about the secret and is not the secret.
_ABOUT = _words(
    """id ids name names file filename path dir url uri endpoint route link host type kind format length len
    min max size count ttl timeout expiry expires expiration age at field param parameter header label title
    text hint help message msg error prompt placeholder description re regex regexp pattern policy rules
    chars characters charset algorithm algo alg hash hasher digest encoder encoding encryption method mode
    scheme backend provider manager class ref arn prefix suffix version fingerprint thumbprint input
    selector form page view template env var column attribute property server alias address icon event limit
    strength replace split contains includes"""
)
# Before it, these make the name that of a label, an action or a message.
_INTERFACE = _words(
    """show hide forgot forgotten lost reset change changed confirm repeat retype enter wrong invalid
    incorrect missing label field button btn title header text msg message error err hint placeholder toggle
    copy update edit generate require requires use has is allow enable ask prompt action info notice setting
    permission existing type mode icon route select remove delete save no
    reveal view display weak strong bad empty check verify validate clear send recover create tls pull find"""
)
_NOT_A_LOGIN = _words(
    """low high band all first second third last next single multi one two render shadow depth compiler num
    n total count test tests by proxy fastcgi uwsgi grpc forward backward must should did boarding
    kee proton nord"""
)
_NOT_SECRET = _words(
    """public pub publishable site cache primary foreign partition sort row idempotency page next
    continuation storage object translation recv gpg host lookup"""
)


@lru_cache(maxsize=4096)
def least_look(name: str) -> Look | None:
    """The look from which a value under this name is a secret, or None if it never is."""
    words = [word for word in words_of(name) if not word.isdigit()]
    telling = [at for at, word in enumerate(words) if is_telling(word)]
    # Base64 spells `pw` or `key` now and then.
    if not telling or any(look_of(run) is Look.GENERATED for run in re.findall("[A-Za-z0-9]{24,}", name)):
        return None
    before, word, after = words[: telling[-1]], words[telling[-1]], words[telling[-1] + 1 :]
    if [word, *after] == ["secret", "id"] and {"role", "approle", "vault"}.intersection(before):
        return Look.GENERATED  # Vault's name for the password of a role
    if _ABOUT.intersection(after):
        return None
    is_sure = _WHICH.issuperset(after) and not _INTERFACE.intersection(before)
    previous = before[-1] if before else ""
    if _PASSWORD.fullmatch(word):
        if word == "pass" and (previous in _NOT_A_LOGIN or not is_sure):
            return Look.GENERATED if name.isupper() else None
        return Look.PLAIN if is_sure and name not in ("PASS", "PWD", "OLDPWD") else Look.MIXED
    if _COMPOUND.fullmatch(word) and is_sure:
        return Look.MIXED
    if _NOT_SECRET.intersection(before[-2:]) and previous not in _SECRET_KEYS:
        return None
    if is_sure and (word == "secretkey" or (previous, word) == ("secret", "key")):
        return Look.PLAIN
    if word == "key" and previous in _SECRET_KEYS:
        return Look.MIXED if is_sure else Look.GENERATED
    if _TOKEN.fullmatch(word) and is_sure and (before or word != "token" or name.isupper()):
        return Look.MIXED
    return Look.GENERATED


def is_telling(word: str) -> bool:
    return word in _OTHER or any(kind.fullmatch(word) for kind in (_PASSWORD, _TOKEN, _COMPOUND))


def is_map_key(name: str, following: str) -> bool:
    """As in `put(KEY_SERIAL, …)` and `hasKeyWithValue(…)`: the next argument is data of any kind."""
    words = words_of(name)
    if following not in ",(" or _SECRET_KEYS.intersection(words):
        return False
    return [word for word in words if is_telling(word)] == ["key"] and (
        following == "," or words[-1] != "key"
    )


def in_full(name: str, before: str) -> str:
    """Prose says what kind of key it is in a word of its own: "Access key", "public key"."""
    if name.lower() == "key" and before.endswith(" "):
        return f"{before[:-1].rpartition(' ')[2]} {name}"
    return name


def is_any_key(name: str) -> bool:
    """Whether the name could as well be that of a key in a map or a list, which is often an id."""
    words = words_of(name)
    return words[-1] in ("key", "keys") and not name.isupper() and not _SECRET_KEYS.intersection(words)
