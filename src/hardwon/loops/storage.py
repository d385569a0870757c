"""Where loops are kept: a row each, and the Markdown in a file or, where there are no files, in that row."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Final, NamedTuple

from hardwon.model import files, limits
from hardwon.model.errors import InvalidInput, Refused, StoreBusy, StoreError
from hardwon.model.files import TextFile
from hardwon.model.ids import derived_id
from hardwon.store import gate
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope

if TYPE_CHECKING:
    from hardwon.loops.document import Brain

SELECT: Final = "SELECT session_id, trace, file, markdown, imported FROM loops JOIN traces ON traces.id = loops.trace"

_PATIENCE_SECONDS = 60
_LONGEST_NAME = 80
_WINDOWS_DEVICE = r"(?i)con|prn|aux|nul|(?:com|lpt)\d"


class Loop(NamedTuple):
    session_id: str
    trace: str
    file: str
    markdown: str = ""
    imported: str = ""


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
    """An id is stored as it is given, so it must be one that the gate leaves alone."""
    if session_id.splitlines() != [session_id] or gate.clean(session_id, limits.NAME) != session_id:
        raise InvalidInput(
            f"session_id must be one line of at most {limits.NAME} characters, with no control character and "
            "nothing that looks like a secret, such as fix-csv-upload."
        )


def find(ctx: Context, session_id: str) -> Loop | None:
    """Whoever is asking: an id is taken for all projects."""
    row = ctx.db.one(f"{SELECT} WHERE session_id = :session_id", session_id=session_id)
    return Loop(*row) if row else None


def of_trace(ctx: Context, trace_id: str) -> Loop | None:
    row = ctx.db.one(f"{SELECT} WHERE trace = :trace", trace=trace_id)
    return Loop(*row) if row else None


def latest(ctx: Context, scope: Scope) -> list[Loop]:
    """Those that the caller can reach, most recently active first."""
    rows = ctx.db.all(
        f"{SELECT} WHERE {IN_SCOPE} AND (:files = 1 OR file = '') ORDER BY updated DESC, session_id",
        files=int(has_files(ctx)),
        **in_scope(ctx.narrow(scope)),
    )
    return [Loop(*row) for row in rows]


def save(ctx: Context, loop: Loop) -> Loop:
    ctx.db.insert("loops", loop._asdict(), replace_on="session_id")
    return loop


def new_file_name(ctx: Context, session_id: str) -> str:
    """The id itself where that is safe on every system and free in any case; "" where there are no files."""
    if not has_files(ctx):
        return ""
    plain = plain_name(session_id)
    taken = ctx.db.column("SELECT file FROM loops WHERE session_id <> :session_id", session_id=session_id)
    if re.fullmatch(_WINDOWS_DEVICE, plain) or f"{plain}.md".lower() in map(str.lower, taken + file_names(ctx)):
        return f"{plain}-{derived_id('loop file', session_id)}.md"
    return f"{plain}.md"


def plain_name(session_id: str) -> str:
    return re.sub("[^A-Za-z0-9_-]", "_", session_id)[:_LONGEST_NAME]


def file_names(ctx: Context) -> list[str]:
    """The Markdown files of the folder. An empty one is what a crash leaves, and holds nobody's name."""
    with _explained(folder(ctx)), suppress(FileNotFoundError), os.scandir(folder(ctx)) as found:
        return sorted(item.name for item in found if item.name.endswith(".md") and _has_content(item))
    return []


def is_gone(ctx: Context, loop: Loop) -> bool:
    """Whether the person has deleted or renamed its file."""
    return bool(loop.file) and has_files(ctx) and not os.path.lexists(path(ctx, loop))


def read(ctx: Context, loop: Loop) -> TextFile | None:
    """None once the person has deleted the file."""
    if not loop.file:
        return TextFile(loop.markdown)
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        return files.read_text(path(ctx, loop))
    return None


def parse(ctx: Context, loop: Loop, saved: TextFile) -> "Brain":
    from hardwon.loops.document import Brain

    return Brain.parse(saved.text, path(ctx, loop) if loop.file else f"The loop {loop.session_id!r}")


def write(ctx: Context, loop: Loop, brain: "Brain", like: TextFile) -> None:
    """Save it with the encoding and line ends of `like`."""
    if not loop.file:
        with ctx.db.write():
            ctx.db.execute("UPDATE loops SET markdown = :text WHERE trace = :trace", text=brain.text, trace=loop.trace)
        return
    with _explained(path(ctx, loop)):
        files.make_private_folder(folder(ctx))
        files.replace_file(path(ctx, loop), like.encode(brain.text.replace("\n", like.newline)), private=True)


def remove_file(ctx: Context, loop: Loop) -> None:
    remove_leftovers(ctx, loop)
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        os.unlink(path(ctx, loop))


def remove_leftovers(ctx: Context, loop: Loop) -> None:
    """The half-written copies that a killed process left."""
    with _explained(path(ctx, loop)), suppress(FileNotFoundError):
        for name in os.listdir(folder(ctx)):
            if name.startswith(f".{loop.file}.") and name.endswith(".tmp"):
                os.unlink(os.path.join(folder(ctx), name))


@contextmanager
def lock(ctx: Context) -> Iterator[None]:
    """One change to the folder at a time. It outlasts the commit, so it is taken outside any write."""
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
