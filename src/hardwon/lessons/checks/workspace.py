"""Where a call's paths and folders lie, and what git says of them. For a recording, the disk is not looked at."""

import os
import posixpath
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hardwon.model.records import GLOBAL, Place
from hardwon.parsing import globs
from hardwon.parsing.edits import Edit
from hardwon.store import git, places, projects
from hardwon.store.context import Context

MAINLINES = ("main", "master", "trunk", "develop")
_PATIENCE_SECONDS = 5
_RESERVE_SECONDS = 0.15
"""What slow work leaves of a hook's time, so that the other checks are still answered."""
_LARGEST_FILE = 2**20
_MOST_EXPANDED = 500
_MOST_GIT_CALLS = 16


class Site(NamedTuple):
    """A checkout, or a project's folder that is no repository."""

    project: str
    root: str
    branch: str = ""

    def holds(self, path: str) -> bool:
        return bool(self.root) and f"{path}/".startswith(f"{self.root}/")

    def is_reached_by(self, reach: Sequence[str]) -> bool:
        return GLOBAL in reach or self.project in reach


class Status(NamedTuple):
    """A checkout's uncommitted files, by absolute path."""

    staged: set[str]
    modified: set[str]
    untracked: set[str]
    deleted: set[str]


class Workspace:
    def __init__(self, ctx: Context, own: Sequence[Site], *, on_disk: bool) -> None:
        """`own` is where the agent stands, and then where its conversation began."""
        self.ctx, self.on_disk = ctx, on_disk
        self.own = [site._replace(root=slashed(site.root)) for site in own]
        self.home = slashed(ctx.settings.user_home)
        self._sites: dict[str, list[Site]] = {}
        self._real_folders: dict[str, str] = {}
        self._answers: dict[tuple[str, ...], list[str] | None] = {}

    def sites(self, folder: str) -> list[Site]:
        """Return the checkouts that hold a folder, the innermost first."""
        if folder not in self._sites:
            found = list(self._repositories(folder)) if self.on_disk and os.path.isabs(folder) else []
            self._sites[folder] = found or [site for site in self.own if site.holds(folder)]
        return self._sites[folder]

    def branch(self, folder: str) -> str:
        """Return the branch of a folder, or "". One that is yet to be made may become a worktree."""
        is_known = os.path.isdir(folder) if self.on_disk else "worktrees/" not in folder.removeprefix(self.own[0].root)
        return next((site.branch for site in self.sites(self.real(f"{folder}/")) if is_known), "")

    def governs(self, reach: Sequence[str], folder: str) -> bool:
        """Whether a lesson of these projects applies in a folder. Outside any checkout, the conversation's do."""
        return any(site.is_reached_by(reach) for site in self.sites(folder) or self.own)

    def name(self, reach: Sequence[str], path: str) -> str:
        """Return a path as seen from the root of a project in `reach`, or "" if it lies in none."""
        sites = (site for site in self.sites(posixpath.dirname(path)) if site.is_reached_by(reach))
        return next((path[len(site.root) + 1 :] for site in sites), "")

    def match(self, reach: Sequence[str], path: str, patterns: Sequence[str]) -> str:
        """Return a path's name if the globs match it, else "". Those with `~/` or a full path also reach outside."""
        name = self.name(reach, path)
        if name and globs.matches(name, patterns):
            return name
        full = [one.replace("~", self.home, 1) if one[0] == "~" else one for one in patterns if one[0] in "~/"]
        is_named = full and self.governs(reach, "") and globs.matches(path.lstrip("/"), full)
        return name or path if is_named else ""

    def real(self, path: str) -> str:
        """Return the path with the links among its folders resolved, as they are in a checkout's root."""
        if not self.on_disk or not os.path.isabs(path):
            return path
        folder, name = posixpath.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = slashed(os.path.realpath(folder))
        return f"{self._real_folders[folder]}/{name}"

    def expanded(self, edit: Edit) -> list[Edit]:
        """Return an edit for each file that the shell would put in the place of a glob."""
        paths = [edit.path]
        if self.on_disk and globs.is_glob(edit.path) and not os.path.lexists(edit.path):
            import glob

            paths = [slashed(path) for path in islice(glob.iglob(edit.path), _MOST_EXPANDED)] or paths
        return [edit._replace(path=self.real(self.whole(path) if edit.removes else path)) for path in paths]

    def whole(self, path: str) -> str:
        """Return the path with a final slash if it is a folder, so that it stands for all that is in it."""
        return f"{path.rstrip('/')}/" if self.on_disk and os.path.isdir(path) else path

    def exists(self, path: str) -> bool:
        return self.on_disk and os.path.lexists(path)

    def text_of(self, path: str) -> str:
        """Return what a file holds now, or "" if that is not known."""
        if not self.on_disk or not os.path.isfile(path):
            return ""
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_LARGEST_FILE)
        except OSError:
            return ""

    def status(self, site: Site) -> Status | None:
        """Return what is uncommitted, or None if git cannot tell in time."""
        lines = self._git(site, "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        if lines is None:
            return None
        status = Status(set(), set(), set(), set())
        for line in lines:
            path = f"{site.root}/{line[3:]}"
            if line[0] not in " ?D":
                status.staged.add(path)
            if "D" in line[:2]:
                status.deleted.add(path)
            elif line[1] != " ":
                (status.untracked if line[1] == "?" else status.modified).add(path)
        return status

    def is_ignored(self, site: Site, path: str) -> bool:
        return self._git(site, "check-ignore", "--quiet", "--", path) is not None

    def committed_on_branch(self, site: Site) -> set[str]:
        """Return the files of the commits that no main line has. On a main line, those are the unpushed ones."""
        names = [f"refs/{side}/{name}" for side in ("heads", "remotes/*") for name in ("HEAD", *MAINLINES)]
        found = self._git(site, "for-each-ref", "--format=%(refname)%00", *names) or []
        others = [ref for ref in map(str.strip, found) if ref and ref != f"refs/heads/{site.branch}"]
        if not others:
            return set()
        files = self._git(site, "log", "--format=", "--name-only", "--no-renames", "-z", "HEAD", "--not", *others, "--")
        return {f"{site.root}/{name}" for name in files or ()}

    def seconds(self, wanted: float) -> float:
        """Return how long a slow piece of work may take."""
        return max(min(wanted, self.ctx.deadline - time.monotonic() - _RESERVE_SECONDS), 0.002)

    def _repositories(self, folder: str) -> Iterator[Site]:
        while (place := places.detect(folder, self.ctx.settings.user_home)) and place.git_dir:
            yield self._site_of(place)
            folder = os.path.dirname(place.folder)

    def _site_of(self, place: Place) -> Site:
        root = slashed(place.folder)
        project = next((site.project for site in self.own if site.root == root), None)
        return Site(project or projects.find(self.ctx, place) or GLOBAL, root, place.branch)

    def _git(self, site: Site, *arguments: str) -> list[str] | None:
        """Return the NUL-separated output of a git command that only reads, or None if it fails."""
        key = (site.root, *arguments)
        if self.on_disk and key not in self._answers and len(self._answers) < _MOST_GIT_CALLS:
            options = ("-C", site.root, "--no-optional-locks", "-c", "core.fsmonitor=false")
            printed = git.output((*options, *arguments), self.seconds(_PATIENCE_SECONDS))
            lines = (printed or b"").decode(errors="replace").split("\0")
            self._answers[key] = None if printed is None else list(filter(None, lines))
        return self._answers.get(key)


def slashed(folder: str) -> str:
    return folder.replace("\\", "/").rstrip("/")
