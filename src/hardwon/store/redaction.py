"""Finding secrets in text. redact-secret knows providers' keys by their shape; the rules here know secrets by
where they stand.

A rule is compiled only once one of its hints is in a text, since a hook pays for every pattern that it compiles.
Every repeat is possessive or bounded, so time stays linear.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import redact_secret

MARK = "[REDACTED]"

_PASSWORDS = ("password", "passwd", "passphrase", "_pass", "_pwd", "pgpass", "sshpass")
_KEYS = (
    *("secret", "token", "credential", "credentials", "apikey", "_auth", "authorization", "cookie"),
    *(f"{kind}_key" for kind in ("api", "access", "secret", "private", "account", "signing", "encryption", "master")),
    *("secret_key_base", "subscription_key", "client_key_data"),
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth")
_NOT_VALUES = frozenset(
    {"", "none", "null", "nil", "undefined", "true", "false", "yes", "no", "str", "string", "required", "optional"}
    | {"flag", "option", "argument", "is", "and", "or", "to", "in", "for", "on", "with", "print", "include", "omit"}
)

# Quotes may be escaped, because a tool's input often arrives as JSON text.
_VALUE = (
    r"""(?:\\"(?P<escaped>(?:[^"\\\n]|\\[^"\n])*+)(?=\\")"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)(?=")"""
    r"""|'(?P<single>[^'\n]*+)(?=')"""
    r"""|(?:\\?["'])?(?P<bare>(?:[^\s"'`\\;&|]|\\[^nrt"\s]|[;&|](?=\w++(?![=\s])))++))"""
)
_SAME_COMMAND = r"""(?>"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|\\\r?\n|[^\s|;&"'\\]{1,300}+|[^\n|;&]){0,60}?"""
_REFERENCE = r"\$[{(]|\$(?:[A-Z_0-9]+|[a-z_]+|env:\w+)\W*$|<[\w -]+>?$|\{[\w.]*\}?$|\{\{|%s$|%\(|%\w+%$"
_KEY_LINE = r"-----%s [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"


class _Rule(NamedTuple):
    hints: tuple[str, ...]
    pattern: str
    """Its last group is what gets hidden."""
    applies: Callable[[re.Match[str], str], bool] = lambda _found, value: not _is_placeholder(value)


def redact(text: str) -> str:
    lowered = text.lower()
    for rule in dict.fromkeys([rule for hint, rule in _HINTED if hint in lowered]):
        text = _apply(rule, text)
    pieces, end = [], 0
    for finding in redact_secret.scan(text):
        value = text[finding.start : finding.end]
        # Its guesses from a name alone take `token: result.accessToken` for a secret.
        if MARK not in value and (finding.type != "contextual_secret" or _looks_random(value)):
            pieces += [text[end : finding.start], MARK]
            end = finding.end
    return "".join(pieces) + text[end:]


def is_secret_field(name: str, value: str) -> bool:
    """Whether `value`, known to be data and not code, is a secret by the name that it stands under."""
    kind = _kind_of(name)
    if not kind or _is_placeholder(value):
        return False
    if kind == "password":
        return True
    if value.isdigit() or (value.startswith(("/", "./", "../", "~/")) and not _looks_random(value)):
        return False
    # A bare "token" is as often a lexer's.
    return name.lower() != "token" or len(value) >= 12 or (len(value) >= 6 and _has_digit(value))


def _apply(rule: _Rule, text: str) -> str:
    pattern, pieces, end, position = re.compile(rule.pattern), [], 0, 0
    while found := pattern.search(text, position):
        start, position = found.span(found.lastindex or 0)
        if rule.applies(found, text[start:position]):
            pieces += [text[end:start], MARK]
            end = position
        elif found.lastgroup in ("escaped", "double", "single"):
            # Harmless as a whole, a quoted text may still hold a secret.
            position = start
    return "".join(pieces) + text[end:]


def _kind_of(name: str) -> str:
    if not any(hint in name.lower() for hint in _NAME_HINTS):
        return ""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]", "_", name.lstrip("-")).lower()
    return "password" if words.endswith(_PASSWORDS) else "key" if words.endswith(_KEYS) else ""


def _is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret: `$TOKEN`, `<password>`, `{{ key }}`, `***`, or our own mark."""
    if value.lower().strip("*x.,:)]}") in _NOT_VALUES or MARK.startswith(value.rstrip(".,:)}")):
        return True
    return bool(re.match(_REFERENCE, value))


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _looks_random(value: str) -> bool:
    """Whether it changes between digits, capitals and small letters too often to be a name or a path."""
    if len(value) < 12 or re.search(r"[\s()<\[\]]|::|^[a-z]*+(?:Id|[A-Z]{1,4}+[a-z]{2,}+)++$", value):
        return False
    return 7 * len(re.findall(r"\d+|(?<=[a-z])[A-Z]", value)) >= len(value)


def _is_assigned_secret(found: re.Match[str], value: str) -> bool:
    before = found.string[max(found.start() - 60, 0) : found.start()]
    lead = re.split(r"\\n|[^\w.-]", before)[-1]
    name, sign, before = lead + found["name"], found["sign"], before.removesuffix(lead)
    if not is_secret_field(name, value):
        return False
    if before.endswith(("pref:", "fix:", "seq:", "combo:")):
        return _looks_random(value)
    if found.lastgroup != "bare":
        # In `input("Password: ")` the quote closes a text; it does not open one.
        return not value.startswith((" ", ")", ",")) and (_kind_of(name) == "password" or " " not in value)
    if sign == "=" and (name.isupper() or name.startswith("-") or before.endswith(("?", "&", ";"))):
        return not re.match(r"[a-z_.]+[(\[]", value)
    # What is left may be source code, where the value is a variable or a type.
    value = value.rstrip(",.)]}")
    if _looks_random(value):
        return True
    if re.match(r"[\[({=>!*]|[\w.?!]+(?:[(\[<]|::)|[A-Za-z_]\w*[?!]?\.[A-Za-z_]|(?:Ui|I|ui|i|u)(?:nt)?\d", value):
        return False
    if _kind_of(name) == "key":
        return len(value) >= 6 and _has_digit(value) and not re.fullmatch(r"[a-z]+\d*(?:[A-Z][a-z]+\d*)+", value)
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r") and value == found["bare"]
    return _has_digit(value) or (not _kind_of(value) and (ends_line or (sign == "=" and value == found["bare"])))


def _is_flag_secret(found: re.Match[str], value: str) -> bool:
    return is_secret_field(found["name"], value) and not found["name"].startswith("--no-")


def _is_not_port(_found: re.Match[str], value: str) -> bool:
    return not _is_placeholder(value) and not re.fullmatch(r"[\d.]+(?::\d+)+(?:/\w+)?", value)


def _option(programs: str, option: str) -> str:
    """An option that means a password to these programs only: `-p` is a port to `ssh`."""
    return rf"(?:(?<![\w/.-])|(?<=bin/)|(?<=\\n))(?:{programs})(?:\.exe)?(?=\s){_SAME_COMMAND}\s{option}(?!-){_VALUE}"


_RULES = (
    _Rule(("private key",), rf"(?s){_KEY_LINE % 'BEGIN'}(?:(?!-----).)*+{_KEY_LINE % 'END'}"),
    # A key that lost an end before it reached us, perhaps with numbered lines.
    _Rule(
        ("private key-----", "private key block-----", "putty-user-key-file"),
        r"[A-Za-z0-9+/]{16,}+=*",
        lambda _found, value: len(value) >= 60 or _looks_random(value),
    ),
    # Encoded JSON this long is a token or noise, and redact-secret takes quadratic time over it.
    _Rule(("eyj",), r"eyJ[\w.-]{200,}+"),
    _Rule(("hwt_",), r"hwt_[0-9a-f]{32,}+"),
    _Rule(("://",), r"://[^\s/:@\"']{0,200}+:(?!\d++/)((?:[^\s/@\"']{1,200}+[/@]??){1,4}?)@(?![^\s/@\"']{0,200}+@)"),
    _Rule(("://",), r"://([\w-]{16,200}+):?@", lambda _found, value: _looks_random(value)),
    _Rule(("@tcp(",), r"\w:([^\s:@]{1,200}+)@tcp\("),
    _Rule(
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w{1,20}/|discord(?:app)?\.com/api/webhooks/)([\w/-]{20,}+)",
    ),
    _Rule(
        ("key=", "sig=", "signature=", "code=", "auth=", "jwt="),
        r"(?i)[?&](?:key|sig|(?:x-\w{1,9}-)?signature|code|auth|jwt)=([\w%+/=.~-]++)",
        lambda _found, value: _looks_random(value),
    ),
    _Rule(
        ("authorization",),
        r"""(?i)authorization\\?["']?\]? ?[:=,] ?\\?["'`]?(?:bearer|basic|token|bot|apikey) ([\w+/=.~:|-]++)""",
        lambda _found, value: _has_digit(value) or len(value) >= 12 or not (value.islower() or value.isupper()),
    ),
    _Rule(("cookie:",), r"""(?i)cookie: ?([\w.-]{1,100}+=[^\n"'\\]++)"""),
    _Rule(("mysql", "mariadb", "7z"), _option(r"mysql\w{0,9}|mariadb[\w-]{0,9}|7za?", "-p"), _is_not_port),
    _Rule(("sshpass",), rf"sshpass +-p *+{_VALUE}"),
    _Rule(
        ("mongo", " login "),
        _option(r"mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry) login", "-p *+"),
        _is_not_port,
    ),
    _Rule(("redis-cli", "valkey-cli"), _option("redis-cli|valkey-cli", "(?:-a|--pass) ++")),
    _Rule(("sqlcmd", "zip "), _option("sqlcmd|zip|unzip", "-P *+")),
    _Rule(("ldap",), _option("ldap[a-z]{3,6}", "-w *+")),
    _Rule(("curl",), _option("curl", r"""(?:-[a-zA-Z]{0,5}[uU] *+|--(?:proxy-)?user[ =])\\?["']?[^\s:"']{0,200}+:""")),
    _Rule((" pass:",), rf"-pass(?:in|out|word)? pass:{_VALUE}"),
    _Rule(("identified ", "password '"), r"(?i)(?:identified (?:with \w{1,40} )?by|password) '([^'\n]++)'"),
    _Rule(("login ",), rf"\bmachine \S{{1,200}}+\s++login \S{{1,200}}+\s++password {_VALUE}"),
    _Rule(
        ("-pass", "-secret", "-token", "-key", "pass ", "_secret_access_key ", "_session_token "),
        rf"(?<![\w-])(?P<name>--?[a-z-]{{0,30}}(?:password|passwd|passphrase|-pass|secret|token|key)|aws_\w{{1,20}})"
        rf" ++(?![-<>|]){_VALUE}",
        _is_flag_secret,
    ),
    _Rule(
        _NAME_HINTS,
        r"(?P<name>(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key(?:_base|-data)?|auth(?:orization)?))"
        rf"""(?:\\?["']\]?)?(?P<sign>[ \t]{{0,20}}+(?::=|=>|=(?!=)|:(?!:))[ \t]{{0,20}}+){_VALUE}""",
        _is_assigned_secret,
    ),
)
_HINTED = [(hint, rule) for rule in _RULES for hint in rule.hints]
