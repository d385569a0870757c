"""A project's clones and worktrees: which one a path lies in, and what is uncommitted there."""

import os
import posixpath
import re
from contextlib import suppress

from hardwon.model.records import Place
from hardwon.store import places, projects
from hardwon.store.context import Context
from hardwon.store.git import output

PATIENCE_SECONDS = 0.25
_NESTED_WORKTREE = r"(?:\.[\w-]+/)?\.?worktrees/[^/]+(?=/|$)"
_FOREIGN_PATH = r"(?<![\w./:])(?:~|[A-Za-z]:|/(?:Users|home|root|tmp|private|var|mnt|workspaces?))[/\\][^\s`'\"),;]+"


class Checkouts:
    """The roots of all that are known: those that conversations ran in, and the worktrees that git lists."""

    def __init__(self, ctx: Context, project: str, folder: str = "") -> None:
        self._name = ctx.place.name if ctx.place else ""
        self._home = ctx.settings.user_home
        recorded = [folder, *projects.keys_of(ctx, project, "folder:")]
        listed = _worktrees(ctx.place.git_dir) if ctx.place and ctx.place.git_dir and not ctx.remote else []
        # A recording may name a subfolder as its root, so of those the outermost is right.
        roots = [*sorted(listed, key=len, reverse=True), *sorted(recorded, key=len)]
        self._roots = [root.replace("\\", "/").rstrip("/") for root in roots if root.strip("/")]

    def split(self, path: str) -> tuple[str, str] | None:
        """Return the root that holds an absolute path and the path from there, or None if it lies outside."""
        path = path.replace("\\", "/")
        path = posixpath.normpath(self._home + path[1:] if path.startswith("~/") else path)
        root = next((root for root in self._roots if f"{path}/".startswith(f"{root}/")), "")
        # Tools that keep the worktrees of all projects in one place name a folder for the project.
        if not root and self._name and "/work" in path:
            found = re.match(rf".*/work(?:tree|space)s/{re.escape(self._name)}/[^/]+", path)
            root = found[0] if found else ""
        if not root:
            return None
        if "worktrees/" in path and (nested := re.match(_NESTED_WORKTREE, path[len(root) + 1 :])):
            root = f"{root}/{nested[0]}"
        return root, path[len(root) + 1 :]

    def relative(self, path: str, start: str) -> str:
        """Return a file's path from the root of its checkout, or "" if it lies in none."""
        if not is_absolute(path) and not path.startswith(".") and ".." not in path and "worktrees/" not in path:
            return path
        found = self.split(path if is_absolute(path) else f"{start}/{path}") if start else None
        return found[1] if found else "" if start or is_absolute(path) else path

    def without_roots(self, text: str) -> str:
        """Return a text in which paths start at the repository's root, and those outside it are only names."""
        if "/" not in text and "\\" not in text:
            return text
        for root in sorted(self._roots, key=len, reverse=True):
            if root in text:
                text = re.sub(rf"{re.escape(root)}(?:/{_NESTED_WORKTREE})?(/|(?![\w-]))", _from_root, text)
        return re.sub(_FOREIGN_PATH, lambda found: self._shortened(found[0]), text)

    def _shortened(self, path: str) -> str:
        found = self.split(path)
        return (found[1] or ".") if found else re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~", "$")) or path[1:2] == ":"


def superprojects(place: Place, user_home: str) -> list[Place]:
    """Return the repositories that hold this one as a submodule, the nearest first."""
    outer = places.detect(os.path.dirname(place.folder), user_home) if place.git_dir else None
    if not outer or not outer.git_dir:
        return []
    path = os.path.relpath(place.folder, outer.folder).replace("\\", "/")
    with suppress(OSError), open(os.path.join(outer.folder, ".gitmodules"), encoding="utf-8", errors="replace") as file:
        if any([part.strip(' \t\n"') for part in line.split("=", 1)] == ["path", path] for line in file):
            return [outer, *superprojects(outer, user_home)]
    return []


def uncommitted(folder: str, *, untracked: bool = True) -> list[str] | None:
    """Return the files that differ from the last commit, or None if git cannot tell in time."""
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "-uall" if untracked else "-uno")
    # Without these, git would lock the index under the person's own commands, and start the repository's monitor.
    listed = git("-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=false", "status", *options)
    return None if listed is None else [entry[3:] for entry in listed.decode(errors="replace").split("\0") if entry]


def branch_names(place: Place) -> set[str]:
    """Return the local and remote branches, or none if git does not answer."""
    listed = git("-C", place.folder, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    if listed is None:
        return set()
    refs = listed.decode(errors="replace").split()
    # A new repository's branch has no ref until its first commit.
    return {re.sub("^refs/(heads|remotes/[^/]+)/", "", ref) for ref in refs} | {place.branch} - {""}


def git(*arguments: str) -> bytes | None:
    """Return what git prints, or None if it fails or takes too long for a hook."""
    return output(arguments, PATIENCE_SECONDS)


def _from_root(found: re.Match[str]) -> str:
    return "" if found[1] else "."


def _worktrees(git_dir: str) -> list[str]:
    roots = [os.path.dirname(git_dir)] if os.path.basename(git_dir) == ".git" else []
    with suppress(OSError):
        for name in os.listdir(os.path.join(git_dir, "worktrees")):
            folder = os.path.join(git_dir, "worktrees", name)
            with suppress(OSError), open(os.path.join(folder, "gitdir"), encoding="utf-8", errors="replace") as file:
                roots.append(os.path.dirname(os.path.normpath(os.path.join(folder, file.read().strip()))))
    return roots
