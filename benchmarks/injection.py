"""How often the prompt hook brings up a lesson: for prompts of another project, and for prompts that a lesson fits.

python -m benchmarks.injection

No public set has lessons with the prompts that they fit, so the first lines of real tasks and the titles of bug reports
stand in for lessons. Each is stored as a global pattern, so only relevance can keep it from a prompt.
"""

import json
import random
import subprocess

from benchmarks import report
from benchmarks.common import executable, read_lines, scratch_home
from benchmarks.homes import serve

SOURCES = ("entireio/cli", "PackmindHub/context-evaluator", "django/django", "sympy/sympy")
PROMPTS = 200


def tasks():
    return read_lines("trajectories/developer-sessions.jsonl.gz") + read_lines(
        "trajectories/swebench-verified.jsonl.gz"
    )


def gist(task):
    """The first line that says something, and is not a client's own wording."""
    lines = (line.strip() for line in task["task"].splitlines())
    return next((line[:200] for line in lines if len(line.split()) > 4 and "<" not in line), "")


def store_lessons(server, texts):
    """Returns the id of each text."""
    texts = sorted(set(filter(None, texts)))
    task = server.call("mem_start_task", d="Lessons", j="*")["tid"]
    ids = server.call("mem_commit_synthesis", tid=task, patterns=[{"d": text} for text in texts])["ids"]
    return dict(zip(texts, ids, strict=True))


def _injected(lessons, prompts):
    """For each prompt, the lessons that the hook said."""
    with scratch_home() as env:
        with serve(env) as server:
            ids = store_lessons(server, lessons)
        for number, prompt in enumerate(prompts):
            payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{number}", "cwd": env["HOME"]}
            said = subprocess.run(
                [executable("hardwon-hook"), "claude-code"],
                input=json.dumps(payload | {"prompt": prompt}).encode(),
                env=env,
                capture_output=True,
                check=True,
            ).stdout.decode()
            yield {text for text, lesson in ids.items() if lesson in said}


def _rows():
    every, chance = tasks(), random.Random(0)
    for project in SOURCES:
        lessons = {gist(task) for task in every if task["project"] == project} - {""}
        prompts = chance.sample([task["task"] for task in every if task["project"] != project], PROMPTS)
        wrong = sum(map(bool, _injected(lessons, prompts)))
        yield f"Lessons of {project}, prompts of other projects", len(lessons), PROMPTS, f"{wrong / PROMPTS:.1%}"

    issues = [task["task"].split("\n", 1) for task in every if task["resolved"] is not None and "\n" in task["task"]]
    pairs = [({title.strip()}, text) for title, text in chance.sample(issues, PROMPTS)]
    yield "An issue's title as the lesson, its text as the prompt", *_right(pairs)

    titles = {item["id"]: item["title"].strip() for item in read_lines("duplicates/firefox/corpus.jsonl.gz")}
    queries = chance.sample(read_lines("duplicates/firefox/queries.jsonl.gz"), PROMPTS)
    pairs = [
        ({titles[known] for known in query["relevant"]}, f"{query['title']}\n{query['text']}") for query in queries
    ]
    yield "A Firefox report's title as the lesson, its duplicate as the prompt", *_right(pairs)


def _right(pairs):
    lessons = set().union(*(fitting for fitting, _ in pairs))
    said = _injected(lessons, [prompt for _, prompt in pairs])
    right = sum(bool(fitting & texts) for (fitting, _), texts in zip(pairs, said, strict=True))
    return len(lessons), len(pairs), f"{right / len(pairs):.1%}"


if __name__ == "__main__":
    report.table(["", "lessons", "prompts", "injected"], _rows())
