"""Reading text files as people save them, and replacing them without damage."""

import codecs
import os
import time
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hardwon.model.errors import InvalidInput
from hardwon.model.text import well_formed

LARGEST_BYTES = 16 * 1024 * 1024
_BLOCK_BYTES = 64 * 1024

# UTF-32 comes first, since one of its marks starts with one of UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class TextFile(NamedTuple):
    """A file's text with its line ends untouched, and how it was saved."""

    text: str = ""
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def newline(self) -> str:
        """The line end that most of its lines have."""
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    def encode(self, text: str) -> bytes:
        """`text`, saved the way this file was."""
        return self.bom + text.encode(self.encoding)


def sniff_encoding(head: bytes) -> tuple[str, bytes]:
    """The encoding and byte order mark of a file that starts with `head`."""
    for bom, encoding in _MARKS:
        if head.startswith(bom):
            return encoding, bom
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-le" if head[0] else "utf-16-be", b""
    return "utf-8", b""


def decode(raw: bytes, name: str) -> TextFile:
    encoding, bom = sniff_encoding(raw[:4])
    body = raw[len(bom) :]
    try:
        return TextFile(body.decode(encoding), encoding, bom)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding).count("\n") + 1
        raise InvalidInput(f"{name}, line {line}: not valid {encoding.upper()}. Save the file as UTF-8.") from None


def read_text(path: str | os.PathLike[str], limit: int = LARGEST_BYTES) -> TextFile:
    """Raises OSError as `open` does, and InvalidInput for a file that is too large or not text."""
    with open(path, "rb") as file:
        # In blocks, since one read up to the limit would claim that much memory for the smallest file.
        raw = b"".join(islice(iter(lambda: file.read(_BLOCK_BYTES), b""), limit // _BLOCK_BYTES + 1))
    if len(raw) > limit:
        raise InvalidInput(f"{os.fspath(path)} is larger than the limit of {limit:,} bytes.")
    return decode(raw, os.fspath(path))


def replace_file(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Write all of `content` or nothing. A symbolic link is followed, and permissions are kept."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    scratch = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(scratch, flags, 0o600 if private else 0o666), "wb") as file:
            if os.path.exists(target):
                os.chmod(scratch, os.stat(target).st_mode & 0o7777)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _move(scratch, target)
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)


def _move(source: str, target: str) -> None:
    # Windows refuses while another process has the target open, which for a reader is a moment.
    for _ in range(50 if os.name == "nt" else 0):
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.02)
    return os.replace(source, target)


def native_path(path: str) -> str:
    """A path from JSON or the store, in the form that this process can open under a locale that is not UTF-8."""
    return path if path.isascii() else os.fsdecode(well_formed(path).encode())


def make_private_folder(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)


def file_identity(path: str) -> tuple[int, int] | None:
    """Return what tells this file from another that takes its name, or None if there is none."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino
