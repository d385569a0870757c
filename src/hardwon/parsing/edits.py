"""The changes to files that a patch or a command would make, as far as its text shows."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hardwon.parsing.command_patterns import git_call, read_options
from hardwon.parsing.launchers import program_name
from hardwon.parsing.shell import SimpleCommand

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_IN_PLACE = ("--write", "--fix", "--in-place")
_SUBSTITUTION = r"(?:^|[;\n{/\d$])\s*s([/|#@,:!])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1"
_INSERTION = r"(?s)(?:\d++|\$|/[^/]*+/)\s*+[aic]\\?\s*+(.+)"
_INTERPRETERS = ("python", "py", "node", "bun", "ruby")
_NAMED = r"""(\w{1,80}|"[^"\n]{1,400}"|'[^'\n]{1,400}')"""
_SCRIPT_WRITE = (
    rf"""\bopen\(\s*{_NAMED}\s*,\s*(?:mode=)?["'][wax]|(?:Path\({_NAMED}\)|\b(\w{{1,80}}))\.write_(?:text|bytes)\("""
    rf"|\b(?:(?:write|append)File(?:Sync)?|File\.write)\(\s*{_NAMED}"
)
_SCRIPT_CONSTANT = r"""\b(\w{1,80}) ?= ?(?:(?:pathlib\.)?Path\()?["']([^"'\n]{1,400})["']\)?\s*?(?:;|\n|$)"""
_OUTPUT_OPTION = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output"}


class Edit(NamedTuple):
    """A change to one file. Its texts are only ever held in memory."""

    path: str
    """Ends in `/` for a folder with all that is in it."""
    new: str = ""
    old: str | None = ""
    """The text that `new` takes the place of; None for the whole file."""
    removes: bool = False


def in_patch(patch: str) -> list[Edit]:
    """Read a unified diff, or a patch in the format of `apply_patch`."""
    files: list[tuple[str, bool, list[str], list[str]]] = []
    lines = patch.splitlines()
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if line.startswith(_PATCH_HEADERS):
            if line.startswith("*** Move") and files:
                files[-1] = (files[-1][0], True, [], [])
            files.append((line.partition(": ")[2].strip(), line.startswith("*** Delete"), [], []))
        elif line.startswith("+++ ") and before.startswith("--- "):
            removes = line.startswith("+++ /dev/null")
            path = (before if removes else line)[4:].partition("\t")[0].strip()
            files.append((path[2:] if path.startswith(("a/", "b/")) else path, removes, [], []))
        elif files and line.startswith(("+", "-")) and not (line.startswith("--- ") and after.startswith("+++ ")):
            (files[-1][2] if line[0] == "+" else files[-1][3]).append(line[1:])
    return [Edit(path, "\n".join(new), "\n".join(old), removes) for path, removes, new, old in files]


def printed_by(command: SimpleCommand, piped: str) -> str:
    """Return what a command prints, if it only passes on text that the line holds. `piped` is what it is fed."""
    name, arguments = program_name("".join(command.core[:1])), command.core[1:]
    if name == "echo":
        text = " ".join(word for word in arguments if word not in ("-e", "-n"))
        return text.replace("\\n", "\n") if "-e" in arguments else text
    if name == "printf":
        return "\n".join(arguments).replace("\\n", "\n").replace("\\t", "\t")
    return _input(command, piped) if name in ("cat", "tee", "sponge") else ""


def by_command(command: SimpleCommand, piped: str) -> Iterator[Edit]:
    """Yield the files that a command writes, moves or removes. What a script file does is not seen."""
    printed = printed_by(command, piped)
    for operator, target in command.redirects:
        if target in command.writes:
            yield Edit(target, "" if operator.startswith("2") else printed, "" if ">>" in operator else None)
    name, arguments = program_name("".join(command.core[:1])), command.core[1:]
    if (git := git_call(command.core)).verb:
        name, arguments = git.verb if git.verb in ("rm", "mv", "apply") else "", git.arguments
    options, operands = read_options(arguments, _OUTPUT_OPTION.get(name, "-s" if name == "truncate" else ""))
    if name in ("tee", "sponge"):
        yield from (Edit(path, printed, "" if options.keys() & {"-a", "--append"} else None) for path in operands)
    elif name in ("rm", "unlink", "remove-item") and "--cached" not in options:
        whole = "/" if options.keys() & {"-r", "-R", "--recursive"} else ""
        yield from (Edit(path.rstrip("/") + whole, removes=True) for path in operands)
    elif name in ("cp", "mv", "ln", "install"):
        yield from _copied(name, arguments)
    elif name in ("sed", "gsed", "perl"):
        yield from _rewritten(name, arguments)
    elif name in ("patch", "apply", "apply_patch") and not options.keys() & {"--check", "--dry-run", "--stat"}:
        yield from in_patch(_input(command, piped) or "".join(operands[:1])) or map(Edit, _patched(name, operands))
    elif name == "dd":
        yield from (Edit(word[3:]) for word in operands if word.startswith("of="))
    elif name in ("set-content", "add-content", "out-file"):
        yield from (Edit(path, " ".join(operands[1:]) or piped) for path in operands[:1])
    elif name in _OUTPUT_OPTION:
        yield from (Edit(options[one]) for one in _OUTPUT_OPTION[name].split() if options.get(one, "-") != "-")
    elif name in ("touch", "truncate"):
        yield from map(Edit, operands)
    elif name in _INTERPRETERS and (command.documents or options.keys() & {"-c", "-e"}):
        yield from map(Edit, _written_by_script("\n".join([*operands, _input(command, piped)])))
    elif options.keys() & _IN_PLACE:
        yield from (Edit(path) for path in operands if posixpath.splitext(path)[1])


def _input(command: SimpleCommand, piped: str) -> str:
    return "\n".join(document.text for document in command.documents) or piped


def _written_by_script(script: str) -> Iterator[str]:
    """Yield the files that a script in the line opens for writing, by a name that it spells out."""
    constants = dict(re.findall(_SCRIPT_CONSTANT, script))
    for found in re.findall(_SCRIPT_WRITE, script):
        name = "".join(found)
        if path := name[1:-1] if name[0] in "'\"" else constants.get(name):
            yield path


def _patched(name: str, operands: list[str]) -> list[str]:
    """Return the file of `patch FILE CHANGES`."""
    return operands[:1] if name == "patch" else []


def _copied(name: str, arguments: Sequence[str]) -> Iterator[Edit]:
    options, sources = read_options(arguments, "-t --target-directory -m -o -g -S")
    folder = options.get("-t") or options.get("--target-directory")
    if not folder and len(sources) < 2:
        return
    target = folder or sources.pop()
    is_folder = folder or len(sources) > 1 or target.endswith(("/", "."))
    for source in sources:
        if name == "mv":
            yield Edit(source, removes=True)
        if not is_folder:
            yield Edit(target)
        # A target without an ending may be either.
        if is_folder or "." not in posixpath.basename(target)[1:]:
            yield Edit(posixpath.join(target, posixpath.basename(source.rstrip("/"))))


def _rewritten(name: str, arguments: Sequence[str]) -> Iterator[Edit]:
    """Yield the files of `sed -i` or `perl -i`, with what the script replaces and inserts."""
    giving = ("-e", "--expression") if name != "perl" else ("-e", "-E")
    # What follows `-i` in the same word is the ending of a backup.
    words = [re.sub(r"^(-[a-zA-Z0-9]*?i)[.~_].*", r"\1", word) for word in arguments if word]
    options, files = read_options(words, " ".join((*giving, "-f", "--file", "-M")))
    if not options.keys() & {"-i", "--in-place"}:
        return
    scripts = [after for word, after in pairwise(words) if word in giving]
    scripts = scripts or [options[option] for option in giving if option in options]
    if not scripts and not options.keys() & {"-f", "--file"}:
        scripts, files = files[:1], files[1:]
    changes = [(found[2], found[3]) for script in scripts for found in re.finditer(_SUBSTITUTION, script[:2_000])]
    changes += [("", found[1]) for script in scripts if (found := re.match(_INSERTION, script))]
    old, new = ("\n".join(re.sub(r"\\(\W)", r"\1", pair[side]) for pair in changes) for side in (0, 1))
    yield from (Edit(path, new.replace("\\n", "\n"), old) for path in files)
