"""Markdown that a person or an agent wrote, cut into statements that each make sense alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_LONGEST_LEAD = 100
_CODE = ("fence", "code_block")

DIRECTIVE = re.compile(
    r"\b(?:must|never|always|should|shall|do not|don['’]t|avoid|prefer|forbidden|required|make sure|instead of)\b",
    re.IGNORECASE,
)
WARNING = re.compile(
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|bad|wrong|anti-?patterns?|red flags?|mistakes)\b",
    re.IGNORECASE,
)


class Item(NamedTuple):
    text: str
    """On one line, with the words that introduce it and the code that it introduces."""
    quote: str
    """As it stands in the file."""
    headings: tuple[str, ...]
    """All those that it stands under, outermost first."""
    is_listed: bool


def parse(markdown: str) -> SyntaxTreeNode:
    # Without HTML, since people wrap rules in tags such as <important>, which would hide them.
    return SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(_cleaned(markdown)))


def items(markdown: str) -> Iterator[Item]:
    """Yield each paragraph, outermost list item, table row and code block."""
    lines, blocks = _cleaned(markdown).split("\n"), parse(markdown).children
    levels: dict[str, str] = {}
    lead = ""
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            levels = {tag: title for tag, title in levels.items() if tag < block.tag} | {block.tag: _words(block)}
            continue
        headings, is_listed = tuple(levels.values()), block.type.endswith("_list")
        heading = headings[-1] if headings else ""
        introduces = block.type == "paragraph" and _introduces(block, after)
        for node, words in _parts(block):
            if introduces:
                # Only its last sentence opens the next block.
                earlier, stop, lead = words.rpartition(". ")
                text = earlier + stop.strip()
            else:
                text = words and joined(lead or (heading if block.type in _CODE else ""), words)
            if text:
                quote = " ".join(lines[slice(*node.map)] if node.map else ()).strip().removeprefix(node.markup).strip()
                yield Item(with_warning(heading, text) if is_listed else text, quote, headings, is_listed)
        lead = lead if introduces else ""


def is_lead(statement: str) -> bool:
    """Whether it can introduce a list, as "When opening a pull request:" does."""
    return plain(statement).endswith((":", "：")) or (statement.startswith("**") and statement.endswith("**"))


def joined(lead: str, words: str) -> str:
    if len(lead) > _LONGEST_LEAD:
        lead = lead.rpartition(". ")[2]
    return f"{lead.rstrip(':：')}: {words}" if lead else words


def with_warning(heading: str, item: str) -> str:
    """Put a heading such as "Never" before its item, which alone would say the opposite of what was meant."""
    return joined(heading, item) if WARNING.search(heading) and not WARNING.search(item) else item


def plain(inline: str) -> str:
    """On one line, without bold marks, check boxes and tags around it."""
    unmarked = re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", " ".join(inline.split()))
    return re.sub(r"^\[[ xX]\] |^<\w+> ?| ?</\w+>$", "", unmarked)


def _cleaned(markdown: str) -> str:
    # Text copied from a web page has no-break spaces, after which Markdown sees no list item.
    return re.sub(r"(?ms)^[ \t]*+<!--.*?(?:-->|\Z)", "", markdown.replace("\xa0", " "))


def _introduces(paragraph: SyntaxTreeNode, after: SyntaxTreeNode | None) -> bool:
    return bool(after and after.type not in ("paragraph", "heading", "hr") and is_lead(paragraph.children[0].content))


def _parts(block: SyntaxTreeNode) -> Iterator[tuple[SyntaxTreeNode, str]]:
    if block.type == "table":
        names, *rows = (node for node in block.walk() if node.type == "tr")
        for row in rows:
            cells = zip(map(_words, names.children), map(_words, row.children), strict=False)
            yield row, "; ".join(joined(name, value) for name, value in cells if value)
    else:
        yield from ((node, _words(node)) for node in (block.children if block.type.endswith("_list") else [block]))


def _words(node: SyntaxTreeNode) -> str:
    if node.type == "inline":
        return plain(node.content)
    if node.type in _CODE:
        return ", ".join(f"`{line.strip()}`" for line in node.content.replace("\\\n", "").split("\n") if line.strip())
    text = ""
    for child in node.children:
        if words := _words(child):
            mark = ";" if child.type == "list_item" else ":" if child.type.endswith("_list") else ""
            text = f"{text}{'' if text.endswith(('.', ':')) else mark} {words}" if text else words
    return text
