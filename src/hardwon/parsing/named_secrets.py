"""Finding the values that follow a secret's name, in a setting, an option, a document or a sentence.

Names are found without a pattern, and a pattern is compiled only once a name calls for it, since this runs in hooks.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hardwon.parsing.secrets import (
    MARK,
    NAME_HINTS,
    could_be_password,
    has_digit,
    is_path,
    is_placeholder,
    is_secret_field,
    is_uuid,
    kind_of,
    looks_like_password,
    looks_random,
)

# Quotes may be escaped, because a tool's input often arrives as JSON text.
VALUE = (
    r"""(?:\\"(?P<escaped>(?:[^"\\\n]|\\[^"\n])*+)(?=\\")"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)(?=")"""
    r"""|'(?P<single>[^'\n]*+)(?=')"""
    r"""|(?:\\?["'])?(?P<bare>(?:[^\s"'`\\;&|]|\\[^nrt"\s]|[;&|](?=\w++(?![=\s])))++))"""
)
NAMES_A_RECORD = (
    r"(?:\b|_|(?<=[a-z])(?=[A-Z]))"
    r"(?i:ids?|sha\d*|md5|hash|digest|checksum|integrity|commit|etag|h1|fingerprint|cursor|nonce)\W*$"
)
"""Ends the text before a value that is random and no secret."""
_NAME_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_SIGN = r"""(?:\\?["']\]?)?(?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?!=)|:(?!:))[ \t]{0,40}+)"""
_JUDGED_CHARS = 320
"""A longer word is hidden unjudged, so that many names before one long value take linear time."""
_CELL = r"[^\s|│,]++(?: [^\s|│,]++)*+"
_WORD = r"""([^\s"'`\\|<>]{6,300}+)"""


class _Name(NamedTuple):
    text: str
    before: str
    """What stands in front of it on its line."""


class _Form(NamedTuple):
    """One way in which a value follows its name."""

    hints: tuple[str, ...]
    """One of these comes soon after the name."""
    pattern: str
    """Matches right after the name. Its last group is the value."""
    applies: Callable[[_Name, re.Match[str], str], bool] = lambda name, _found, value: is_secret_field(name.text, value)


def find(text: str, *, strictly: bool = False) -> Iterator[tuple[int, int]]:
    """Yield the places of secret values, in order. `strictly` counts any value of a variable such as `STRIPE_KEY`."""
    done = 0
    for start, end in _names(text):
        if start < done:
            continue
        name = _Name(text[start:end], text[max(start - 60, 0) : start].rpartition("\n")[2])
        following = text[end : end + 100]
        for form in _STRICT_FORMS if strictly else _FORMS:
            if not any(hint in following for hint in form.hints):
                continue
            pattern = re.compile(form.pattern)
            found = pattern.match(text, end, end + _JUDGED_CHARS)
            is_long = found and found.lastgroup == "bare" and found.end() == end + _JUDGED_CHARS
            if found and (is_long or form.applies(name, found, found[found.lastindex or 0])):
                found = pattern.match(text, end) or found
                done = found.end(found.lastindex or 0)
                yield found.span(found.lastindex or 0)
                break


def in_columns(text: str) -> Iterator[tuple[int, int]]:
    """Yield the places of the cells below a heading such as `PASSWORD`, in a table or in CSV."""
    columns: dict[int, str] = {}
    width = 0
    for row in re.finditer(r"[^\n]++", text):
        cells = list(re.finditer(_CELL if " " in row[0] or "\t" in row[0] else r"[^,|]++", row[0]))
        if (
            len(cells) > 1
            and all(re.fullmatch(r"[A-Za-z][A-Za-z _-]{0,30}", cell[0]) for cell in cells)
            and not columns
        ):
            headings = {at: cell[0].replace(" ", "_") for at, cell in enumerate(cells)}
            columns, width = {at: name for at, name in headings.items() if kind_of(name)}, len(cells)
        elif len(cells) == width:
            for at, name in columns.items():
                if could_be_password(cells[at][0]) and is_secret_field(name, cells[at][0]):
                    yield row.start() + cells[at].start(), row.start() + cells[at].end()
        elif any(map(str.isalnum, row[0])):
            columns = {}


def _names(text: str) -> list[tuple[int, int]]:
    # The dotted capital I is the one letter that grows longer in lower case.
    lowered, places = text.replace("İ", "I").lower(), set()
    for hint in NAME_HINTS:
        at = lowered.find(hint)
        while at >= 0:
            head, tail = lowered[max(at - 60, 0) : at], lowered[at : at + 60]
            start, end = at - len(head) + len(head.rstrip(_NAME_CHARS)), at + len(tail) - len(tail.lstrip(_NAME_CHARS))
            start += lowered[start - 1 : start + 1] in ("\\n", "\\t")
            if kind_of(text[start:end]):
                places.add((start, end))
            at = lowered.find(hint, end)
    return sorted(places)


def _is_assigned(name: _Name, found: re.Match[str], value: str) -> bool:
    sign, kind = found["sign"], kind_of(name.text)
    if name.before.endswith(" /") and kind_of(f"-{name.text}") == "password":
        return not is_placeholder(value)  # An option on Windows.
    if not is_secret_field(name.text, value):
        return False
    if name.before.endswith(("pref:", "fix:", "seq:", "combo:")):
        return looks_random(value)
    if found.lastgroup != "bare":
        # In `input("Password: ")` the quote closes a text; it does not open one.
        return not value.startswith((" ", ")", ",")) and (kind == "password" or " " not in value)
    if sign == "=" and (name.text.isupper() or name.text.startswith("-") or name.before.endswith(("?", "&", ";"))):
        return not re.match(r"[a-z_.]+[(\[]", value)
    # What is left may be source code, where the value is a variable or a type.
    value = value.rstrip(",.)]}")
    if looks_random(value):
        return True
    if re.match(r"[\[({=>!*&]|[\w.?!]+(?:[(\[<]|::)|[A-Za-z_]\w*[?!]?\.[A-Za-z_]|(?:Ui|I|ui|i|u)(?:nt)?\d", value):
        return False
    if kind != "password":
        return len(value) >= 6 and has_digit(value) and not re.fullmatch(r"[a-z]+\d*(?:[A-Z][a-z]+\d*)+", value)
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r") and value == found["bare"]
    return has_digit(value) or (not kind_of(value) and (ends_line or (sign == "=" and value == found["bare"])))


def _is_whole_line(name: _Name, found: re.Match[str], value: str) -> bool:
    """Whether all the rest of a setting's line is a password, with spaces or signs, and neither code nor a message."""
    words = value.split()
    starts_line = name.before.lstrip(" \t-+→0123456789") in ("", "export ")
    # A report's label, such as "Admin password", also opens error messages, which seldom end in a digit.
    starts_line |= found["sign"] != "=" and name.before.replace(" ", "").isalpha() and value[-1].isdigit()
    if not starts_line or kind_of(name.text) != "password" or is_placeholder(words[0]) or MARK in value:
        return False
    if found["sign"] == "=":
        # With a space, it may be a command with a variable in front of it.
        return len(words) == 1 and bool(re.search(r"[&|].|;[^=]+$", value))
    is_code = re.search(r"[(\[{<=]|[,;:]$|\w\.\w| [|#/]|\b(?:is|must|not|be|the|str|string)\b", value)
    return bool(re.search(r"[ &;|]", value)) and not is_code and not kind_of(words[0])


def _is_option(name: _Name, _found: re.Match[str], value: str) -> bool:
    is_option = re.match(r"--?[A-Za-z]|aws_|requirepass|masterauth", name.text) or name.before in ("ENV ", "ARG ")
    return bool(is_option) and is_secret_field(name.text, value)


def _is_element(name: _Name, _found: re.Match[str], value: str) -> bool:
    return bool(re.search(r"<(?:\w+:)?$", name.before)) and is_secret_field(name.text, value.strip())


def _is_argument(name: _Name, _found: re.Match[str], value: str) -> bool:
    is_set = re.search(r"(?i)(?:define|set\w*|put\w*|header)\( ?\\?[\"']$", name.before)
    return is_secret_field(name.text, value) and (bool(is_set) or looks_like_password(value))


def _is_mentioned(name: _Name, found: re.Match[str], value: str) -> bool:
    """Whether a word soon after "token" or "password", in a sentence or a table, is that secret."""
    between, value = found["between"], value.strip(".,;:()[]")
    if value.isalpha() and len(value) < 16:
        return False
    if re.search(NAMES_A_RECORD, between) or is_path(value) or re.search(r"=[^=]|://", value):
        return False
    if kind_of(name.text) == "password":
        is_told = bool(re.search(r"\b(?:is|to)\W*$", between)) and bool(re.search(r"[A-Za-z]{3}.*\d", value))
        if is_told or could_be_password(value):
            return not is_placeholder(value)
    is_id = "session" in name.text.lower() or "commit" in between.lower() or (is_uuid(value) and " " in between.strip())
    return len(value) >= 16 and looks_random(value) and not is_id


def _is_given(_name: _Name, _found: re.Match[str], value: str) -> bool:
    return not is_placeholder(value)


def _is_second_of_pair(name: _Name, _found: re.Match[str], value: str) -> bool:
    return name.text.lower().endswith(("auth", "credential", "credentials", "creds")) and not is_placeholder(value)


def _is_any_value(name: _Name, _found: re.Match[str], value: str) -> bool:
    return name.text.isupper() and not (is_placeholder(value) or is_path(value) or value.isdigit())


_FORMS = (
    _Form(("=", ":"), rf"""(?![\\"']){_SIGN}([^\s"'\\|>][^\r\n]{{0,200}}+)(?![^\r\n])""", _is_whole_line),
    _Form(("=", ":"), rf"{_SIGN}(?:[|>]-?\n\s{{1,40}}+)?{VALUE}", _is_assigned),
    _Form(
        (" Content", " content", " phrase", " Value"),
        r" (?:[Cc]ontent|phrase|Value) *+: ++([^\r\n]{6,300}+)",
        _is_given,
    ),
    # A user's name and password as a pair.
    _Form(("(",), rf"""[=:]? ?\(\\?["'][^"'\\]{{0,100}}+\\?["'], ?(?=\\?["']){VALUE}""", _is_second_of_pair),
    _Form(("<",), r"(?: [^<>]{0,100}+)?>(?:<!\[CDATA\[)?([^<>\]]{1,500}+)(?:\]\]>)?</", _is_element),
    # A name and a value side by side, as in a container's environment.
    _Form(
        ("value", "Value"),
        rf"""(?:[\s"',]|\\[n"]){{1,60}}+(?:--|[A-Za-z]{{0,9}}(?=V))?[vV]alue\\?["']?[ :=]{{1,9}}+{VALUE}""",
    ),
    _Form(("<value>", "<string>"), r"</\w{1,9}>\s{0,60}+<(?:value|string)>([^<]{1,500}+)"),
    _Form(("', ", '", ', "','", '","'), rf"""\\?["'], ?(?=\\?["']){VALUE}""", _is_argument),
    _Form((" ",), rf" ++(?![-<>|]){VALUE}", _is_option),
    _Form((" ", "\t"), rf"""(?P<between>[ \t"'`*|│]{{1,60}}+){_WORD}""", _is_mentioned),
    _Form(
        (":",), rf"""(?P<between>(?:\([^)\n]{{0,50}}+\)|[^\n:{{(]){{0,70}}+:[\s"'`*]{{1,40}}+){_WORD}""", _is_mentioned
    ),
    _Form(
        (" is", " was", " to"),
        rf"""(?P<between>[^\n:{{(]{{0,70}}? (?:is|was|to)(?: now)? ["'`*]*+){_WORD}""",
        _is_mentioned,
    ),
)
_STRICT_FORMS = (_Form(("=",), f"={VALUE}", _is_any_value),)
