"""Working out a Place from a folder, by reading git's own files: starting `git` would cost a hook too much."""

import os
import re

from hardwon.model.records import Place


def detect(folder: str, user_home: str) -> Place | None:
    """The repository that holds `folder`, else the folder itself. The home folder and those above it are no place."""
    start, home = os.path.realpath(folder), os.path.realpath(user_home)
    if _holds(start, home):
        return None
    root = start
    while not _holds(root, home) and root != os.path.dirname(root):
        if git_dir := _git_dir(root):
            return _repository(root, git_dir)
        root = os.path.dirname(root)
    return Place(os.path.basename(start), start)


def recorded(folder: str, remote: str = "", branch: str = "", commit: str = "") -> Place | None:
    """A place that a recording names, perhaps from another system. The disk is not looked at."""
    path = folder.rstrip("/\\")
    if not remote and re.fullmatch(r"|[A-Za-z]:|/root|(/home|/Users|[A-Za-z]:[\\/]Users)([\\/][^\\/]+)?", path):
        return None
    remote = normalise_remote(remote)
    return Place(re.split(r"[\\/]", remote or path)[-1], path, remote=remote, branch=branch, commit=commit)


def normalise_remote(url: str) -> str:
    """`git@host:Owner/repo.git` and `https://user:token@host/Owner/repo` are both `host/owner/repo`."""
    url = url.strip()
    scheme, marked, rest = url.partition("://")
    host, separator, path = rest.partition("/") if marked else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    path = path.partition("?")[0].partition("#")[0].strip("/")
    if scheme == "file" or not separator or len(host) < 2 or "/" in host or "\\" in host or not path:
        return url.removeprefix("file://").rstrip("/\\").removesuffix(".git").rstrip("/\\")
    return f"{host}/{path.removesuffix('.git')}".lower()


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


def _repository(root: str, git_dir: str) -> Place:
    common = os.path.realpath(os.path.join(git_dir, _read(git_dir, "commondir")))
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else root
    remote = _remote(common)
    if remote.startswith("."):
        remote = os.path.normpath(os.path.join(main, remote))
    head = _read(git_dir, "HEAD")
    ref = head[4:].strip() if head.startswith("ref:") else ""
    return Place(
        name=re.split(r"[\\/]", remote or main)[-1],
        folder=root,
        git_dir=common,
        remote=remote,
        birth=_birth(common),
        branch=ref.removeprefix("refs/heads/"),
        commit=resolve_ref(common, ref) if ref else head,
    )


def resolve_ref(git_dir: str, ref: str) -> str:
    """The commit that a ref such as `refs/heads/main` names, or ""."""
    if commit := _read(git_dir, ref):
        return commit
    packed = _read(git_dir, "packed-refs") + "\n"
    end = packed.find(f" {ref}\n")
    return packed[packed.rfind("\n", 0, end) + 1 : end] if end > 0 else ""


def _remote(git_dir: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, _read(git_dir, "config").splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and key.strip() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return normalise_remote(urls.get('[remote "origin"]') or next(iter(urls.values()), ""))


def _birth(git_dir: str) -> str:
    # git writes these once, when the repository is made, and a move keeps their times.
    for name in ("description", "branches"):
        try:
            return str(os.stat(os.path.join(git_dir, name)).st_mtime_ns)
        except OSError:
            continue
    return ""
