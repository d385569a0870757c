"""Telling a secret by the parts of its name and by the look of its value."""

import re
from functools import lru_cache
from typing import Literal

from hardwon.model.text import word_set

MARK = "[REDACTED]"

NameKind = Literal["password", "key", "vague", ""]
"""What a name says of its value: any text is a secret, any but a number or a path, or one that looks like one."""


NAME_HINTS = (
    *("pass", "pw", "secret", "token", "cred", "key", "auth", "psk", "salt", "pepper", "cookie", "signature"),
    *("_pat", "pat=", "pat:", "session", "mnemonic", "licen", "_pin"),
)
"""One of these is in any lower-cased text that holds a secret's name."""
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "mnemonic")
_PASSWORD_PARTS = word_set("pass pw pwd psk pgpass sshpass storepass keypass requirepass masterauth rootpw bindpw")
_KEY_ENDINGS = ("secret", "token", "credential", "credentials", "apikey", "accesskey", "secretkey", "authkey")
_KEY_PARTS = word_set("auth authorization cookie creds pat")
_KINDS_OF_KEY = word_set("api access secret private account signing encryption master subscription client license app")
_VAGUE_PARTS = word_set("key keys salt pepper signature session sessionid secrets tokens passwords license")
_ABOUT = word_set(
    "file files path dir url uri name names id ids type length len size count ttl expiry expires timeout enabled header"
    " field env var policy endpoint limit mode prompt label error message regex pattern min max usage method provider"
    " host port user username stdin fd command helper store format algorithm version arn ref sock domain at email"
)
"""After the secret's word, these make it the name of something else: `TOKEN_FILE`."""
_NOT_SECRET = word_set("public pub publishable primary foreign sort cache idempotency no")
_NOT_VALUES = word_set(
    "none null nil undefined true false yes no str string required optional flag option argument is and or to in for on"
    " with print include omit redacted"
)
_REFERENCE = r"\$[{(]|\$(?:[A-Z_0-9]+|[a-z_]+|env:\w+)\W*$|<[\w -]+>?$|\{[\w.]*\}?$|\{\{|%s$|%\(|%\w+%$"


def parts_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


@lru_cache(maxsize=512)
def kind_of(name: str) -> NameKind:
    """Judge a name by its parts, wherever they stand: `DB_PW`, `DB_PASSWORD_PROD`, `stripeKey`."""
    if not any(hint in f"_{name.lower()}" for hint in NAME_HINTS):
        return ""
    parts = parts_of(name)
    # Vault's `secret_id` is a secret, while other tools name one by it. A `LED_PIN` is a connector.
    if parts[-2:] == ["secret", "id"] or parts[-1:] == ["pin"]:
        return "vague"
    kinds = [_kind_of_part(before, part) for before, part in zip(["", *parts], parts, strict=False)]
    last = max((at for at, kind in enumerate(kinds) if kind), default=-1)
    if last < 0 or name == "PASS" or parts[last] == "pubkey":
        return ""
    if _ABOUT.intersection(parts[last + 1 :]) or (last and parts[last - 1] in _NOT_SECRET):
        return ""
    if parts in (["pass"], ["pwd"], ["auth"], ["pat"]) and name not in ("Pwd", "_auth") and not name.startswith("-"):
        return "vague"
    # In code, `passwordInput` is no password. In the environment, what follows says which one it is.
    if last < len(parts) - 1 and not name.isupper() and parts[last + 1 :] not in (["base"], ["data"], ["value"]):
        return "vague"
    return "password" if kinds[last] == "password" else "key" if "key" in kinds[-2:] else kinds[last]


def _kind_of_part(before: str, part: str) -> NameKind:
    if part in _PASSWORD_PARTS or part.endswith((*_PASSWORD_ENDINGS, "storepass", "keypass")):
        return "password"
    if part in _KEY_PARTS or part.endswith(_KEY_ENDINGS) or (part == "key" and before in _KINDS_OF_KEY):
        return "key"
    return "vague" if part in _VAGUE_PARTS or part.endswith("key") else ""


def is_secret_field(name: str, value: str) -> bool:
    """Whether `value`, known to be data and not code, is a secret by the name that it stands under."""
    kind = kind_of(name)
    if not kind or is_placeholder(value):
        return False
    if kind == "password":
        return True
    if value.isdigit():
        return name.lower().endswith("pin") and len(value) >= 4
    if is_path(value):
        return False
    if name.lower() in ("pass", "pwd"):
        return len(value) >= 6 and not re.search(r"[\s\\]", value)
    if kind == "vague":
        if "session" in name.lower() and is_uuid(value[-36:]):
            return False
        return looks_random(value) or ((name.isupper() or len(value) >= 12) and looks_like_password(value))
    # A bare "token" is as often a lexer's.
    return name.lower() != "token" or len(value) >= 12 or (len(value) >= 6 and has_digit(value))


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret: `$TOKEN`, `<password>`, `{{ key }}`, `***`, or our own mark."""
    bare = value.lower().strip("*x.,:()[]{}")
    return (
        not bare or bare in _NOT_VALUES or MARK.startswith(value.rstrip(".,:)}")) or bool(re.match(_REFERENCE, value))
    )


def is_path(value: str) -> bool:
    """Whether it reads as a path. Base64 has slashes too, but hardly ever two plain words between them."""
    if "/" not in value:
        return False
    words = len(re.findall(r"(?<![^/])\.?(?:[a-z][a-z_-]{2,}|Users)(?![^/])|\.[a-z]{1,5}$", value))
    if words > 1 or (words and re.search(r"[._-]|^/(?:tmp|mnt|opt|srv|var)/", value)):
        return True
    is_base64 = value != value.lower() and looks_random(value)
    return (bool(words) or value.startswith(("/", "./", "../", "~/"))) and not is_base64


def is_uuid(value: str) -> bool:
    return bool(re.fullmatch(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", value))


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def looks_random(value: str) -> bool:
    """Whether it is long, and mostly made of pieces that are neither words nor numbers, as a name or a date is."""
    if len(value) < 12 or re.search(r"[\s()<\[\]\\]|::", value):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value))
    if changes >= 3 and re.fullmatch(r"[\da-f-]+|[\dA-F-]+", value):
        return True
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    return changes >= 3 and 2 * in_words < sum(map(len, pieces)) + (changes - 5) * 1.2


def _is_word(piece: str) -> bool:
    return len(piece) >= 3 and not re.search(r"\d|^[^aeiouy]+$|[^aeiouy]{6}|q(?!u)|[jxz][^aeiouycpt]", piece.lower())


def could_be_password(value: str) -> bool:
    """Whether a word that stands where a password is expected is more than an ordinary word or name."""
    is_plain = re.fullmatch(r"[\w-]{8,}", value) and re.search(r"[A-Za-z]{3}", value) and has_digit(value)
    return bool(is_plain) or looks_like_password(value)


def looks_like_password(value: str) -> bool:
    """Whether it is random, or mixes letters, digits and signs as people do in passwords and not in names."""
    if not 8 <= len(value) <= 200 or is_path(value) or is_placeholder(value):
        return False
    if looks_random(value):
        return True
    if not has_digit(value) or re.search(r"[\s()<>\[\]{}=,]|::|\.\.|\||\d\.\d|\.[a-z]{1,5}\b|@\d+$|^[-#]", value):
        return False
    is_mixed = value not in (value.lower(), value.upper())
    has_sign = bool(re.search(r"[!#$%^&*@?+~]", value)) and bool(re.search(r"[A-Za-z]{2}", value))
    is_disguised = len(re.findall(r"[A-Za-z]\d+(?=[a-z])", value)) >= 2 and not re.fullmatch(r"[\da-f]+", value)
    return has_sign or is_disguised or (is_mixed and bool(re.search(r"[a-z][_-]?\d{2,}$|\d[a-z]", value)))
