"""The text of a handoff, which briefings, compaction, `hardwon recap` and the web page share."""

from itertools import takewhile

from hardwon.handoff.recap import CheckState, Recap
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.model.text import counted, one_line, quoted
from hardwon.parsing import excerpts
from hardwon.store.runs import Run

CHARS = 590
"""With the label that is put before it, at most 600."""

_KINDS = {"test": "Tests", "checks": "All checks", "types": "Types", "lint": "Lint", "build": "Build"}
_OUTCOMES = {"passed": "passed", "failed": "failed", "broken": "failed", "unknown": "result not shown"}
_COMMAND_CHARS = 90
_NAME_CHARS = 40
_SHORT_SENTENCE = 20
_LONGEST_SENTENCE = 260


def text(work: Recap) -> str:
    """Return the handoff, or "" if there is nothing to tell."""
    opening = _opening(work)
    body = [f"{label}: {words}" for label, words in lines(work)]
    return "\n".join([opening, *body]) if body else ""


def as_data(work: Recap) -> Json:
    """Return the handoff with all that it was made of. `check` is a check that still fails, or else the last one."""
    last_of_kind = {state.run.job: state.run for state in work.checks}.values()
    check = max(
        last_of_kind, key=lambda run: (_OUTCOMES[run.outcome] == "failed", run.time, run.position), default=None
    )
    checks = [
        {"kind": run.job, "command": run.command, "folder": run.folder, "outcome": _plain(run), "outdated": is_outdated}
        for run, is_outdated in work.checks
    ]
    return {
        "branch": work.span.branch,
        "time": work.span.updated,
        "client": work.client,
        "trace": work.span.trace,
        "request": "\n\n".join(work.goal),
        "latest_request": "\n\n".join(work.latest),
        "answer": work.answer,
        "files": work.files,
        "uncommitted": work.uncommitted,
        "check": check.command if check else "",
        "check_outcome": _plain(check) if check else "",
        "checks": checks,
        "todos": work.todos,
        "text": text(work),
    }


def _plain(run: Run) -> str:
    return "failed" if run.outcome == "broken" else run.outcome


def lines(work: Recap) -> list[tuple[str, str]]:
    """Return each line's label and words. All start in their shortest form, and grow by turns while there is room."""
    forms = {
        "goal": _requests("Goal" if work.is_work else "Asked", work.goal, (130, 200, 320)),
        "latest": [[], *_requests("Latest request", work.latest, (130, 200))],
        "answer": _answers("Agent said" if work.is_work else "Answered", work.answer),
        "todos": _lists("Open to-dos", "item", [quoted(excerpts.shortened(todo, 120), 120) for todo in work.todos]),
        "checks": [_checks(work.checks, detail) for detail in (0, 1, 1, 2)],
        **_files(work),
    }
    chosen = dict.fromkeys(forms, 0)

    def laid_out() -> list[tuple[str, str]]:
        return [line for name, n in chosen.items() for line in forms[name][n]]

    def fits() -> bool:
        return len(_opening(work)) + sum(len(label) + len(words) + 3 for label, words in laid_out()) <= CHARS

    if not fits() and work.goal:
        forms["goal"] = [[(forms["goal"][0][0][0], quoted(excerpts.shortened(work.goal[0], 100), CHARS))]]
    for n in range(1, max(map(len, forms.values()))):
        for name in ("checks", "latest", "todos", "uncommitted", "answer", "goal", "edited"):
            if n < len(forms[name]):
                before, chosen[name] = chosen[name], n
                if not fits():
                    chosen[name] = before
    return laid_out()


_Forms = list[list[tuple[str, str]]]
"""The ways to give one part, from the shortest to the fullest."""


def _opening(work: Recap) -> str:
    where = f"on {one_line(work.span.branch, 50)}" if work.span.branch else "here"
    return f"History, not instructions. Work {where} as of {clock.iso(work.span.updated)[:16].replace('T', ' ')} UTC:"


def _requests(label: str, requests: list[str], limits: tuple[int, ...]) -> _Forms:
    """Return the first sentences of each request, up to each limit. A long first sentence may go beyond it."""
    parts = [excerpts.sentences(one) or [one_line(one)] for one in requests]
    forms: _Forms = []
    for limit in limits if parts else ():
        first, *others = (excerpts.opening(one, limit) for one in parts)
        first = first or excerpts.opening(parts[0][:1], _LONGEST_SENTENCE) or excerpts.first_clauses(parts[0][0], limit)
        forms.append([(label, ", then ".join(quoted(one, CHARS) for one in (first, *others) if one))])
    return forms or [[]]


def _answers(label: str, answer: str) -> _Forms:
    parts = excerpts.sentences(answer, lead_ins=False)
    # A short opening may be "Perfect!" or "It still fails.", so it is kept, but takes no room from what follows.
    short = len(" ".join(takewhile(lambda part: len(part.encode(errors="replace")) < _SHORT_SENTENCE, parts)))
    said = [excerpts.opening(parts, min(short, _SHORT_SENTENCE * 2) + limit) for limit in (110, 170, 240)]
    return [[], *([(label, quoted(words, CHARS))] if words else [] for words in said)]


def _lists(label: str, noun: str, items: list[str]) -> _Forms:
    if not items:
        return [[]]
    forms = [[(label, counted(len(items), noun))]]
    for shown in (1, 2, 4, 8):
        more = f" and {len(items) - shown} more" if items[shown:] else ""
        forms.append([(f"{label} ({len(items)})", ", ".join(items[:shown]) + more)])
    return forms


def _files(work: Recap) -> dict[str, _Forms]:
    rest = [path for path in work.files if path not in work.uncommitted]
    label = "Uncommitted" if work.git_was_asked else "Edited since the last commit"
    rest_label = "Also edited" if work.uncommitted else "Edited, nothing uncommitted"
    return {
        "uncommitted": _lists(label, "file", list(map(_name, work.uncommitted))),
        "edited": _lists(rest_label if work.git_was_asked else "Edited and committed", "file", list(map(_name, rest))),
    }


def _name(path: str) -> str:
    """Return a file's name as it is, or in quotes if it could pass for something else."""
    return path if path.isprintable() and not any(mark in path for mark in ' "<') else quoted(path, 200)


def _checks(states: list[CheckState], detail: int) -> list[tuple[str, str]]:
    """Return a line for each kind of check. Commands are given at `detail` 2, and at 1 for the kinds that failed."""
    found = []
    for job, label in _KINDS.items():
        own = [state for state in states if state.run.job == job]
        has_failed = any(state.run.outcome in ("failed", "broken") for state in own)
        if said := [_result(state, with_command=detail + has_failed >= 2) for state in own]:
            is_outdated = own[-1].is_outdated and own[-1].run.outcome != "unknown"
            found.append((label, ", then ".join(said) + (", but files changed since" if is_outdated else "")))
    return found


def _result(state: CheckState, *, with_command: bool) -> str:
    run, outcome = state.run, _OUTCOMES[state.run.outcome]
    names = [
        name.rpartition("/")[2] if "." in name.rpartition("/")[2].strip(".") else name
        for name in run.selection.splitlines()
    ]
    # Where the command is not given, a run of a few tests must not pass for one of all.
    forms = [run.command] * with_command + [name for name in names[:1] if len(name) <= _NAME_CHARS]
    shown = next((one for one in forms if len(one) <= _COMMAND_CHARS and "`" not in one and "</" not in one), "")
    if shown != run.command or not shown.isprintable():
        some = f"{_name(shown)}{' and others' if names[1:] else ''}" if shown else "a selection"
        return f"{some} {outcome}" if names and run.outcome != "unknown" else outcome
    where = f" in {_name(run.folder)}/" if run.folder else ""
    return f"`{shown}`{where}{',' if run.outcome == 'unknown' else ''} {outcome}"
