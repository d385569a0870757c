"""A check: the part of an instruction that hooks can enforce. It is data, and can only decline or remind."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.model.records import Json

FINISH = "finish"
"""As a value of `before`: the end of a turn that edited something."""


class Check(NamedTuple):
    """Any one value of a field is enough to match, except that every command of `run_first` must have passed."""

    never_run: tuple[str, ...] = ()
    on_branch: tuple[str, ...] = ()
    never_edit: tuple[str, ...] = ()
    never_commit: tuple[str, ...] = ()
    never_write: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    run_first: tuple[str, ...] = ()
    also_edit: tuple[str, ...] = ()
    strict: bool = False
    """A call that breaks it is declined every time, and not only once."""

    @classmethod
    def of(cls, stored: Json) -> "Check":
        """Read a check as it is stored. Whatever has the wrong type is left out."""
        values = {name: _texts(value) for name, value in stored.items() if name in cls._fields and name != "strict"}
        return cls(**values, strict=stored.get("strict") is True)

    def as_json(self) -> Json:
        """Return the fields that are set. A single value stands without a list."""
        found: Json = {name: list(value) if value[1:] else value[0] for name, value in self._lists() if value}
        return found | ({"strict": True} if self.strict else {})

    @property
    def declines(self) -> bool:
        """Whether it can be broken. Any other check is a reminder."""
        forbids = self.never_run or self.never_edit or self.never_commit or self.never_write
        return bool(forbids or self.run_first or self.also_edit)

    @property
    def is_file_reminder(self) -> bool:
        return bool(self.files) and not (self.never_write or self.before)

    def describe(self) -> str:
        """Say in one sentence what the check does."""
        said = ", and ".join(self._clauses()) + (", every time" if self.strict else "")
        return f"{said[0].upper()}{said[1:]}." if said else "Nothing is checked."

    def _lists(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        return ((name, getattr(self, name)) for name in self._fields if name != "strict")

    def _clauses(self) -> Iterator[str]:
        if self.never_run:
            yield f"declines {listed(self.never_run)}" + (f" on {listed(self.on_branch)}" if self.on_branch else "")
        if self.never_edit:
            yield f"declines edits to {listed(self.never_edit)}"
        if self.never_commit:
            yield f"declines commits that include {listed(self.never_commit)}"
        if self.never_write:
            where = f" in {listed(self.files)}" if self.files else ""
            yield f"declines new text that matches {listed(self.never_write)}{where}"
        if self.before:
            yield self._condition()
        if self.is_file_reminder:
            yield f"reminds the agent when it first opens {listed(self.files)}"

    def _condition(self) -> str:
        moment = " or ".join("the end of a turn" if one == FINISH else f"`{one}`" for one in self.before)
        needs = []
        if self.run_first:
            edit = f"the last edit of {listed(self.files)}" if self.files else "the last edit"
            verb = "have" if self.run_first[1:] else "has"
            needs.append(f"{listed(self.run_first, 'and')} {verb} passed since {edit}")
        if self.also_edit:
            along = f" along with {listed(self.files)}" if self.files else ""
            needs.append(f"{listed(self.also_edit)} has been changed on the branch{along}")
        if needs:
            return f"holds back {moment} until {' and '.join(needs)}"
        changed = f", if {listed(self.files)} changed" if self.files else ""
        return f"reminds the agent before {moment}, once in a conversation{changed}"


def listed(values: tuple[str, ...], last: str = "or") -> str:
    """Return the values in backticks, as in "`a`, `b` or `c`"."""
    *others, final = (f"`{value}`" for value in values)
    return f"{', '.join(others)} {last} {final}" if others else final


def _texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else (value,)
    return tuple(one for one in values if isinstance(one, str) and one)
