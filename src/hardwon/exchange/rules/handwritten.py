"""Finding the instructions in Markdown that a person wrote, among its descriptions, examples and lists of files.

A list item counts unless it plainly only describes; running text counts only where it plainly instructs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from hardwon.parsing.markdown import DIRECTIVE, WARNING, is_lead, joined, plain, with_warning

LONGEST = 1_000

_IMPERATIVE = re.compile(
    r"(?:^|[.:,;]\W{0,3} )\W{0,3}(?:only |please )?(?:add|ask|call|check|commit|document|ensure|fix|follow|"
    r"format|include|install|keep|log|name|pass|put|read|remove|return|run|stop|test|treat|update|use|validate|"
    r"verify|write) ",
    re.IGNORECASE,
)
_DESCRIBING = re.compile(
    r"\b(?:overview|architecture|structure|layout|stack|technologies|components|contents|references?|impact)\b",
    re.IGNORECASE,
)


class Instruction(NamedTuple):
    text: str
    """Whole in itself: with the words that introduce it, and the command that follows it."""
    quote: str
    """As it stands in the file."""


class _Surroundings(NamedTuple):
    heading: str = ""
    lead: str = ""
    """The words that introduce the list, such as "When opening a pull request:"."""
    listed: bool = False


def lines(tree: SyntaxTreeNode) -> list[str]:
    """Every line of text that is not code, without its list marker."""
    return [line for node in tree.walk() if node.type == "inline" for line in node.content.splitlines()]


def instructions(tree: SyntaxTreeNode) -> list[Instruction]:
    return list(_walk(tree, _Surroundings()))


def _walk(parent: SyntaxTreeNode, setting: _Surroundings) -> Iterator[Instruction]:
    lead = setting.lead
    following = [*parent.children[1:], None]
    for node, after in zip(parent.children, following, strict=False):
        if node.type == "heading":
            setting = setting._replace(heading=plain(node.children[0].content))
            lead = ""
        elif node.type.endswith("_list"):
            for item in node.children:
                yield from _walk(item, setting._replace(lead=lead, listed=True))
            lead = setting.lead
        elif node.type == "blockquote":
            yield from _walk(node, setting)
        elif node.type == "paragraph":
            *statements, last = _statements(node.children[0].content, setting)
            introduces = after is not None and after.type.endswith("_list") and is_lead(last)
            lead = joined(setting.lead, plain(last)) if introduces else setting.lead
            for statement in statements if introduces else [*statements, last]:
                yield from _as_instruction(statement, _command(after) if statement is last else "", setting)


def _statements(paragraph: str, setting: _Surroundings) -> list[str]:
    """Split a paragraph into statements, since people also write one rule a line without a list."""
    if setting.listed:
        return [paragraph]
    statements: list[list[str]] = []
    for line in paragraph.split("\n"):
        instructs = line[:1].isupper() and (_IMPERATIVE.match(line) or DIRECTIVE.match(line))
        if not statements or instructs or statements[-1][-1].endswith((".", "!", "。")):
            statements.append([])
        statements[-1].append(line)
    return ["\n".join(wrapped) for wrapped in statements]


def _command(node: SyntaxTreeNode | None) -> str:
    code = node.content.strip() if node and node.type == "fence" else ""
    return "" if "\n" in code or "`" in code else code


def _as_instruction(quote: str, command: str, setting: _Surroundings) -> Iterator[Instruction]:
    words = plain(quote)
    if words.endswith(":") and command:
        words += f" `{command}`"
    if len(words) > LONGEST or words.endswith((":", "?", "：", "？")) or not _is_instruction(words, setting):
        return
    text = joined(setting.lead, words)
    yield Instruction(with_warning(setting.heading, text) if setting.listed else text, " ".join(quote.split()))


def _is_instruction(words: str, setting: _Surroundings) -> bool:
    prose = re.sub(r"`[^`]*`", "code", words)
    if DIRECTIVE.search(prose):
        return True
    if _DESCRIBING.search(f"{setting.heading} {setting.lead}"):
        return False
    if _IMPERATIVE.search(prose) or prose.endswith(": code"):
        return True
    if not setting.listed:
        return False
    if WARNING.search(setting.lead or setting.heading):
        return True
    unspaced = not prose.isascii() and len(prose) >= 6
    return len(prose.split()) >= 3 or unspaced
