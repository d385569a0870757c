"""The one reader of shell lines. It forgives clipped lines, takes linear time, and never runs or expands anything.

`split` gives a line's own commands as they were typed, for advice that repeats them. `simple_commands` gives all that
the line would run, as the programs would get it, for judging what it does.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from hardwon.parsing.launchers import is_assignment, program_index, program_name
from hardwon.parsing.shell_syntax import Document, Node, Pieces, parse, parse_nested

_SPLIT_CHARS = 8_000
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash")
_WRITING = (">", ">>", ">|", ">&", "&>", "&>>", "<>")


class Command(NamedTuple):
    """One program call. Words keep their quotes, so joining them gives a command that runs."""

    words: tuple[str, ...]
    env: tuple[str, ...] = ()
    """The assignments in front of it."""
    writes: tuple[str, ...] = ()
    """The files that its output is sent to."""
    fed: bool = False
    """Whether a here-document or a here-string is its input."""
    joint: str = ""
    """What follows it: `|`, `&&`, `||`, `;`, `&` or nothing."""

    @property
    def text(self) -> str:
        return " ".join(self.env + self.words)


class SimpleCommand(NamedTuple):
    """One program call, without quotes and escapes. Variables, globs and substitutions stay as typed."""

    words: tuple[str, ...]
    """Empty for bare assignments, and for the redirections of a compound command, as in `done > log`."""
    env: tuple[str, ...]
    redirects: tuple[tuple[str, str], ...]
    """Each operator with its target: `("2>", "log")`, `("<", "input")`, `("<<", "EOF")`."""
    documents: tuple[Document, ...]
    """Its here-documents and here-strings."""
    joint: str
    """What stands between it and the next command of its depth: `|`, `&&`, `||`, `;`, `&` or nothing."""
    depth: int
    """0 for the line's own commands; more inside a substitution or the script of `bash -c` or `eval`."""
    subshells: tuple[int, ...] = ()
    """Names each pair of parentheses around it, outermost first."""
    quoted: frozenset[int] = frozenset()
    """The positions of the words that were typed in quotes."""

    @property
    def core(self) -> tuple[str, ...]:
        """Its words from the program on, without launchers such as `sudo -u web`."""
        return self.words[program_index(self.words) :]

    @property
    def writes(self) -> tuple[str, ...]:
        """The files that its output is sent to."""
        return tuple(target for operator, target in self.redirects if _is_write(operator, target))


@lru_cache(maxsize=256)
def split(line: str) -> tuple[Command, ...]:
    """Return the commands at the start of a line, up to a few pages of it. A substitution stays inside its word."""
    found = []
    for node in parse(line, limit=_SPLIT_CHARS):
        if node.words and not node.depth:
            words, start = tuple(word.raw for word in node.words), _assignments(node)
            fed = any("<<" in operator for operator, _ in node.redirects)
            found.append(Command(words[start:], words[:start], _writes(node), fed, node.joint))
    if found and found[-1].joint != "&":
        found[-1] = found[-1]._replace(joint="")
    return tuple(found)


def simple_commands(line: str) -> tuple[SimpleCommand, ...]:
    """Return every command of a line, each after those nested in it.

    That includes the commands in substitutions, subshells, groups, loops, conditions, functions, `bash -c` and `eval`.
    Other quoted text, comments and here-documents hold none.
    """
    nodes = _with_scripts(parse(line))
    return tuple(_simple(node) for node in nodes if node.first not in ("for", "select"))


def documents(line: str) -> list[Document]:
    """Return the here-documents and here-strings of all of a line's commands, in the order of their places."""
    found = (document for command in simple_commands(line) for document in command.documents)
    return sorted(found, key=lambda document: document.start)


def without_file_contents(line: str) -> str:
    """Return the line without the body of each here-document that is copied to a file."""
    kept, at = [], 0
    for start, end in sorted(_file_contents(parse(line))) if "<<" in line else ():
        kept.append(line[at:start])
        at = max(at, end)
    return "".join(kept) + line[at:]


def unquote(word: str) -> str:
    """Return a word of `split` without the pair of quotes around it. Backslashes stay, as Windows paths need."""
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def _simple(node: Node) -> SimpleCommand:
    words, start = tuple(word.value for word in node.words), _assignments(node)
    redirects = tuple((operator, target.value) for operator, target in node.redirects)
    quoted = frozenset(n for n, word in enumerate(node.words[start:]) if word.raw.startswith(("'", '"', "$'")))
    documents = tuple(node.documents)
    return SimpleCommand(
        words[start:], words[:start], redirects, documents, node.joint, node.depth, node.subshells, quoted
    )


def _assignments(node: Node) -> int:
    """Count the assignments in front of a command."""
    return sum(1 for _ in takewhile(is_assignment, (word.raw for word in node.words)))


def _writes(node: Node) -> tuple[str, ...]:
    return tuple(unquote(target.raw) for operator, target in node.redirects if _is_write(operator, target.value))


def _is_write(operator: str, target: str) -> bool:
    is_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
    return operator.lstrip("0123456789") in _WRITING and not is_descriptor and not target.startswith(("/dev/", ">("))


def _with_scripts(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if script := _script(node):
            yield from _with_scripts(parse_nested(script, node.depth + 1))
        yield node


def _script(node: Node) -> Pieces:
    """Return the text that `bash -c` or `eval` is given to run, or nothing for another command."""
    words = node.words[_assignments(node) :]
    words = words[program_index([word.value for word in words]) :]
    name = program_name(words[0].value) if words else ""
    if name == "eval":
        return [piece for word in words[1:] if word.pieces for piece in ((word.pieces[0][0], " "), *word.pieces)]
    has_script = is_value = False
    for word in words[1:] if name in _SHELLS else ():
        option = word.value
        if not is_value and not option.startswith(("-", "+")):
            return word.pieces if has_script else []
        is_short = not is_value and not option.startswith("--")
        has_script = has_script or (is_short and "c" in option)
        is_value = (is_short and option[-1] in "oO") or option in ("--rcfile", "--init-file")
    return []


def _file_contents(nodes: list[Node]) -> Iterator[tuple[int, int]]:
    """Yield the place of each here-document that is copied to a file.

    Any quoted text or other document may be a script for `ssh`, a container or a shell, so those are searched too.
    """
    reaches_file: dict[int, bool] = {}
    for node in reversed(nodes):
        piped_to_file = node.joint == "|" and reaches_file.get(node.depth, False)
        reaches_file[node.depth] = piped_to_file or _saves_output(node)
        scripts = [word.pieces for word in node.words]
        is_copied = bool(node.documents) and _copies_to_file(node, piped_to_file)
        for document in node.documents:
            if is_copied and not document.is_string:
                yield document.start, document.end
            elif len(document.text) == document.end - document.start:
                scripts.append([(document.start, document.text)])
        for script in scripts:
            if "<<" in "".join(text for _, text in script):
                yield from _file_contents(parse_nested(script, node.depth + 1))


def _saves_output(node: Node) -> bool:
    return bool(_writes(node)) or any(
        program_name(word.value) in ("tee", "sponge") or word.value.startswith("of=") for word in node.words
    )


def _copies_to_file(node: Node, piped_to_file: bool) -> bool:
    """Whether a command's input ends in a file unchanged, as with `cat > a`, `sudo tee a` or `ssh host 'cat > a'`."""
    scripts = (parse_nested(word.pieces, node.depth + 1) for word in node.words if " " in word.value or ">" in word.raw)
    return any(
        any(program_name(word.value) in ("cat", "tee", "sponge", "dd") for word in one.words)
        and (piped_to_file or _saves_output(one))
        for one in (node, *(inner for script in scripts for inner in script))
    )
