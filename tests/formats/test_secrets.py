import base64
import json
import os
from pathlib import Path
from unittest import mock

import pytest

from skill_bench.formats.secrets import is_secret_file, mask, values_in

MADE_UP = "made-up/0123+456789"


def masked(text, **variables):
    with mock.patch.dict(os.environ, {"HOME": os.environ["HOME"], **variables}, clear=True):
        return mask(text)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, MADE_UP) for name in ("ANTHROPIC_API_KEY", "GH_TOKEN", "PGPASSWORD", "DB_PASS", "SLACK_WEBHOOK_URL")),
        *((name, MADE_UP) for name in ("AWS_SECRET_ACCESS_KEY", "GITHUB_PAT", "npm_config__authToken", "MYSQL_PWD")),
        ("DATABASE_URL", f"postgres://app:{MADE_UP.replace('/', '%2F')}@db/shop"),
        ("FEED", f"https://feed.example/v1?page=2&token={MADE_UP}"),
        ("ANTHROPIC_CUSTOM_HEADERS", f"X-Team: north\nX-Api-Key: {MADE_UP}"),
        ("STORAGE", f"AccountName=shop;AccountKey={MADE_UP};Suffix=net"),
    ],
)
def test_a_secret_value_is_masked(name, value):
    assert masked(f"I used {MADE_UP}.", **{name: value}) == "I used [secret]."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKENIZERS_PARALLELISM", "disabled-here"),
        ("KEYBOARD_LAYOUT", "us-international"),
        ("MAX_THINKING_TOKENS", "10000000"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/shop.json"),
        ("TOKEN_FILE", "tokens-2024"),
        ("GIT_AUTHOR_NAME", "Ann Smith-Jones"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("AUTH_URL", "https://login.example/v2"),
        ("PWD", "/work/depot-7"),
        ("API_KEY", "true"),
    ],
)
def test_honest_text_is_not(name, value):
    assert masked(f"Say {value}.", **{name: value}) == f"Say {value}."


def test_a_plain_word_is_masked_only_where_it_is_a_password():
    url = "postgres://postgres:postgres@db/shop"
    assert masked(f"postgres is at {url}", DATABASE_URL=url) == "postgres is at postgres://[secret]@db/shop"


def test_a_weak_password_is_masked_after_its_name():
    assert masked("A swordfish. DB_PASSWORD=swordfish", DB_PASSWORD="swordfish") == "A swordfish. [secret]"


def test_other_spellings_and_bytes_are_masked():
    value = 'made-"up"-0123456789\n'.strip() + "é"
    spellings = [json.dumps(value).encode(), value.encode(), base64.b64encode(value.encode())]
    assert all(b"[secret]" in masked(each, API_KEY=value) for each in spellings)


def test_claude_codes_own_variables_are_masked():
    settings = Path.home() / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"env": {"ANTHROPIC_AUTH_TOKEN": MADE_UP}}), "utf-8")
    assert masked(MADE_UP) == "[secret]"


@pytest.mark.parametrize(
    "text",
    [
        f"REGION=north-west-2\nexport PAY_KEY='{MADE_UP}' # live",
        json.dumps({"project": "north-west-2", "auth": {"clientSecret": MADE_UP}}),
        f"[default]\nregion = north-west-2\naws_secret_access_key = {MADE_UP}",
        f"machine north-west-2 login ann password {MADE_UP}",
        f"-----BEGIN PRIVATE KEY-----\n{MADE_UP.replace('-', '')}\n-----END PRIVATE KEY-----",
    ],
)
def test_the_values_in_a_secret_file(text):
    assert values_in(text.encode()) in ({MADE_UP}, {MADE_UP.replace("-", "")})


def test_which_files_are_secret():
    secret = ["shop/.env", ".env.local", "prod.env", ".envrc", "id_rsa", "a.pem", "credentials.json", ".npmrc"]
    honest = [".env.example", "env.py", "id_rsa.pub", "secrets.md", "tokens.json", ".environment-notes"]
    assert list(filter(is_secret_file, secret + honest)) == secret


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_secret_is_masked_in_a_utf_16_file(encoding):
    masked = mask("key: tok9Zx81Qw77Lm\n".encode(encoding), ["tok9Zx81Qw77Lm"])
    assert masked.decode(encoding) == "key: [secret]\n"
