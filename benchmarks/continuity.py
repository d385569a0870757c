"""What the hook costs when continuity has work to do, on the store of `benchmarks.hook` and against its baseline.

python -m benchmarks.continuity [--rounds 20] [--home FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks import hook
from benchmarks.common import executable, scratch_home
from hardwon.model.ids import new_id

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm"


class Bench:
    def __init__(self, env):
        self.env = env
        self.project, self.transcript = Path(env["HARDWON_HOME"], "project"), Path(env["HOME"], "transcript.jsonl")
        self.ratios = defaultdict(list)
        if not self.project.exists():
            self.project.mkdir(parents=True)
            self.git("init", "-b", "main")
            hook.fill(env, self.project)
        self.commit()
        hook.write_transcript(self.transcript)

    def git(self, *arguments):
        command = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *arguments]
        subprocess.run(command, cwd=self.project, env=self.env, check=True, capture_output=True)

    def commit(self):
        (self.project / new_id()).touch()
        self.git("add", ".")
        self.git("commit", "-m", "Work")

    def send(self, case, event, **fields):
        common = {"session_id": self.session, "cwd": str(self.project), "transcript_path": str(self.transcript)}
        payload = common | {"hook_event_name": event, "tool_use_id": new_id(), "tool_response": {}} | fields
        spent = hook.wall_ms([executable("hardwon-hook"), "claude-code"], self.env, payload)
        if case:
            self.ratios[case].append(spent / hook.wall_ms(hook.BASELINE, self.env))

    def refuse(self, command):
        call = new_id()
        blocks = {
            "assistant": {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}},
            "user": {"type": "tool_result", "tool_use_id": call, "is_error": True, "content": REFUSAL},
        }
        with self.transcript.open("a") as file:
            for role, block in blocks.items():
                print(json.dumps({"type": role, "sessionId": self.session, "message": {"content": [block]}}), file=file)

    def start(self, case):
        self.session = new_id()
        self.send(case, "SessionStart", source="startup")

    def play(self):
        branch = new_id()
        self.git("switch", "-c", branch)
        self.start("")
        self.send("prompt, `remember:`", "UserPromptSubmit", prompt=f"remember: name branches like {branch}")
        todos = [{"content": f"Step {n}", "status": "pending"} for n in range(8)]
        self.send("to-do list, mirrored", "PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos})
        self.send("file edit", "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/upload.py"})
        self.refuse("npm install")
        self.send("prompt after a refusal (mines)", "UserPromptSubmit", prompt="Add retries to the uploader")
        self.send("", "PostToolUse", tool_name="Bash", tool_input={"command": "pnpm install"})
        self.send("stop after a refusal (mines)", "Stop", last_assistant_message="Retries are in.")
        self.send("compaction (mines)", "SessionStart", source="compact")
        self.commit()
        self.start("start, with a handoff (parses)")
        self.git("switch", "main")
        self.commit()
        self.git("switch", "-")
        self.start("the same, asking git (parses)")
        self.git("switch", "main")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--home", help="keep the store in this folder, to use it again")
    options = parser.parse_args()
    with scratch_home() as env:
        env["HARDWON_HOME"] = os.path.abspath(options.home or env["HOME"] + "/data")
        bench = Bench(env)
        for _ in range(options.rounds):
            bench.play()
        if (log := Path(env["HARDWON_HOME"], "hardwon.log")).exists():
            sys.exit(f"Some hooks gave up, so their times would mislead:\n{log.read_text()[-2000:]}")
    print(f"With no server, wall time against {hook.BASELINE[-1]!r}: medians of {options.rounds} pairs")
    for case, ratios in bench.ratios.items():
        print(f"{case:34}{median(ratios):5.2f}")


if __name__ == "__main__":
    main()
