"""The reply to a question: the quotes that fit into its characters, and the text that they make."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from hardwon.knowledge.ask import choosing, excerpts, notes, periods, questions, quotes
from hardwon.knowledge.ask.choosing import Candidate, Choice
from hardwon.knowledge.ask.dates import ALWAYS
from hardwon.knowledge.ask.files import Files
from hardwon.knowledge.ask.questions import Question
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.records import Job
from hardwon.model.text import one_line
from hardwon.store import passages, projects
from hardwon.store.context import Context, Scope

CHARS = 2_000
WIDTHS = (600, 420, 340)
"""Of the best passage's excerpt, the second's, and the others', in a reply of `CHARS`."""
LATER_WIDTH = 320
NARROWEST = 140
MOST_FILES = 8
MOST_PASSAGES = 6
MOST_COMMANDS = 5
FOLLOWING_CHARS = 300
_COMMAND_COVERAGE = {"how": 0.34, "what": 0.7}
"""What a command must cover of a question that no passage answers."""
_REMARK_BYTES = 90
_MARKS_CHARS = 30
_CLOSING_CHARS = 60

Learned = Callable[[Sequence[Job]], list[Quote]]
"""Gives the commands that are known to work for some jobs."""


class Reply(NamedTuple):
    text: str
    """Empty if nothing answers the question."""
    quotes: list[Quote]
    files: list[str]
    """For a question about where, the likeliest first."""
    note: str = ""
    """Why it is empty, where there is more to say than that."""


def to(ctx: Context, text: str, scope: Scope, chars: int, learned: Learned) -> Reply:
    question = questions.read(text)
    branch = ctx.place.branch if ctx.place and question.on_this_branch else ""
    with ctx.db.snapshot():
        page = _Page(ctx, scope, chars)
        if not question.has_topic and question.path and _list_changes(ctx, question, branch, page):
            return page.reply()
        is_of_a_time = question.times != ALWAYS or question.wants_latest or question.on_this_branch
        if not question.has_topic and not question.path and is_of_a_time:
            if not (listed := periods.worked_on(ctx, scope, question.times, branch)):
                return page.reply()._replace(note=periods.why_empty(ctx, scope, question.times, branch))
            page.add_list(listed)
        elif question.intent != "how" or not _list_commands(ctx, question, learned, page):
            _answer(ctx, question, branch, learned, page)
        return page.reply()


class _Page:
    """A reply that is being filled."""

    def __init__(self, ctx: Context, scope: Scope, chars: int) -> None:
        self.scope = scope
        self.scale = max(chars / CHARS, 1) ** 0.5
        self.files = Files(ctx, scope)
        self.quotes: list[Quote] = []
        self.room = chars - len(quotes.HEADER) - 1
        self._labels = projects.labels(ctx) if scope is None or scope[2:] else {}
        self._paths: list[str] = []
        self._opening = self._closing = ""

    def open_with(self, label: str, project: str, paths: list[str]) -> None:
        gone = self.files.gone(project, paths)
        paths = sorted(paths, key=gone.__contains__)
        while paths and len(line := f"{label}: {quotes.listed(paths, gone)}") > self.room // 2:
            paths = paths[:-1]
        if paths:
            self._paths, self._opening = paths, line
            self.room -= len(line) + 2

    def add(self, quote: Quote) -> bool:
        """Return whether it fitted."""
        gone = self.files.gone_from(quote.project, quote.text, quote.files[: quotes.MOST_FILES])
        quote = quote._replace(gone=gone, project=self._labels.get(quote.project, ""))
        if fits := (size := quotes.size(quote)) <= self.room:
            self.quotes.append(quote)
            self.room -= size
        return fits

    def add_list(self, listed: list[Quote]) -> None:
        """Add as many as fit, newest first, and say how many did not."""
        self.room -= _CLOSING_CHARS
        shown = next((place for place, quote in enumerate(listed) if not self.add(quote)), len(listed))
        self.quotes.sort(key=lambda quote: -quote.time)
        self._closing = f"At least {len(listed) - shown:,} more did not fit." if listed[shown:] else ""

    def reply(self) -> Reply:
        blocks = (quotes.HEADER, self._opening, *map(quotes.lay_out, self.quotes), self._closing)
        return Reply("\n\n".join(filter(None, blocks)) if self.quotes else "", self.quotes, self._paths)


def _list_changes(ctx: Context, question: Question, branch: str, page: _Page) -> bool:
    paths = page.files.resolve([question.path])[question.path] or page.files.under(question.path)
    listed = periods.changed(ctx, page.scope, paths, question.times, branch) if paths else []
    if listed:
        page.open_with("Changes to", listed[0].project, paths[:MOST_FILES])
        page.add_list(listed)
    return bool(listed)


def _list_commands(ctx: Context, question: Question, learned: Learned, page: _Page) -> bool:
    """Answer a question that names only a job with its learned commands, and with what the lessons say of it."""
    from hardwon.knowledge.ask import commands

    if not (known := learned(commands.jobs_asked(question))):
        return False
    others = commands.beside(ctx, question, page.scope, known, MOST_COMMANDS - len(known))
    for quote in (*known, *notes.find(ctx, question, page.scope, alone=False), *others):
        page.add(quote)
    return bool(page.quotes)


def _answer(ctx: Context, question: Question, branch: str, learned: Learned, page: _Page) -> None:
    choice = choosing.choose(ctx, question, page.scope, branch)
    found = [one.passage for one in choice.candidates]
    if question.intent == "where" and found:
        scored = [(one.passage, one.match.score) for one in choice.candidates]
        page.open_with("Likely files", found[0].project, page.files.pointed_to(scored, choice.weights)[:MOST_FILES])
    if question.intent == "how" or (question.intent == "what" and not found):
        from hardwon.knowledge.ask import commands

        least = _COMMAND_COVERAGE[question.intent]
        ran = commands.find(ctx, question, page.scope, choice.candidates, MOST_COMMANDS, least)
        # The question is about more than a job, so that job's usual command comes after the best match.
        usual = learned(commands.jobs_named(question.terms))[:1] if ran else []
        ran[1:1] = [one for one in usual if all(one.text != quote.text for quote in ran)]
        for quote in ran:
            page.add(quote)
    for quote in notes.find(ctx, question, page.scope, alone=not found):
        page.add(quote)
    _add_passages(ctx, question, choice, page)
    if not page.quotes and found:
        page.add(quotes.of(found[0], one_line(found[0].text, NARROWEST)))


def _add_passages(ctx: Context, question: Question, choice: Choice, page: _Page) -> None:
    if later := choosing.overruling(question, choice):
        excerpt = excerpts.best(later.passage.text, {}, LATER_WIDTH)
        page.add(quotes.of(later.passage, excerpt)._replace(remark="later, and tells of a change"))
    others = (one for one in choosing.distinct(choice.candidates) if not later or one.match != later.match)
    first, added = len(page.quotes), list[Candidate]()
    for one, width in zip(others, chain(WIDTHS, repeat(WIDTHS[-1])), strict=False):
        # A short remark, such as "Now the tests:", only pads a reply that has something else.
        if page.quotes and one.passage.kind == "note" and len(one.passage.text.encode()) < _REMARK_BYTES:
            continue
        files = passages.changed_files(ctx, one.passage.whole) if question.intent == "where" else []
        quote = quotes.of(one.passage, "")._replace(files=files)
        width = min(round(width * page.scale), page.room - quotes.size(quote) - _MARKS_CHARS)
        if width < NARROWEST or len(added) >= MOST_PASSAGES * page.scale**2:
            break
        text = excerpts.without(_with_sequel(ctx, one), "".join(other.text for other in page.quotes))
        if 3 * len(text) < len(one.passage.text):
            continue
        excerpt = excerpts.best(text, choice.weights, width, wants_reason=question.intent == "why")
        if page.add(quote._replace(text=excerpt)):
            added.append(one)
    if newer := [one for one in added if choosing.is_as_good(one, added[0])]:
        newest = added.index(max(newer, key=lambda one: one.passage.time))
        page.quotes.insert(first, page.quotes.pop(first + newest))


def _with_sequel(ctx: Context, one: Candidate) -> str:
    """Return a passage's text with the start of its next part, in which its last sentence may be explained."""
    return one.passage.text + passages.next_part(ctx, one.passage)[:FOLLOWING_CHARS].rpartition("\n")[0]
