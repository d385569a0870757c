"""The grammar behind `parsing.shell`: one pass over a Bash line that finds its commands, words and here-documents.

It never fails, since lines arrive clipped: whatever is left open ends with the line.
"""

import re
from typing import NamedTuple

DEEPEST = 32
"""How many substitutions or scripts may stand inside each other. It bounds both the stack and the time."""

_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*+(?:#.*)?")
_OPERATOR = re.compile(r"(&>>?|\d*+(?:<<[<-]?|>[>&|]|<[&>]|[<>](?!\()))|&&|\|[|&]?|;;?&?|[&\n()]")
_LITERAL = re.compile(r"""[^ \t\r\n;&|<>()'"`$\\]+""")
# Few lines need these, so they are compiled on first use.
_QUOTED_LITERAL = r'[^"`$\\]+'
_UP_TO = r"(?s)(?:[^\\{0}]|\\.?)*+"
_ARITHMETIC = r"\(\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)\)"
_C_ESCAPE = r"(?s)\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|[0-7]{1,3}|.)|[^\\]+"

_C_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}", "!", "coproc"})
_JOINTS = {"\n": ";", "|&": "|", ";;": ";", ";&": ";", ";;&": ";"}
_UNKNOWN = "$_"
"""Stands for what a substitution prints. No substitution is shorter, so places stay in order."""

Pieces = list[tuple[int, str]]
"""A text in parts, each with the place in the line that it came from."""


class Word(NamedTuple):
    raw: str
    """As typed, but for the bodies of here-documents inside it."""
    value: str
    """Without quotes and escapes. Variables and substitutions stay as typed."""
    pieces: Pieces
    """The value with a placeholder for each substitution, whose commands have been read already."""


class Document(NamedTuple):
    """The body of a here-document, or a here-string."""

    text: str
    """A here-string loses its quotes; a body keeps even the tabs that `<<-` would drop."""
    start: int
    end: int
    """`line[start:end]` is where it stands, with any quotes and escapes."""
    is_string: bool = False


class Node:
    """A simple command, the head of a `for` loop, or the redirections of a compound command."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.words: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        self.documents: list[Document] = []
        self.joint = ""
        self.subshells: tuple[int, ...] = ()
        """Where each parenthesis around it opens."""

    @property
    def first(self) -> str:
        return self.words[0].raw if self.words else ""


def parse(line: str, depth: int = 0, limit: int | None = None) -> list[Node]:
    """Return the line's nodes, each after those nested in it. Here-documents do not count towards `limit`."""
    parser = _Parser(line, depth, len(line) if limit is None else min(limit, len(line)))
    parser.read_list(in_substitution=False)
    return parser.nodes


def parse_nested(pieces: Pieces, depth: int) -> list[Node]:
    """Parse a script that stands quoted in a line. Its documents get their places in that line."""
    nodes = parse("".join(text for _, text in pieces), depth) if depth <= DEEPEST else []
    if any(node.documents for node in nodes):
        places = [start + n for start, text in pieces for n in range(len(text))]
        places.append(places[-1] + 1)
        for node in nodes:
            node.documents = [one._replace(start=places[one.start], end=places[one.end]) for one in node.documents]
            node.words = [
                word._replace(pieces=[(places[at + n], c) for at, text in word.pieces for n, c in enumerate(text)])
                for word in node.words
            ]
    return nodes


class _Parser:
    def __init__(self, line: str, depth: int, end: int) -> None:
        self.line, self.depth, self.at, self.end = line, depth, 0, end
        self.nodes: list[Node] = []
        self.awaited: list[tuple[Node, str, bool]] = []
        """Here-documents that begin on the next row: the command, the delimiter, and whether tabs are dropped."""
        self.skipped: list[tuple[int, int]] = []
        """The places of the here-documents read so far, with their last rows."""

    def read_list(self, in_substitution: bool) -> None:
        """Read commands up to the end of the line, or past the parenthesis that closes the substitution."""
        node = last = Node(self.depth)
        subshells: list[int] = []
        cases, in_pattern = 0, False
        while self._skip_blanks():
            found = _OPERATOR.match(self.line, self.at, self.end)
            if not found:
                word = self._word()
                if node.first == "time" and len(node.words) == 1 and word.raw in _KEYWORDS:
                    node.words.clear()
                if word.raw == "esac" and cases and not node.words:
                    cases, in_pattern = cases - 1, False
                elif word.raw == "in" and node.first == "case" and len(node.words) == 2:
                    node, cases, in_pattern = Node(self.depth), cases + 1, True
                elif node.first == "function":
                    node.words.clear()
                elif not in_pattern and (node.words or word.raw not in _KEYWORDS):
                    node.words.append(word)
                continue
            token = found[0]
            if token == "(" and node.first in ("", "for") and self._arithmetic():
                node = Node(self.depth)
                continue
            self.at = found.end()
            if token == "\n":
                self._documents()
            if in_pattern:
                in_pattern = token != ")"
            elif node.first == "[[" and node.words[-1].raw != "]]" and token != ";":
                node.words += [Word(token, token, [])] if token != "\n" else []
            elif found[1]:
                self._redirect(node, token)
            elif token == "(" and len(node.words) == 1 and self._skip_blanks() and self._take(")"):
                node.words.clear()  # The name of a function that is being defined.
            else:
                closes = token == ")" and in_substitution and not subshells
                node.subshells = tuple(subshells[:DEEPEST])
                if token == "(":
                    subshells.append(self.at)
                elif token == ")" and subshells:
                    subshells.pop()
                in_pattern = cases > 0 and token in (";;", ";&", ";;&")
                if closes:
                    break
                node.joint = _JOINTS.get(token, token)
                if last.joint == ")" and not node.words:
                    last.joint = node.joint
                if node.words or node.redirects:
                    self.nodes.append(node)
                    last = node
                node = Node(self.depth)
        if node.words or node.redirects:
            self.nodes.append(node)
            last = node
        last.joint = "&" if last.joint == "&" else ""

    def _skip_blanks(self) -> bool:
        """Move past spaces and a comment, and return whether anything is left."""
        self._match(_BLANKS)
        return self.at < self.end

    def _match(self, pattern: re.Pattern[str] | str) -> str:
        """Move past what the pattern matches here, and return it."""
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
        found = compiled.match(self.line, self.at, self.end)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _take(self, text: str) -> bool:
        """Move past `text` if it comes next, and return whether it did."""
        found = self.line.startswith(text, self.at, self.end)
        self.at += len(text) if found else 0
        return found

    def _redirect(self, node: Node, operator: str) -> None:
        if not self._skip_blanks() or _OPERATOR.match(self.line, self.at, self.end):
            return
        start, target = self.at, self._word()
        node.redirects.append((operator, target))
        if operator.endswith("<<<"):
            node.documents.append(Document(target.value, start, self.at, is_string=True))
        elif "<<" in operator:
            self.awaited.append((node, target.value, operator.endswith("-")))

    def _documents(self) -> None:
        """Read the bodies of the here-documents that the last row opened."""
        for node, delimiter, drops_tabs in self.awaited:
            start, after = self.at, len(self.line)
            while self.at < len(self.line):
                row_end = self.line.find("\n", self.at) + 1 or len(self.line)
                row = self.line[self.at : row_end].lstrip("\t" if drops_tabs else "")
                if row.rstrip("\r\n") == delimiter:
                    after = row_end
                    break
                if self.depth and row.startswith(f"{delimiter})"):
                    after = row_end - len(row) + len(delimiter)
                    break
                self.at = row_end
            node.documents.append(Document(self.line[start : self.at], start, self.at))
            self.skipped.append((start, after))
            self.at, self.end = after, min(self.end + after - start, len(self.line))
        self.awaited = []

    def _word(self) -> Word:
        """Read one word, and the commands of any substitutions in it."""
        start, skipped = self.at, len(self.skipped)
        pieces: Pieces = []
        values: list[str] = []
        quoted = False
        while self.at < self.end:
            at, char, before = self.at, self.line[self.at], len(self.skipped)
            if text := self._match(_QUOTED_LITERAL if quoted else _LITERAL):
                pass
            elif self._take('"') or (not quoted and self._take('$"')):
                quoted = not quoted
            elif self._take("\\\n") or self._take("\\\r\n"):
                pass
            elif char == "\\":
                self.at = min(at + 2, self.end)
                at += not quoted or self.line[at + 1 : self.at] in '$`"\\'
                text = self.line[at : self.at]
            elif char == "'":
                at, text = at + 1, self._single_quoted()
            elif not quoted and self._take("$'"):
                at, text = self.at, re.sub(_C_ESCAPE, _decoded, self._match(_UP_TO.format("'")))
                self._take("'")
            elif self._expansion(quoted) or (at > start and not quoted and self._group(start)):
                pieces.append((at, _UNKNOWN))
                values.append(self._typed(at, before))
                continue
            elif char == "$" or at == start:
                text, self.at = char, at + 1
            else:
                break
            pieces.append((at, text))
            values.append(text)
        return Word(self._typed(start, skipped), "".join(values), pieces)

    def _typed(self, start: int, skipped: int) -> str:
        """Return the text from `start` to here, with continued rows joined and without the newest here-documents."""
        kept = []
        for begin, end in self.skipped[skipped:]:
            kept.append(self.line[start:begin])
            start = end
        typed = ("".join(kept) + self.line[start : self.at]).replace("\\\r\n", "\\\n")
        return typed.removesuffix("\\\n").replace("\\\n", " ")

    def _single_quoted(self) -> str:
        start, close = self.at + 1, self.line.find("'", self.at + 1, self.end)
        self.at = close + 1 if close >= 0 else self.end
        return self.line[start : close if close >= 0 else self.end]

    def _expansion(self, quoted: bool) -> bool:
        """Read a substitution, `${…}` or `$((…))` if one starts here, and return whether one did."""
        opening = self.line[self.at : min(self.at + 2, self.end)]
        if opening[0] == "`":
            self._backticks()
            return True
        if self.depth >= DEEPEST or opening not in (("$(", "${") if quoted else ("$(", "${", "<(", ">(")):
            return False
        self.at += 1
        self.depth += 1
        if opening == "${":
            self._braces(quoted)
        elif not (opening == "$(" and self._arithmetic()):
            # A here-document that was opened before the substitution begins after it.
            outer, self.awaited = self.awaited, []
            self.at += 1
            self.read_list(in_substitution=True)
            outer += self.awaited
            self.awaited = outer
        self.depth -= 1
        return True

    def _backticks(self) -> None:
        start = self.at = self.at + 1
        script = self._match(_UP_TO.format("`"))
        self._take("`")
        parts = re.finditer(r"\\([$`\\])|([^\\]+|\\)", script)
        pieces = [(start + part.start(part.lastindex or 0), part[1] or part[2]) for part in parts]
        self.nodes += parse_nested(pieces, self.depth + 1)

    def _braces(self, quoted: bool) -> None:
        in_quotes = False
        while self.at < self.end and (in_quotes or not self._take("}")):
            char = self.line[self.at]
            if char == "'" and not (quoted or in_quotes):
                self._single_quoted()
            elif not self._expansion(quoted=True):
                in_quotes ^= char == '"'
                self.at = min(self.at + 1 + (char == "\\"), self.end)

    def _arithmetic(self) -> bool:
        """Read `((…))` if it starts here, and return whether it did. In it `<<` shifts and `>` compares."""
        start = self.at
        if not self.line.startswith("((", start) or not self._match(_ARITHMETIC):
            return False
        self.at, end = start, self.at
        while self.at < end:
            if not self._expansion(quoted=True):
                self.at += 1
        return True

    def _group(self, start: int) -> bool:
        """Read the parentheses of an array or of a pattern such as `*.@(js|ts)`, and return whether they were that."""
        opens = self.line[self.at] == "(" and self.line[self.at - 1] in "=?*+@!"
        if not opens or self.depth >= DEEPEST or (self.at == start + 1 and self.line[start] == "!"):
            return False
        self.at += 1
        self.depth += 1
        while self._skip_blanks() and not self._take(")"):
            if not self._match(_OPERATOR):
                self._word()
        self.depth -= 1
        return True


def _decoded(found: re.Match[str]) -> str:
    """What an escape stands for in `$'…'`."""
    code = found[1] or ""
    if len(code) > 1 and code[0] in "xu":
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code and code[0] in "01234567" else _C_LETTERS.get(code, found[0])
