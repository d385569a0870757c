"""Stored text into HTML. Templates escape all that they are given, and Markdown yields no link, image or raw HTML."""

import difflib
import re
import time
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from hardwon import kinds
from hardwon.model import clock
from hardwon.model.checks import Check
from hardwon.model.ids import derived_id
from hardwon.model.lessons import LEVELS
from hardwon.model.text import counted, one_line
from hardwon.web.forms import form_id

_DIFF_MARKS = {"+": "added", "-": "removed", "@": "gap", " ": "same"}
_MOST_DIFF_LINES = 1_000
_FLAG = r"(?<!\S)(-\S{1,27})(?!\S)"


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.html").render(values)


def prepare() -> None:
    """Compile the templates, so that no page waits for that."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def markdown(text: str, below: int = 1) -> Markup:
    """Render text that stands under a heading of level `below`."""
    parser = _parser()
    tokens = parser.parse(text)
    level, depths = 1, [0]
    for token in tokens:
        # A table's alignment is an inline style, which the content security policy forbids.
        token.attrs.pop("style", None)
        _keep_literal(token.children or [])
        if token.type == "heading_open":
            # The page has its own first heading, and screen readers expect no level to be skipped.
            depth = int(token.tag[1])
            depths = [*(outer for outer in depths if outer < depth), depth]
            level = min(len(depths) + below - 1, 6)
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{level}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def with_code(text: str) -> Markup:
    """Escape text, and mark what stands between backticks as code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    # A browser would break a line between the dashes of `--force`.
    pieces[1::2] = [
        _alternating(re.split(_FLAG, code), Markup('<span class="flag">%s</span>')) for code in pieces[1::2]
    ]
    return _alternating(pieces, Markup("<code>%s</code>"))


def marked(pieces: list[str]) -> Markup:
    """Join the pieces of a snippet, and highlight every second one."""
    return _alternating(pieces, Markup("<mark>%s</mark>"))


def sentence(clause: str) -> str:
    """Give a clause a capital and a full stop."""
    return clause[:1].upper() + clause[1:].rstrip(".") + "."


def diff(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield the changed lines and those around them, each with what happened to it."""
    lines = islice(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm=""), 2, None)
    for line in islice(lines, _MOST_DIFF_LINES):
        yield _DIFF_MARKS[line[0]], line
    if rest := sum(1 for _ in lines):
        yield "gap", f"… and {counted(rest, 'more line')}"


def local(moment: int | str, layout: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(layout, time.localtime(_milliseconds(moment) // clock.SECOND))


def date(moment: int, *, year: bool = True) -> str:
    return local(moment, "%d %b %Y" if year else "%d %b").lstrip("0")


def ago(moment: int | str) -> Markup:
    moment = _milliseconds(moment)
    age = clock.age(moment)
    words = f"{age} ago" if age[0].isdigit() else age
    return Markup('<time datetime="%s" title="%s">%s</time>') % (clock.iso(moment), local(moment), words)


def _keep_literal(tokens: list[Token]) -> None:
    """Turn a link into its words and address, and give back the marks of `dist/*.o` or `__init__`."""
    opened: list[tuple[Token, str]] = []
    for before, token in pairwise([Token("text", "", 0), *tokens]):
        if token.nesting == 1:
            is_in_word = token.markup == "*" and re.search(r"[^\s(\"'“]$", before.content)
            opened.append((token, token.markup if is_in_word or token.markup == "__" else ""))
        elif token.nesting == -1:
            opening, mark = opened.pop()
            address = str(opening.attrs.get("href", ""))
            if mark or token.type == "link_close":
                opening.type = token.type = "text"
                opening.content = mark
                token.content = f" ({address})" if address not in ("", before.content) else mark


def _alternating(pieces: list[str], wrapper: Markup) -> Markup:
    return Markup().join(wrapper % piece if n % 2 else escape(piece) for n, piece in enumerate(pieces))


def _milliseconds(moment: int | str) -> int:
    return clock.parse(moment) if isinstance(moment, str) else moment


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    # A wide table scrolls sideways by itself, and the keyboard must be able to reach it to do so.
    parser.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser.disable(["image", "autolink", "reference"])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hardwon.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "ago": ago,
        "check_words": lambda stored: Check.of(stored).describe(),
        "code": with_code,
        "counted": counted,
        "date": date,
        "fingerprint": derived_id,
        "instruction": kinds.instruction,
        "line": one_line,
        "local": local,
        "markdown": markdown,
        "marked": marked,
        "sentence": sentence,
        "number": "{:,}".format,
    }
    choices = sorted((kind.name, kind.label) for kind in kinds.ALL)
    environment.globals |= {"KIND_CHOICES": choices, "diff": diff, "KINDS": kinds.BY_NAME, "LEVELS": LEVELS}
    environment.globals["form_id"] = form_id
    return environment
