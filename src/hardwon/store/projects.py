"""Projects: which one a place or a name means, and which ones a call covers."""

import os
from collections import Counter

from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.ids import derived_id, new_id
from hardwon.model.records import GLOBAL, Place, Project
from hardwon.store import gate, places, remotes
from hardwon.store.context import Context, Scope

EVERY = "*"


def for_write(ctx: Context, name: str = "", *, fallback: str | None = None) -> str:
    """The named project, else `fallback` (a trace's), else the detected one, else GLOBAL. `*` is GLOBAL."""
    name = name.strip()
    if name == EVERY:
        project = GLOBAL
    elif name:
        project = find_named(ctx, name) or register(ctx, _place_named(ctx, name))
    elif fallback is not None:
        project = fallback
    elif ctx.place:
        project = register(ctx, ctx.place)
    else:
        project = GLOBAL
        ctx.on_no_project()
    ctx.require_writable(project)
    return project


def for_read(ctx: Context, name: str = "") -> str | None:
    """The named project, else the detected one, else GLOBAL; None for `*`. One that is new holds nothing."""
    name = name.strip()
    if name == EVERY:
        return None
    if name:
        return find_named(ctx, name) or new_id()
    return (find(ctx, ctx.place) or new_id()) if ctx.place else GLOBAL


def nearby(ctx: Context, name: str = "") -> Scope:
    """What briefings, suggestions and exports cover: the named or detected project, and what is global."""
    project = for_read(ctx, name)
    return ctx.narrow(None if project is None else (project, GLOBAL))


def anywhere(ctx: Context, name: str = "") -> Scope:
    """What searches and lists cover: everything, or given a name that project and what is global."""
    return nearby(ctx, name.strip() or EVERY)


def only(ctx: Context, name: str = "") -> Scope:
    """Everything, or given a name that project alone."""
    project = for_read(ctx, name.strip() or EVERY)
    return ctx.narrow(None if project is None else (project,))


def every(ctx: Context) -> list[Project]:
    rows = ctx.db.all("SELECT id, name, created FROM projects ORDER BY name, created, id")
    return [Project(*row) for row in rows if ctx.sees(row[0])]


def labels(ctx: Context) -> dict[str, str]:
    """What to call each project so that passing it back finds the same one: its name, or its id if names clash."""
    if ctx.names_projects:
        return names(ctx)
    known = every(ctx)
    uses = Counter(project.name for project in known)
    unique = {project.id: project.name if uses[project.name] == 1 else project.id for project in known}
    return unique | {GLOBAL: ""}


def names(ctx: Context) -> dict[str, str]:
    """What to call each project for a person. Two of one name become `alice/shop` and `bob/shop`."""
    namesakes: dict[str, list[str]] = {}
    for project in every(ctx):
        namesakes.setdefault(project.name, []).append(project.id)
    found = {GLOBAL: ""}
    for name, ids in namesakes.items():
        found |= _told_apart(ctx, name, ids) if ids[1:] else {ids[0]: name}
    return found


def _told_apart(ctx: Context, name: str, ids: list[str]) -> dict[str, str]:
    """Name each by as much of the end of its remote or folder as it takes, or failing that by a number."""
    paths = [_whereabouts(ctx, project).replace("\\", "/").split("/") for project in ids]
    for depth in range(2, max(map(len, paths)) + 1):
        endings = ["/".join([*path[-depth:-1], name]) for path in paths]
        if len(set(endings)) == len(ids):
            return {project: f"./{name}" if end == name else end for project, end in zip(ids, endings, strict=True)}
    return {project: f"{name}/{number}" for number, project in enumerate(ids, 1)}


def keys_of(ctx: Context, project: str, prefix: str = "") -> list[str]:
    """A project's keys; given a prefix such as `remote:`, the values of that kind."""
    keys = ctx.db.column("SELECT key FROM project_keys WHERE project = :project ORDER BY key", project=project)
    return [key.removeprefix(prefix) for key in keys if key.startswith(prefix)]


def find_named(ctx: Context, name: str) -> str | None:
    """`name` is a project's name, id, remote or folder, or what `names` calls it."""
    name = gate.clean(name, limits.NAME)
    if ctx.db.one("SELECT 1 FROM projects WHERE id = :name", name=name):
        return name
    if ctx.place and f"name:{name}" in _keys(ctx.place):
        return find(ctx, ctx.place)
    fits = list(filter(ctx.sees, _known_by(ctx, f"name:{name}")))
    if len(fits) > 1:
        if ctx.place and (current := find(ctx, ctx.place)) in fits:
            return current
        known = labels(ctx)
        listed = "; ".join(f"{known[project]} ({_whereabouts(ctx, project)})" for project in fits)
        raise InvalidInput(f"Several projects are named {name!r}. Give one of these: {listed}")
    if fits:
        return fits[0]
    by_remote = _known_by(ctx, f"remote:{remotes.canonical(name)}")
    if found := by_remote[0] if by_remote else find(ctx, _place_named(ctx, name)):
        return found
    return next((project for project, told in names(ctx).items() if told == name), None) if "/" in name else None


def find(ctx: Context, place: Place) -> str | None:
    """The project that is known by this place's strongest key."""
    if place.remote:
        # A clone of a folder is that folder's project.
        for key in (f"remote:{place.remote}", f"remote:{place.alias}", f"git:{os.path.join(place.remote, '.git')}"):
            if known := _known_by(ctx, _clean(key)):
                return known[0]
    for key in (f"git:{place.git_dir}", f"folder:{place.folder}"):
        for project in _known_by(ctx, _clean(key)):
            if not _is_another_repository(ctx, project, place):
                return project
    for project in _known_by(ctx, f"birth:{place.birth}"):
        if not ctx.remote and not all(map(os.path.exists, keys_of(ctx, project, "git:"))):
            return project
    if place.folder and not place.git_dir and not place.remote and (enclosing := _enclosing(ctx, place.folder)):
        return enclosing
    # A project that has only ever been named is adopted by the first place of that name.
    for key in _keys(place):
        for project in _known_by(ctx, key) if key.startswith("name:") else ():
            if all(known.startswith("name:") for known in keys_of(ctx, project)):
                return project
    return None


def register(ctx: Context, place: Place) -> str:
    """Find or create the place's project, and have it known by all of the place's keys."""
    keys = _keys(place)
    project = find(ctx, place)
    if project and set(keys) <= set(keys_of(ctx, project)):
        return project
    with ctx.db.write():
        project = find(ctx, place) or _create(ctx, place, keys[0])
        for key in keys:
            if key.startswith(("git:", "folder:")):
                ctx.db.execute("DELETE FROM project_keys WHERE key = :key", key=key)
            ctx.db.insert("project_keys", {"key": key, "project": project})
    return project


def _create(ctx: Context, place: Place, strongest_key: str) -> str:
    # Derived, so that two machines give one repository the same id.
    project = Project(derived_id("project", strongest_key), _clean(place.name), clock.now())
    ctx.require_writable(project.id)
    while not ctx.db.insert("projects", project._asdict()):
        project = project._replace(id=new_id())
    return project.id


def _place_named(ctx: Context, name: str) -> Place:
    if ctx.place and f"name:{name}" in _keys(ctx.place):
        return ctx.place
    if not ctx.remote and os.path.isabs(name) and os.path.isdir(name):
        return places.detect(name, ctx.settings.user_home) or Place(name)
    return Place(name)


def _keys(place: Place) -> list[str]:
    """Strongest first."""
    # The folder of a worktree or a scratch clone is a name of the project too.
    folder_name = place.folder.replace("\\", "/").rpartition("/")[2]
    values = (place.remote, place.alias, place.git_dir, place.folder, place.birth, place.name, folder_name)
    kinds = ("remote", "remote", "git", "folder", "birth", "name", "name")
    return [_clean(f"{kind}:{value}") for kind, value in zip(kinds, values, strict=True) if value]


def _clean(key: str) -> str:
    return gate.clean(key, 2 * limits.NAME)


def _known_by(ctx: Context, key: str) -> list[str]:
    return ctx.db.column("SELECT project FROM project_keys WHERE key = :key ORDER BY project", key=key)


def _is_another_repository(ctx: Context, project: str, place: Place) -> bool:
    """Whether the folder was emptied and now holds a clone of something else."""
    known, births = keys_of(ctx, project, "remote:"), keys_of(ctx, project, "birth:")
    return bool(place.remote and known) and place.birth not in births


def _enclosing(ctx: Context, folder: str) -> str | None:
    """The repository above a recorded subfolder."""
    while (parent := os.path.dirname(folder)) != folder:
        if known := _known_by(ctx, _clean(f"git:{os.path.join(parent, '.git')}")):
            return known[0]
        folder = parent
    return None


def _whereabouts(ctx: Context, project: str) -> str:
    return next(iter(keys_of(ctx, project, "remote:") + keys_of(ctx, project, "folder:")), "no folder")
