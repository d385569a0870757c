"""Judging one tool call, or the end of a turn, by checks. Nothing here writes, so it works while the store is busy."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from hardwon.lessons.checks import git_effects
from hardwon.lessons.checks.history import Deed, History
from hardwon.lessons.checks.workspace import Site, Status, Workspace
from hardwon.model.checks import FINISH, Check, listed
from hardwon.model.errors import InvalidInput
from hardwon.model.text import one_line
from hardwon.parsing import command_patterns, expressions, globs
from hardwon.parsing.acts import Act
from hardwon.parsing.edits import Edit
from hardwon.parsing.launchers import program_name

_EXPRESSION_SECONDS = 0.05
_SPANNING_LINES = ("\\n", "\n", "(?s", "\\A", "\\Z", "[\\s\\S]")

Reach = Sequence[str]
"""The projects that a check applies in."""


class Finding(NamedTuple):
    verdict: Literal["kept", "reminder", "broken"]
    what: str = ""
    """A clause that says what is wrong. It holds only the check's own words and paths, so it may be stored."""


_KEPT = Finding("kept")


class Call:
    """A call that is about to run. With no acts, it is the end of a turn."""

    def __init__(self, acts: Sequence[Act], workspace: Workspace, history: History) -> None:
        self._workspace, self._history = workspace, history
        self._acts = [self._located(act) for act in acts]
        self._names = {program_name(word) for act in acts for word in act.command.words}
        self._commits: dict[int, set[str]] | None = None
        self.unjudged: list[str] = []
        """The regular expressions that ran out of time, or could not be compiled."""

    def judge(self, check: Check, reach: Reach) -> Finding | None:
        """Return the gravest finding, or None if the check does not apply to this call."""
        findings = [
            *(self._runs(check, reach) if check.never_run else ()),
            *(self._edits(check, reach) if check.never_edit else ()),
            *(self._commits_of(check, reach) if check.never_commit else ()),
            *(self._writes(check, reach) if check.never_write else ()),
            *(self._conditions(check, reach) if check.before else ()),
        ]
        return max(findings, key=lambda one: ("kept", "reminder", "broken").index(one.verdict)) if findings else None

    def _located(self, act: Act) -> Act:
        edits = tuple(one for edit in act.edits for one in self._workspace.expanded(edit))
        return act._replace(folder=act.folder and self._workspace.real(f"{act.folder}/").rstrip("/"), edits=edits)

    def _matching(self, patterns: Iterable[str], reach: Reach) -> Iterator[tuple[int, str]]:
        """Yield the position of each act that fits a pattern, with that pattern."""
        for pattern in patterns:
            for n, act in enumerate(self._acts) if command_patterns.program_of(pattern) in self._names else ():
                if command_patterns.matches(pattern, act.command) and self._workspace.governs(reach, act.folder):
                    yield n, pattern

    def _runs(self, check: Check, reach: Reach) -> Iterator[Finding]:
        for n, pattern in self._matching(check.never_run, reach):
            if not check.on_branch:
                yield Finding("broken", f"it runs `{pattern}`")
                continue
            for branch in git_effects.branches_affected(self._acts[n], self._branch_at(n)):
                is_barred = any(globs.fits_name(branch, name) for name in check.on_branch)
                yield Finding("broken", f"it runs `{pattern}` on `{branch}`") if is_barred else _KEPT

    def _branch_at(self, n: int) -> str:
        if not (site := self._site(self._acts[n])):
            return ""
        switched = git_effects.branch_left(self._acts[:n], site, self._workspace)
        return self._workspace.branch(self._acts[n].folder) if switched is None else switched

    def _site(self, act: Act) -> Site | None:
        return next(iter(self._workspace.sites(act.folder)), None)

    def _edits(self, check: Check, reach: Reach) -> Iterator[Finding]:
        for name, _ in self._touched(self._acts, reach, check.never_edit):
            yield Finding("broken", f"it changes `{one_line(name, 200)}`")

    def _touched(self, acts: Iterable[Act], reach: Reach, patterns: Sequence[str]) -> Iterator[tuple[str, Edit]]:
        """Yield each edit of a matching file, with the file's name. Without patterns, all in the project match."""
        for act in acts:
            for edit in act.edits:
                if name := self._workspace.match(reach, edit.path, patterns or ("*", "!/.git")):
                    yield name, edit

    def _commits_of(self, check: Check, reach: Reach) -> Iterator[Finding]:
        for n, _ in self._matching(["git commit"], reach):
            names = (self._workspace.match(reach, path, check.never_commit) for path in self._taken_in().get(n, ()))
            barred = sorted(filter(None, names))
            more = f" and {len(barred) - 3} more" if barred[3:] else ""
            yield Finding("broken", f"it commits {listed(tuple(barred[:3]), 'and')}{more}") if barred else _KEPT

    def _taken_in(self) -> dict[int, set[str]]:
        """Return the files that each act commits, by its position."""
        if self._commits is None:
            self._commits = {}
            for site in filter(None, {self._site(act) for act in self._acts if git_effects.is_commit(act)}):
                status, earlier = self._workspace.status(site), []
                if status is None:
                    status = Status(set(), set(), set(), set())
                    earlier = [deed.act for deed in self._history.of_conversation() if deed.passed]
                for n, act in enumerate([*reversed(earlier), *self._acts], -len(earlier)):
                    if self._site(act) == site or not act.command.words:
                        self._commits[n] = git_effects.play(act, status, site.root, self._workspace)
        return self._commits

    def _writes(self, check: Check, reach: Reach) -> Iterator[Finding]:
        for name, edit in self._touched(self._acts, reach, check.files):
            if edit.new:
                pattern = next((one for one in check.never_write if self._adds(one, edit)), "")
                yield Finding("broken", f"it adds text that matches `{pattern}` to `{name}`") if pattern else _KEPT

    def _adds(self, pattern: str, edit: Edit) -> bool:
        """Whether an edit leaves more matches than it found. Unless a pattern spans lines, it sees one at a time."""
        if pattern in self.unjudged or not expressions.may_match(pattern, edit.new):
            return False
        seconds, new = self._workspace.seconds(_EXPRESSION_SECONDS), edit.new.replace("\r\n", "\n")
        try:
            if not expressions.is_found(pattern, new, seconds):
                return False
            old = (self._workspace.text_of(edit.path) if edit.old is None else edit.old).replace("\r\n", "\n")
            if any(mark in pattern for mark in _SPANNING_LINES):
                return expressions.count(pattern, [new], seconds) > expressions.count(pattern, [old], seconds)
            after, before = Counter(new.split("\n")), Counter(old.split("\n"))
            added, removed = (after - before).elements(), (before - after).elements()
            return expressions.count(pattern, added, seconds) > expressions.count(pattern, removed, seconds)
        except (TimeoutError, InvalidInput):
            self.unjudged.append(pattern)
            return False

    def _conditions(self, check: Check, reach: Reach) -> Iterator[Finding]:
        if self._acts:
            for n, _ in self._matching((one for one in check.before if one != FINISH), reach):
                # What must come first is this checkout's business, and not that of a folder elsewhere.
                if self._site(self._acts[n]) or not check.declines:
                    yield from self._unmet(check, reach, n)
        elif FINISH in check.before and self._workspace.governs(reach, self._workspace.own[0].root):
            turn = (deed.act for deed in self._history.of_turn())
            if any(self._work(turn, reach, check.files, None)):
                yield from self._unmet(check, reach, 0)

    def _unmet(self, check: Check, reach: Reach, n: int) -> Iterator[Finding]:
        """Judge what must hold before the act at position `n`."""
        for command in check.run_first:
            yield from self._has_passed(command, check.files, reach, n)
        if not check.run_first and not check.also_edit and not check.files:
            yield Finding("reminder")
        elif check.also_edit or not check.run_first:
            changed = self._changed(n)
            is_due = any(self._workspace.match(reach, path, check.files or ("*",)) for path in changed)
            if is_due and not check.also_edit:
                yield Finding("reminder")
            elif is_due and any(self._workspace.match(reach, path, check.also_edit) for path in changed):
                yield _KEPT
            elif is_due:
                yield Finding("broken", f"nothing that matches {listed(check.also_edit)} has changed on this branch")

    def _has_passed(self, command: str, files: Sequence[str], reach: Reach, n: int) -> Iterator[Finding]:
        in_line = (Deed(act, act.chain == self._acts[n].chain or None) for act in reversed(self._acts[:n]))
        has_failed, site = False, self._site(self._acts[n]) if self._acts else None
        for act, passed in chain(in_line, self._history.all()):
            if passed is not None and command_patterns.matches(command, act.command):
                if passed and not has_failed:
                    yield _KEPT
                    return
                has_failed = True
            elif edited := next(self._work([act], reach, files, site), ""):
                yield Finding("broken", f"`{command}` has not passed since `{one_line(edited, 200)}` was changed")
                return
        if not files:
            yield Finding("broken", f"`{command}` has not passed yet")

    def _work(self, acts: Iterable[Act], reach: Reach, files: Sequence[str], site: Site | None) -> Iterator[str]:
        """Yield the edited files that call for a command: not those of another worktree, nor unnamed ignored ones."""
        for name, edit in self._touched(acts, reach, files):
            sites = self._workspace.sites(posixpath.dirname(edit.path))
            is_here = not site or next((one for one in sites if one.project == site.project), None) == site
            if is_here and (files or not self._workspace.is_ignored(sites[0], edit.path)):
                yield name

    def _changed(self, n: int) -> set[str]:
        """Return the files that have changed on the branch by the time the act at position `n` runs."""
        site = self._site(self._acts[n]) if self._acts else self._workspace.own[0]
        if not site:
            return set()
        changed = {edit.path for act in self._acts[:n] for edit in act.edits}
        if status := self._workspace.status(site):
            return changed.union(*status, self._workspace.committed_on_branch(site))
        return changed | {edit.path for deed in self._history.of_branch() for edit in deed.act.edits}
