"""Finding secrets in text. redact-secret knows providers' keys by their shape; the rules here know secrets by
where they stand, and by their randomness.

A rule is compiled only once one of its hints is in a text, since a hook pays for every pattern that it compiles.
Every repeat is possessive or bounded, so time stays linear.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import redact_secret

from hardwon.parsing import named_secrets
from hardwon.parsing.named_secrets import NAMES_A_RECORD, VALUE
from hardwon.parsing.secrets import (
    MARK,
    could_be_password,
    has_digit,
    is_path,
    is_placeholder,
    looks_like_password,
    looks_random,
)

_SAME_COMMAND = r"""(?>"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|\\\r?\n|[^\s|;&"'\\]{1,300}+|[^\n|;&]){0,60}?"""
_KEY_LINE = r"-----%s [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_COMMAND_HINTS = (
    *(" login", "passw", "passp", "secret", "token", " auth", "sudo -s", "vault ", "kinit", "cryptsetup", "-stdin"),
    *(" set ", "setx ", "_user ", "net use", "credential", "keyring", "git config"),
)
_COMMAND_WORD = (
    r"(?:^|[ /_-])(?:login|\w*passw(?:or)?d|passphrase|secrets?|\w*token|auth|AUTH|-S|\w*vault|kinit|cryptsetup|stdin"
    r"|setx?|SET|user?|credentials?|keyring|config)(?:[ :-]|$)"
)
_COLUMN_HINTS = ("password", "secret", "token", "key")
_HEADING = r"(?:assword|ASSWORD|ecret|ECRET|oken|OKEN|[Kk]ey|KEY)(?:  |\t| ?[|│]|,\w|\r?\n)"
_MOST_CREDENTIALS = 20
_IS_RECORD = r"\b(?:toolu|srvtoolu|call|msg|req|ses|prt|resp|chatcmpl|sha\d+)[_-]|^(?:AAAA[BCE]|-----|baf[ky]|pk_)"
"""How clients' ids, checksums and public keys begin."""

_MOST_HARMLESS, _LONGEST_HARMLESS = 512, 1_000
_harmless: set[str] = set()
"""Recent texts that held no secret. Each event repeats the same names, and stores its command in several places."""


class _Rule(NamedTuple):
    hints: tuple[str, ...]
    pattern: str
    """Its last group is what gets hidden."""
    applies: Callable[[re.Match[str], str], bool] = lambda _found, value: not is_placeholder(value)


def redact(text: str, hidden: list[str] | None = None) -> str:
    """Replace each secret with a mark, and add it to `hidden`."""
    if text in _harmless:
        return text
    found: list[str] = []
    redacted = _redacted(text, found)
    if hidden is not None:
        hidden += found
    if not found and len(text) <= _LONGEST_HARMLESS:
        if len(_harmless) >= _MOST_HARMLESS:
            _harmless.clear()
        _harmless.add(text)
    return redacted


def _redacted(text: str, hidden: list[str]) -> str:
    lowered = text.lower()
    if hints := [hint for hint in _COMMAND_HINTS if hint in lowered]:
        text = _without_credentials(text, hints, hidden)
    for rule in dict.fromkeys([rule for hint, rule in _HINTED if hint in lowered]):
        text = _apply(rule, text, hidden)
    text = _hide(text, named_secrets.find(text), hidden)
    if "\n" in text and any(hint in lowered for hint in _COLUMN_HINTS) and re.search(_HEADING, text):
        text = _hide(text, named_secrets.in_columns(text), hidden)
    text = _hide(text, _by_shape(text), hidden)
    # A text of one word is an id, such as a client's for a call, and ids are random too.
    return _apply(_INVENTED, _apply(_RANDOM, text, hidden), hidden) if " " in text or "\n" in text else text


def redact_strictly(text: str, hidden: list[str]) -> str:
    """Also replace whatever merely could be a secret."""
    text = redact(text, hidden)
    text = _hide(text, named_secrets.find(text, strictly=True), hidden)
    return _apply(_DOUBTFUL, text, hidden)


def _hide(text: str, places: Iterable[tuple[int, int]], hidden: list[str]) -> str:
    pieces, done = [], 0
    for start, end in places:
        pieces += [text[done:start], MARK]
        hidden.append(text[start:end])
        done = end
    return "".join(pieces) + text[done:]


def _by_shape(text: str) -> Iterator[tuple[int, int]]:
    for finding in redact_secret.scan(text):
        value = text[finding.start : finding.end]
        # Its guesses from a name alone take `token: result.accessToken` for a secret.
        if MARK not in value and (finding.type != "contextual_secret" or looks_random(value)):
            yield finding.start, finding.end


def _apply(rule: _Rule, text: str, hidden: list[str]) -> str:
    return _hide(text, _matches(rule, text), hidden)


def _matches(rule: _Rule, text: str) -> Iterator[tuple[int, int]]:
    pattern, position = re.compile(rule.pattern), 0
    while found := pattern.search(text, position):
        start, position = found.span(found.lastindex or 0)
        if rule.applies(found, text[start:position]):
            yield start, position
        elif found.lastgroup in ("escaped", "double", "single"):
            # Harmless as a whole, a quoted text may still hold a secret.
            position = start


def _without_credentials(text: str, hints: list[str], hidden: list[str]) -> str:
    """Hide what any row of the text, read as a shell line, gives to a program as a credential."""
    rows = re.split(r"(?<!\\)\n", text)
    for at, row in enumerate(rows):
        lowered = row.lower()
        if not row.startswith("{") and any(hint in lowered for hint in hints) and re.search(_COMMAND_WORD, row):
            from hardwon.parsing import credentials

            end = at + (6 if "<<" in row else 1)
            given = [value for value in dict.fromkeys(credentials.given("\n".join(rows[at:end]))) if MARK not in value]
            for value in [value for value in given if not is_placeholder(value)][:_MOST_CREDENTIALS]:
                rows[at:end] = [_without_word(line, value) for line in rows[at:end]]
                hidden.append(value)
    return "\n".join(rows)


def _without_word(line: str, value: str) -> str:
    # The shell reader has taken quotes and escapes out of the value.
    typed = re.escape(value) if value in line else r"""[\\'"]{0,4}""".join(map(re.escape, value[:200]))
    return re.sub(rf"(?:(?<![\w-])|(?<=\\n)){typed}(?![\w-])", MARK, line)


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - 60, 0) : found.start()]


def _is_bare_secret(found: re.Match[str], value: str) -> bool:
    """Whether a long word is a key, though nothing says so. Hashes, UUIDs, paths and records' ids are not."""
    if value.islower() and not has_digit(value):
        return False
    before = _before(found)
    after = found.string[found.end() : found.end() + 7]
    in_url = "http" in before and re.search(r"https?:\S*$", before)
    if not in_url and (is_path(value) or before.endswith(("/", "\\")) or re.search(r"/[\w.-]*\.$", before)):
        return False
    pieces = value.split("/") if in_url else [value]
    if re.match(r"  \S|\.[a-z]{1,5}\b", after) and value == value.lower():
        return False  # A file's checksum or name.
    if (before.endswith("[...]\n") or after.startswith("\n[...]")) and re.fullmatch(r"[\da-f]+", value):
        return False  # What a cut has left of a hash.
    is_key = any(_is_key_shaped(piece, may_be_plain=not in_url) for piece in pieces if len(piece) >= 20)
    return is_key and not re.search(_IS_RECORD, value) and not re.search(NAMES_A_RECORD, before)


def _is_key_shaped(word: str, may_be_plain: bool) -> bool:
    if len(re.findall(r"[a-z][A-Z]|[A-Z][A-Z\d][a-z]|\d[A-Z][a-z\d]", word)) >= 3 and word != word.upper():
        return looks_random(word)
    # In one case only, it is told from a commit's hash by a provider's prefix, its letters or its length.
    plain = re.fullmatch(r"((?:[A-Za-z]{2,8}\d?[_-]){0,3})([a-z\d]{20,}|[A-Z\d]{20,})", word)
    if not may_be_plain or not plain or not looks_random(plain[2]):
        return False
    return "_" in plain[1] or not re.fullmatch(r"(?i)(?:0x)?(?:[\da-f]{40}|[\da-f]{64}|[\da-f]{128})", plain[2])


def _is_invented_password(_found: re.Match[str], value: str) -> bool:
    """Whether a word has all that password rules demand: both cases, a digit and a sign. Hardly any name has."""
    is_code = re.search(r"[@#]\d+$|@v\d|\$[A-Z_]+\d*$|\$\d+$|%[\dA-F]{2}|&&|\*[*\d]|^\w+\*\w+$", value)
    return value not in (value.lower(), value.upper()) and looks_like_password(value) and not is_code


def _could_be_secret(found: re.Match[str], value: str) -> bool:
    before = _before(found)
    if is_path(value) and "://" not in value:
        return False
    is_value = before.endswith(("=", '="', "='")) or re.search(r"(?:^|\s)--?[\w-]+ [\"']?$", before)
    if looks_like_password(value) and (is_value or re.search(r"[!#$%^&*]", value)):
        return True
    return any(len(part) >= 16 and looks_random(part) for part in re.split(r"[/.:@]", value))


def _is_mixed_password(value: str) -> bool:
    """`-p` may be anything to an unknown program, so its value must be more than a hash or a test's name."""
    return looks_like_password(value) and not re.fullmatch(r"[\da-f-]+|[a-z_]*test\w*|Test\w+", value)


def _is_base64(value: str) -> bool:
    return len(value) % 4 == 0 and value not in (value.lower(), value.title()) and not value.isdigit()


def _is_not_port(_found: re.Match[str], value: str) -> bool:
    return not is_placeholder(value) and not re.fullmatch(r"[\d.]+(?::\d+)+(?:/\w+)?", value)


def _option(programs: str, option: str) -> str:
    """An option that means a password to these programs only: `-p` is a port to `ssh`."""
    return rf"(?:(?<![\w/.-])|(?<=bin/)|(?<=\\n))(?:{programs})(?:\.exe)?(?=\s){_SAME_COMMAND}\s{option}(?!-){VALUE}"


_RULES = (
    _Rule(("private key",), rf"(?s){_KEY_LINE % 'BEGIN'}(?:(?!-----).)*+{_KEY_LINE % 'END'}"),
    # A key that lost an end before it reached us, perhaps with numbered lines.
    _Rule(
        ("private key-----", "private key block-----", "putty-user-key-file"),
        r"[A-Za-z0-9+/]{16,}+=*",
        lambda _found, value: len(value) >= 60 or looks_random(value),
    ),
    # Encoded JSON this long is a token or noise, and redact-secret takes quadratic time over it.
    _Rule(("eyj",), r"eyJ[\w.-]{200,}+"),
    _Rule(("hwt_",), r"hwt_[0-9a-f]{32,}+"),
    _Rule(("://",), r"://[^\s/:@\"']{0,200}+:(?!\d++/)((?:[^\s/@\"']{1,200}+[/@]??){1,4}?)@(?![^\s/@\"']{0,200}+@)"),
    _Rule(("://",), r"://([\w-]{16,200}+):?@", lambda _found, value: looks_random(value)),
    _Rule(("@tcp(",), r"\w:([^\s:@]{1,200}+)@tcp\("),
    _Rule(
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w{1,20}/|discord(?:app)?\.com/api/webhooks/)([\w/-]{20,}+)",
    ),
    _Rule(
        ("key=", "sig=", "signature=", "code=", "auth=", "jwt="),
        r"(?i)[?&](?:key|sig|(?:x-\w{1,9}-)?signature|code|auth|jwt)=([\w%+/=.~-]++)",
        lambda _found, value: looks_random(value),
    ),
    _Rule(
        ("authorization",),
        r"""(?i)authorization\\?["']?\]? ?[:=,] ?\\?["'`]?"""
        r"(?:bearer|basic|token|bot|apikey|\w{2,12}(?= \S{0,40}\d)) ([\w+/=.~:|-]++)",
        lambda _found, value: has_digit(value) or len(value) >= 12 or not (value.islower() or value.isupper()),
    ),
    _Rule(("cookie:",), r"""(?i)cookie: ?([\w.-]{1,100}+=[^\n"'\\]++)"""),
    _Rule(
        ("mysql", "mariadb", "7z", "rar "),
        _option(r"mysql\w{0,9}|mariadb[\w-]{0,9}|7za?|(?:un)?rar", "-p"),
        _is_not_port,
    ),
    _Rule(("sshpass",), rf"sshpass +-p *+{VALUE}"),
    _Rule(
        ("mongo", " login "),
        _option(r"mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry) login", "-p *+"),
        _is_not_port,
    ),
    _Rule(("redis-cli", "valkey-cli"), _option("redis-cli|valkey-cli", "(?:-a|--pass) ++")),
    _Rule(("sqlcmd", "zip "), _option("sqlcmd|zip|unzip", "-P *+")),
    _Rule(("ldap",), _option("ldap[a-z]{3,6}", "-w *+")),
    _Rule(("curl",), _option("curl", r"""(?:-[a-zA-Z]{0,5}[uU] *+|--(?:proxy-)?user[ =])\\?["']?[^\s:"']{0,200}+:""")),
    _Rule((" pass:",), rf"-pass(?:in|out|word)? pass:{VALUE}"),
    _Rule(("identified ", "password '"), r"(?i)(?:identified (?:with \w{1,40} )?by|password) '([^'\n]++)'"),
    _Rule(("login ",), rf"\bmachine \S{{1,200}}+\s++login \S{{1,200}}+\s++password {VALUE}"),
    _Rule(("curl",), r""" (?:-u|--user)[ =]?["']?([^\s:"']{8,200}+):(?:[xX]|api_token)?(?![^\s"'])"""),
    _Rule(("smbclient", "rpcclient"), _option("smbclient|rpcclient", r"""-U *+["']?[^\s%]{1,100}+%""")),
    _Rule(("sqlplus", "expdp", "impdp"), r"(?:sqlplus|expdp|impdp) (?:-\w++ )?\w++/([^\s@]++)"),
    _Rule(("ssh-keygen", "openssl "), _option("ssh-keygen|openssl (?:enc|aes[\\w-]{0,12})", "-[NPkK] ++")),
    _Rule(("mosquitto", "ipmitool", "bcp "), _option("mosquitto_[ps]ub|ipmitool|bcp", "-P ++")),
    _Rule(("cqlsh", "cypher-shell"), _option("cqlsh|cypher-shell", "-p ++")),
    _Rule((" -p ", " -w ", " -a ", " -k "), rf" -[pPwak] ++{VALUE}", lambda _found, value: _is_mixed_password(value)),
    _Rule(
        (" -a ", " -u ", "--user", "--auth", "creds"),
        r""" (?:-[au]|--(?:user|auth|[a-z-]{0,9}creds))[ =]["']?([\w.@-]{1,100}+)[:,]([^\s"']{8,}+)""",
        lambda found, value: value != found[1] and not is_placeholder(value) and not value.startswith("/"),
    ),
    # Beside a user's name, `-p` is no longer just any option.
    _Rule(
        (" -u ", " --user"),
        rf" (?:-[uU]|--user(?:name)?)[ =][\w.@-]{{1,100}}+ (?:-[pP]|-pw) ++(?!\d++\b){VALUE}",
        lambda found, value: _is_not_port(found, value) and not re.search("mysql|mariadb", _before(found)),
    ),
    _Rule(("securestring",), rf"(?i)-SecureString (?:-String )?(?!-){VALUE}"),
    _Rule(
        ("login(", "authenticate("),
        rf"""(?i)(?:login|authenticate)\(\\?["'][^"'\\]{{1,100}}+\\?["'], ?(?=\\?["']){VALUE}""",
    ),
    _Rule(
        ("identified by ",), rf"(?i)identified by (?!password\b){VALUE}", lambda _found, value: could_be_password(value)
    ),
    _Rule(("snmp",), _option("snmp[a-z]{3,9}", "-[cAX] ++"), lambda _found, value: value not in ("public", MARK)),
    _Rule(("bearer ",), r"(?i)bearer ([\w+/=.~|-]{12,}+)", lambda _found, value: has_digit(value)),
    _Rule(("ya29.", "age-secret-key-", "sk-ant-"), r"(?:ya29\.|AGE-SECRET-KEY-|sk-ant-[a-z]{3,8}\d\d-)[\w.-]{20,}+"),
    _Rule(("$2", "$6$", "$5$", "$y$", "$apr1$", "$argon2"), r"\$(?:2[aby]|[56y]|apr1|argon2\w{1,2})\$[\w$./+=,]{20,}+"),
    _Rule((":5432:", ":*:"), r"(?m)^[\w.*-]++:(?:\d++|\*):[\w*-]++:[\w*-]++:(\S++)$"),
    _Rule(("kind: secret",), r"(?m)^ {2,8}[\w.-]++: ([A-Za-z\d+/]{6,}+=*+)$", lambda _found, value: _is_base64(value)),
)
_HINTED = [(hint, rule) for rule in _RULES for hint in rule.hints]
_RANDOM = _Rule((), r"(?a)(?<![\w+/~-])(?:(?<=\\)[nt])?([\w+/~-]{20,}+={0,2})", _is_bare_secret)
_INVENTED = _Rule(
    (),
    r"""(?a)[\s"'=:,(](?:-p)?([A-Za-z\d][\w-]{0,40}+[!#$%^&*@][\w!#$%^&*@?+-]{0,40}+)(?![^\s"',;)])""",
    _is_invented_password,
)
_DOUBTFUL = _Rule((), r"""[^\s"'`=,;()\[\]{}<>]{7,300}[^\s"'`=,;()\[\]{}<>.:]""", _could_be_secret)
