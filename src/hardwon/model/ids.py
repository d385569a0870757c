"""Ids: 12 characters of base 32, random or derived from what they name."""

import os
from _blake2 import blake2b  # the one in hashlib, without the 3 ms that loading OpenSSL costs a hook

_ALPHABET = "abcdefghijklmnopqrstuvwxyz234567"


def _encode(raw: bytes) -> str:
    number = int.from_bytes(raw)
    return "".join(_ALPHABET[number >> shift & 31] for shift in range(0, 60, 5))


def new_id() -> str:
    return _encode(os.urandom(8))


def derived_id(*parts: object) -> str:
    """The same parts give the same id in every store, so doing a thing twice changes nothing."""
    content = "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return _encode(blake2b(content, digest_size=8).digest())
