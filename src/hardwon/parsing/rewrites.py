"""How one command differs from another, in a form that can be applied to a third with other operands."""

from typing import NamedTuple

from hardwon.parsing import commands, launchers
from hardwon.parsing.commands import SLOT
from hardwon.parsing.shell import Command, split

_COSMETIC = frozenset(
    {"--verbose", "--quiet", "--silent", "--no-color", "--color", "--no-pager", "-count=1", "--stacktrace", "--info"}
    | {"--debug", "--nocapture"}
)
_OFTEN_COSMETIC = ("-v", "-vv", "-vvv", "-q", "-qq")
_CONTAINER_TOOLS = ("docker", "docker-compose", "podman", "nerdctl")
_LEVELS = {
    "--color": ("always", "never", "auto", "yes", "no"),
    "--verbose": tuple("012345"),
    "-v": (*"012345", "q", "quiet", "m", "minimal", "n", "normal", "d", "detailed", "diag", "diagnostic"),
}
"""The values that a cosmetic option may have as a word of their own."""
_COSMETIC_OPENINGS = ("--tb=", "--color=", "--verbosity=", "--reporter=", "DEBUG=", "RUST_BACKTRACE=", "NO_COLOR=")


class Rewrite(NamedTuple):
    """The change that turns a command that failed into one that worked."""

    env: tuple[str, ...]
    """Assignments to put in front."""
    old_start: tuple[str, ...]
    new_start: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    after: str
    """The word that `added` follows, where it takes no other's place."""

    @property
    def changes_anything(self) -> bool:
        return any(self[:-1])

    @property
    def name(self) -> str:
        """A text that identifies the change, however its program was spelt. It is part of a fix's stored key."""
        old = (*map(commands.program, self.old_start[:1]), *self.old_start[1:], *self.removed)
        return f"{' '.join(old)} => {' '.join((*self.env, *map(_spelling, self.new_start), *self.added))}"

    def apply(self, command: Command) -> Command | None:
        """Return the command rewritten, or None if it lacks what is to be replaced or is rewritten already."""
        if not self._has_old_start(command) or self.is_applied(command):
            return None
        rest = list(command.words[len(self.old_start) :])
        if items := self._items:
            return command._replace(words=(*self.new_start, *(_with_items(word, *items) for word in rest)))
        gone = [n for n, word in enumerate(rest) if word in self.removed]
        needed = {word for word in self.removed if not word.startswith("-")}
        if not needed <= set(rest) or (self.removed and not gone and not self.new_start):
            return None
        follows = rest.index(self.after) + 1 if self.after in rest else len(rest) if self.after else 0
        at = gone[0] if gone else follows
        added = () if set(self.added) <= set(rest) else self.added
        words = [*self.new_start, *rest[:at], *added, *(word for word in rest[at:] if word not in self.removed)]
        reset = tuple(assignment.partition("=")[0] + "=" for assignment in self.env)
        return Command(tuple(words), (*self.env, *(kept for kept in command.env if not kept.startswith(reset))))

    def is_applied(self, command: Command) -> bool:
        if items := self._items:
            return not any(items[0] & set(word.split(",")) for word in command.words)
        start = tuple(map(_spelling, command.words[: len(self.new_start)]))
        if self.new_start:
            restarted = start == tuple(map(_spelling, self.new_start))
        else:
            restarted = not (self.old_start and self._has_old_start(command))
        needless = set(self.removed).intersection(command.words)
        return restarted and {*self.env, *self.added} <= {*command.env, *command.words} and not needless

    @property
    def _items(self) -> tuple[set[str], list[str]] | None:
        """The items that go and those that come, where the change is within a list such as `--json id,state`."""
        if len(self.removed) != 1 or len(self.added) != 1 or self.old_start or self.new_start or self.env:
            return None
        old, new = self.removed[0].split(","), self.added[0].split(",")
        gone = set(old) - set(new)
        return (gone, [item for item in new if item not in old]) if gone and gone != set(old) else None

    def _has_old_start(self, command: Command) -> bool:
        start = command.words[: len(self.old_start)]
        same_program = [*map(which, start[:1])] == [*map(which, self.old_start[:1])]
        return same_program and _unnumbered(start[1:]) == _unnumbered(self.old_start[1:])


def which(word: str) -> str:
    """Return a text that is equal for words that start one program: `python3` and `/usr/bin/python`, but no venv's."""
    is_own = "/" in word and not word.startswith(("/usr/", "/bin/", "/opt/"))
    return "/".join(word.removeprefix("./").split("/")[-3:]) if is_own else commands.program(word)


def _with_items(word: str, gone: set[str], new: list[str]) -> str:
    items = word.split(",")
    return ",".join(dict.fromkeys(each for item in items for each in (new if item in gone else [item])))


def between(failed: Command, worked: Command) -> Rewrite:
    """Return the rewrite that turns one template into the other."""
    old_start, new_start = _start(failed, worked), _start(worked, failed)
    old, new = failed.words[len(old_start) :], worked.words[len(new_start) :]
    old_spellings, new_spellings = {SLOT, *map(_spelling, old)}, {SLOT, *map(_spelling, new)}
    added = tuple(word for word in new if _spelling(word) not in old_spellings)
    at = new.index(added[0]) if added else 0
    return Rewrite(
        env=tuple(assignment for assignment in worked.env if assignment not in failed.env),
        old_start=old_start,
        new_start=new_start,
        removed=tuple(word for word in old if _spelling(word) not in new_spellings),
        added=added,
        after=new[at - 1] if at else "",
    )


def with_semicolons(line: str) -> str:
    """Return the line with `;` for each `&&` between commands, or "" if it has none, or has one in quotes too."""
    joints = sum(part.joint == "&&" for part in split(line))
    return "; ".join(piece.strip() for piece in line.split("&&")) if 0 < joints == line.count("&&") else ""


def essence(command: Command) -> Command:
    """Return the command without what changes only how much it prints, or how long it may take."""
    words = command.words
    if words[:1] == ("timeout",):
        words = words[launchers.launched_by(words) :]
    if commands.role(command) == "work":
        words = _without_cosmetic_options(Command(words))
    words = words[:-1] if words[-1:] == ("--",) else words
    return Command(words, tuple(word for word in command.env if not word.startswith(_COSMETIC_OPENINGS)))


def _without_cosmetic_options(command: Command) -> tuple[str, ...]:
    """Drop the options for verbosity and colour, with their values.

    `-v` and `-q` count only for scripts, file tools and tools with a known purpose. To others they may mean anything:
    a volume to `docker run`, a variable to `psql`, and "delete the data" to `docker compose down`.
    """
    tool = commands.goal(command).partition(" ")[0]
    has_purpose = bool(commands.purpose(command)) and tool not in _CONTAINER_TOOLS
    is_known = has_purpose or bool(commands.script_of(command)) or tool in commands.HOUSEKEEPING
    kept: list[str] = []
    dropped = ""
    for word, following in zip(command.words, (*command.words[1:], ""), strict=False):
        has_value = word == "-v" and not following.startswith("-") and (":/" in following or "=" in following)
        is_short = word in _OFTEN_COSMETIC and is_known and not has_value
        if is_short or word in _COSMETIC or word.startswith(_COSMETIC_OPENINGS) or word in _LEVELS.get(dropped, ()):
            dropped = word
            continue
        # What follows the `pytest` of `docker exec web pytest -v` is pytest's.
        is_known = is_known or (bool(kept) and not _may_take_value(kept[-1]) and commands.names_a_job(word))
        kept.append(word)
        dropped = ""
    return tuple(kept)


def head(command: Command) -> tuple[str, ...]:
    """Return the words up to the last that names the goal: `npm run test` of `npm run test -- a.js`."""
    last = commands.goal(command).rpartition(" ")[2]
    start = len(command.words) - len(commands.core(command))
    named = (n for n, word in enumerate(command.words) if n >= start and last in (word, commands.program(word)))
    return command.words[: next(named, start) + 1]


def wrapper(outer: Command, inner: Command) -> tuple[str, ...]:
    """Return the words of `outer` before the program of `inner`, such as `docker exec web` before `pytest`."""
    program = inner.words[0] if inner.words else ""
    return outer.words[: outer.words.index(program)] if program in outer.words else ()


def operands(command: Command) -> list[str]:
    """Return the files, tests and the like that a command is given. A plain word after an option is its value."""
    words = command.words
    return [
        word
        for n, word in enumerate(words)
        if n >= len(head(command))
        and word[0] != "-"
        and (commands.is_operand(word) or not _may_take_value(words[n - 1]))
    ]


def template(command: Command, slotted: set[str]) -> Command:
    """Return the command with one slot in place of each run of the `slotted` words."""
    kept = len(head(command))
    words = list(command.words[:kept])
    for word in command.words[kept:]:
        if word not in slotted:
            words.append(word)
        elif words[-1] != SLOT:
            words.append(SLOT)
    return Command(tuple(words), command.env)


def fill(pattern: Command, values: list[str]) -> Command:
    """Return a template with `values` in each of its slots."""
    words = (value for word in pattern.words for value in (values if word == SLOT else [word]))
    return pattern._replace(words=tuple(words))


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in ("--", "-u", "-d", "--rebase", "--set-upstream")


def _start(command: Command, other: Command) -> tuple[str, ...]:
    """Return what a command wraps the other in, else the first words of its head that the other lacks."""
    if wrapping := wrapper(command, other):
        return wrapping
    shared = set(map(_spelling, other.words))
    words = head(command)
    return words[: next((n for n, word in enumerate(words) if _spelling(word) in shared), len(words))]


def _unnumbered(words: tuple[str, ...]) -> list[str]:
    """Blank the numbers, so that `timeout 60` equals `timeout 5m`."""
    return ["" if word[0].isdigit() else word for word in words]


def _spelling(word: str) -> str:
    """Drop a needless `./`: `./bin/test` is `bin/test`, though `./test` is not `test`."""
    return word[2:] if word.startswith("./") and "/" in word[2:] else word
