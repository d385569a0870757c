"""Whether a command may be recommended before a person has seen it.

A command is allowed by its effect: it builds, generates, formats or reads inside the project, pulls from the project's
own remote, or installs a named package. Anything else waits for review, and so does what cannot be judged.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hardwon.model.text import word_set
from hardwon.parsing import effects
from hardwon.parsing.commands import name_parts
from hardwon.parsing.effects import (
    CREDENTIALS,
    DELETES,
    DISCARDS,
    FORCES,
    OTHER_HOST,
    OUTSIDE,
    PUBLISHES,
    RAISES_PRIVILEGES,
    RUNS_DOWNLOADS,
    SETTINGS,
    SKIPS_CHECKS,
    UNKNOWN,
)
from hardwon.parsing.launchers import is_assignment, launched_by, program_name
from hardwon.parsing.shell import SimpleCommand, simple_commands

Finding = tuple[str, str]
"""An effect, and the words that have it."""

_LONGEST = 2_000
_MOST_WORDS = 100
_OWN_REMOTES = ("origin", "upstream")
_PROJECT_LAUNCHERS = word_set("uv poetry pipenv pdm hatch bundle pnpm yarn")
_HANDS_OVER = word_set("run exec x -- -c --command --run")
_SHELL_SETUP = r"\$\([\w/.-]+ (?:init|env|shellenv|hook|activate|shell)\b[^;|&]*\)"


def risk(command: str, failed: str = "") -> str:
    """Return why a command must wait for review, as a phrase that can follow "it", or "" if it need not.

    What `failed`, the command that it is a fix for, did already is not held against it.
    """
    added = {effect for effect, _ in _findings(command) - _findings(failed)}
    return next((effect for effect in effects.GRAVEST_FIRST if effect in added), "")


def risk_of_fix(shape: str, command: str, failed: str) -> str:
    """Judge a fix as `risk` does. One that ends in a retry also answers for a destructive command that was refused.

    A fetch is harmless, but it lets `git push --force-with-lease` overwrite what the lease had just saved.
    """
    retried = {effect for effect, _ in _findings(failed)} if shape == "first" else set()
    harm = next((effect for effect in (FORCES, DISCARDS, DELETES) if effect in retried), "")
    return risk(command, failed) or (harm and f"clears the way for a command that {harm}")


def effects_of(line: str) -> set[str]:
    """Return every effect of a line that would make it wait for review."""
    return {effect for effect, _ in _findings(line)}


def _findings(line: str) -> set[Finding]:
    commands = simple_commands(line[:_LONGEST])
    if len(line) > _LONGEST or any(len(command.words) > _MOST_WORDS for command in commands):
        return {(UNKNOWN, line)}
    found = {finding for command in commands for finding in _of_command(command)}
    for first, second in pairwise(commands):
        if first.joint == "||" and second.words[:1] in (("true",), (":",), ("exit",), ("echo",)):
            found.add((SKIPS_CHECKS, "||"))
    return found


def _of_command(command: SimpleCommand) -> Iterator[Finding]:
    for assignment in command.env:
        yield from _of_variable(assignment)
    name = program_name(command.core[0]) if command.core else ""
    for operator, target in command.redirects:
        if "<<" not in operator:
            yield from _of_place(target, is_written=target in command.writes or "/dev/tcp" in target)
    kept = [target for target in command.writes if not target.endswith(".log") and not target.startswith("/tmp/")]
    if command.documents or (kept and (not name or name in effects.READERS or name in (":", "true"))):
        # Text that is written or fed by hand may say anything.
        yield UNKNOWN, " ".join([*command.words, *kept, *(document.text for document in command.documents)])
    # `$_` is what the reader makes of a substitution given to `eval`, which is judged where it stands.
    if command.words and not (command.depth and command.words == ("$_",)):
        yield from _of_call(command.words)


def _of_call(words: Sequence[str], is_own: bool = False) -> Iterator[Finding]:
    """Judge a program with its arguments. `is_own` says that the project's environment provides the program."""
    name, arguments = program_name(words[0]), words[1:]
    start = launched_by(words)
    if effect := effects.PROGRAMS.get(name):
        yield effect, name if start else " ".join([name, *(word for word in arguments if word[:1] != "-")])
    if start:
        yield from _of_arguments(name, words[1:start])
        if name in ("npx", "bunx") and ({"-y", "--yes"}.intersection(words[:start]) or "@" in words[start][1:]):
            yield RUNS_DOWNLOADS, words[start]
        yield from _of_call(words[start:], name in _PROJECT_LAUNCHERS)
        return
    yield from _of_arguments(name, arguments)
    if name == "git":
        yield from _of_git(arguments)
    elif name in effects.INTERPRETERS or name in ("source", ".", "eval"):
        yield from _of_interpreter(name, arguments)
    elif name in effects.READERS or name in effects.FILE_TOOLS:
        yield from _of_file_tool(name, arguments)
    elif not effect:
        yield from _of_tool(words[0], arguments, is_own)


def _of_tool(path: str, arguments: Sequence[str], is_own: bool) -> Iterator[Finding]:
    """Judge any other program by its name and its verbs."""
    name = program_name(path)
    is_script = _is_in_project(path) and ("/" in path.replace("\\", "/") or is_own)
    if re.search(effects.SHARED_FOLDER, path) or path.startswith(("$(", "`")):
        yield UNKNOWN, path
    verbs = _verbs(name, arguments)
    for word in (name, *verbs):
        yield from _of_verb(word)
    parts = {part for verb in verbs[:3] for part in name_parts(verb)}
    if name in effects.SERVICES:
        is_allowed = bool(parts & (effects.READING | {"get", "checkout", "dependency", "lint", "template", "build"}))
    else:
        is_known = is_script or name in effects.RUNNERS or name in effects.TOOLS or name.endswith(effects.TOOL_ENDINGS)
        is_known = is_known or bool({"--version", "--help", "--fix", "--check", "-jar"}.intersection(arguments))
        is_allowed = is_known or bool((parts | set(name_parts(name))) & effects.ORDINARY_VERBS)
    if not is_allowed:
        yield UNKNOWN, " ".join([name, *verbs[:2], *(word for word in arguments if " " in word)])
    yield from _of_pairs(name, arguments)
    yield from _of_handed_over(name, arguments)


def _verbs(name: str, arguments: Sequence[str]) -> list[str]:
    """Return the subcommands and tasks. They end where the names of packages or tests begin."""
    found = []
    for word in arguments:
        if re.fullmatch(r":?[A-Za-z][\w:.-]*", word) and not re.search(r"_test|test_|\.(?:test|spec)\.", word):
            found.append(word)
            takes_names = word in effects.INSTALLING or word in ("test", "generate", "why")
            if takes_names and (name not in effects.RUNNERS or name in ("npm", "pnpm", "yarn", "bun", "composer")):
                break
    return [] if name.endswith(("test", "unit", "lint")) or name in ("cd", "jest", "rspec", "export") else found


def _of_verb(word: str) -> Iterator[Finding]:
    parts = name_parts(word)
    # `build:prod` and `test-auth` name what they build or test.
    is_about = bool(effects.BUILDING.intersection(parts)) or "spotless" in parts
    for part in parts:
        is_noun = part in ("prod", "production", "release", "apply") or effects.VERBS.get(part) == CREDENTIALS
        if part in effects.VERBS and not (is_about and is_noun):
            yield effects.VERBS[part], word


def _of_pairs(name: str, arguments: Sequence[str]) -> Iterator[Finding]:
    """Judge words that are harmless apart."""
    given = {name, *arguments}
    for effect, first, second in (
        (DELETES, "down", "-v"),
        (DISCARDS, "migrate", "zero down"),
        (FORCES, "npm pnpm", "-f"),
        (SKIPS_CHECKS, "gradle gradlew", "-x --exclude-task"),
        (SKIPS_CHECKS, "make", "-i"),
        (RAISES_PRIVILEGES, "-u --user", "root 0 0:0"),
        (RUNS_DOWNLOADS, "pipx", "run"),
        (SETTINGS, "config configure settings", "set add edit unset --global -g"),
        (SETTINGS, "poetry", "config"),
        (SETTINGS, "sysctl env", "-w"),
        (SETTINGS, "source sources repo tap channels mcp extension", "add install --add"),
        (PUBLISHES, "pulumi cdk", "up"),
        (PUBLISHES, "npm yarn pnpm", "access dist-tag"),
    ):
        if given.intersection(first.split()) and (met := given.intersection(second.split())):
            yield effect, " ".join([name, *sorted(met)])
    if name in ("docker", "podman") and "compose" not in given and given & {"run", "create"}:
        yield from _of_container(arguments[1:])
    for word in arguments:
        is_repository = given & {"npm", "pnpm", "yarn", "bun"} and re.fullmatch(r"[\w-]+/[\w#-]+", word)
        if (name == "go" and "run" in given and "@" in word) or (is_repository and given & {"install", "i", "add"}):
            yield RUNS_DOWNLOADS, word


def _of_container(arguments: Sequence[str]) -> Iterator[Finding]:
    """An official image, such as `node:22`, is like a named package, as long as only the project is mounted."""
    for before, word in pairwise(["", *arguments]):
        is_value = before.startswith("-") and "=" not in before and not re.fullmatch(r"--rm|--init|-[dit]+", before)
        if before in ("-v", "--volume", "--mount") and re.match(r"(?:.*(?:source|src)=)?(?:/|\.\.)", word):
            yield OUTSIDE, word
        elif not is_value and not word.startswith("-"):
            yield from ((RUNS_DOWNLOADS, word),) if "/" in word else ()
            return


def _of_handed_over(name: str, arguments: Sequence[str]) -> Iterator[Finding]:
    """Judge the command that an unfamiliar launcher is given, as in `opam exec -- CMD` or `compose run web CMD`."""
    is_launcher = "run" in name_parts(name)
    for at, word in enumerate(arguments):
        inner = program_name(word)
        is_program = inner in effects.PROGRAMS or inner in effects.INTERPRETERS or inner in effects.SERVICES
        if inner == "dlx" or (is_launcher and (is_program or inner in ("git", "find", "chmod", "sed"))):
            yield from _of_call(arguments[at:])
            return
        if is_launcher and " " in word:
            yield from _findings(word)
        is_launcher = is_launcher or word in _HANDS_OVER


def _of_interpreter(name: str, arguments: Sequence[str]) -> Iterator[Finding]:
    at = next((at for at, word in enumerate(arguments) if word[:1] != "-"), len(arguments))
    options, script = set(arguments[:at]), "".join(arguments[at : at + 1])
    if name in ("bash", "sh", "zsh", "dash") and any(re.fullmatch(r"-[a-z]*c[a-z]*", option) for option in options):
        return  # The reader has given its commands already.
    if options & {"--version", "-V", "--test"} or (name == "eval" and re.fullmatch(_SHELL_SETUP, script)):
        return
    is_activation = name in ("source", ".") and re.search(r"(?:activate|[/.]env|nvm\.sh|init\.sh|asdf\.sh)$", script)
    is_inline = name == "eval" or any(re.fullmatch(r"(?i)-[a-z]?[ce]|-[pr]|--?(?:command|enc\w*)", o) for o in options)
    if is_inline or not script or not (_is_in_project(script) or is_activation) or re.search(r"[\s(]|^/tmp", script):
        yield UNKNOWN, " ".join([name, *arguments])
    else:
        yield from _of_tool(program_name(script), arguments[at + 1 :], is_own=True)


def _of_file_tool(name: str, arguments: Sequence[str]) -> Iterator[Finding]:
    whole = " ".join([name, *arguments])
    options = "".join(word[1:] for word in arguments if re.fullmatch(r"-[A-Za-z]+(?:\.\w+)?", word))
    is_edit = name in ("sed", "gsed", "yq") and ("i" in options or "--in-place" in arguments)
    if is_edit or (name == "tee" and not whole.endswith(".log")) or (name == "fd" and "x" in options.lower()):
        yield UNKNOWN, whole
    if name == "chmod" and not re.fullmatch(r"chmod (?:[ua]?\+x|u\+r?wx?|[67][045][045])(?: [^-]\S*)+", whole):
        yield RAISES_PRIVILEGES, whole
    if name in ("cp", "ln") and ("f" in options or "/dev/null" in arguments):
        yield FORCES, whole
    if name in effects.FILE_TOOLS:
        for word in arguments:
            yield from _of_place(word, is_written=True)
    for word in arguments[:-1] if name in ("cp", "ln") else arguments:
        if re.search(effects.ENV_FILE, word) and name != "touch":
            yield CREDENTIALS, word


def _of_git(arguments: Sequence[str]) -> Iterator[Finding]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        if arguments[at] == "-c" and not "".join(arguments[at + 1 : at + 2]).lower().startswith(effects.GIT_SETTINGS):
            yield SETTINGS, " ".join(arguments[at : at + 2])
        at += 2 if arguments[at] in ("-c", "-C") else 1
    verb, rest = "".join(arguments[at : at + 1]), arguments[at + 1 :]
    operands = [word for word in rest if not word.startswith("-")]
    letters = {letter for word in rest if re.fullmatch(r"-[A-Za-z]+", word) for letter in word[1:]}
    first, whole = "".join(operands[:1]), " ".join(["git", verb, *rest])
    if ("f" in letters and verb != "clean") or (
        verb == "push" and any(word.startswith(("+", ":")) for word in operands)
    ):
        yield FORCES, whole
    if verb in ("clean", "rm") or (verb in ("branch", "tag", "push") and letters & {"d", "D"}):
        yield DELETES, whole
    if verb == "commit" and "n" in letters:
        yield SKIPS_CHECKS, "-n"
    if verb in ("push", "pull", "fetch") and first and first not in _OWN_REMOTES and "{" not in first:
        yield OTHER_HOST, first
    if verb == "push":
        yield PUBLISHES, "git push"
        wider = r"(?:.*:)?(?:main|master)|--all|--tags"
        yield from ((PUBLISHES, word) for word in rest if re.fullmatch(wider, word))
    elif verb in ("merge", "rebase") and not first.startswith(_OWN_REMOTES) and "--continue" not in rest:
        yield PUBLISHES if verb == "merge" else DISCARDS, whole
    elif _reconfigures(verb, first) or "--global" in rest:
        yield SETTINGS, whole
    elif verb in ("stash", "worktree", "lfs", "reflog") and first != "push":
        yield from _of_verb(first.replace("clear", "drop").replace("apply", "pop"))
    elif _discards(verb, rest, letters):
        yield DISCARDS, whole
    if verb not in effects.GIT_VERBS and verb not in ("", "push") and rest[:1] != ("--staged",):
        yield UNKNOWN, f"git {verb}"


def _reconfigures(verb: str, first: str) -> bool:
    """Whether a git command changes where git connects to or what it runs."""
    if verb == "config":
        return not first.lower().startswith(effects.GIT_SETTINGS)
    return verb in ("remote", "submodule") and first not in ("", "show", "update", "init", "sync", "status", "get-url")


def _discards(verb: str, rest: Sequence[str], letters: set[str]) -> bool:
    """Whether a git command overwrites changes or commits."""
    if verb == "checkout" and "b" not in letters:
        return "B" in letters or any(re.search(r"^--$|^\.|\.[a-z]+$|/$|\*|^--(?:ours|theirs)", word) for word in rest)
    if verb == "restore":
        return rest[:1] != ("--staged",) or "--worktree" in rest
    overwrites = {"--amend", "--discard-changes", "theirs", "ours", "-Xtheirs", "-Xours"}.intersection(rest)
    return verb == "reset" or bool(overwrites) or (verb in ("switch", "branch") and bool(letters & {"C", "M"}))


def _of_arguments(name: str, arguments: Sequence[str]) -> Iterator[Finding]:
    """Judge what means the same to any program: options, variables, hosts and places."""
    for before, word in pairwise(["", *arguments]):
        if name == "git" and before in ("-m", "-am", "--message"):
            continue
        if is_assignment(word) and name not in effects.READERS:
            yield from _of_variable(word)
            continue
        if word.startswith("-"):
            option, _, value = word.partition("=")
            yield from _of_setting(option[2:] if option.startswith("-D") else option, value)
        elif re.fullmatch(r"[\w.:-]+=\S*", word):
            yield from _of_setting(*word.split("=", 1))
        is_module = name == "go" and "://" not in word
        if not is_module and not (before == "user.email" or word.startswith("user.email=")):
            yield from _of_hosts(word)
        if name not in ("source", "."):
            yield from _of_place(word, is_written=before in ("-o", "--output", "--out", "--target"))
        if re.search(r"\$\{?\w*(?:TOKEN|SECRET|PASSWORD|_KEY)", word):
            yield CREDENTIALS, word
        if before in ("-k", "-m") and word.startswith("not "):
            yield SKIPS_CHECKS, word


def _of_setting(name: str, value: str) -> Iterator[Finding]:
    """Judge an option or a variable by the parts of its name."""
    parts = set(name_parts(name))
    if name.lower() in ("--skiplibcheck", "--force-color", "force_color", "no_proxy", "--remove-orphans"):
        return
    for part in parts.intersection(effects.OPTIONS):
        yield effects.OPTIONS[part], name
    # A negation that is itself switched off, as in `--no-verify=false`, leaves the check on.
    is_off = bool(parts & effects.NEGATIONS) != (value.lower() in ("0", "false", "off", "no", "none"))
    if (is_off and parts & effects.CHECKS) or name in ("--ignore", "--exclude", "--ignore-glob"):
        yield SKIPS_CHECKS, name
    if {"index", "url"} <= parts or name == "--find-links":
        yield OTHER_HOST, f"{name}={value}"
    if name in ("--pid", "--network", "--net") and value == "host":
        yield RAISES_PRIVILEGES, name


def _of_variable(assignment: str) -> Iterator[Finding]:
    """A variable may point at a toolchain anywhere, but not at credentials, another host or code to load."""
    name, _, value = assignment.partition("=")
    parts = name_parts(name)
    yield from _of_setting(name, value)
    yield from _of_hosts(value)
    for word in value.split():
        if word.startswith("-"):
            yield from _of_setting(*word.removeprefix("-D").partition("=")[::2])
    loads = re.search(r"(?:^|\s)(?:-r|--require|--import|--loader)\b", value)
    is_search_path = name.upper().endswith("PATH") and re.search(effects.SHARED_FOLDER, value)
    if name.lower() in effects.LOADERS or loads or is_search_path:
        yield UNKNOWN, assignment
    if parts[-1:] == ["key"] or re.search(effects.SECRET_FILES, value.lower()):
        yield CREDENTIALS, name
    if {"prod", "production"}.intersection(name_parts(value)) and name != "NODE_ENV":
        yield PUBLISHES, assignment


def _of_hosts(word: str) -> Iterator[Finding]:
    if re.match(r"(?:git\+|github:|gitlab:)", word):
        yield RUNS_DOWNLOADS, word
    for found in re.finditer(effects.HOST, word.lower()):
        if (host := found[found.lastindex or 0]) not in effects.THIS_MACHINE:
            yield OTHER_HOST, host


def _of_place(word: str, is_written: bool) -> Iterator[Finding]:
    path = word.lower().replace("\\", "/")
    if re.search(effects.SECRET_FILES, path):
        yield CREDENTIALS, word
    if is_written and re.search(effects.SETTING_FILES, path):
        yield SETTINGS, word
    is_elsewhere = is_written and not _is_in_project(path) and not path.startswith("/tmp/")
    if is_elsewhere or re.search(effects.HOME, path) or re.search(effects.SYSTEM, path):
        yield OUTSIDE, word


def _is_in_project(path: str) -> bool:
    return not re.match(r"[/\\~$%`]|[A-Za-z]:[/\\]", path) and ".." not in re.split(r"[/\\]", path)
