"""Which branch is the default one, and whether another has been merged into it.

git itself is started only once the default branch has moved, which its files show.
"""

import os

from hardwon.store.places import resolve_ref

_USUAL_DEFAULTS = ("main", "master", "trunk")
PATIENCE_SECONDS = 0.4


def is_default(git_dir: str, branch: str) -> bool:
    """With no branch at all, too, there is no telling one piece of work from the next."""
    return branch in ("", *_USUAL_DEFAULTS, _named_default(git_dir))


def mainline(git_dir: str) -> str:
    """The commits of the default branch, here and on the remote, joined by a space."""
    for name in filter(None, (_named_default(git_dir), *_USUAL_DEFAULTS)) if git_dir else ():
        if commits := {resolve_ref(git_dir, f"refs/{side}/{name}") for side in ("heads", "remotes/origin")} - {""}:
            return " ".join(sorted(commits))
    return ""


def tip(git_dir: str, branch: str) -> str:
    return resolve_ref(git_dir, f"refs/heads/{branch}")


def was_merged(git_dir: str, branch: str, earlier_mainline: str) -> bool:
    """Whether the default branch has taken in the branch's changes since it stood at `earlier_mainline`.

    A branch whose work is all uncommitted was contained from the start, and so has not been merged.
    """
    commit = tip(git_dir, branch)
    start, has_commits = _history(git_dir, branch)
    before = (earlier_mainline or start).split()
    moved = set(mainline(git_dir).split()).difference(before)
    # With no commits of its own, a branch that has moved has only caught up with the default one.
    own_work = commit if has_commits or not start else start
    if not commit or own_work in before or not any(_contains(git_dir, main, commit) for main in moved):
        return False
    return not any(_contains(git_dir, main, own_work) for main in before)


def _contains(git_dir: str, main: str, commit: str) -> bool:
    """By content, so that a squashed or rebased merge counts: no file that the branch changed still differs."""
    changed = _differing(git_dir, f"{main}...{commit}")
    if not changed:
        return changed is not None
    differing = _differing(git_dir, f"{main}..{commit}")
    return differing is not None and changed.isdisjoint(differing)


def _differing(git_dir: str, commits: str) -> set[bytes] | None:
    """None if git cannot tell in time."""
    import subprocess

    command = ["git", "--git-dir", git_dir, "diff", "--name-only", "--no-renames", "--end-of-options", commits, "--"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else set(done.stdout.splitlines())


def _named_default(git_dir: str) -> str:
    return resolve_ref(git_dir, "refs/remotes/origin/HEAD").partition("refs/remotes/origin/")[2] if git_dir else ""


def _history(git_dir: str, branch: str) -> tuple[str, bool]:
    """From the branch's reflog: the commit at which it began, and whether any was made on it."""
    try:
        with open(os.path.join(git_dir, "logs", "refs", "heads", branch), encoding="utf-8", errors="replace") as file:
            log = file.read()
    except OSError:
        return "", False
    return "".join(log.split(maxsplit=2)[1:2]), "\tcommit" in log or "\tcherry-pick" in log
