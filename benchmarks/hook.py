"""What a hook call costs on a large store, against `python -c "import json,sqlite3,re"` run in turn.

python -m benchmarks.hook [--rounds 30] [--events 50000] [--home FOLDER]

It times the lines that `hardwon init` registers, by the wall clock, with a server and without. Then twelve agents call
at once, and last the server's memory is read after many events. Linux.
"""

import argparse
import itertools
import json
import marshal
import random
import socket
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.checks import CHECKS
from benchmarks.common import data, executable, read_lines, scratch_home
from benchmarks.process import Server
from hardwon import kinds
from hardwon.clients.recordings import Recording
from hardwon.events import flow
from hardwon.hook.main import DONE, SOCKETS
from hardwon.lessons.checks import validation
from hardwon.model import clock
from hardwon.model.ids import new_id
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Trace
from hardwon.operations.session import local_context
from hardwon.store import ledger, log, projects, traces
from hardwon.store.opening import load_settings

STEPS, LESSONS, CHECK_COUNT, TRANSCRIPT_BYTES = 100_000, 10_000, 100, 100 * 2**20
AGENTS = 12
BASELINE = [sys.executable, "-c", "import json,sqlite3,re"]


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


def write_transcript(path):
    line = json.dumps({"type": "assistant", "sessionId": "s", "message": {"content": "word " * 400}}) + "\n"
    path.write_text(line * (TRANSCRIPT_BYTES // len(line)))


def add_checks(env, project):
    """The checks for people's real instructions, over and over, with each expression made distinct."""
    with local_context(load_settings(env), "user", str(project)) as ctx, ctx.db.write():
        project_id = projects.for_write(ctx)
        for number, fields in zip(range(CHECK_COUNT), itertools.cycle(CHECKS.values())):
            distinct = {"never_write": f"{fields['never_write']}|marker{number}"} if "never_write" in fields else {}
            content = {"text": f"Instruction {number}", "check": validation.parse(fields | distinct).as_json()}
            identity = kinds.PREFERENCE.identity(str(number), project_id)
            ledger.record(ctx, identity, Entry("observed", project_id, content=content))


def registered_lines(env):
    command = [executable(), "init", "--client", "claude-code", "--yes"]
    subprocess.run(command, env=env, cwd=env["HOME"], capture_output=True, check=True)
    hooks = json.loads(Path(env["HOME"], ".claude", "settings.json").read_text())["hooks"]
    return {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}


def tool(name, arguments, event="PostToolUse", **result):
    event = "PostToolUseFailure" if "error" in result else event
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, "tool_use_id": new_id()} | result


def passed(command, output):
    return tool("Bash", {"command": command}, tool_response={"stdout": output, "stderr": ""})


def conversation(number, project, transcript):
    """Each case's payload, in the order of one conversation."""
    test = f"tests/test_part_{number}.py"
    edit = {
        "file_path": test,
        "old_string": "pass",
        "new_string": "def test_total():\n    assert total([]) == 0\n" * 20,
    }
    missing = "Exit code 127\nbash: line 1: pytest: command not found"
    prompt = "Continue with the failing test of the session transcript and update the checkpoint docs"
    common = {"session_id": new_id(), "cwd": str(project), "transcript_path": str(transcript)}
    cases = {
        "start, with a briefing": {"hook_event_name": "SessionStart", "source": "startup"},
        "prompt, with a handoff": {"hook_event_name": "UserPromptSubmit", "prompt": prompt},
        "file read": tool("Read", {"file_path": test}, tool_response={}),
        "before an edit": tool("Edit", edit, "PreToolUse"),
        "before a declined edit": tool("Edit", edit | {"new_string": "def test():\n    import cart\n"}, "PreToolUse"),
        "file edit": tool("Edit", edit, tool_response={}),
        "before a command": tool("Bash", {"command": f"cd . && uv run pytest {test} | tail"}, "PreToolUse"),
        "before a commit": tool("Bash", {"command": "git add -A && git commit -m 'Add a test'"}, "PreToolUse"),
        "command that passes": passed("git status --short", f" M {test}\n" * 20),
        "command that fails": tool("Bash", {"command": f"pytest {test} -q"}, error=missing),
        "command that fixes it": passed(f"python -m pytest {test} -q", "3 passed in 0.12s"),
        "later prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Now add a test for empty input"},
        "stop": {"hook_event_name": "Stop", "last_assistant_message": "The test passes now."},
        "end": {"hook_event_name": "SessionEnd"},
    }
    return {name: common | payload for name, payload in cases.items()}


def wall_ms(command, env, payload=None):
    started = time.perf_counter()
    subprocess.run(command, env=env, input=json.dumps(payload).encode(), stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - started)


class Bench:
    def __init__(self, env, project):
        self.env, self.project, self.home = env, project, Path(env["HARDWON_HOME"])
        self.transcript = Path(env["HOME"], "transcript.jsonl")
        write_transcript(self.transcript)
        self.lines = registered_lines(env)

    def call(self, payload):
        return wall_ms(["/bin/sh", "-c", self.lines[payload["hook_event_name"]]], self.env, payload)

    def pairs(self, rounds):
        """By case: the hook's time and the reference's, after one conversation to warm up."""
        found = defaultdict(list)
        for number in range(rounds + 1):
            for name, payload in conversation(number, self.project, self.transcript).items():
                with self.transcript.open("a") as file:
                    file.write(json.dumps({"type": "progress", "data": "word " * 2000}) + "\n")
                found[name].append((self.call(payload), wall_ms(BASELINE, self.env)))
        return {name: times[1:] for name, times in found.items()}

    def crowd(self, rounds):
        """Returns how many events the agents sent, with no pauses."""

        def agent(number):
            turns = (conversation(number, self.project, self.transcript).values() for _ in range(rounds))
            return [self.call(payload) for payload in itertools.chain(*turns)]

        with ThreadPoolExecutor(AGENTS) as threads:
            return sum(map(len, threads.map(agent, range(AGENTS))))

    def flood(self, events):
        """Real commands and their output, sent as the hook sends them, without starting a process for each."""
        steps = [step for task in read_lines("trajectories/developer-sessions.jsonl.gz") for step in task["steps"]]
        for number, step in enumerate(itertools.islice(itertools.cycle(steps), events)):
            if number % 100 == 0:
                usual = list(conversation(number, self.project, self.transcript).values())
            failure = tool("Bash", {"command": step["action"]}, error=f"Exit code 1\n{step['output']}")
            real = usual[-1] | (failure if step["failed"] else passed(step["action"], step["output"]))
            # A start and a prompt, real steps, and then the rest of the usual conversation.
            payload = (usual[:2] + [real] * (100 - len(usual)) + usual[2:])[number % 100]
            with socket.socket(socket.AF_UNIX) as server:
                server.connect(str(next((self.home / SOCKETS).iterdir())))
                call = (["claude-code"], self.env, str(self.project), clock.now())
                server.sendall(marshal.dumps((call, 10, json.dumps(payload).encode())))
                server.shutdown(socket.SHUT_WR)
                assert server.makefile("rb").read().endswith(DONE)

    def troubles(self):
        """How many hooks gave up or spooled since this was last asked. The messages go to stderr."""
        entries = [entry for entry in log.recent(str(self.home), 0) if entry["source"].startswith("hook")]
        for message in {entry["message"] for entry in entries}:
            print(message, file=sys.stderr)
        Path(log.path(str(self.home))).unlink(missing_ok=True)
        return len(entries)


def report(served, alone, rounds):
    print(f"{STEPS:,} steps, {LESSONS:,} lessons, {CHECK_COUNT} checks, a 100 MB transcript; medians of {rounds} pairs")
    print(f"{'':26}{'with a server':>16}{'without':>16}{'reference':>11}")
    for name in served:
        sides = (served[name], alone[name])
        cells = (f"{median(a for a, _ in side):7.1f} ms {median(a / b for a, b in side):5.2f}" for side in sides)
        print(f"{name:26}{''.join(cells)}{median(b for side in sides for _, b in side):8.1f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--events", type=int, default=50_000, help="how many to send before reading the memory")
    parser.add_argument("--home", help="keep the store in this folder, to use it again")
    options = parser.parse_args()
    with scratch_home() as env:
        home = Path(options.home or Path(env["HOME"], "data")).resolve()
        env["HARDWON_HOME"], project = str(home), home / "project"
        if not project.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", str(project)], check=True)
            fill(env, project)
            add_checks(env, project)
        bench = Bench(env, project)
        bench.troubles()
        alone = bench.pairs(options.rounds)
        with Server([executable(), "serve", "--tools", "core"], env) as server:
            server.rest()
            report(bench.pairs(options.rounds), alone, options.rounds)
            gave_up = bench.troubles()
            print(f"Hooks that gave up or spooled, whose times would mislead: {gave_up}")
            sent, spooled = bench.crowd(max(options.rounds // 6, 1)), bench.troubles()
            print(f"{AGENTS} agents at once: {sent:,} events, {spooled} spooled", flush=True)
            bench.flood(options.events)
            print(f"The server after {options.events:,} more events: {server.resident_mb():.0f} MB resident")
    sys.exit(bool(gave_up or spooled))


if __name__ == "__main__":
    main()
