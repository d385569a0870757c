"""What a project's own files say that a task does: `package.json`, a Makefile, a justfile, a script and the like."""

import json
import os
import posixpath
import re

from hardwon.learn.commands import working
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Job
from hardwon.parsing import commands, jobs
from hardwon.parsing.shell import Command, split

_LARGEST_BYTES = 256 * 1024
_SCRIPT_CHARS = 4_000
_DEPTH = 3
_MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
_FILES = {
    "deno": ("deno.json", "package.json"),
    "composer": ("composer.json",),
    "make": _MAKEFILES,
    "gmake": _MAKEFILES,
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "mise": ("mise.toml", ".mise.toml"),
    "poe": ("pyproject.toml",),
}


def jobs_of(command: Command, folder: str, depth: int = _DEPTH) -> set[Job]:
    """Return the jobs that a task or a shell script does, following the tasks that it calls."""
    found: set[Job] = set()
    for line in _body(command, folder)[:_SCRIPT_CHARS].splitlines():
        parts = filter(jobs.may_have_job, split(line.strip().lstrip("@-")))
        for part in (task for one in parts for task in jobs.each_task(one)):
            named = jobs.by_name(part)
            is_unclear = depth and (not named or jobs.is_vague(part))
            found |= (jobs_of(part, folder, depth - 1) if is_unclear else set()) or ({named} if named else set())
    return found


def need_of(command: Command, root: str, folder: str) -> str:
    """Return the script, task or folder without which a command would not work, if it is there now."""
    script, task = commands.script_of(command), jobs.task_of(command)
    # What a set-up makes is missing in a new checkout, and the command is still the right one.
    is_installed = any(name in script for name in ("env/", "node_modules/", "vendor/", "target/", "build/"))
    own = script if script and not is_installed and not script.startswith(("/", "~")) else ""
    wanted = (own, task and f"package.json#{task}" if command.words[0] in jobs.SCRIPT_RUNNERS else "")
    needs = (*(posixpath.normpath(posixpath.join(folder, name)) for name in wanted if name), folder)
    return next((need for need in needs if working.is_there(root, need)), "")


def _body(command: Command, folder: str) -> str:
    if script := commands.script_of(command):
        text = _read(folder, script)
        return text if script.endswith(".sh") or text.partition("\n")[0].endswith("sh") else ""
    runner, task = commands.goal(command).partition(" ")[0], jobs.task_of(command)
    if runner == "deno" and task == "task":
        task = "".join(commands.core(command)[2:3])
    for name in _FILES.get(runner, ("package.json",)) if task else ():
        text = _read(folder, name)
        if body := text and (_in_json(text, task) if name.endswith(".json") else _in_text(text, task, runner)):
            return body
    return ""


def _in_json(text: str, task: str) -> str:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    tasks = document.get("scripts") or document.get("tasks") if isinstance(document, dict) else None
    body = tasks.get(task) if isinstance(tasks, dict) else None
    return "\n".join(map(str, body)) if isinstance(body, list) else body if isinstance(body, str) else ""


def _in_text(text: str, task: str, runner: str) -> str:
    """Return a task's commands from a Makefile, a justfile, YAML or TOML. The tasks that it needs become commands."""
    name = re.escape(task)
    if recipe := re.search(rf"(?m)^( *)@?{name}(?: [^:\n]*)?:(?!=)(.*)((?:\n\1[ \t].*|\n(?=\n))*)", text):
        needs = [f"{runner} {need}" for need in recipe[2].partition("#")[0].split()]
        lines = re.sub(r"(?m)^ *- (?:cmd: )?", "", recipe[3][:_SCRIPT_CHARS].replace("- task: ", f"- {runner} "))
        return "\n".join([*needs, lines.replace("$(MAKE)", "make")])
    table = re.search(rf"(?m)^\[[\w.]*tasks\.\"?{name}\"?\]((?:\n(?!\[).*)*)|^\"?{name}\"? *=(.*)", text)
    values = re.sub(r"(?m)^description.*", "", table[1] or table[2] or "") if table else ""
    return "\n".join(re.findall(r'"([^"]+)"', values))


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        return read_text(path, _LARGEST_BYTES).text if os.path.isfile(path) else ""
    except (OSError, InvalidInput):
        return ""
