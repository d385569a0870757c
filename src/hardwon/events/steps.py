"""The steps that an event amounts to. Pure: nothing here reads the store or the disk."""

import posixpath

from hardwon.clients import calls
from hardwon.model.events import Event
from hardwon.model.records import Step, StepKind

_SPOKEN: dict[str, StepKind] = {"prompt": "prompt", "stop": "answer"}
_VIEWERS = ("cat ", "head ", "tail ", "nl ", "bat ", "less ", "sed -n ", "Get-Content ")


def of(event: Event) -> list[Step]:
    """Return a step for each file that the event touched, else one step, or none if nothing was done or said."""
    if not event.action or calls.is_ours(event):
        return []
    step = Step(
        event.trace,
        event.action,
        _SPOKEN.get(event.moment, event.kind),
        event.tool,
        event.output,
        event.outcome,
        event.exit_code,
        agent=event.agent,
        time=event.time,
    )
    paths = [_in_project(event, path) for path in event.paths]
    if event.kind == "command":
        return [step._replace(path=paths[0] if paths else "")]
    note = ""
    if event.suppresses:
        from hardwon.parsing.lint import SUPPRESSION_NOTE as note
    return [step._replace(action=f"{event.tool} {path}{note}", path=path) for path in paths] or [step]


def trimmed(event: Event) -> Event:
    """Return the event without the middle of a huge text, and without the files that a shell showed or wrote."""
    if event.kind == "command" and event.tool_input and (given := calls.folder_of(event)):
        # The input is about to go, and with it the folder that the tool was told to work in.
        event = event._replace(folder=_from(event.folder, given))
    event = event._replace(action=calls.bounded(event.action), tool_input=None, can_hold=False)
    if event.kind != "command":
        return event
    if "<<" in event.action:
        from hardwon.parsing import shell

        event = event._replace(action=shell.without_file_contents(event.action))
    if event.outcome in ("failed", "rejected"):
        return event
    if path := _viewed(event.action):
        return event._replace(output="", paths=(path,))
    if event.output and any(sign in event.action for sign in (*_VIEWERS, "$", "printenv")):
        from hardwon.parsing.credentials import only_shows

        return event._replace(output="") if only_shows(event.action) else event
    return event


def _viewed(line: str) -> str:
    """Return the first file of a line that only shows files, perhaps after `cd` or `echo`; else ""."""
    if not any(viewer in line for viewer in _VIEWERS):
        return ""
    from hardwon.parsing import shell

    folder, paths, is_piped = "", [], False
    for part in shell.split(line):
        is_viewer = f"{part.text} ".startswith(_VIEWERS)
        if part.writes or part.fed or not (is_viewer or part.words[:1] in (("cd",), ("echo",))):
            return ""
        if part.words[0] == "cd":
            folder = posixpath.join(folder, shell.unquote(part.words[-1]))
        elif is_viewer and not is_piped:
            paths.append(posixpath.join(folder, shell.unquote(part.words[-1])))
        is_piped = part.joint == "|"
    return paths[0] if paths else ""


def _in_project(event: Event, path: str) -> str:
    """Return the path with forward slashes, and relative to the project's root if it lies inside."""
    path = _from(event.folder, path)
    root = event.place.folder.replace("\\", "/") if event.place else ""
    return path.removeprefix(f"{root}/") if root else path


def _from(folder: str, path: str) -> str:
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/")
    return posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
