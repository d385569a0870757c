"""Where a command runs, and whether its paths would mean the same in another checkout."""

import posixpath
import re
from collections.abc import Iterable

from hardwon.parsing.shell import Command, unquote

ROOT = "{root}"
"""Stands in a template for the root of the checkout at hand."""

_PERSONAL = re.compile(r"(?:~|\$\{?HOME\}?|/root|(?:[A-Za-z]:)?/(?:home|Users)/[^/]+)/")
_TEMPORARY = ("/tmp/", "/private/", "/var/folders/")


def after(parts: Iterable[Command], root: str, start: str = ".") -> str:
    """Return the shell's folder after these commands: relative to `root` if it lies inside, else as it was named."""
    folder = start
    for part in parts:
        if len(part.words) == 2 and part.words[0] in ("cd", "pushd"):
            target = "." if "--show-toplevel" in part.words[1] else relative(unquote(part.words[1]), root)
            is_rooted = target != unquote(part.words[1]) or target.startswith(("/", "~", "$"))
            folder = posixpath.normpath(target if is_rooted else posixpath.join(folder, target))
    return folder


def relative(path: str, root: str) -> str:
    """Return a path relative to `root` if it lies inside, and otherwise unchanged."""
    root, tidy = root.replace("\\", "/"), path.replace("\\", "/").rstrip("/")
    if home := _PERSONAL.match(root):
        tidy = re.sub(r"^~/", lambda _: home[0], tidy)
    if root and f"{tidy}/".startswith(f"{root}/"):
        return tidy[len(root) + 1 :] or "."
    return path


def unrooted(line: str, root: str) -> str:
    """Return a line in which the project's paths are relative, or begin with ROOT where they are part of a word."""
    line = re.sub(rf"(?<!\S){re.escape(root)}/(?=\S+/|\S+\.)", "", line)
    return re.sub(rf"{re.escape(root)}(?![\w.-])", ROOT, line)


def is_below_root(folder: str) -> bool:
    """Whether a result of `after` is a folder of the project other than its root, and not a worktree inside it."""
    return folder != "." and not folder.startswith(("/", "~", "$", "..", "-")) and "worktree" not in folder


def is_portable(word: str, root: str) -> bool:
    """Whether a word holds no path that is of use only once: a temporary one, or one in another checkout.

    The system's folders, the hidden ones in the home folder and one named as in `JAVA_HOME` hold tools, and stay.
    """
    is_toolchain = bool(re.match(r"\w+_(?:HOME|ROOT|SDK)=", word))
    for path in re.split(r"[=:]", unquote(word).replace("\\", "/")):
        home = _PERSONAL.match(path)
        beside = len(parent := posixpath.dirname(root)) > 1 and path.startswith(f"{parent}/")
        if (
            home
            and (is_toolchain or path[home.end() :].startswith((".", "Library/", "go/")))
            and "worktree" not in path
        ):
            continue
        if home or beside or path.startswith((*_TEMPORARY, "../")) or "worktrees/" in path:
            return False
    return True
