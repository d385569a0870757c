"""Which lessons a rule file states, so that nobody is told them twice. Hooks load this module."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hardwon import clients, kinds
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.lessons import Lesson, normalise
from hardwon.store import lessons
from hardwon.store.context import Context

_LARGEST_BYTES = 512 * 1024


def already_stated(ctx: Context, client: str, lesson_ids: Iterable[str]) -> set[str]:
    """Return the ids of those lessons that `client` reads in its rule files anyway."""
    wanted = list(lesson_ids)
    if ctx.remote or not wanted:
        return set()
    text = "\n".join(loaded_texts(ctx, client))
    return stated_in(text, lessons.many(ctx, wanted)) if text else set()


def stated_in(text: str, candidates: Iterable[Lesson]) -> set[str]:
    """Return the ids of the lessons that `text` holds: by our mark, their imported words, or a whole line."""
    words = normalise(text)
    # Whole lines, since "Never use npm" holds the words "use npm".
    lines = {normalise(line.replace("**", "").lstrip("-*+0123456789.) \t")) for line in text.splitlines()} - {""}
    return {
        lesson.id
        for lesson in candidates
        if id_mark(lesson.id) in text
        or (kinds.of(lesson).is_named_by_key and (f"`{lesson.key}`" in text or normalise(lesson.key) in lines))
        or (not kinds.ANTI_PATTERN.includes(lesson) and normalise(lesson.text) in lines)
        or _is_quoted(lesson, words)
    }


def id_mark(lesson_id: str) -> str:
    return f"<!-- {lesson_id} -->"


def _is_quoted(lesson: Lesson, words: str) -> bool:
    quote = kinds.annotations(lesson).quote
    return bool(quote) and normalise(quote) in words


def loaded_texts(ctx: Context, client: str) -> Iterator[str]:
    """Yield the text of each rule file that a client loads here, and of the memory that it loads."""
    declared = clients.get(client)
    places = [(declared.user_rules, declared.user_rules.of_user(ctx.settings))] if declared.user_rules else []
    paths = []
    if ctx.place and ctx.place.folder:
        places += [(file, file.under(ctx.place.folder)) for file in declared.project_rules if not file.successor]
        paths = [os.path.join(ctx.place.folder, name) for name in declared.also_loaded]
    for file, path in places:
        override = os.path.join(os.path.dirname(path), file.override)
        paths.append(override if os.path.isfile(override) else path)
    for path in filter(os.path.isfile, paths):
        # A file that cannot be read states nothing, and the lesson is said once more than it had to be.
        with suppress(OSError, InvalidInput):
            yield read_text(path, _LARGEST_BYTES).text
    if clients.has(client, "memories"):
        from hardwon.clients.memory import reader_of

        yield from filter(None, [reader_of(client).loaded(ctx.settings, ctx.place)])
