"""Recognising a secret that a conversation has shown before, without keeping it.

A fingerprint is a salted hash of a value's letters and digits. That of a value which could be guessed has only 16 bits,
so that one wrong guess in 65,536 fits it too. Fingerprints lie beside the store, never in it, and expire.
"""

import os
import re
import time
from _blake2 import blake2b  # the one in hashlib, without the 3 ms that loading OpenSSL costs a hook
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from hardwon.model.files import make_private_folder
from hardwon.parsing import secrets

_KEPT_SECONDS = 2 * 24 * 3600
_MOST = 200
_MOST_PIECES = 6
_PIECE = r"[^\W_]+"
_SIGNS = "!#$%^&*+=@?~"
_COMMON = ("postgres", "changeme", "localhost", "admin123", "redacted", "development", "production", "example")
"""Defaults that are also names. Hiding them everywhere would protect nothing, and cost every lesson about them."""


class Fingerprint(NamedTuple):
    pieces: int
    """How many runs of letters and digits were hashed."""
    digest: str


class Known:
    """The fingerprints of one conversation. Its file has the salt on the first line, then one fingerprint a line."""

    def __init__(self, home: str, trace: str) -> None:
        self._home, self._path = home, os.path.join(_folder(home), trace)
        self._salt, self._seen = "", set[Fingerprint]()
        with suppress(OSError, ValueError), open(self._path, encoding="utf-8") as file:
            self._salt, *lines = file.read().split()
            self._seen = {Fingerprint(int(line[0]), line[1:]) for line in lines if line[0].isdigit()}
            os.utime(self._path)

    def __bool__(self) -> bool:
        return bool(self._seen)

    def add(self, values: Iterable[str]) -> None:
        """Remember secrets. If the disk refuses, they are still known for this event."""
        worthy = [value for value in dict.fromkeys(values) if _is_distinctive(value)][: max(_MOST - len(self._seen), 0)]
        if worthy and not self._salt:
            self._salt = self._begin()
        new = {self._of(value) for value in worthy} - self._seen
        self._seen |= new
        if new:
            with suppress(OSError), open(self._path, "a", encoding="utf-8", opener=_privately) as file:
                file.write("".join(f"{pieces}{digest}\n" for pieces, digest in new))

    def hide_in(self, text: str) -> str:
        """Replace each remembered value with a mark."""
        runs = list(re.finditer(_PIECE, re.sub(r"\\[nt]", "  ", text))) if self._seen else []
        words, kept, done = [run[0] for run in runs], [], 0
        counts = sorted({fingerprint.pieces for fingerprint in self._seen}, reverse=True)
        for at, run in enumerate(runs):
            for count in counts if run.start() >= done else ():
                if at + count <= len(runs) and self._is_known(words[at : at + count]):
                    end = runs[at + count - 1].end()
                    tail = r"""[^\s"'`]*""" if count == _MOST_PIECES else f"[{_SIGNS}]*"
                    rest = re.compile(tail).match(text, end)
                    kept += [text[done : run.start()].rstrip(_SIGNS.replace("=", "")), secrets.MARK]
                    done = rest.end() if rest else end
                    break
        return "".join(kept) + text[done:]

    def _is_known(self, pieces: list[str]) -> bool:
        if sum(map(len, pieces)) < 6:
            return False
        digest, count = self._digest(pieces), len(pieces)
        return (count, digest) in self._seen or (count, _shortened(digest, pieces)) in self._seen

    def _of(self, value: str) -> Fingerprint:
        pieces = re.findall(_PIECE, value)[:_MOST_PIECES]
        digest, joined = self._digest(pieces), "".join(pieces)
        is_strong = len(joined) >= 20 and secrets.looks_random(joined)
        return Fingerprint(len(pieces), digest if is_strong else _shortened(digest, pieces))

    def _digest(self, pieces: list[str]) -> str:
        return blake2b(" ".join([self._salt, *pieces]).encode(errors="replace"), digest_size=8).hexdigest()

    def _begin(self) -> str:
        """Start the file and return its salt, which is another hook's if that came first."""
        salt = os.urandom(16).hex()
        with suppress(OSError, ValueError):
            expire(self._home)
            make_private_folder(self._home)
            make_private_folder(_folder(self._home))
            with open(self._path, "a+", encoding="utf-8", opener=_privately) as file:
                file.write(f"s{salt}\n")
                file.seek(0)
                return file.readline().strip()
        return salt


def expire(home: str) -> None:
    """Delete the fingerprints of conversations that have been idle for two days."""
    with suppress(OSError), os.scandir(_folder(home)) as files:
        for file in files:
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(file.path)


def _shortened(digest: str, pieces: list[str]) -> str:
    """Cut a digest to 16 bits. Saying whether the value has a digit spares most ordinary words a chance match."""
    return digest[:4] + ("" if "".join(pieces).isalpha() else "d")


def _is_distinctive(value: str) -> bool:
    """Whether the same text elsewhere is likely to be this secret, and not a word, a name or a number."""
    joined = "".join(re.findall(_PIECE, value))
    if joined.lower() in _COMMON or "REDACTED" in value or "PRIVATE KEY" in value:
        return False
    if joined.isalpha():
        return len(joined) >= 8 and not secrets.kind_of(value)
    return len(joined) >= (8 if joined.isdigit() else 6)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _folder(home: str) -> str:
    return os.path.join(home, "fingerprints")
