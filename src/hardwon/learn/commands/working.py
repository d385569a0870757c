"""Choosing, from a project's recent runs, the commands to recommend. It parses nothing, since each start runs it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Job
from hardwon.store import runs
from hardwon.store.context import Context
from hardwon.store.runs import Run

_JOBS: tuple[Job, ...] = ("test", "checks", "lint", "types", "format", "build", "setup", "run")
_RUNS_READ = 150
_FADING = 0.85
"""A conversation's runs count this much less for each later conversation that did the same job."""
_RIVAL_SHARE = 0.25
"""A second command for a job is named if it is used at least this much, beside the first."""
_FORGOTTEN = 0.3
"""A package's command is dropped below this weight, to which one use fades in eight conversations."""
_MOST_NARROW = 2
_PLAIN_WORDS = 4
_MOST_PER_JOB = 3
_MOST_FOLDERS = 4
_FAILURES_TO_TELL = 2


class WorkingCommand(NamedTuple):
    job: Job
    is_narrow: bool
    """It covers a part of the project: the usual one, or the one that its slots are filled with."""
    command: str
    folders: tuple[str, ...]
    """Where it passed, the most used first. "" is the root."""
    milliseconds: int
    """Its usual duration, or 0."""
    last_passed: int
    step: str
    """The id of its last pass."""
    tools: tuple[str, ...]
    """How the runs that it stands for begin."""


class Known(NamedTuple):
    working: list[WorkingCommand]
    failing: list[Run]
    """The last run of each command that has kept failing to start since it last passed."""


class _Candidate(NamedTuple):
    weight: float
    passes: list[Run]
    """Of one tool in one folder or package, the newest first."""
    weights: dict[str, float]

    @property
    def last(self) -> Run:
        return self.passes[0]

    @property
    def advice(self) -> str:
        """The form that the most conversations used lately. Of two used alike, the plainer."""
        users = defaultdict(set)
        for run in self.passes:
            users[run.advice].add(run.trace)
        return max(users, key=lambda advice: (sum(map(self.weights.__getitem__, users[advice])), -len(advice)))


def of_project(ctx: Context, project: str, folder: str = "") -> Known:
    """Return the project's commands, the most needed first. Those of `folder`, from the root, lead their job."""
    known = Known([], [])
    for job in _JOBS if ctx.sees(project) and runs.any_in(ctx, project) else ():
        whole = runs.latest(ctx, project, job, _RUNS_READ)
        chosen = _choose(ctx, whole, folder)
        narrow = runs.latest(ctx, project, job, _RUNS_READ, narrow=True) if job == "test" or not chosen else []
        chosen = chosen or _choose(ctx, _habitual(narrow), folder)[:1]
        known.working.extend(chosen)
        if job == "test" or not chosen:
            known.working.extend(_choose(ctx, narrow, folder)[:_MOST_NARROW])
        known.failing.extend(_failing(sorted(whole + narrow, key=lambda run: -run.time)))
    return known


def _habitual(narrow: list[Run]) -> list[Run]:
    """Return the runs whose selection is really the project's usual one, as in `mypy src/shop`, with it as advice."""
    users = defaultdict(set)
    for run in narrow:
        users[run.command].add(run.trace)
    everyone = _conversations(narrow)

    def is_usual(run: Run) -> bool:
        names_files = "." in run.selection.rpartition("/")[2].strip(".")
        least = 2 if run.job in ("test", "run") else 1
        return bool(run.advice) and not names_files and len(users[run.command]) >= max(least, everyone / 2)

    # The advice may begin by setting the shell up.
    return [
        run._replace(advice="".join(run.advice.rpartition(" && ")[:2]) + run.command) for run in narrow if is_usual(run)
    ]


def _choose(ctx: Context, recent: list[Run], folder: str) -> list[WorkingCommand]:
    weights = {trace: _FADING**age for age, trace in enumerate(dict.fromkeys(run.trace for run in recent))}
    groups: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
    for run in recent:
        groups[run.folder, run.package, run.tool].append(run)
    candidates = [
        _Candidate(
            sum(weights[trace] for trace in {run.trace for run in group if run.outcome != "broken"}), passes, weights
        )
        for group in groups.values()
        if (passes := [run for run in group if run.outcome == "passed" and run.advice])
        and not _is_one_off(passes)
        and not _has_stopped_working(group, recent)
        and (ctx.remote or not ctx.place or is_there(ctx.place.folder, passes[0].needs))
    ]
    candidates.sort(key=lambda one: -one.weight)
    chosen: dict[str, list[_Candidate]] = {}
    leaders: dict[tuple[str, str], _Candidate] = {}
    for one in candidates:
        leaders.setdefault((one.last.folder, one.last.package), one)
    for one in sorted(candidates, key=lambda one: one.last.folder != folder or bool(one.last.package)):
        leader = leaders[one.last.folder, one.last.package]
        if _is_needed(one, leaders.get(("", "")), folder) if one is leader else _is_rival(one, leader):
            chosen.setdefault(one.advice, []).append(one)
    return [_described(advice, alike[:_MOST_FOLDERS]) for advice, alike in list(chosen.items())[:_MOST_PER_JOB]]


def _is_needed(one: _Candidate, at_root: _Candidate | None, folder: str) -> bool:
    """Whether the leading command of a folder or package says something that the root's does not."""
    if not at_root or one is at_root or (one.last.folder == folder and not one.last.package):
        return one.weight >= _FORGOTTEN or one is at_root
    is_other_tool = one.last.tool.split()[:1] != at_root.last.tool.split()[:1]
    is_news = not one.last.package and (one.last.job == "test" or is_other_tool)
    return is_news and one.weight >= max(_FORGOTTEN, _RIVAL_SHARE * at_root.weight)


def _is_rival(one: _Candidate, leader: _Candidate) -> bool:
    """Whether a second command is in use beside the first, as where a project has two languages."""
    # One that has not passed since the leader came along has been replaced by it.
    is_current = one.last.time >= leader.passes[-1].time
    is_habit = _conversations(one.passes) >= min(2, _conversations(leader.passes))
    if one.last.job != "test":
        is_other = one.last.tool.split()[:1] != leader.last.tool.split()[:1]
    else:
        # Another way to start the same runner counts only while both are in use.
        in_use = not one.last.selection and one.weights[one.last.trace] >= _FADING**3
        is_other = in_use or one.last.runner != leader.last.runner
    return is_current and is_habit and is_other and one.weight >= _RIVAL_SHARE * leader.weight


def _is_one_off(passes: list[Run]) -> bool:
    """Whether a long command for a few files was used in one conversation, and so was made for that task."""
    is_special = passes[0].job != "test" and bool(passes[0].selection) and len(passes[0].advice.split()) > _PLAIN_WORDS
    return is_special and _conversations(passes) == 1


def _has_stopped_working(group: list[Run], recent: list[Run]) -> bool:
    """Whether a command last failed to start, and has either been replaced or failed so in another conversation."""
    if not (broken := _broken_lately(group)):
        return False
    last = broken[0]
    later = (run for run in recent if run.outcome == "passed" and (run.time, run.number) > (last.time, last.number))
    is_replaced = any((run.folder, run.package) == (last.folder, last.package) for run in later)
    # In a checkout where it never passed, it may only lack the set-up.
    worked_there = any(run.outcome == "passed" and run.checkout == last.checkout for run in group)
    return _conversations(broken) >= _FAILURES_TO_TELL or (is_replaced and worked_there)


def _failing(recent: list[Run]) -> list[Run]:
    groups: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in recent:
        groups[run.package, run.tool].append(run)
    streaks = map(_broken_lately, groups.values())
    return [broken[0] for broken in streaks if _conversations(broken) >= _FAILURES_TO_TELL]


def _broken_lately(group: list[Run]) -> list[Run]:
    """Return the runs that failed to start since the command last got going, the newest first."""
    broken = []
    for run in group:
        if run.outcome in ("passed", "failed"):
            break
        if run.outcome == "broken":
            broken.append(run)
    return broken


def is_there(root: str, need: str) -> bool:
    """Whether a checkout has a file, a folder, or a `package.json#task`."""
    path, _, task = need.partition("#")
    if not task:
        return os.path.exists(os.path.join(root, path))
    with suppress(OSError, InvalidInput):
        return f'"{task}"' in read_text(os.path.join(root, path)).text
    return False


def _described(advice: str, alike: list[_Candidate]) -> WorkingCommand:
    passes = [run for run in alike[0].passes if run.advice == advice]
    times = sorted(run.milliseconds for run in passes if run.milliseconds)
    folders = tuple(dict.fromkeys(one.passes[0].folder for one in alike))
    usual = times[len(times) // 2] if times else 0
    last, tools = passes[0], tuple(dict.fromkeys(one.last.tool for one in alike))
    return WorkingCommand(last.job, bool(last.selection), advice, folders, usual, last.time, last.step, tools)


def _conversations(found: Iterable[Run]) -> int:
    return len({run.trace for run in found})
