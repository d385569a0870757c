"""What was done in a period, on a branch or to a file: conversations and commits, newest first."""

from collections.abc import Iterator, Sequence

from hardwon.knowledge.ask import excerpts, quotes
from hardwon.knowledge.ask.dates import ALWAYS
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.passages import Passage
from hardwon.model.text import one_line
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, timeline
from hardwon.store.context import Context, Scope

_LOOKED_AT = 300
_SHOWN = 30
_ASKED_CHARS = 120
_WIDTHS = (500, 300, 160)
_SUBSTANTIAL_CHARS = 80


def worked_on(ctx: Context, scope: Scope, times: range, branch: str) -> list[Quote]:
    """Return a quote for each conversation, with its request and its last answer of substance, and for each commit."""
    by_trace: dict[str | None, list[Passage]] = {}
    for passage in reversed(timeline.between(ctx, scope, ("prompt", "answer", "edit"), times, branch, 5 * _LOOKED_AT)):
        by_trace.setdefault(passage.trace, []).append(passage)
    commits = timeline.between(ctx, scope, ("commit",), times, branch, _LOOKED_AT)
    width = _width(len(by_trace) + len(commits))
    conversations = [_conversation(said, {}, width) for said in by_trace.values()]
    conversations.sort(key=lambda quote: -quote.time)
    files = passages.files_of(ctx, [commit.id for commit in commits[:_SHOWN]])
    made = [_commit(one, width)._replace(files=[use.path for use in files.get(one.id, ())]) for one in commits]
    return list(_in_turns(conversations, made))


def why_empty(ctx: Context, scope: Scope, times: range, branch: str) -> str:
    """Say which days were looked at in vain, and when the latest work was done."""
    # A prompt is not counted, since the latest may be the very question.
    latest = timeline.between(ctx, scope, ("answer", "edit", "commit"), ALWAYS, branch, 1)
    where = " on this branch" * bool(branch)
    if times == ALWAYS or not latest:
        days = "yet"
    elif times.start == ALWAYS.start:
        days = f"before {quotes.date(times.stop)}"
    else:
        first, last = quotes.date(times.start), quotes.date(times.stop - 1)
        days = f"on {first}" if first == last else f"from {first} to {last}"
    said = f"No work is recorded{where} {days}."
    for one in latest:
        said += f' The latest was on {quotes.date(one.time)}: ask "What changed recently{where}?"'
    return said


def changed(ctx: Context, scope: Scope, paths: Sequence[str], times: range, branch: str) -> list[Quote]:
    """Return the conversations and commits that changed these files, each with the words that say why."""
    changes = [one for one in timeline.changes_to(ctx, scope, paths, times, _LOOKED_AT) if branch in ("", one.branch)]
    latest = {change.trace: change for change in reversed(changes) if change.trace}
    commits = [change for change in changes if not change.trace]
    turns: dict[str, list[Passage]] = {edit.turn: [] for edit in latest.values()}
    for passage in timeline.of_turns(ctx, list(turns), ("prompt", "answer", "edit")):
        turns[passage.turn].append(passage)
    weights = dict.fromkeys(terms(passages.name_of(paths[0])), 1.0)
    width = _width(len(turns) + len(commits))
    conversations = [_conversation(said, weights, width) for said in turns.values()]
    conversations = [quote._replace(files=[path for path in quote.files if path in paths]) for quote in conversations]
    conversations.sort(key=lambda quote: -quote.time)
    return list(_in_turns(conversations, [_commit(commit, width) for commit in commits]))


def _width(count: int) -> int:
    return _WIDTHS[min(count // 3, len(_WIDTHS) - 1)]


def _conversation(said: list[Passage], weights: dict[str, float], width: int) -> Quote:
    prompts, answers, edits = ([one for one in said if one.kind == kind] for kind in ("prompt", "answer", "edit"))
    request = next((prompt for prompt in prompts if len(terms(prompt.text)) > 2), next(iter(prompts), None))
    substantial = [answer for answer in answers if len(answer.text) >= _SUBSTANTIAL_CHARS]
    main = next(reversed(substantial or answers), request or said[-1])
    asked = one_line(request.text, _ASKED_CHARS) if request and request != main else ""
    files = list(dict.fromkeys(edit.text for edit in reversed(edits)))
    return quotes.of(main, excerpts.best(main.text, weights, width))._replace(asked=asked, files=files)


def _commit(commit: Passage, width: int) -> Quote:
    return quotes.of(commit, one_line(commit.text.replace("\n\n", ". ", 1).replace(".. ", ". ", 1), width))


def _in_turns(conversations: list[Quote], commits: list[Quote]) -> Iterator[Quote]:
    """Take one of each at a time, so that where not all fit, neither kind crowds the other out."""
    for place in range(max(len(conversations), len(commits))):
        yield from conversations[place : place + 1] + commits[place : place + 1]
