"""Finding and redacting secrets that were stored under an earlier, more lenient gate."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hardwon import clients
from hardwon.events import screening, spool
from hardwon.loops import storage
from hardwon.model import files, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.text import one_line
from hardwon.parsing import secrets
from hardwon.store import gate, log, sweeping
from hardwon.store.context import Context
from hardwon.store.sweeping import Change

_CONTEXT_CHARS = 40
_BLOCK_BYTES = 8 * 1024 * 1024
_PIECE = r"[a-z\d]{3,}"


class Plan(NamedTuple):
    """What redacting would change. It holds the secrets, so only `report` is fit to be shown."""

    rows: list[Change]
    files: dict[Path, tuple[str, str]]
    """Each file's text, and what would take its place."""
    values: set[str]


class _Redactor:
    """Applies the gate, and also hides the values that the gate has found elsewhere."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self._by_piece: dict[str, set[str]] = {}

    def spread(self) -> None:
        """From now on, hide what has been found wherever it stands, and in any case, as a lesson's key has it."""
        for value in filter(_is_unmistakable, self.found):
            self._by_piece.setdefault(max(re.findall(_PIECE, value.lower()), key=len), set()).add(value)

    def text(self, text: str) -> str:
        cleaned = self._without_known(gate.clean(text, max(len(text) * 2, limits.TEXT), self.found))
        # What is only repaired, such as a colour code in a loop file, is left as it is.
        return cleaned if cleaned != gate.repair(text) else text

    def json(self, value: object) -> object:
        return gate.clean_json(gate.each_text(value, self.text), limits.TEXT)

    def row(self, table: str, row: Json) -> dict[str, str]:
        screened = self._screened(row) if table == "steps" else {}
        return screened | sweeping.changed(table, row | screened, self.text, self.json)

    def file(self, path: Path, text: str) -> str:
        if path.suffix == ".md":
            return self.text(text)
        return "\n".join(map(self._line, text.split("\n")))

    def _line(self, line: str) -> str:
        """The spool and the log hold a JSON object a line."""
        with suppress(ValueError, TypeError):
            entry = json.loads(line)
            cleaned = self.json(entry | self._screened(entry))
            return line if cleaned == entry else json.dumps(cleaned)
        return self.text(line)

    def _screened(self, step: Json) -> dict[str, str]:
        given = {name: step[name] for name in ("kind", "action", "output", "outcome") if name in step}
        event = screening.by_itself(Event("step", **given), self.found)
        return {name: getattr(event, name) for name in given if getattr(event, name) != step[name]}

    def _without_known(self, text: str) -> str:
        for piece in self._by_piece.keys() & re.findall(_PIECE, text.lower()) if self._by_piece else ():
            for value in self._by_piece[piece]:
                text = re.sub(re.escape(value), secrets.MARK, text, flags=re.IGNORECASE)
        return text


def count(ctx: Context, seconds: float) -> tuple[int, bool]:
    """Return how many records and files the gate would redact, and whether the time sufficed to look at all."""
    redactor, deadline = _Redactor(), time.monotonic() + seconds
    found = sum(redactor.file(path, text) != text for path, text in _files(ctx))
    with ctx.db.snapshot():
        for table, row in sweeping.rows(ctx):
            if time.monotonic() > deadline:
                return found, False
            found += bool(redactor.row(table, row))
    return found, True


def plan(ctx: Context) -> Plan:
    """Read everything and change nothing. If secrets are found, read it again for their copies."""
    redactor = _Redactor()

    def read() -> Plan:
        with ctx.db.snapshot():
            rows = [Change(table, row, new) for table, row in sweeping.rows(ctx) if (new := redactor.row(table, row))]
        texts = {path: (old, text) for path, old in _files(ctx) if (text := redactor.file(path, old)) != old}
        return Plan(rows, texts, set(filter(_is_unmistakable, redactor.found)))

    first = read()
    redactor.spread()
    return read() if first.values else first


def report(ctx: Context, plan: Plan) -> Json:
    """Return the changes as they will read, and the other places that the secrets have reached."""
    texts = [(change.table, change.row[column], new) for change in plan.rows for column, new in change.new.items()]
    texts += [(str(path), *pair) for path, pair in plan.files.items()]
    places: dict[str, set[str]] = {}
    for place, old, new in texts:
        for excerpt in _excerpts(old, new):
            places.setdefault(excerpt, set()).add(place)
    return {
        "records": len(plan.rows),
        "files": sorted(map(str, plan.files)),
        "changes": [{"text": excerpt, "in": sorted(where)} for excerpt, where in places.items()],
        "lessons_to_forget": [change.lesson for change in plan.rows if change.ends_lesson],
        "copies": _holding(_copies(ctx, plan), plan) + (sorted(sweeping.migration_tables(ctx)) if plan.rows else []),
        "shared_files": _holding(_shared_files(ctx), plan),
        "servers": sweeping.servers_with(ctx, [change.lesson for change in plan.rows if change.lesson]),
    }


def apply(ctx: Context, plan: Plan) -> None:
    """Make the planned changes. A file that has changed since is left for the next run."""
    with storage.lock(ctx):
        for path, (old, new) in plan.files.items():
            with suppress(FileNotFoundError):
                if (saved := files.read_text(path)).text == old:
                    files.replace_file(path, saved.encode(new), private=True)
        if plan.rows:
            sweeping.rewrite(ctx, plan.rows)


def _is_unmistakable(value: str) -> bool:
    """Whether a secret is so unlike a word that any copy of it is that secret."""
    return bool(re.search(_PIECE, value.lower())) and secrets.looks_like_password(value[:200])


def _files(ctx: Context) -> Iterator[tuple[Path, str]]:
    home, logged = ctx.settings.home, Path(log.path(ctx.settings.home))
    spooled = (Path(item.path) for item in spool.waiting(home))
    for path in (*Path(storage.folder(ctx)).glob("*.md"), *spooled, *logged.parent.glob(f"{logged.name}*")):
        with suppress(OSError, InvalidInput):
            yield path, files.read_text(path).text


def _excerpts(old: str, new: str) -> Iterator[str]:
    """Yield each new mark with the words before it, by which a person knows what to rotate."""
    if screening.WITHHELD in new:
        yield screening.WITHHELD
    for mark in re.finditer(re.escape(secrets.MARK), new):
        before = new[max(mark.start() - _CONTEXT_CHARS, 0) : mark.start()].rpartition("\n")[2]
        if before + secrets.MARK not in old:
            yield gate.strict(one_line(before + secrets.MARK, 2 * _CONTEXT_CHARS))


def _copies(ctx: Context, plan: Plan) -> Iterator[Path]:
    """Yield the backups, and the copies that an upgrade, a repair or a restore has kept."""
    store = Path(ctx.settings.sqlite_file)
    yield from (path for path in store.parent.glob(f"{store.name}.*") if path not in plan.files)
    yield from Path(ctx.settings.home, "backups").rglob("*")


def _shared_files(ctx: Context) -> Iterator[Path]:
    for folder in {*sweeping.folders(ctx), *([ctx.place.folder] if ctx.place else [])}:
        yield from Path(folder, ".hardwon", "lessons").rglob("*.json")
        yield from (Path(path) for _, path in clients.existing_rule_files(ctx.settings, folder))


def _holding(paths: Iterator[Path], plan: Plan) -> list[str]:
    wanted = {value.lower().encode(errors="replace")[:64] for value in plan.values}
    return sorted(str(path) for path in set(paths) if wanted and _holds(path, wanted))


def _holds(path: Path, wanted: set[bytes]) -> bool:
    with suppress(OSError), path.open("rb") as file:
        text = b""
        while block := file.read(_BLOCK_BYTES):
            text = text[-64:] + block.lower()
            if any(value in text for value in wanted):
                return True
    return False
