import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.secrets import PASSWORD_PLACES, PROVIDER_KEYS, TOKEN_PLACES, key_block, made_up

from hardwon.parsing.secrets import MARK
from hardwon.store import gate, redaction

LIMIT = 4_000


HARMLESS = [
    "LED_PIN=13",
    "aws secretsmanager describe-secret --secret-id prod/db",
    "git show 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 123e4567-e89b-12d3-a456-426614174000 and k7d2mq4xw3ab",
    "/home/dev/src/auth/password_reset/token.py:12: error",
    "C:\\Users\\dev\\secret\\Token2.cs",
    "mkdir -p build && ssh -p22 host && cp -pr a b",
    "docker run -p8080:80 nginx",
    "docker run --name mysql -p3306:3306 mysql",
    "pytest tests/mysql -pno:x",
    "mysql -u root -p shop && mkdir -pv out",
    "pref:token=short",
    "pref:auth=oauth",
    "pref:password=manager",
    "fix:token-expired",
    "PWD=/home/dev OLDPWD=/tmp MAX_TOKEN=4096 TOKEN_FILE=/run/token",
    'PGPASSWORD=$DB_PASSWORD psql; tool --password "${PASSWORD}" --token <token>',
    'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/@me',
    "docker login --password-stdin; psql --no-password shop",
    "ssh://git@example.com:22/a/b.git",
    "login(user, password=password, token=self.token)",
    "interface Login { password: string; privateKey: Uint8Array }",
    "return { accessToken: result.accessToken }",
    "SyntaxError: Unexpected token: '}'",
    "--- PASS: TestLogin2 (0.01s)",
    "FATAL: password authentication failed for user app",
    "café 数据库 👩‍💻\r\n\tindented",
]


@pytest.mark.parametrize("key", PROVIDER_KEYS, ids=lambda key: key[:4])
def test_a_providers_key_is_known_by_its_shape(key):
    assert gate.clean(f"use {key} here", LIMIT) == f"use {MARK} here"


@pytest.mark.parametrize("place", PASSWORD_PLACES)
@pytest.mark.parametrize("password", ["swordfish", "hunter2", "S3cr3t!x#9", made_up(24)])
def test_a_password_is_known_by_where_it_stands(place, password):
    assert gate.clean(place.format(password), LIMIT) == place.format(MARK)


@pytest.mark.parametrize("place", TOKEN_PLACES)
@pytest.mark.parametrize("token", [made_up(32), made_up(40, "0123456789abcdef")])
def test_a_token_is_known_by_where_it_stands(place, token):
    cleaned = gate.clean(place.format(token), LIMIT)
    assert token not in cleaned
    assert MARK in cleaned


@pytest.mark.parametrize("place", PASSWORD_PLACES + TOKEN_PLACES)
def test_a_secret_inside_json_text_goes_and_the_json_stays_valid(place):
    secret = made_up(24)
    cleaned = gate.clean(json.dumps({"command": place.format(secret)}), LIMIT)
    assert secret not in json.loads(cleaned)["command"]


@pytest.mark.parametrize("password", ["p@ss:w0rd", "a/b+c=", "12345"])
def test_a_password_in_a_url_may_hold_the_urls_own_signs(password):
    assert gate.clean(f"mysql://app:{password}@db/shop", LIMIT) == f"mysql://app:{MARK}@db/shop"


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("ADMIN_PIN={}", "482913"),
        ("vault write auth/approle/login secret_id={}", "6a174c20-f6de-a53c-74d2-6018fcceff64"),
        ("secret_id    {}", "6a174c20-f6de-a53c-74d2-6018fcceff64"),
    ],
)
def test_a_number_or_an_id_can_be_a_secret(place, secret):
    assert gate.clean(place.format(secret), LIMIT) == place.format(MARK)


@pytest.mark.parametrize("text", HARMLESS)
def test_what_is_no_secret_survives(text):
    assert gate.clean(text, LIMIT) == text


@pytest.mark.parametrize("part", [slice(None), slice(6), slice(6, None)], ids=["whole", "head", "tail"])
@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\n    12→"])
def test_a_private_key_goes_even_when_cut_off(part, joint):
    lines = key_block()
    cleaned = gate.clean(f"before\n{joint.join(lines[part])}\nafter", LIMIT)
    assert not any(line[8:24] in cleaned for line in lines[1:-1])
    assert cleaned.startswith("before\n")
    assert cleaned.endswith("\nafter")


@pytest.mark.parametrize("filler", [300, 100_000])
def test_clipping_never_leaves_part_of_a_secret(filler):
    key = PROVIDER_KEYS[0]
    for padding in range(50, 110, 3):
        edge = "." * padding
        cleaned = gate.clean(f"{edge} {key} {'.' * filler} {key} {edge}", 200)
        assert len(cleaned) <= 200
        assert key[4:9] not in cleaned
        assert key[-5:] not in cleaned


def test_a_huge_text_of_secrets_leaves_none_at_the_edge_of_what_was_read():
    key = PROVIDER_KEYS[1]
    assert set(gate.clean(f"{key} " * 2_000, LIMIT)) <= set(MARK + gate.CUT + " ")


def test_both_ends_of_a_long_text_are_kept():
    cleaned = gate.clean("first " + "and so on " * 200_000 + "last", 100)
    assert cleaned.startswith("first ")
    assert cleaned.endswith("last")
    assert gate.CUT in cleaned


def test_broken_text_is_repaired():
    assert (
        gate.clean("a\0b \ud800 \ud83d\ude00 \x1b[1;31mred\x1b[0m \x1b]0;title\x07end\x07", LIMIT) == "ab � 😀 red end"
    )


def test_colour_codes_do_not_hide_a_secret():
    key = PROVIDER_KEYS[0]
    assert gate.clean(f"\x1b[31m{key[:4]}\x1b[0m{key[4:]}", LIMIT) == MARK


def test_values_under_secret_names_go():
    value = {"db": {"Password": 1234, "host": "db"}, "apiKey": ["abc"], "max_tokens": 5, "token": "comma", "ok": True}
    assert gate.clean_json(value, LIMIT) == value | {"db": {"Password": MARK, "host": "db"}, "apiKey": [MARK]}


def test_json_of_any_depth_is_taken():
    value = []
    for _ in range(5_000):
        value = [value]
    assert gate.DROPPED in json.dumps(gate.clean_json(value, LIMIT))


def test_text_is_dropped_if_redaction_fails(monkeypatch):
    def fail(_text):
        raise redaction.redact_secret.DetectorFailureError

    monkeypatch.setattr(redaction.redact_secret, "scan", fail)
    assert gate.clean("anything", LIMIT) == gate.DROPPED


FRAGMENTS = [*(place.format("hunter2") for place in PASSWORD_PLACES), *HARMLESS, *PROVIDER_KEYS, *key_block()[::6]]
SIGNS = ["password", "TOKEN", "=", ": ", '"', "'", "\\", " ", "\n", "\x1b", "[", "@", "://", MARK, "\ud800", "\ufeff"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from(SIGNS) | st.text(max_size=4)), st.integers(1, 400))
def test_cleaning_twice_changes_nothing(parts, limit):
    once = gate.clean("".join(parts), limit)
    assert len(once) <= limit
    assert gate.clean(once, limit) == once
    assert gate.DROPPED not in once


def test_a_text_that_comes_again_gives_up_its_secret_again():
    found = []
    for _ in range(2):
        assert "hunter2x" not in gate.clean("mysql -u root -phunter2x shop", 100, found)
    assert found == ["hunter2x"] * 2
