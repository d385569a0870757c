"""Reading and writing a loop's Markdown: in a file or, on a server, in the loop's row."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from hardwon.model import files, limits
from hardwon.model.errors import InvalidInput, Refused, StoreBusy, StoreError
from hardwon.model.files import TextFile
from hardwon.model.ids import derived_id
from hardwon.store import gate, loops
from hardwon.store.context import Context, Scope
from hardwon.store.loops import Loop

if TYPE_CHECKING:
    from hardwon.loops.document import Document

_PATIENCE_SECONDS = 60
_LONGEST_NAME = 80
_WINDOWS_DEVICE = r"(?i)con|prn|aux|nul|(?:com|lpt)\d"


def has_files(ctx: Context) -> bool:
    return not ctx.remote and ctx.db.dialect == "sqlite"


def can_reach(ctx: Context, loop: Loop) -> bool:
    return not loop.file or has_files(ctx)


def folder(ctx: Context) -> str:
    return os.path.join(ctx.settings.home, "loops")


def path(ctx: Context, loop: Loop) -> str:
    if not has_files(ctx):
        raise Refused(
            f"The loop {loop.session_id!r} is a file on the server's machine, which a remote caller cannot reach. "
            "Use it there, or start another with init_loop."
        )
    return os.path.join(folder(ctx), loop.file)


def check_id(session_id: str) -> None:
    """Refuse an id that is not one short line, or that redaction would change, since ids are stored as given."""
    if session_id.splitlines() != [session_id] or gate.clean(session_id, limits.NAME) != session_id:
        raise InvalidInput(
            f"session_id must be one line of at most {limits.NAME} characters, with no control character and "
            "nothing that looks like a secret, such as fix-csv-upload."
        )


def latest(ctx: Context, scope: Scope) -> list[Loop]:
    """Return the loops that the caller can reach, most recently active first."""
    return [loop for loop in loops.latest(ctx, scope) if can_reach(ctx, loop)]


def new_file_name(ctx: Context, session_id: str) -> str:
    """Return a file name that is free and valid on every system, or "" where loops have no files."""
    if not has_files(ctx):
        return ""
    plain = plain_name(session_id)
    taken = loops.file_names(ctx, except_of=session_id)
    if re.fullmatch(_WINDOWS_DEVICE, plain) or f"{plain}.md".lower() in map(str.lower, taken + file_names(ctx)):
        return f"{plain}-{derived_id('loop file', session_id)}.md"
    return f"{plain}.md"


def plain_name(session_id: str) -> str:
    return re.sub("[^A-Za-z0-9_-]", "_", session_id)[:_LONGEST_NAME]


def file_names(ctx: Context) -> list[str]:
    """Return the names of the folder's Markdown files, without the empty ones that a crash leaves."""
    with _explained(folder(ctx)), suppress(FileNotFoundError), os.scandir(folder(ctx)) as found:
        return sorted(item.name for item in found if item.name.endswith(".md") and _has_content(item))
    return []


def is_gone(ctx: Context, loop: Loop) -> bool:
    """Whether the person has deleted or renamed its file."""
    return bool(loop.file) and has_files(ctx) and not os.path.lexists(path(ctx, loop))


def read(ctx: Context, loop: Loop) -> TextFile | None:
    """Return the loop's saved text, or None if its file has been deleted."""
    if not loop.file:
        return TextFile(loop.markdown)
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        return files.read_text(path(ctx, loop))
    return None


def read_bytes(ctx: Context, loop: Loop) -> bytes:
    """Return the content of the loop's file, or nothing if it has none or that is too large."""
    if loop.file:
        with _explained(path(ctx, loop)), suppress(FileNotFoundError), open(path(ctx, loop), "rb") as file:
            return file.read() if os.fstat(file.fileno()).st_size <= files.LARGEST_BYTES else b""
    return b""


def parse(ctx: Context, loop: Loop, saved: TextFile) -> "Document":
    from hardwon.loops.document import Document

    return Document.parse(saved.text, path(ctx, loop) if loop.file else f"The loop {loop.session_id!r}")


def read_quietly(ctx: Context, loop: Loop) -> "Document | None":
    """Return the loop's text without locking or writing, as a hook must; None if it is gone or cannot be read."""
    with suppress(InvalidInput):
        if can_reach(ctx, loop) and (saved := read(ctx, loop)):
            return parse(ctx, loop, saved)
    return None


def write(ctx: Context, loop: Loop, document: "Document", like: TextFile) -> None:
    """Save it with the encoding and line ends of `like`."""
    if not loop.file:
        loops.set_markdown(ctx, loop.trace, document.text)
        return
    with _explained(path(ctx, loop)):
        files.make_private_folder(folder(ctx))
        files.replace_file(path(ctx, loop), like.encode(document.text.replace("\n", like.newline)), private=True)


def remove_file(ctx: Context, loop: Loop) -> None:
    remove_leftovers(ctx, loop)
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        os.unlink(path(ctx, loop))


def remove_leftovers(ctx: Context, loop: Loop) -> None:
    """Delete the half-written copies that a killed process left."""
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        for name in os.listdir(folder(ctx)):
            if name.startswith(f".{loop.file}.") and name.endswith(".tmp"):
                os.unlink(os.path.join(folder(ctx), name))


@contextmanager
def lock(ctx: Context) -> Iterator[None]:
    """Lock the folder of loops. The lock must outlast the commit, so take it outside any write."""
    if not has_files(ctx):
        yield
        return
    from filelock import FileLock, Timeout

    lock_file = os.path.join(ctx.settings.home, "loops.lock")
    with _explained(lock_file):
        files.make_private_folder(ctx.settings.home)
        try:
            held = FileLock(lock_file, mode=0o600).acquire(_PATIENCE_SECONDS, poll_interval=0.005)
        except Timeout:
            raise StoreBusy(f"Another process has held {lock_file} for {_PATIENCE_SECONDS} s. Try again.") from None
    with held:
        yield


def _has_content(item: os.DirEntry[str]) -> bool:
    return item.is_file() and item.stat().st_size > 0


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{name} cannot be used: {error.strerror}") from error
