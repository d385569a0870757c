"""One name for a repository, however its remote is written."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

_SSH_DOORS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE_FORMS = (
    r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+)/([^/]+)/([^/]+)",
    r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?(?:([^/]+)/)?_git/([^/]+)",
    r"dev\.azure\.com/([^/]+)/(?:([^/]+)/)?_git/([^/]+)",
)
_INCLUDE_DEPTH = 4


def as_written(url: str) -> str:
    """`git@host:Owner/repo.git` and `https://user:token@host/Owner/repo` are both `host/owner/repo`."""
    if parts := _split(url):
        return "/".join(parts)
    return url.strip().removeprefix("file://").rstrip("/\\").removesuffix(".git").rstrip("/\\")


def canonical(url: str, user_home: str = "") -> str:
    """Return `as_written`, in the form that HTTPS has. Given a home folder, its SSH aliases are resolved."""
    if not (parts := _split(url)):
        return as_written(url)
    host, path = parts
    if user_home and not url.strip().startswith(("http://", "https://", "git://")):
        host = _behind_alias(host, os.path.join(user_home, ".ssh"))
    name = f"{_SSH_DOORS.get(host, host)}/{path}"
    for form in _AZURE_FORMS if host.endswith(("azure.com", "visualstudio.com")) else ():
        if found := re.fullmatch(form, name):
            owner, project, repository = found.groups()
            return f"dev.azure.com/{owner}/{project or repository}/_git/{repository}"
    return name


def _split(url: str) -> tuple[str, str] | None:
    """Return a remote's host and path, or None for a folder."""
    url = url.strip()
    scheme, marked, rest = url.partition("://")
    host, separator, path = rest.partition("/") if marked else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    path = path.partition("?")[0].partition("#")[0].strip("/")
    if scheme == "file" or not separator or len(host) < 2 or "/" in host or "\\" in host or not path:
        return None
    return host.lower(), path.removesuffix(".git").lower()


def _behind_alias(host: str, ssh_folder: str) -> str:
    """Return the `HostName` that ssh would use, unless that is only another way to the same named host."""
    applies = True
    for key, values in _ssh_settings(os.path.join(ssh_folder, "config"), ssh_folder, _INCLUDE_DEPTH):
        if key in ("host", "match"):
            fitting = [pattern for pattern in values if _fits(host, pattern.lstrip("!").lower())]
            applies = key == "host" and bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)
        elif key == "hostname" and applies:
            real = values[0].lower().replace("%h", host)
            is_address = ":" in real or real.replace(".", "").isdigit()
            return host if is_address or ("." in host and real.endswith(f".{host}")) else real
    return host


def _fits(host: str, pattern: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return host == pattern
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), host))


def _ssh_settings(path: str, ssh_folder: str, depth: int) -> Iterator[tuple[str, list[str]]]:
    lines = []
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        lines = file.readlines()
    for line in lines:
        key, *values = [word.strip('"') for word in line.replace("=", " ", 1).split()] or [""]
        if key.lower() == "include" and depth:
            from glob import glob

            for pattern in values:
                for name in sorted(glob(pattern.replace("~/", "../", 1), root_dir=ssh_folder)):
                    yield from _ssh_settings(os.path.join(ssh_folder, name), ssh_folder, depth - 1)
        elif values:
            yield key.lower(), values
