"""What a hook call costs on a large store, in CPU time, against `python -c "import json,sqlite3,re"` run in turn.

python -m benchmarks.hook [--rounds 30] [--home FOLDER]
"""

import argparse
import itertools
import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.checks import CHECKS
from benchmarks.common import data, executable, read_lines, scratch_home
from hardwon import kinds
from hardwon.clients.recordings import Recording
from hardwon.events import flow
from hardwon.lessons.checks import validation
from hardwon.model import clock
from hardwon.model.ids import new_id
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Trace
from hardwon.operations.session import local_context
from hardwon.store import ledger, projects, traces
from hardwon.store.opening import load_settings

STEPS, LESSONS, TRANSCRIPT_BYTES = 100_000, 10_000, 100 * 2**20
CHECK_COUNT = 100
BASELINE = [sys.executable, "-c", "import json,sqlite3,re"]
PLAIN, MINING = 2.5, 3.5


def fill(env, project):
    """In one project: real sessions and what is mined from them, then more steps, and lessons of their words."""
    sessions = "trajectories/developer-sessions.jsonl.gz"
    tasks = read_lines(sessions)
    words = [word for task in tasks for word in task["task"].lower().split() if word.isalpha() and len(word) > 3]
    chance = random.Random(0)
    with local_context(load_settings(env), "agent", str(project)) as ctx, ctx.db.write():
        project_id = projects.for_write(ctx)
        events = list(Recording(str(data(sessions))).events())
        # Spread over the last month, so that nothing is old enough to expire.
        for number, event in enumerate(events):
            moment = clock.now() - 30 * clock.DAY * (len(events) - number) // len(events)
            flow.absorb(flow.away_from_disk(ctx), event._replace(place=ctx.place, time=moment))
        real = [step for trace in traces.latest(ctx, None, len(tasks)) for step in traces.steps(ctx, trace.id)]
        for number, step in enumerate(itertools.islice(itertools.cycle(real), STEPS - len(real))):
            if number % 100 == 0:
                trace = traces.save(ctx, Trace(new_id(), "conversation", project_id, "", step.time, branch="main"))
            traces.add_step(ctx, trace, step._replace(id=""))
        for number in range(LESSONS):
            text = " ".join(chance.choices(words, k=10))
            habit = Identity("habit", f"{chance.choice(['pref', 'fix'])}:{'-'.join(text.split()[:2])}-{number}")
            identity = habit if number % 2 else Identity("pattern", text, project_id)
            count = chance.choice([1, 1, 1, 2, 2, 3, 5, 7, 10, 14])
            ledger.record(ctx, identity, Entry("imported", project_id, count, content={"text": text}))


def add_checks(env, project):
    """The checks for people's real instructions, over and over, with each expression made distinct."""
    with local_context(load_settings(env), "user", str(project)) as ctx, ctx.db.write():
        project_id = projects.for_write(ctx)
        for number, fields in zip(range(CHECK_COUNT), itertools.cycle(CHECKS.values())):
            distinct = {"never_write": f"{fields['never_write']}|marker{number}"} if "never_write" in fields else {}
            content = {"text": f"Instruction {number}", "check": validation.parse(fields | distinct).as_json()}
            identity = kinds.PREFERENCE.identity(str(number), project_id)
            ledger.record(ctx, identity, Entry("observed", project_id, content=content))


def write_transcript(path):
    line = json.dumps({"type": "assistant", "sessionId": "s", "message": {"content": "word " * 400}}) + "\n"
    path.write_text(line * (TRANSCRIPT_BYTES // len(line)))


def conversation(number):
    """Each case's name, limit and payload, in the order of one conversation."""

    def tool(name, arguments, **result):
        event = "PostToolUseFailure" if "error" in result else "PostToolUse"
        return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, "tool_use_id": new_id()} | result

    def passed(command, output):
        return tool("Bash", {"command": command}, tool_response={"stdout": output, "stderr": ""})

    def asked(name, arguments):
        return tool(name, arguments) | {"hook_event_name": "PreToolUse"}

    def editing(text):
        return asked("Edit", {"file_path": test, "old_string": "pass", "new_string": text})

    test = f"tests/test_part_{number}.py"
    missing = "Exit code 127\nbash: line 1: pytest: command not found"
    prompt = "Continue with the failing test of the session transcript and update the checkpoint docs"
    return [
        ("start, with a briefing", PLAIN, {"hook_event_name": "SessionStart", "source": "startup"}),
        ("prompt, with a handoff", PLAIN, {"hook_event_name": "UserPromptSubmit", "prompt": prompt}),
        ("file read", PLAIN, tool("Read", {"file_path": test}, tool_response={})),
        ("before an edit", PLAIN, editing("def test_total():\n    assert total([]) == 0\n" * 20)),
        ("before a declined edit", MINING, editing("def test_total():\n    import cart\n")),
        ("before a command", PLAIN, asked("Bash", {"command": f"cd . && uv run pytest {test} | tail"})),
        ("before a commit", MINING, asked("Bash", {"command": "git add -A && git commit -m 'Add a test'"})),
        ("file edit", PLAIN, tool("Edit", {"file_path": test}, tool_response={})),
        ("command that passes", PLAIN, passed("git status --short", f" M {test}\n" * 20)),
        ("command that fails", MINING, tool("Bash", {"command": f"pytest {test} -q"}, error=missing)),
        ("command that fixes it", MINING, passed(f"python -m pytest {test} -q", "3 passed in 0.12s")),
        ("later prompt", PLAIN, {"hook_event_name": "UserPromptSubmit", "prompt": "Now add a test for empty input"}),
        ("stop", PLAIN, {"hook_event_name": "Stop", "last_assistant_message": "The test passes now."}),
        ("end", PLAIN, {"hook_event_name": "SessionEnd"}),
    ]


def cpu_ms(command, env, payload=None):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=env, input=json.dumps(payload).encode(), stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def measure(env, project, transcript, rounds):
    hook, pairs = [executable("hardwon-hook"), "claude-code"], {}
    for number in range(rounds):
        common = {"session_id": new_id(), "cwd": str(project), "transcript_path": str(transcript)}
        for name, limit, payload in conversation(number):
            with transcript.open("a") as file:
                file.write(json.dumps({"type": "progress", "data": "word " * 2000}) + "\n")
            pairs.setdefault((name, limit), []).append((cpu_ms(hook, env, common | payload), cpu_ms(BASELINE, env)))
    return pairs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--home", help="keep the store in this folder, to use it again")
    options = parser.parse_args()
    with scratch_home() as env:
        home = Path(options.home or Path(env["HOME"], "data")).resolve()
        env["HARDWON_HOME"] = str(home)
        project, transcript = home / "project", Path(env["HOME"], "transcript.jsonl")
        if not project.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", str(project)], check=True)
            started = time.process_time()
            fill(env, project)
            add_checks(env, project)
            print(f"Filled the store in {time.process_time() - started:.0f} s of CPU", file=sys.stderr)
        write_transcript(transcript)
        (home / "hardwon.log").unlink(missing_ok=True)
        pairs = measure(env, project, transcript, options.rounds)
        if (home / "hardwon.log").exists():
            sys.exit(f"Some hooks gave up, so their times would mislead:\n{(home / 'hardwon.log').read_text()[-2000:]}")
    print(
        f"{STEPS:,} steps, {LESSONS:,} lessons, {CHECK_COUNT} checks, a 100 MB transcript; "
        f"medians of {options.rounds} pairs"
    )
    print(f"{'':28}{'hook ms':>9}{'python ms':>11}{'ratio':>7}{'limit':>7}")
    for (name, limit), times in pairs.items():
        hook, baseline = (median(side) for side in zip(*times, strict=True))
        print(f"{name:28}{hook:9.1f}{baseline:11.1f}{median(a / b for a, b in times):7.2f}{limit:7.1f}")


if __name__ == "__main__":
    main()
