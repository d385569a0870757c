"""Which branch each step was on, which branch is the default one, and whether another has been merged into it.

git itself is started only once the default branch has moved, which its files show.
"""

import os

from hardwon.model import limits
from hardwon.model.records import Step, Trace
from hardwon.store import branch_spans, checkouts, gate, projects
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.context import Context
from hardwon.store.places import resolve_ref

_USUAL_DEFAULTS = ("main", "master", "trunk")
_LONG_LIVED = ("dev", "develop", "development", "hotfix", "next", "staging", "stable", "release")


def record_step(ctx: Context, trace: Trace, step: Step) -> None:
    """Add a new step to the span of the branch that is checked out. A step that arrives late is left out."""
    last = branch_spans.last_of_trace(ctx, trace.id)
    if not ctx.place or not trace.project or (last and step.time < last.updated):
        return
    if ctx.place.folder != trace.folder and projects.find(ctx, ctx.place) != trace.project:
        return  # the step was in another repository
    # During a rebase no branch is checked out, yet the work is still that branch's.
    branch = gate.clean(ctx.place.branch, limits.NAME) or (last.branch if last else "")
    head = gate.clean(ctx.place.commit, limits.NAME)
    if last and last.branch == branch:
        branch_spans.extend(ctx, last, step, head)
        return
    first = step.number
    if last and last.head == head and step.kind == "command":
        # The agent has branched off where it stood, so this turn's edits have come along.
        first = max(branch_spans.last_prompt_number(ctx, trace.id), last.first_step)
    commits = "" if ctx.remote else mainline(ctx.place.git_dir)
    branch_spans.add(ctx, BranchSpan(trace.id, trace.project, branch, first, step.number, step.time, head, commits))


def git_folder(ctx: Context) -> str:
    """Return the caller's git folder, or "" if it may not be read."""
    return ctx.place.git_dir if ctx.place and not ctx.remote else ""


def default_checked_out(ctx: Context) -> str:
    """Return the default branch's name if it is checked out, or a branch that has no commits beyond it; else ""."""
    git_dir, branch = git_folder(ctx), ctx.place.branch if ctx.place else ""
    if branch and is_default(git_dir, branch):
        return branch
    is_level = ctx.place and ctx.place.commit in mainline(git_dir).split()
    names = (_named_default(git_dir), *_USUAL_DEFAULTS) if is_level else ()
    return next((name for name in names if name and tip(git_dir, name)), "")


def is_default(git_dir: str, branch: str) -> bool:
    """Whether a branch is the default one. No branch counts too, since it also sees one task after another."""
    return branch in ("", *_USUAL_DEFAULTS, _named_default(git_dir))


def is_long_lived(git_dir: str, branch: str) -> bool:
    """Whether a branch is the default one, or has a name that branching models give to one that outlives its tasks."""
    return is_default(git_dir, branch) or branch in _LONG_LIVED or branch.startswith("release/")


def mainline(git_dir: str) -> str:
    """Return the commits of the default branch, here and on the remote, joined by a space."""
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
    start, has_commits = _history(git_dir, branch)
    return _took_in(git_dir, tip(git_dir, branch), start, earlier_mainline, has_commits=has_commits)


def was_merged_and_deleted(git_dir: str, span: BranchSpan) -> bool:
    """The same for a branch that has gone. Its own reflog went with it, but HEAD's tells where it stood."""
    start, last, has_commits = _visits(git_dir, span.branch)
    is_known = bool(start or span.mainline)
    return is_known and _took_in(git_dir, last or span.head, start, span.mainline, has_commits=has_commits)


def _took_in(git_dir: str, commit: str, start: str, earlier_mainline: str, *, has_commits: bool) -> bool:
    before = (earlier_mainline or start).split()
    moved = set(mainline(git_dir).split()).difference(before)
    # With no commits of its own, a branch that has moved has only caught up with the default one.
    own_work = commit if has_commits or not start else start
    if not commit or own_work in before or not any(_contains(git_dir, main, commit) for main in moved):
        return False
    return not any(_contains(git_dir, main, own_work) for main in before)


def _contains(git_dir: str, main: str, commit: str) -> bool:
    """Whether `main` has a commit's changes. Files are compared, so that a squashed or rebased merge counts."""
    changed = _differing(git_dir, f"{main}...{commit}")
    if not changed:
        return changed is not None
    differing = _differing(git_dir, f"{main}..{commit}")
    return differing is not None and changed.isdisjoint(differing)


def _differing(git_dir: str, commits: str) -> set[bytes] | None:
    """Return the files that differ in a range of commits, or None if git cannot tell in time."""
    listed = checkouts.git(
        "--git-dir", git_dir, "diff", "--name-only", "--no-renames", "--end-of-options", commits, "--"
    )
    return None if listed is None else set(listed.splitlines())


def _named_default(git_dir: str) -> str:
    return resolve_ref(git_dir, "refs/remotes/origin/HEAD").partition("refs/remotes/origin/")[2] if git_dir else ""


def _history(git_dir: str, branch: str) -> tuple[str, bool]:
    """Return, from the branch's reflog, the commit at which it began and whether any was made on it."""
    log = _reflog(git_dir, "refs", "heads", branch)
    return "".join(log.split(maxsplit=2)[1:2]), "\tcommit" in log or "\tcherry-pick" in log


def _visits(git_dir: str, branch: str) -> tuple[str, str, bool]:
    """Return the branch's commit when it was first checked out and when it was last, and whether any was made on it."""
    start = last = ""
    is_on = has_commits = False
    for line in _reflog(git_dir, "HEAD").splitlines():
        commits, _, deed = line.partition("\t")
        if deed.startswith("checkout: "):
            is_on = deed.endswith(f" to {branch}")
        if is_on:
            last = "".join(commits.split()[1:2])
            start = start or last
            has_commits |= deed.startswith(("commit", "cherry-pick"))
    return start, last, has_commits


def _reflog(git_dir: str, *ref: str) -> str:
    try:
        with open(os.path.join(git_dir, "logs", *ref), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
