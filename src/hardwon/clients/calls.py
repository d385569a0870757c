"""What is kept of a tool call, whichever client made it: commands, paths and errors, never a file's contents."""

import re

from hardwon.clients import fields, reports
from hardwon.model.events import Event
from hardwon.model.records import Json, StepKind, StepOutcome
from hardwon.store import gate

_LOOKED_AT = 64_000
_MOST_PATHS = 200

# Tool names are compared in lower case and without underscores.
_KINDS: dict[StepKind, str] = {
    "command": "bash powershell shell shellcommand localshell exec execcommand runshellcommand runcommand"
    " runinterminal runterminalcmd",
    "edit": "write edit multiedit notebookedit writefile replace applypatch patch strreplace searchreplace delete"
    " create createfile editfile replacestringinfile writetofile replacefilecontent multireplacefilecontent",
    "read": "read readfile view viewfile notebookread",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_CHECKED = ("command", "edit")
_PLAN_TOOLS = ("todowrite", "taskcreate", "taskupdate", "updateplan", "writetodos")
_SUBAGENT_TOOLS = ("task", "agent", "subagent", "invokeagent", "runsubagent")
_PATH_FIELDS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file", "TargetFile", "AbsolutePath")
_SUBJECT_FIELDS = ("pattern", "query", "search_term", "url", "description", "subject", "skill", "path", "dir_path")
_PATCH_FIELDS = ("command", "input", "patch", "patchText")
_PATCH_HEADERS = ("Add File: ", "Update File: ", "Delete File: ", "Move to: ")
_EXIT_NOTICE = (
    r"(?i)<?(?:(?:command|process) )?(?:failed with |exited with )?(?:exit )?(?:code|status):? (\d{1,10})>?\.?"
)
_TASK_STARTERS = ("mem_start_task", "init_loop")


def folder_of(event: Event) -> str:
    """Return the folder that a shell tool was told to run its command in, or ""."""
    return fields.text(event.tool_input or {}, "workdir", "dir_path", "directory", "working_directory", "cwd", "Cwd")


def bounded(text: str) -> str:
    """Keep only the ends of a huge text. The cut lies far beyond what the gate keeps, so it splits no secret."""
    return gate.clip(text, _LOOKED_AT)


def kind_of(tool: str) -> StepKind:
    return _KIND_OF.get(_plain(tool), "other")


def asked(event: Event, tool: str, arguments: Json) -> Event:
    """Return `event` with what the tool was asked to do."""
    kind = kind_of(tool)
    event = event._replace(kind=kind, tool=tool, action=tool, tool_input=arguments if kind in _CHECKED else None)
    if kind == "command" and (command := _command(arguments)):
        if command.startswith(("apply_patch ", "apply_patch\n")):
            return asked(event, "apply_patch", {"input": command})
        return event._replace(action=command, intent=bounded(fields.text(arguments, "description", "explanation")))
    if kind in ("edit", "read"):
        is_made = kind == "edit" and event.moment != "before_step"
        return event._replace(paths=_paths(arguments), suppresses=is_made and _suppresses(arguments))
    subject = fields.text(arguments, *_SUBJECT_FIELDS).partition("\n")[0]
    todos = arguments if _plain(tool) in _PLAN_TOOLS else None
    if starts_subagent(event):
        event = event._replace(intent=bounded(f"{subject}\n{fields.text(arguments, 'prompt')}".strip()))
    plan = fields.text(arguments, "plan", "explanation") if "plan" in _plain(tool) else ""
    return event._replace(kind="other", action=f"{tool} {subject}".strip(), arguments=todos, plan=bounded(plan))


def ended(event: Event, outcome: StepOutcome, output: str = "", exit_code: int | None = None) -> Event:
    """Return `event` with the tool's result. Only a command's output is worth keeping whole."""
    if outcome == "passed" and starts_subagent(event):
        event = event._replace(report=bounded(reports.from_result(output)))
    if is_ours(event):
        output = output if event.tool.endswith(_TASK_STARTERS) else ""
    elif event.kind != "command" and outcome != "rejected" and event.arguments is None:
        # Below its first line, an edit tool's error quotes the file.
        output = output.strip().partition("\n")[0] if outcome == "failed" else ""
    return event._replace(moment="step", outcome=outcome, output=bounded(output), exit_code=exit_code)


def exited(event: Event, exit_code: int | None, output: str) -> Event:
    if exit_code is None:
        return ended(event, "unknown", output)
    return ended(event, "failed" if exit_code else "passed", output, exit_code)


def errored(event: Event, message: str) -> Event:
    """Return `event` as failed, from an error message whose first or last line may give the exit code."""
    for line in (message.strip().partition("\n")[0], message.strip().rpartition("\n")[2]):
        if event.kind == "command" and (found := re.fullmatch(_EXIT_NOTICE, line[:100])):
            return ended(event, "failed", message.replace(line, "", 1).strip(), int(found[1]))
    return ended(event, "failed", message)


def is_ours(event: Event) -> bool:
    """Whether it is a call to hardwon's own server."""
    return "hardwon" in event.tool


def starts_subagent(event: Event) -> bool:
    return _plain(event.tool) in _SUBAGENT_TOOLS


def exit_code_after(label: str, text: str) -> tuple[int | None, str]:
    """Return the number after an opening `label` and the lines below it, or None and the whole text."""
    first, _, rest = text.partition("\n")
    digits = first.removeprefix(label).strip() if first.startswith(label) else ""
    if digits.removeprefix("-").isdecimal() and len(digits) < 12:
        return int(digits), rest
    return None, text


def _plain(tool: str) -> str:
    return tool.lower().replace("_", "")


def _command(arguments: Json) -> str:
    if line := fields.text(arguments, "command", "cmd", "CommandLine"):
        return line
    words = fields.texts(arguments.get("command"))
    if len(words) >= 3 and re.fullmatch(r"-l?c|-Command|/c", words[-2]):
        return words[-1]
    import shlex

    return shlex.join(words)


def _paths(arguments: Json) -> tuple[str, ...]:
    if path := fields.text(arguments, *_PATH_FIELDS, "path"):
        return (path,)
    marked = f"\n{fields.text(arguments, *_PATCH_FIELDS)}".split("\n*** ", 2 * _MOST_PATHS)[1:]
    headers = (part.partition("\n")[0] for part in marked if part.startswith(_PATCH_HEADERS))
    return tuple(dict.fromkeys(line.partition(": ")[2].strip() for line in headers))[:_MOST_PATHS]


def _suppresses(arguments: Json) -> bool:
    """Whether an edit adds a comment that silences a linter. Judged here, since the edit's text is not kept."""
    from hardwon.parsing.lint import suppresses

    patch = bounded(fields.text(arguments, *_PATCH_FIELDS)).splitlines()
    changes = [["\n".join(line for line in patch if line.startswith(sign)) for sign in "-+"]]
    for edit in (arguments, *fields.records(arguments.get("edits"))):
        changes.append([fields.text(edit, f"{age}_string", f"{age}String", f"{age}_str") for age in ("old", "new")])
    return any(suppresses(bounded(new)) and not suppresses(bounded(old)) for old, new in changes)
