"""What a shell line does with credentials: which of its words are some, and whether it prints any."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hardwon.model.text import word_set
from hardwon.parsing import effects, secrets
from hardwon.parsing.launchers import program_name
from hardwon.parsing.shell import SimpleCommand, simple_commands

_ABOUT_CREDENTIALS = word_set(
    "login auth authenticate authtoken passwd chpasswd htpasswd smbpasswd password passwords passphrase secret secrets"
    " credential credentials token tokens apikey keyring keychain keyvault kinit unseal vault cryptsetup"
)
_ONLY_NAME_THINGS = effects.READERS | effects.FILE_TOOLS | word_set("cd rm mv pytest jest vitest rspec awk")
_VALUE_OPTIONS = word_set("-p -P -w -b --body --value --secret-string --data --plaintext")
_LAST_IS_PASSWORD = (
    r"htpasswd -\w*b\w*( \S+){2,}|wpa_passphrase \S+ .+|mysqladmin .*password .+|mc alias set( \S+){4}"
    r"|rabbitmqctl (add_user|change_password|authenticate_user) \S+ .+|(redis|valkey)-cli .*(?i:auth) .+"
    r"|vault (login|operator unseal) [^=]+|openssl passwd .+|net user \S+ .+|net use (\S: )?\S*\\\S+ [^/]\S*( /\S+)*"
)
_PRINTS_SECRET = (
    r"op (read|item get)|pass( show)? \S+$|gopass|bw get|(sops|gpg|age) (.* )?(-d|-*decrypt)\b|doppler secrets"
    r"|.* (key=clear|--(show-(secret|password|token|sensitive)s?|reveal|with-decryption))\b"
    r"|pwgen|openssl rand|wg genkey|\S+ config:get|aws ssm get-param"
)
_SHOWS_FILES = word_set("cat head tail nl bat less more sed awk cut grep egrep rg jq yq sort base64 get-content")
_LOOKS = effects.READERS | _SHOWS_FILES | word_set("cd printenv test [ true")


def given(line: str) -> Iterator[str]:
    """Yield the arguments and the input that a line hands to its programs as credentials."""
    before: SimpleCommand | None = None
    for command in simple_commands(line):
        if command.core and _takes_credentials(command):
            yield from _input(command, before)
            yield from _arguments(command.core)
        if command.core and program_name(command.core[0]) not in _ONLY_NAME_THINGS:
            yield from _named_or_last(command.core)
        before = command


def prints_secrets(line: str) -> bool:
    """Whether a line shows a file or a variable that holds credentials, or asks a program for some."""
    commands = [command for command in simple_commands(line) if command.core]
    for at, command in enumerate(commands):
        if _reveals(command.core, [target for operator, target in command.redirects if operator == "<"]):
            reader = next((later for later in commands[at:] if later.joint != "|"), command)
            is_shown = reader is command or program_name(reader.core[0]) in _LOOKS
            if is_shown and not reader.writes and (not command.depth or _passes_on(commands[at + 1 :])):
                return True
    return False


def only_shows(line: str) -> bool:
    """Whether a line does no work, and some part of it prints a whole file or a variable."""
    calls = [(program_name(command.core[0]), command) for command in simple_commands(line) if command.core]
    if not all(name in _LOOKS and not command.writes for name, command in calls):
        return False
    after_pipe = [False, *(command.joint == "|" for _, command in calls)]
    return any(
        (name in ("cat", "head", "tail", "nl", "bat", "less", "get-content", "printenv") and not is_piped)
        or (name in ("echo", "printf") and bool(re.search(r"\$\{?[A-Z]", " ".join(command.core))))
        for (name, command), is_piped in zip(calls, after_pipe, strict=False)
    )


def _passes_on(later: Sequence[SimpleCommand]) -> bool:
    """Whether the command around a nested one prints what that prints, as `echo $(…)` and `bash -c` do."""
    outer = next((command for command in later if not command.depth), None)
    return outer is not None and program_name(outer.core[0]) in ("echo", "printf", "bash", "sh", "zsh")


def _reveals(words: Sequence[str], inputs: list[str]) -> bool:
    name, text = program_name(words[0]), " ".join(words)
    if name in ("echo", "printf", "write-output", "write-host"):
        return any(secrets.kind_of(variable) for variable in re.findall(r"\$(?:\{|env:)?(\w+)(?!\w|:?\+)", text))
    if name in _SHOWS_FILES:
        operands = [word for word in words[1:] if not word.startswith("-")]
        paths = [*operands[name in ("grep", "egrep", "rg", "sed", "awk") :], *inputs]
        return any(holds_secrets(path) for path in paths)
    if name == "printenv":
        return len(words) == 1 or any(map(secrets.kind_of, words[1:]))
    if name in ("env", "set", "export"):
        return words[1:] in ((), ("-p",))
    if name in ("docker", "podman", "kubectl", "ssh") and ("exec" in words or name == "ssh"):
        inner = next((at for at, word in enumerate(words) if word in ("cat", "printenv", "env")), 0)
        return bool(inner) and _reveals(words[inner:], [])
    if name == "git":
        return words[1:3] == ("credential", "fill")
    if re.match(_PRINTS_SECRET, text):
        return True
    verbs = _verbs(words)
    asks = {"get", "show", "print", "read", "view", "access", "find", "output", "reveal", "decrypt"}.intersection(verbs)
    is_about = bool(_ABOUT_CREDENTIALS.intersection(verbs) - {"login", "auth"})
    return is_about and not effects.BUILDING.intersection(verbs) and (bool(asks) or verbs[-2:] == ["auth", "token"])


def holds_secrets(path: str) -> bool:
    """Whether a file is one that is kept for credentials, by its name."""
    path = path.lower().replace("\\", "/")
    is_named = re.search(r"(?:^|[/._-])(?:password|passwd|token|secret|key|envrc|dev\.vars)s?(?:\.txt)?$|\.env$", path)
    is_listed = re.search(effects.SECRET_FILES, path) or re.search(effects.ENV_FILE, path) or "/run/secrets/" in path
    return bool(is_named or is_listed) and not re.search(r"\.(?:pub|py|[jt]sx?|go|rs|rb|java|md)$", path)


def _verbs(words: Sequence[str]) -> list[str]:
    """Return the parts of a program's name and of its subcommands."""
    if program_name(words[0]) in _ONLY_NAME_THINGS or not re.fullmatch(r"[a-z./][\w./-]*", words[0]):
        return []
    plain = [word for word in words[1:6] if re.fullmatch(r"[a-z][a-z_:-]*", word)]
    return secrets.parts_of(" ".join([program_name(words[0]), *plain]))


def _takes_credentials(command: SimpleCommand) -> bool:
    words = command.words
    if (words[0] == "sudo" and "-S" in words) or _ABOUT_CREDENTIALS.intersection(_verbs(command.core)):
        return words[0] != "git" or words[1:2] == ("credential",)
    return any(re.fullmatch(r"--(?:with-token|[a-z-]*(?:pass|token|secret|key)[a-z]*-(?:stdin|fd))", w) for w in words)


def _input(command: SimpleCommand, before: SimpleCommand | None) -> Iterator[str]:
    texts = [document.text for document in command.documents]
    if before and before.joint == "|" and before.core[:1] in (("echo",), ("printf",)):
        texts += [word for word in before.core[1:] if not re.fullmatch(r"-[neE]+|(?:%s|\\n|:)+", word)]
    for text in texts:
        lines = [line.strip() for line in re.split(r"\n|\\n", text)]
        # Longer input is a script or a document, in which the other rules look.
        yield from lines if len(lines) <= 4 else ()
        yield from (line.partition(":")[2] for line in lines if command.core[0] == "chpasswd")


def _arguments(words: Sequence[str]) -> Iterator[str]:
    if effects.BUILDING.intersection(_verbs(words)):
        return
    for before, word in pairwise(words):
        value = word.rpartition("=")[2] if re.match(r"[\w-]+=.*[^=]$", word) else word
        is_literal = word.startswith("--from-literal=") or (before == "--from-literal" and value != word)
        if is_literal or (before in _VALUE_OPTIONS and word[:1] != "-" and not word.isdigit()):
            yield from () if secrets.is_path(value) else (value,)
        elif secrets.looks_like_password(value) and not value.endswith(":") and not secrets.is_uuid(value):
            yield value


def _named_or_last(words: Sequence[str]) -> Iterator[str]:
    """Yield a value that is set by name, as in `config set api_key X`, or that a program takes in last place."""
    operands = [word for word in words if not word.startswith(("-", "/add", "/user:", "/persistent:"))]
    for verb, name, value in zip(operands, operands[1:], operands[2:], strict=False):
        if verb.lower() in ("set", "setx", "setenv", "config", "put", "env") and secrets.is_secret_field(name, value):
            yield from () if "=" in name else (value,)
    if len(words) < 30 and re.fullmatch(_LAST_IS_PASSWORD, " ".join([program_name(words[0]), *words[1:]])):
        yield operands[-1]
