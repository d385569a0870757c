"""How one command differs from another, in a form that can be applied to a third with other operands."""

from typing import NamedTuple

from hardwon.parsing import commands
from hardwon.parsing.commands import SLOT
from hardwon.parsing.shell import Command

_COSMETIC = frozenset(
    {"-v", "-vv", "-vvv", "--verbose", "-q", "-qq", "--quiet", "--silent", "--no-color", "--color", "--no-pager"}
    | {"-count=1", "--stacktrace", "--info", "--debug", "--nocapture"}
)
_COSMETIC_OPENINGS = ("--tb=", "--color=", "--verbosity=", "--reporter=", "DEBUG=", "RUST_BACKTRACE=", "NO_COLOR=")


class Rewrite(NamedTuple):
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
        """The same for the same change, however its program was spelt."""
        old = (*map(commands.program, self.old_start[:1]), *self.old_start[1:], *self.removed)
        return f"{' '.join(old)} => {' '.join((*self.env, *map(_spelling, self.new_start), *self.added))}"

    def apply(self, command: Command) -> Command | None:
        """None where the command lacks what the rewrite replaces, or has had it done."""
        if not self._has_old_start(command) or self.is_applied(command):
            return None
        rest = list(command.words[len(self.old_start) :])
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
        start = tuple(map(_spelling, command.words[: len(self.new_start)]))
        if self.new_start:
            restarted = start == tuple(map(_spelling, self.new_start))
        else:
            restarted = not (self.old_start and self._has_old_start(command))
        needless = set(self.removed).intersection(command.words)
        return restarted and {*self.env, *self.added} <= {*command.env, *command.words} and not needless

    def _has_old_start(self, command: Command) -> bool:
        start = command.words[: len(self.old_start)]
        same_program = [*map(commands.program, start[:1])] == [*map(commands.program, self.old_start[:1])]
        return same_program and _unnumbered(start[1:]) == _unnumbered(self.old_start[1:])


def between(failed: Command, worked: Command) -> Rewrite:
    """Of two templates."""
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


def essence(command: Command) -> Command:
    """Without what changes only how much it prints, or how long it may take."""
    words = command.words[2:] if command.words[:1] == ("timeout",) and len(command.words) > 2 else command.words
    if commands.role(command) == "work":
        words = tuple(word for word in words if word not in _COSMETIC and not word.startswith(_COSMETIC_OPENINGS))
    words = words[:-1] if words[-1:] == ("--",) else words
    return Command(words, tuple(word for word in command.env if not word.startswith(_COSMETIC_OPENINGS)))


def head(command: Command) -> tuple[str, ...]:
    """Its words up to the last that names its goal: `npm run test` of `npm run test -- a.js`."""
    last = commands.goal(command).rpartition(" ")[2]
    start = len(command.words) - len(commands.core(command))
    named = (n for n, word in enumerate(command.words) if n >= start and last in (word, commands.program(word)))
    return command.words[: next(named, start) + 1]


def wrapper(outer: Command, inner: Command) -> tuple[str, ...]:
    """The words before the inner command's program: `docker compose exec web`, of `… web pytest` and `pytest`."""
    program = inner.words[0] if inner.words else ""
    return outer.words[: outer.words.index(program)] if program in outer.words else ()


def operands(command: Command) -> list[str]:
    """What it is applied to. A plain word after an option is taken for that option's value."""
    words = command.words
    return [
        word
        for n, word in enumerate(words)
        if n >= len(head(command))
        and word[0] != "-"
        and (commands.is_operand(word) or not _may_take_value(words[n - 1]))
    ]


def template(command: Command, slotted: set[str]) -> Command:
    kept = len(head(command))
    words = list(command.words[:kept])
    for word in command.words[kept:]:
        if word not in slotted:
            words.append(word)
        elif words[-1] != SLOT:
            words.append(SLOT)
    return Command(tuple(words), command.env)


def fill(pattern: Command, values: list[str]) -> Command:
    words = (value for word in pattern.words for value in (values if word == SLOT else [word]))
    return pattern._replace(words=tuple(words))


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in ("--", "-u", "-d", "--rebase", "--set-upstream")


def _start(command: Command, other: Command) -> tuple[str, ...]:
    """What it wraps the other command in, else the first words of its head that the other lacks."""
    if wrapping := wrapper(command, other):
        return wrapping
    shared = set(map(_spelling, other.words))
    words = head(command)
    return words[: next((n for n, word in enumerate(words) if _spelling(word) in shared), len(words))]


def _unnumbered(words: tuple[str, ...]) -> list[str]:
    """`timeout 60` is the same launcher as `timeout 5m`."""
    return ["" if word[0].isdigit() else word for word in words]


def _spelling(word: str) -> str:
    """`./bin/test` is `bin/test`, though `./test` is not `test`."""
    return word[2:] if word.startswith("./") and "/" in word[2:] else word
