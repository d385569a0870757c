"""The steps that an event amounts to. Pure: nothing here reads the store or the disk."""

import posixpath

from hardwon.clients import calls
from hardwon.model.events import Event
from hardwon.model.records import Step, StepKind

_SPOKEN: dict[str, StepKind] = {"prompt": "prompt", "stop": "answer"}
_VIEWERS = ("cat ", "head ", "tail ", "nl ", "bat ", "less ", "sed -n ", "Get-Content ")
_WRITERS = ("cat >", "cat <<", "tee ")


def of(event: Event) -> list[Step]:
    """One for each file that it touched, else one; none where nothing was done or said."""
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
    """Without the middle of a huge text, and without the contents of files that a shell read or wrote."""
    event = event._replace(action=calls.bounded(event.action))
    if event.kind != "command":
        return event
    event = event._replace(action=_without_written_text(event.action))
    if event.outcome in ("failed", "rejected") or not (path := _viewed(event.action)):
        return event
    return event._replace(output="", paths=(path,))


def _viewed(line: str) -> str:
    """The first file of a line that does nothing but show files, perhaps in another folder and under headings."""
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


def _without_written_text(command: str) -> str:
    """Cuts the body out of each here-document that goes to a file."""
    if "<<" not in command:
        return command
    kept, end = [], ""
    for line in command.split("\n"):
        if end and line.strip() != end:
            continue
        kept.append(line)
        opened = line.partition("<<")[2].lstrip("-").split()
        to_file = any(writer in line for writer in _WRITERS) and (">" in line or "tee " in line)
        end = opened[0].strip("'\"\\") if opened and to_file and "<<<" not in line else ""
    return "\n".join(kept)


def _in_project(event: Event, path: str) -> str:
    """Relative to the project's root where it lies inside, with forward slashes on every system."""
    path, folder = path.replace("\\", "/"), event.folder.replace("\\", "/")
    path = posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
    root = event.place.folder.replace("\\", "/") if event.place else ""
    return path.removeprefix(f"{root}/") if root else path
