"""Whether a command that worked stands in for one that the person refused. Pure."""

from itertools import pairwise
from typing import NamedTuple

from hardwon.continuity import wishes
from hardwon.learn import commands, rewrites
from hardwon.learn.shell import Command, split

_MOST_COMMANDS, _LONGEST = 3, 200
_MESSAGES = ("-m", "-am", "--message")
_FORBIDS = ("don't", "dont", "do not", "never", "not", "no", "avoid", "too slow")
_DIRECTS = (*_FORBIDS, "use", "using", "instead", "prefer", "always", "only", "rather")
_REQUESTS = ("can you use", "could you use", "can we use", "could we use", "why not use", "instead")


class Swap(NamedTuple):
    refused: str
    substitute: str


def swap(refused_line: str, words: str, working_line: str) -> Swap | None:
    """`words` are what the person said on refusing, if anything."""
    is_request = wishes.mentions(words, _REQUESTS)
    if wishes.is_of_the_moment(words.replace("?", "") if is_request else words):
        return None
    before, after = _calls(refused_line), _calls(working_line)
    pairs = ((old, new) for old in before if old.text not in [call.text for call in after] for new in after)
    return next((_without_operands(old, new) for old, new in pairs if _stands_in(old, new, words)), None)


def sole_work(line: str) -> str:
    """The one command that a line is run for. Of a line with several, nobody knows which was refused."""
    work = [call for call in _calls(line) if commands.role(call) == "work"]
    return plainly(work[0]) if len(work) == 1 else ""


def plainly(command: Command) -> str:
    """Without what differs from one time to the next and is no reason to refuse it: verbosity, and a message."""
    command = rewrites.essence(command)
    followed = enumerate(pairwise(command.words))
    end = next((n for n, (option, value) in followed if option in _MESSAGES and value[0] in "'\""), None)
    return command._replace(words=command.words[:end]).text


def _calls(line: str) -> list[Command]:
    """Without the filters that follow a pipe. None of a script, which is of use only once."""
    parts = split(line)
    piped_into = {n + 1 for n, part in enumerate(parts) if part.joint == "|"}
    calls = [part for n, part in enumerate(parts) if n not in piped_into and commands.role(part) != "setting"]
    is_script = any(commands.is_inline(call) or len(call.text) > _LONGEST or "\n" in call.text for call in calls)
    return [] if is_script or len(calls) > _MOST_COMMANDS else calls


def _stands_in(old: Command, new: Command, words: str) -> bool:
    if commands.role(old) != commands.role(new):
        return False
    said = set(wishes.words_of(words))
    # "podman" names `podman-compose`.
    is_named = any({word.lower(), word.lower().partition("-")[0]} & said for word in {*new.words} - {*old.words})
    same_purpose = commands.purpose(old) == commands.purpose(new) != ""
    if old.words[1:] == new.words[1:] != () and (same_purpose or is_named):
        return old.words[0] != new.words[0]
    directs = wishes.mentions(words, _DIRECTS) or len(said) <= 2 or bool(rewrites.wrapper(new, old))
    if is_named and directs and (same_purpose or not {*old.words}.isdisjoint(new.words)):
        return True
    return same_purpose and wishes.mentions(words, _FORBIDS) and commands.goal(old) != commands.goal(new)


def _without_operands(old: Command, new: Command) -> Swap:
    """`npm install left-pad` and `pnpm add left-pad` teach the same as they would of any other package."""
    before, after = [*old.env, *old.words], [*new.env, *new.words]
    while min(len(before), len(after)) > 1 and before[-1] == after[-1] and before[-1] not in commands.goal(old).split():
        del before[-1], after[-1]
    return Swap(" ".join(before), " ".join(after))
