"""Looking up a ref in a repository that was made with `--ref-format=reftable`, as git's `reftable.adoc` lays it out."""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress

_DELETED, _SYMBOLIC = 0, 3


def read(git_dir: str, ref: str) -> str:
    """Return what a loose ref's file would hold: a commit, or `ref: NAME`. Returns "" if there is no such ref."""
    folder, wanted = os.path.join(git_dir, "reftable"), os.fsencode(ref)
    # git may be replacing the tables just now.
    with suppress(OSError, ValueError, IndexError), open(os.path.join(folder, "tables.list"), "rb") as listing:
        for name in reversed(listing.read().split()):
            with (
                open(os.path.join(folder, os.fsdecode(name)), "rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as table,
            ):
                found, value = next((record for record in _records(table) if record[0] >= wanted), (b"", ""))
            if found == wanted:
                return value
    return ""


def _records(table: mmap.mmap) -> Iterator[tuple[bytes, str]]:
    """Yield a table's refs, which are sorted by name. A deleted ref has the value ""."""
    hash_size = 32 if table[4] == 2 and table[24:28] == b"s256" else 20
    block_size = int.from_bytes(table[5:8])
    # The first block begins with the file's header.
    start, at = 0, 24 if table[4] == 1 else 28
    while table[at : at + 1] == b"r":
        end = start + int.from_bytes(table[at + 1 : at + 4])
        restarts = end - 2 - 3 * int.from_bytes(table[end - 2 : end])
        name, at = b"", at + 4
        while at < restarts:
            shared, at = _number(table, at)
            packed, at = _number(table, at)
            length, kind = divmod(packed, 8)
            name = name[:shared] + table[at : at + length]
            at = _number(table, at + length)[1]
            if kind == _SYMBOLIC:
                length, at = _number(table, at)
                yield name, f"ref: {table[at : at + length].decode(errors='replace')}"
                at += length
            else:
                yield name, "" if kind == _DELETED else table[at : at + hash_size].hex()
                at += kind * hash_size
        start = at = end if table[end] else max(start + block_size, end + 1)


def _number(table: mmap.mmap, at: int) -> tuple[int, int]:
    """Read one of git's variable-length integers. Returns it, and where it ends."""
    value = table[at] & 0x7F
    while table[at] & 0x80:
        at += 1
        value = ((value + 1) << 7) | (table[at] & 0x7F)
    return value, at + 1
