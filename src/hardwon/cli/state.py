"""The state of the memory in words, and the one next thing to do: for `status` and for a bare `hardwon`."""

import os
from collections import Counter

from hardwon import clients, kinds
from hardwon.cli import output, results, scope
from hardwon.cli.options import open_context
from hardwon.clients.setup import client
from hardwon.clients.setup.destination import Destination
from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json, Place
from hardwon.model.settings import KEYS, Settings, unknown_keys
from hardwon.model.text import counted, quoted
from hardwon.operations.session import current_place
from hardwon.operations.status import status
from hardwon.store import lessons, loops, projects
from hardwon.store.context import Context
from hardwon.store.opening import load_settings

_INIT = "run `hardwon init` to connect hardwon to your coding agents. It shows each change and asks first."
_RESTART = "restart your coding agent and work as usual. If it is not heard from, run `hardwon doctor`."
_LATEST_LOOPS = 20
_QUESTION_CHARS = 300


def print_summary() -> None:
    settings = load_settings()
    # Looking must not create a store.
    if not settings.on_postgres and not os.path.exists(settings.database):
        connecting = step_to_connect(settings, current_place(settings))
        output.say("hardwon is not set up yet." if connecting == _INIT else "Nothing is remembered yet.")
        step = _step_to_mend_settings(settings) or connecting or _first_step(settings)
    else:
        ctx = open_context()
        here = scope.chosen(ctx, "", every=False)
        narrowed = here.narrowed(ctx)
        result = status(narrowed)
        standing = {"Project": project(ctx, here), "Capture": capture(result["capture"], settings)}
        output.fields(standing | memory(narrowed, result))
        step = next_step(narrowed, result)
    output.say(f"\nNext: {step}")
    output.note("`hardwon --help` lists the commands.")


def project(ctx: Context, covered: scope.Scope) -> str:
    number = len(projects.every(ctx))
    return covered.name or (f"all ({counted(number, 'project')})" if number else "none yet")


def capture(report: Json, settings: Settings) -> str:
    if not report["on"] or report["off_here"]:
        off = "off here" if report["on"] else "off"
        return f"{off}: conversations are not recorded, and hooks give no briefing or hint and enforce no check"
    heard = [f"{name} ({output.ago(time)})" for name, time in report["last_event"].items()]
    if step_to_connect(settings, current_place(settings)) == _INIT:
        return "no coding agent is connected here" + (f"; last heard from {', '.join(heard)}" if heard else "")
    return f"on; last heard from {', '.join(heard)}" if heard else "on, but no coding agent has been heard from yet"


def memory(ctx: Context, result: Json) -> Json:
    """Return what is remembered, and what waits for the person, as labelled values."""
    traces, waiting = result["traces"], result["review"]
    tasks = traces["total"] - traces["conversations"]
    by_kind = Counter(results.kind_of(lesson) for lesson in lessons.select(ctx, None))
    reasons = {
        f"{counted(waiting['held'], 'lesson')} to approve": waiting["held"],
        f"{counted(waiting['clashing'], 'contradiction')} to settle": waiting["clashing"],
        f"{counted(waiting['stale'], 'lesson')} that may be out of date": waiting["stale"],
    }
    return {
        "Recorded": [counted(traces["conversations"], "conversation"), *[counted(tasks, "task")] * bool(tasks)],
        "Lessons": [counted(number, name) for name, number in by_kind.most_common()] or "none yet",
        "To review": [words for words, number in reasons.items() if number],
    }


def next_step(ctx: Context, result: Json) -> str:
    """Return what keeps hardwon from working, else what waits for the person, else the next thing to try."""
    report = result["capture"]
    if step := _step_to_mend_settings(ctx.settings):
        return step
    if not report["on"] or report["off_here"]:
        setting = "`capture_off`" if report["on"] else "HARDWON_CAPTURE, or `capture`"
        return f"to record conversations again, change {setting} in {os.path.join(ctx.settings.home, 'config.toml')}."
    last_heard = max(map(clock.parse, report["last_event"].values()), default=0)
    if any(clock.parse(trouble["time"]) > clock.now() - clock.DAY for trouble in report["trouble"]):
        return "run `hardwon doctor`, since recording has had errors in the last day."
    if remedies := result["pre_tool_hook_missing"]:
        return f"run `{remedies[0]}`. Until then, your instructions cannot stop a command."
    if step := step_to_connect(ctx.settings, ctx.place):
        return step
    if loop := _blocked_loop(ctx):
        answer = f'hardwon loop resume {loop["session_id"]} "ANSWER"'
        return f"your agent asks {quoted(loop['blockers'][0], _QUESTION_CHARS)} Reply with `{answer}`."
    if any(result["review"].values()):
        return "run `hardwon review` to decide on the lessons that wait for you."
    if not last_heard:
        return _first_step(ctx.settings) if not result["traces"]["total"] else _RESTART
    if not lessons.count(ctx, None, kinds.in_section("instructions"), 0):
        return 'tell your agent a lasting instruction, or give one here: `hardwon remember "TEXT"`.'
    return 'nothing waits for you. To look something up, run `hardwon ask "QUESTION"`.'


def _blocked_loop(ctx: Context) -> Json | None:
    if not loops.latest(ctx, None):
        return None
    from hardwon.loops import lifecycle  # slow to load, and most stores have no loops

    latest = lifecycle.described(ctx, lifecycle.existing(ctx, None)[:_LATEST_LOOPS])
    return next((loop for loop in latest if loop.get("blockers")), None)


def _first_step(settings: Settings) -> str:
    from hardwon.clients import recordings

    if found := recordings.installed(settings.user_home, os.environ):
        return f"run `hardwon learn` to read the {counted(len(found), 'past conversation')} on this machine."
    return _RESTART


def _step_to_mend_settings(settings: Settings) -> str:
    if not (unknown := unknown_keys(settings)):
        return ""
    from difflib import get_close_matches

    guess = "".join(f" Did you mean `{key}`?" for key in get_close_matches(unknown[0], KEYS, n=1))
    return f"correct `{unknown[0]}` in {settings.config_file}. There is no such setting, so it is ignored.{guess}"


def step_to_connect(settings: Settings, place: Place | None) -> str:
    """Return what would connect a coding agent, or "" if one is connected."""
    step = _INIT
    for where in dict.fromkeys((None, place)):
        for name in clients.names():
            setup = client.setup_of(name, Destination(settings, os.environ, where))
            try:
                if setup.is_registered() or setup.has_plugin():
                    return ""
            except InvalidInput as error:
                # A project's file does not keep `init` from setting up the person's own.
                if not where:
                    step = f"mend the settings of {setup.title}, then run `hardwon doctor`. {error}"
    return step
