"""Globs as in `.gitignore`. The `pathspec` library, which a test compares this with, is too slow for a hook to load."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def matches(path: str, globs: Sequence[str]) -> bool:
    """Whether a relative path is matched. The last glob that fits decides, and one that opens with `!` says no.

    A path that ends in `/` stands for a folder with all in it, so a glob that names something inside it fits too.
    """
    for glob in reversed(globs):
        is_exception = glob.startswith("!")
        if _fits(path, glob.removeprefix("!"), by_contents=not is_exception):
            return not is_exception
    return False


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def fits_name(name: str, glob: str) -> bool:
    """Whether one name is matched. The usual globs are judged without compiling them, which is most of the cost."""
    if not is_glob(glob):
        return name == glob
    if glob.startswith("*") and not is_glob(glob[1:]):
        return name.endswith(glob[1:])
    # A folder may be called `[id]`, and whoever names it rarely escapes that.
    return name == glob or fnmatchcase(name, glob.replace("\\[", "[[]").replace("\\]", "]").replace("[^", "[!"))


def _fits(path: str, glob: str, *, by_contents: bool) -> bool:
    names, is_folder = path.rstrip("/").split("/"), path.endswith("/")
    parts = glob.strip("/").split("/")
    if "/" not in glob.rstrip("/"):
        parts = ["**", *parts]
    if parts[-1] == "**":
        parts[-1] = "*"
    reached, is_anchored = {0}, True
    for part in parts:
        if is_folder and by_contents and is_anchored and len(names) in reached:
            return True
        if part == "**":
            reached, is_anchored = set(range(min(reached), len(names) + 1)), False
        else:
            reached = {at + 1 for at in reached if at < len(names) and fits_name(names[at], part)}
        if not reached:
            return False
    return is_folder or not glob.endswith("/") or min(reached) < len(names)
