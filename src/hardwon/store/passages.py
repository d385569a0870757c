"""Writing and erasing passages, and reading them by id. `store/timeline.py` finds them by time and by file."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, LiteralString

from hardwon.model import limits
from hardwon.model.ids import derived_id
from hardwon.model.passages import FileUse, Passage
from hardwon.store import documents, gate, tombstones
from hardwon.store.context import Context
from hardwon.store.search import index

COLUMNS: Final = (
    "kind, text, time, project, trace, step, branch, heading, folder, author, ref, goal, id, whole, turn, number"
)
_HEADING_CHARS = 200
_SHORT = 600
_BATCH = 500


def add(ctx: Context, passage: Passage, files: Sequence[FileUse] = ()) -> None:
    """Store a text in parts, unless its conversation holds it already or it was forgotten. Called inside a write."""
    text = gate.clean(passage.text, limits.PROSE).strip()
    before = _latest(ctx, passage) if passage.trace else None
    whole = _id(passage._replace(text=text), before)
    if known := get(ctx, whole):
        describe(ctx, known, passage.heading)
    if known or not text or tombstones.forgotten_at(ctx, whole):
        return
    passage = passage._replace(
        branch=_name(passage.branch),
        heading=_heading(passage.heading),
        folder=_name(passage.folder),
        author=_name(passage.author),
        goal=_name(passage.goal),
        whole=whole,
        turn=before.turn if before and passage.kind != "prompt" else whole,
    )
    changes = {_name(path): change for path, change in files}
    for place, (section, piece) in enumerate(_parts(text)):
        part = passage._replace(
            text=piece,
            heading=section[:_HEADING_CHARS] or passage.heading,
            id=derived_id(whole, place) if place else whole,
            number=before.number + 1 if before else 0,
        )
        ctx.db.add("passages", part._asdict())
        beside = before.id if before and before.turn == part.turn else ""
        index.put(ctx, documents.of_passage(part, [] if place else list(changes)), beside=beside)
        before = part
    if changes:
        rows = ({"id": whole, "path": path, "name": name_of(path), "change": how} for path, how in changes.items())
        ctx.db.execute_many("INSERT INTO passage_files VALUES (:id, :path, :name, :change)", rows)


def describe(ctx: Context, passage: Passage, heading: str) -> None:
    """Give a passage the heading that its first source lacked."""
    if heading and not passage.heading:
        passage = passage._replace(heading=_heading(heading))
        ctx.db.insert("passages", passage._asdict(), replace_on="id")
        index.put(ctx, document_of(ctx, passage))


def document_of(ctx: Context, passage: Passage) -> index.Document:
    return documents.of_passage(passage, [use.path for use in files_of(ctx, [passage.id]).get(passage.id, ())])


def get(ctx: Context, passage_id: str) -> Passage | None:
    return next(iter(where(ctx, "id = :id", id=passage_id)), None)


def where(ctx: Context, clauses: LiteralString, /, **parameters: object) -> list[Passage]:
    """`clauses` is the SQL that follows WHERE. Passages that the caller may not read are left out."""
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM passages WHERE {clauses}", **parameters)
    return [Passage._make(row) for row in rows if ctx.sees(row[3])]


def many(ctx: Context, ids: Sequence[str]) -> dict[str, Passage]:
    return {passage.id: passage for passage in where(ctx, "id IN :ids", ids=list(ids))} if ids else {}


def in_full(ctx: Context, passage: Passage) -> Passage:
    """Return the text that this is a part of, as one passage."""
    parts = where(ctx, "turn = :turn AND whole = :whole ORDER BY number", turn=passage.turn, whole=passage.whole)
    return parts[0]._replace(text="".join(part.text for part in parts))


def next_part(ctx: Context, passage: Passage) -> str:
    sql = "SELECT text FROM passages WHERE turn = :turn AND whole = :whole AND number = :number"
    return ctx.db.value(sql, turn=passage.turn, whole=passage.whole, number=passage.number + 1) or ""


def of_step(ctx: Context, trace: str, step: str) -> list[Passage]:
    return where(ctx, "trace = :trace AND step = :step ORDER BY time, number", trace=trace, step=step)


def files_of(ctx: Context, ids: Sequence[str]) -> dict[str, list[FileUse]]:
    found: dict[str, list[FileUse]] = {}
    sql = "SELECT passage, path, change FROM passage_files WHERE passage IN :ids"
    for passage, path, change in sorted(ctx.db.all(sql, ids=list(ids))):
        found.setdefault(passage, []).append(FileUse(path, change))
    return found


def changed_files(ctx: Context, passage_id: str) -> list[str]:
    return [use.path for use in files_of(ctx, [passage_id]).get(passage_id, ()) if use.change != "read"]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def delete(ctx: Context, clauses: LiteralString, /, **parameters: object) -> list[str]:
    """Erase the passages that the SQL after WHERE selects, and return their ids. Called inside a write."""
    ids = ctx.db.column(f"SELECT id FROM passages WHERE {clauses}", **parameters)
    index.drop(ctx, ids)
    for start in range(0, len(ids), _BATCH):
        ctx.db.execute("DELETE FROM passages WHERE id IN :ids", ids=ids[start : start + _BATCH])
    return ids


def erase(ctx: Context, texts: Sequence[Passage]) -> list[str]:
    """Erase the texts that these passages open, and the commands whose headings quote them. Returns the ids."""
    erased = []
    for text in [in_full(ctx, passage) for passage in texts if passage.id == passage.whole]:
        commands = where(ctx, "turn = :turn AND kind = 'command' AND heading <> ''", turn=text.turn)
        quoting = [command.id for command in commands if command.heading in " ".join(text.text.split())]
        doomed = "turn = :turn AND (whole = :whole OR id IN :quoting)"
        erased += delete(ctx, doomed, turn=text.turn, whole=text.whole, quoting=quoting)
    return erased


def _id(passage: Passage, before: Passage | None) -> str:
    if passage.kind == "commit":
        return derived_id("commit", passage.project, passage.ref.partition(" ")[0])
    if passage.kind == "edit":
        return derived_id("edit", passage.trace, before and before.turn, passage.text)
    # A hook and a transcript may give the same words as different kinds, and a step keeps only a long text's ends.
    words = " ".join(passage.text.split())
    return derived_id("passage", passage.trace, passage.kind == "prompt", passage.ref, words[:1000], words[-500:])


def _latest(ctx: Context, passage: Passage) -> Passage | None:
    clauses = "trace = :trace AND time <= :time ORDER BY time DESC, number DESC LIMIT 1"
    return next(iter(where(ctx, clauses, trace=passage.trace, time=passage.time)), None)


@lru_cache(maxsize=16_384)
def _name(text: str) -> str:
    """Clean a path, a branch or the like, of which a long history repeats the same few."""
    return gate.clean(text, limits.NAME)


def _heading(text: str) -> str:
    return " ".join(gate.clean(text, limits.ACTION).split())[:_HEADING_CHARS]


def _parts(text: str) -> list[tuple[str, str]]:
    if len(text) <= _SHORT:  # which spares the hook an import on each command
        return [("", text)]
    from hardwon.parsing import prose

    return prose.parts(text)
