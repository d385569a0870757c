"""Working out a Place from a folder, by reading git's own files: starting `git` would cost a hook too much."""

import os
import re

from hardwon.model.records import Place
from hardwon.store import remotes

_IN_REFTABLE = "ref: refs/heads/.invalid"
"""What the file `HEAD` says where the refs are kept in a reftable."""


def detect(folder: str, user_home: str) -> Place | None:
    """The repository that holds `folder`, else the folder itself. The home folder and those above it are no place."""
    start, home = os.path.realpath(folder), os.path.realpath(user_home)
    if _holds(start, home):
        return None
    root = start
    while not _holds(root, home) and root != os.path.dirname(root):
        if git_dir := _git_dir(root):
            return _repository(root, git_dir, home)
        root = os.path.dirname(root)
    return Place(os.path.basename(start), start)


def recorded(folder: str, remote: str = "", branch: str = "", commit: str = "") -> Place | None:
    """A place that a recording names, perhaps from another system. The disk is not looked at."""
    path = folder.rstrip("/\\")
    if not remote and re.fullmatch(r"|[A-Za-z]:|/root|(/home|/Users|[A-Za-z]:[\\/]Users)([\\/][^\\/]+)?", path):
        return None
    remote, alias = _names(remote, "")
    return Place(re.split(r"[\\/]", remote or path)[-1], path, remote=remote, branch=branch, commit=commit, alias=alias)


def _names(url: str, user_home: str) -> tuple[str, str]:
    """Return a remote's canonical name, and the name as written if that is another."""
    remote, written = remotes.canonical(url, user_home), remotes.as_written(url)
    return remote, "" if written == remote else written


def _holds(folder: str, inner: str) -> bool:
    return inner == folder or inner.startswith(folder.rstrip(os.sep) + os.sep)


def _read(*path: str) -> str:
    try:
        with open(os.path.join(*path), encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def _git_dir(root: str) -> str:
    entry = os.path.join(root, ".git")
    if os.path.isdir(entry):
        return entry
    pointer = _read(entry)
    return os.path.realpath(os.path.join(root, pointer[7:].strip())) if pointer.startswith("gitdir:") else ""


def _repository(root: str, git_dir: str, user_home: str) -> Place:
    common = os.path.realpath(os.path.join(git_dir, _read(git_dir, "commondir")))
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else root
    remote, alias = _names(_remote(common), user_home)
    if remote.startswith("."):
        remote = os.path.normpath(os.path.join(main, remote))
    head = _read(git_dir, "HEAD")
    if head == _IN_REFTABLE:
        head = _from_reftable(git_dir, "HEAD")
    ref = head[4:].strip() if head.startswith("ref:") else ""
    return Place(
        name=re.split(r"[\\/]", remote or main)[-1],
        folder=root,
        git_dir=common,
        remote=remote,
        birth=_birth(common),
        branch=ref.removeprefix("refs/heads/"),
        commit=resolve_ref(common, ref) if ref else head,
        alias=alias,
    )


def resolve_ref(git_dir: str, ref: str) -> str:
    """The commit that a ref such as `refs/heads/main` names, or ""."""
    if commit := _read(git_dir, ref):
        return commit
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        return _from_reftable(git_dir, ref)
    packed = _read(git_dir, "packed-refs") + "\n"
    end = packed.find(f" {ref}\n")
    return packed[packed.rfind("\n", 0, end) + 1 : end] if end > 0 else ""


def _from_reftable(git_dir: str, ref: str) -> str:
    from hardwon.store import reftable

    return reftable.read(git_dir, ref)


def _remote(git_dir: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, _read(git_dir, "config").splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and key.strip() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return urls.get('[remote "origin"]') or next(iter(urls.values()), "")


def _birth(git_dir: str) -> str:
    # git writes these once, when the repository is made, and a move keeps their times.
    for name in ("description", "branches"):
        try:
            return str(os.stat(os.path.join(git_dir, name)).st_mtime_ns)
        except OSError:
            continue
    return ""
