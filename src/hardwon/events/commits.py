"""Keeping a repository's commits as passages: in slices, newest first, and never on a hook's path.

The stored commits are compared with those that the local branches hold now, so a rebase needs no case of its own.
"""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hardwon.events import switch
from hardwon.handoff import branches
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.passages import FileUse, Passage
from hardwon.model.records import Place
from hardwon.store import bookmarks, passages, places, projects, timeline, tombstones
from hardwon.store.context import Context

MOST_COMMITS = 100_000
_MOST_FILES = 500
_SLICE = 1_000
"""Commits to a call of git."""
_BATCH = 100
"""Commits between two chances for others to write: few enough that a hook never waits long."""
_PATIENCE_SECONDS = 60
_SHALLOW = " shallow"
"""Follows the hash of a commit whose parents the clone lacks, so that it is read again once they are fetched."""


class _GitFailed(Exception):
    """git is missing, or cannot read the repository."""


def catch_up(ctx: Context, seconds: float = 2.0) -> int:
    """Read the caller's repository for about this long. Returns how many commits are still to be read."""
    if ctx.remote or not ctx.place or not ctx.place.git_dir:
        return 0
    # A server's place is as old as the server.
    place = places.detect(ctx.place.folder, ctx.settings.user_home)
    if not place or not place.commit or not ctx.settings.capture or switch.excluding(ctx.settings, place):
        return 0
    bookmark, version = bookmarks.get(ctx, derived_id("commits", place.folder)), _version(place)
    if bookmark.version == f"{projects.find(ctx, place)} {version}":
        return 0
    try:
        left = _read(ctx, place, time.monotonic() + seconds)
    except _GitFailed:
        return 0
    if not left:
        bookmarks.save(ctx, bookmark._replace(version=f"{projects.find(ctx, place)} {version}"))
    return left


def _version(place: Place) -> str:
    """Return a text that changes whenever a branch does, without starting git."""
    folders = [folder for folder, _, _ in os.walk(os.path.join(place.git_dir, "refs", "heads"))]
    stamps = [place.commit]
    for name in (*folders, "packed-refs", "reftable", "shallow"):
        with suppress(OSError):
            stamps.append(str(os.stat(os.path.join(place.git_dir, name)).st_mtime_ns))
    return derived_id(*stamps)


def _read(ctx: Context, place: Place, deadline: float) -> int:
    present = _present(place)
    project = projects.register(ctx, place)
    stored = timeline.commits_read(ctx, project)
    # Another clone of the project may have branches of its own.
    gone = [passage for ref, (passage, folder) in stored.items() if ref not in present and folder == place.git_dir]
    for start in range(0, len(gone), _BATCH):
        with ctx.db.write():
            timeline.drop_commits(ctx, gone[start : start + _BATCH])
    forgotten = tombstones.forgotten_at(ctx, project)
    missing = [ref for ref, (_, made) in present.items() if ref not in stored and made > forgotten]
    for start in range(0, len(missing), _SLICE):
        commits = list(_described(place, missing[start : start + _SLICE]))
        with ctx.db.write():
            for done, (commit, files) in enumerate(commits, start + 1):
                passages.add(ctx, commit._replace(project=project, branch=present[commit.ref][0]), files)
                if done % _BATCH == 0:
                    if time.monotonic() > deadline:
                        return len(missing) - done
                    ctx.db.give_way()
    return 0


def _present(place: Place) -> dict[str, tuple[str, int]]:
    """Return each commit's branch and time, newest first. One that the default branch holds belongs to that."""
    names = _git(place, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    main = [f"refs/heads/{name}" for name in names if branches.is_default(place.git_dir, name)][:1]
    log = ("log", f"--max-count={MOST_COMMITS}", "--no-show-signature", "--format=%H %ct %S")
    lines = _git(place, *log, "HEAD", "--branches", "--not", *main, "--").splitlines()
    lines += _git(place, *log, *main, "--").splitlines() if main else []
    boundary = set()
    with suppress(OSError), open(os.path.join(place.git_dir, "shallow"), encoding="ascii") as file:
        boundary = set(file.read().split())
    present = {}
    for commit, seconds, source in (line.split(" ", 2) for line in lines):
        branch = place.branch if source == "HEAD" else source.removeprefix("refs/heads/")
        present[commit + _SHALLOW * (commit in boundary)] = branch, int(seconds or 0) * clock.SECOND
    return present


def _described(place: Place, refs: Sequence[str]) -> Iterator[tuple[Passage, list[FileUse]]]:
    by_hash = {ref.removesuffix(_SHALLOW): ref for ref in refs}
    options = ("--no-walk=unsorted", "--stdin", "--no-show-signature", "--encoding=UTF-8", "--root", "--no-renames")
    # NUL is the one character that neither a message nor a path can hold.
    shape = ("-z", "--name-status", "--format=%H%x00%at%x00%aN%x00%B")
    fields = _git(place, "log", *options, *shape, "--", given="\n".join(by_hash) + "\n").split("\0")[::-1]
    while len(fields) >= 4:
        commit, seconds, author, message = (fields.pop() for _ in range(4))
        files = []
        while len(fields) >= 2 and len(fields[-1].strip()) == 1:
            status, path = fields.pop().strip(), fields.pop()
            files.append(FileUse(path, "deleted" if status == "D" else "changed"))
        ref, text = by_hash[commit.strip()], _without_trailers(message) or "(no message)"
        made = min(int(seconds or 0) * clock.SECOND, 2**45)
        passage = Passage("commit", text, made, folder=place.git_dir, author=author, ref=ref)
        # At a shallow clone's boundary, git takes every file for new.
        yield passage, [] if ref.endswith(_SHALLOW) else files[:_MOST_FILES]


def _without_trailers(message: str) -> str:
    """Drop lines such as `Signed-off-by: …`, which name people and say nothing of the change."""
    lines = message.strip().split("\n")
    return "\n".join(line for line in lines if not line.partition(": ")[0].lower().endswith("-by")).strip()


def _git(place: Place, *arguments: str, given: str = "") -> str:
    # Variables such as GIT_DIR would name another repository, and a partial clone must not fetch.
    environ = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "-C", place.folder, *arguments],
            input=given.encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            env=environ | {"GIT_NO_LAZY_FETCH": "1"},
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise _GitFailed from error
    return done.stdout.decode(errors="replace")
