import base64
import json
import textwrap

import pytest

from benchmarks.masking_set import cases
from moot.evidence import mask_secrets
from moot.evidence.secrets import is_secret_file, mask_draft

RANDOM = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(
            ("use {} here", start + RANDOM)
            for start in ("sk-", "sk-ant-api03-", "ghp_", "AIza", "hf_", "xoxb-")
        ),
        ("id={}", "AK" + "IA" + "A1B2" * 4),
        ("cookie {};", ".".join(["ey" + "J" + RANDOM] * 3)),
        ("postgres://app:{}@db:5432/x", "hunter" + "2"),
        ("redis://:{}@db", "p@ss" + "w0rd"),
        ("postgres://app:{}@db:5432/x", "k3J/" + "q9+Zx/="),
        ("curl -u admin:{} https://example.com", "hunter" + "two"),
        ("curl -sS https://example.com \\\n  --user 'me@example.com:{}'", "hunter" + "two"),
        ("Authorization: Bearer {}", RANDOM),
        ('password = "{}"', "hunter" + "two"),
        ('db_password: str = "{}"', "Super" + "Secret1!"),
        ('{{"apiKey": "{}", "a": 1}}', RANDOM),
        ("+export DB_PASSWORD={}", "hunter" + "two"),
        ("aws_secret_access_key = {}", RANDOM + "/x"),
        ("  password: {}", "hunter" + "22"),
        ("https://example.com/?token={}&a=1", RANDOM),
        ("DB_PASSWORD={}", "ab3&kd" + "(9;x2Q"),
        ('password = "{}"', "it's4" + "mine9"),
        ("aws_session_token={}", RANDOM * 20 + "xXx" + RANDOM),
        ("token: '{}'", RANDOM * 20),
        *(("use {} here", start + RANDOM) for start in ("hv" + "s.", "dckr" + "_pat_", "123456789:" + "AA")),
        *(
            (around, RANDOM)
            for around in (
                "Server=db;Uid=sa;Pwd={};",
                "curl -H 'Authorization: token {}' x",
                "curl -u admin:{} x",
                "https://{}@example.com/a.git",
                "https://example.com/a?sv=1&sig={}",
                "docker login --password {} x",
                "<password>{}</password>",
                '<add key="ApiKey" value="{}"/>',
                "- name: DB_PASSWORD\n  value: {}",
                "STRIPE_KEY={}",
                "API_KEY_PROD={}",
                "CREATE USER a WITH PASSWORD '{}';",
                'os.getenv("API_KEY", "{}")',
                "const apiKey = `{}`;",
                "**API key:** {}",
                "My password is {}.",
            )
        ),
        ("passphrase = '{}'", "correct horse " + "battery"),
    ],
)
def test_a_secret_is_masked_once_and_nothing_else_is(around, secret):
    masked = around.format("[masked]")
    assert mask_secrets(around.format(secret)) == (masked, 1)
    assert mask_secrets(masked) == (masked, 0)


@pytest.mark.parametrize(
    "code",
    [
        "password = read_password()",
        "def login(user, password: str, token: Token2 = None):",
        "connect(password=password1, token=self.oauth2_token_v2)",
        'if password == "":',
        'api_key = os.environ["OPENAI_API_KEY"]',
        'API_KEY = "OPENAI_API_KEY"',
        'PASSWORD = "password"',
        'label = {"password": "Enter your password"}',
        'token = "<your token>"',
        'eos_token = "endoftext"',
        "LONGEST_SECRET = 20_000",
        "DB_PASSWORD=${DB_PASSWORD}",
        "password: ${{ secrets.DB_PASSWORD }}",
        'url = f"postgres://{user}:{password}@{host}"',
        "https://example.com:8080/a@b",
        'url = f"http://localhost:{port}/users/me@example.com"',
        "http://registry:$PORT/image@sha256",
        "uses: docker://alpine:3.18@sha256:3f2a",
        'curl -u "$USER:$TOKEN" https://example.com',
        "curl -s https://example.com | docker run -u 1000:1000 image",
        "pip install sk-learn-extras-for-everyone task-1234567890abcdefghijklmnop",
        "commit = '" + "3f2a" * 10 + "'",
        "token = parseBase64Url2Bytes(text)",
        "the secret is Argon2idPasswordHasher",
        "DB_PASSWORD=os.environ.get('P')",
        "the token of release-2026-03-candidate2",
        "cache_key = '" + "3f2a" * 10 + "'",
        "Basic internationalization/localization",
        'if line == "-----BEGIN PRIV' + 'ATE KEY-----":\n    return parse(line)',
    ],
)
def test_ordinary_code_is_untouched(code):
    assert mask_secrets(code) == (code, 0)


def test_a_private_key_is_masked_in_any_wrapping_and_lines_keep_their_numbers(private_key):
    unclosed = "\n".join(private_key.split("\n")[:9])
    joined = " +\n".join(f'"{line}\\n"' for line in private_key.splitlines())
    for key in (
        joined,
        private_key.replace("\n", " "),
        private_key,
        json.dumps(private_key),
        textwrap.indent(private_key, "+  "),
        unclosed,
    ):
        text = f"before\n{key}\nafter()"
        masked, count = mask_secrets(text)
        assert count == 1 and "Qk9E" not in masked
        assert masked.count("\n") == text.count("\n")
        assert masked.startswith("before\n") and masked.endswith("\nafter()")


def test_a_key_in_base64_is_masked_and_a_certificate_is_not(private_key):
    encoded = base64.b64encode(private_key.encode()).decode()
    assert mask_secrets(f"TLS={encoded}\nnext") == ("TLS=[masked]\nnext", 1)
    rows = textwrap.wrap(encoded, 76)
    assert mask_secrets("\n".join([*rows, "done()"])) == ("[masked]\n" * len(rows) + "done()", 1)
    certificate = base64.b64encode(private_key.replace("RSA PRIVATE KEY", "CERTIFICATE").encode()).decode()
    assert mask_secrets(f"TLS={certificate}")[1] == 0


def test_code_between_a_header_and_a_footer_that_it_mentions_is_seen(private_key):
    header, *_, footer = private_key.splitlines()
    code = f'start = "{header}"\nurl = mockGetCloudFrontSignedUrl(path)\nrun(url)\nend = "{footer}"'
    assert mask_secrets(code) == (code, 0)


def test_a_known_password_is_masked_where_it_comes_again_but_a_plain_word_is_not():
    text = "postgres://app:{0}@db\nLog in with {0}.\nPOSTGRES_PASSWORD: {1}\nimage: postgres"
    assert mask_secrets(text.format("dev" + "12345", "postgres")) == (text.format("[masked]", "[masked]"), 3)


TUNED = list(cases("tuned"))


def test_the_labelled_set_is_masked_as_labelled():
    assert [case.source for case in TUNED if not case.is_right(mask_secrets(case.text)[0])] == []


def test_windows_line_ends_change_nothing():
    for case in TUNED:
        masked, count = mask_secrets(case.text)
        assert mask_secrets(case.text.replace("\n", "\r\n")) == (masked.replace("\n", "\r\n"), count)


def test_masking_keeps_the_lines_and_can_be_repeated_or_undone():
    for text in [*(case.text for case in TUNED), "".join(case.text for case in TUNED)]:
        masked, draft = mask_secrets(text)[0], mask_draft(text)
        assert masked.count("\n") == text.count("\n")
        assert mask_secrets(masked) == (masked, 0)
        assert mask_secrets(draft.text) == (draft.text, 0)
        assert draft.restore(draft.text) == text


def test_secret_files():
    secret = [".env", "a/.env.local", "prod.env", "C:\\me\\id_rsa", "tls.KEY", ".aws/credentials", ".npmrc"]
    secret += [".env~", "id_ed25519_work", "id_rsa.bak", "secrets.prod.yaml", "prod.tfvars.json"]
    plain = [
        "id_rsa_work.pub",
        ".env.example",
        "id_rsa.pub",
        "secrets.py",
        "environment.md",
        "keys.py",
        "credentials.ts",
    ]
    assert [name for name in secret + plain if is_secret_file(name)] == secret
