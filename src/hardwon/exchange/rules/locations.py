"""Which rule file a target or a path means, and whether the caller may touch it."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from hardwon import clients
from hardwon.clients import RuleFile
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.records import Place
from hardwon.store import places
from hardwon.store.context import Context

_ENDINGS = (".md", ".mdc", ".markdown", ".txt", "rules")
# Narrower than what is read: a block would break `requirements.txt`, `debian/rules` or `firestore.rules`.
_WRITABLE = r"(?i)(?:\.(?:md|mdc|markdown|[a-z]+rules)|^\.rules)(?:\.txt)?$"


class Location(NamedTuple):
    path: str
    file: RuleFile
    place: Place | None
    """The project whose rules it holds."""
    personal: bool = False
    """A user's own file, which applies in every project and is shared with nobody."""


def targets() -> list[RuleFile]:
    return [file for client in clients.every() for file in client.project_rules]


def target_named(target: str) -> RuleFile:
    name = target.strip().lower().replace("_", "-")
    for file in targets():
        if name in (*file.targets, file.path.lower()):
            return file
    if by_name := [file for file in targets() if name == file.path.lower().rpartition("/")[2]]:
        return by_name[0]
    choices = ", ".join(file.targets[0] for file in targets())
    raise InvalidInput(f"target: {target!r} is not known. Choose from {choices}.")


def user_level(file: RuleFile) -> RuleFile | None:
    """The same client's file for all projects, if it has one."""
    return next(client.user_rules for client in clients.every() if file in client.project_rules)


def of_target(ctx: Context, target: str, *, personal: bool = False) -> Location:
    file = target_named(target)
    if personal:
        if not (own := user_level(file)):
            raise InvalidInput(f"target: {target} has no user-level rule file. Export to a project instead.")
        return to_write(ctx, own.of_user(ctx.settings))
    if not ctx.place:
        raise Refused("This folder is not in a project. Run this in one, or add --user for your own rule file.")
    return to_write(ctx, file.under(ctx.place.folder))


def to_read(ctx: Context, path: str) -> Location:
    """Locate a file to read. A person may name any file; an agent, only a rule file of its project or of the user."""
    if ctx.remote:
        raise Refused("Rule files are not read or written over HTTP. Use export_platform or import_patterns instead.")
    if not path.strip() or "\0" in path:
        raise InvalidInput("path: give the path of a rule file, such as CLAUDE.md.")
    full = _absolute(ctx, path)
    real = Path(os.path.realpath(full))
    own = (client.user_rules for client in clients.every())
    personal = [file for file in own if file and _same(file.of_user(ctx.settings), real)]
    if personal:
        return Location(full, max(personal, key=lambda file: file.limit), None, personal=True)
    if ctx.origin != "user":
        if not ctx.place or not real.is_relative_to(ctx.place.folder):
            raise Refused(
                f"path: {path} is outside the project. Give a file inside it, or a client's user-level rule file "
                "such as ~/.claude/CLAUDE.md."
            )
        if not is_rule_file(full):
            raise _not_a_rule_file(full)
    if os.path.exists(real) and not real.is_file():
        raise InvalidInput(f"path: {path} is not a file. Give the path of a rule file, such as CLAUDE.md.")
    found = places.detect(os.path.dirname(full), ctx.settings.user_home)
    return Location(full, _format_of(real), found if found and found.git_dir else ctx.place)


def to_write(ctx: Context, path: str) -> Location:
    """Locate a file to write. A new CLAUDE.md gives way to the AGENTS.md that it would hide."""
    location = to_read(ctx, path)
    claude = target_named("claude")
    folder, name = os.path.split(location.path)
    if name == claude.path and not location.personal:
        location = to_read(ctx, claude.under(folder))
    real_name = os.path.basename(os.path.realpath(location.path))
    if not location.personal and not (is_rule_file(location.path) and re.search(_WRITABLE, real_name)):
        raise _not_a_rule_file(location.path)
    return location


def is_rule_file(path: str) -> bool:
    """Whether the file, or the one that it links to, is named like a rule file."""
    real = Path(os.path.realpath(path))
    return real.name.lower().endswith(_ENDINGS) and ".git" not in map(str.lower, real.parts)


def _absolute(ctx: Context, path: str) -> str:
    if path.startswith(("~/", "~\\")):
        path = ctx.settings.user_home + path[1:]
    # An agent speaks of its project's root, wherever the server was started.
    root = ctx.place.folder if ctx.place and ctx.origin != "user" else ""
    return os.path.abspath(os.path.join(root, path))


def _same(path: str, real: Path) -> bool:
    return Path(os.path.realpath(path)) == real


def _not_a_rule_file(path: str) -> Refused:
    return Refused(f"path: {path} is not a rule file, or links to something else. Give a Markdown or rules file.")


def _format_of(real: Path) -> RuleFile:
    """Return the format and limits of a rule file, given its path with links resolved."""
    for file in targets():
        if fnmatch(real.as_posix(), "*/" + file.path.replace("hardwon", "*")):
            return file
    return RuleFile(real.name)
