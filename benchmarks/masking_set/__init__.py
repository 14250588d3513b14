"""A model-labelled set of secrets and look-alikes, one case to a line.

`## yaml` gives the file type of the cases below it, `⏎` is a line end and `␛` an escape. A case with
`«a value»` holds that secret; any other is harmless. `‹hex32›` and the like are filled in from a seed, so
that no token is stored here.

The rules were fitted to `tuned`. `held_out` was written with the rules in mind, and `blind` without sight of
them. Whoever mends a rule for a case of either moves that whole part into `tuned` and writes a new one.
"""

import base64
import random
import re
import string
import textwrap
import uuid
from dataclasses import dataclass
from pathlib import Path

PARTS = ("tuned", "held_out", "blind")
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "lower": string.ascii_lowercase,
    "letters": string.ascii_letters,
    "small": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + "234567",
    "alnum": ALNUM,
    "url": ALNUM + "-_",
    "base": ALNUM + "+/",
    "symbols": string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
}
WORDS = "winter falcon orange tiger harbor monkey violet rocket maple shadow coffee granite".split()


@dataclass(frozen=True)
class Case:
    source: str
    suffix: str
    text: str
    secret: str | None

    def is_right(self, masked):
        """A secret is masked when no six characters of it in a row are left. A look-alike must not change."""
        if self.secret is None:
            return masked == self.text
        around = self.text.replace(self.secret, "\n")
        hidden = re.sub(r"-----[A-Z ]+-----|\\n", "\n", self.secret).split()
        pieces = {word[at : at + 6] for word in hidden for at in range(max(len(word) - 5, 1))}
        return all(masked.count(piece) <= (around + "[masked]").count(piece) for piece in pieces)


def cases(part, seed=1):
    suffix = "txt"
    for line in Path(__file__).with_name(f"{part}.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            suffix = line[3:]
            continue
        chance = random.Random(f"{seed} {line}")
        text = re.sub("‹(.+?)›", lambda slot, chance=chance: filled(slot[1], chance), line)
        text = text.replace("⏎", "\n").replace("␛", "\x1b")
        secret = re.search("(?s)«(.+)»", text)
        yield Case(line, suffix, re.sub("[«»]", "", text) + "\n", secret and secret[1])


def filled(slot, chance):
    if (sized := re.fullmatch(r"([a-z]+)(\d+)", slot)) and sized[1] in ALPHABETS:
        return "".join(chance.choices(ALPHABETS[sized[1]], k=int(sized[2])))
    first, second = chance.sample(WORDS, 2)
    number, sign = chance.choice([7, 42, 99, 123, 2019, 2024]), chance.choice("!@#$%*")
    leet = first.translate(str.maketrans("aeio", "4310"))
    pkcs8 = bytes.fromhex("308204bd020100300d06092a864886f70d0101010500048204a7") + chance.randbytes(1191)
    pem = armoured("PRIVATE KEY", pkcs8)
    certificate = armoured("CERTIFICATE", bytes.fromhex("3082035d30820245a003020102") + chance.randbytes(852))
    claims = [b'{"alg":"HS256","typ":"JWT"}', b'{"sub":"%d"}' % number, chance.randbytes(32)]
    return {
        # What people choose: `word` needs no quoting in a shell or a URL, and `password` may.
        "word": chance.choice(
            [f"{first}{number}", f"{leet.title()}{second.title()}", f"{first}_{second}{number}"]
        ),
        "password": chance.choice(
            [
                f"{first.title()}{number}{sign}",
                f"{leet}{sign}{second.title()}",
                filled("alnum9", chance) + sign + "x4",
            ]
        ),
        "uuid": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "jwt": ".".join(base64.urlsafe_b64encode(claim).decode().rstrip("=") for claim in claims),
        "pem": pem,
        "pem_escaped": pem.replace("\n", "\\n"),
        "pem_base64": encoded(pem.encode()),
        "pkcs8": encoded(pkcs8),
        "openssh": armoured("OPENSSH PRIVATE KEY", b"openssh-key-v1\0" + chance.randbytes(380)),
        "certificate": certificate,
        "certificate_base64": encoded(certificate.encode()),
    }[slot]


def encoded(data):
    return base64.b64encode(data).decode()


def armoured(label, data):
    return "\n".join(
        [f"-----BEGIN {label}-----", *textwrap.wrap(encoded(data), 64), f"-----END {label}-----"]
    )
