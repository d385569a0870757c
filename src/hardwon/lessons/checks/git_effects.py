"""What the git commands of a line do to the branch and the index, worked out without running them."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from hardwon.lessons.checks.workspace import Site, Status, Workspace
from hardwon.parsing.acts import Act
from hardwon.parsing.command_patterns import git_call, read_options

_NAMING = ("-b", "-B", "-c", "-C", "--orphan", "--create", "--force-create")
_COMMIT_VALUES = (
    "-m -F -C -c -t --message --file --author --date --fixup --squash --template --trailer --cleanup --reuse-message"
    " --reedit-message"
)
_EXCLUDING = (":!", ":^", ":(exclude)")


def branch_left(acts: Sequence[Act], site: Site, workspace: Workspace) -> str | None:
    """Return the branch that these acts leave checked out at a site: "" if unknown, None if they change nothing."""
    branches = (_branch_after(act, workspace) for act in reversed(acts) if workspace.sites(act.folder)[:1] == [site])
    return next((branch for branch in branches if branch is not None), None)


def _branch_after(act: Act, workspace: Workspace) -> str | None:
    if act.command.core[:3] == ("gh", "pr", "checkout"):
        return ""
    git = git_call(act.command.core)
    if git.verb == "branch":
        options, names = read_options(git.arguments)
        return names[0] if options.keys() & {"-m", "-M", "--move"} and len(names) == 1 else None
    if git.verb not in ("switch", "checkout"):
        return None
    options, names = read_options(git.arguments, " ".join(_NAMING))
    if new := next(filter(None, map(options.get, _NAMING)), ""):
        return new
    if options.keys() & {"-d", "--detach"}:
        return ""
    restores_files = git.verb == "checkout" and any(name == "." or workspace.exists(act.path(name)) for name in names)
    return None if len(names) != 1 or "--" in options or restores_files else names[0]


def branches_affected(act: Act, current: str) -> list[str]:
    """Return the branches that an act works on: those that a push names, or else the one that is checked out."""
    git = git_call(act.command.core)
    options, operands = read_options(git.arguments, "-o --push-option --receive-pack --exec")
    if git.verb != "push" or not (operands[1:] or "--tags" in options):
        return [current] if current else []
    targets = (refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for refspec in operands[1:])
    # A variable or a substitution there nearly always holds the current branch.
    return list(filter(None, (current if one in ("HEAD", "@") or one[:1] in "$`" else one for one in targets)))


def is_commit(act: Act) -> bool:
    git = git_call(act.command.core)
    return git.verb == "commit" and not {"--dry-run", "--help"}.intersection(git.arguments)


def play(act: Act, status: Status, root: str, workspace: Workspace) -> set[str]:
    """Change `status` as the act would. Returns the files that it commits; one that it deletes is not among them."""
    for edit in act.edits:
        if edit.removes:
            gone = _selected([edit.path], status.modified | status.untracked)
            status.deleted.update(gone, [edit.path.rstrip("/")])
            _drop(gone, status.modified, status.untracked)
        elif edit.path not in status.untracked:
            is_new = not workspace.exists(edit.path) if workspace.on_disk else edit.old is None
            (status.untracked if is_new else status.modified).add(edit.path)
            status.deleted.discard(edit.path)
    git = git_call(act.command.core)
    options, operands = read_options(git.arguments, _COMMIT_VALUES if git.verb == "commit" else "")
    named, excluded = _pathspecs(act, operands, root, workspace)

    def among(files: Iterable[str]) -> set[str]:
        chosen = _selected(named, files) if named else set(files)
        return chosen - _selected(excluded, chosen)

    if git.verb in ("add", "stage") and not options.keys() & {"-n", "--dry-run"}:
        only_tracked = options.keys() & {"-u", "--update"}
        if operands or only_tracked or options.keys() & {"-A", "--all"}:
            added = among(status.modified if only_tracked else status.modified | status.untracked)
            # git lists neither a file that it ignores, nor one that the line has yet to make.
            is_forced = options.keys() & {"-f", "--force"}
            unlisted = {path for path in named if is_forced or not workspace.exists(path)} - status.deleted - {root}
            unlisted = {workspace.whole(path) for path in unlisted if not _selected([path], added | status.deleted)}
            status.staged.update(added, unlisted)
            _drop(added, status.modified, status.untracked)
    elif git.verb == "mv":
        status.staged.update(edit.path for edit in act.edits if not edit.removes)
    elif git.verb in ("reset", "rm") or (git.verb == "restore" and options.keys() & {"-S", "--staged"}):
        unstaged = set() if "--soft" in options else among(status.staged)
        _drop(unstaged, status.staged)
        status.untracked.update(unstaged - status.deleted)
    elif is_commit(act):
        if options.keys() & {"-a", "--all"}:
            taken = (status.staged | status.modified) - status.deleted
        elif operands:
            taken = among(status.staged | status.modified)
            taken |= status.staged if options.keys() & {"-i", "--include"} else set()
        else:
            taken = set(status.staged)
        _drop(taken, status.staged, status.modified)
        return taken
    return set()


def _pathspecs(act: Act, operands: list[str], root: str, workspace: Workspace) -> tuple[list[str], list[str]]:
    """Return the absolute paths that a git command names, and those that it excludes."""
    named: list[str] = []
    excluded: list[str] = []
    for word in operands:
        mark = next((mark for mark in _EXCLUDING if word.startswith(mark)), "")
        if word == "HEAD" or word.startswith(("HEAD~", "HEAD^")):
            continue
        path = f"{root}/{word[2:]}" if word.startswith(":/") else act.path(word.removeprefix(mark))
        # One that cannot be known, such as `$FILE`, selects nothing.
        (excluded if mark else named).append(workspace.real(path).rstrip("/") or word)
    return named, excluded


def _selected(specs: list[str], files: Iterable[str]) -> set[str]:
    folders = tuple(f"{spec.rstrip('/')}/" for spec in specs)
    wild = [spec for spec in specs if "*" in spec]
    return {file for file in files if f"{file}/".startswith(folders) or any(fnmatchcase(file, one) for one in wild)}


def _drop(files: set[str], *groups: set[str]) -> None:
    for group in groups:
        group -= files
