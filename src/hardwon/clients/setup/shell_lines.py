"""Hook lines for Windows, where clients run them with PowerShell or cmd."""

import base64
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress

_ENCODED = "powershell -NoProfile -NonInteractive -EncodedCommand "
_QUOTE = "['\u2018-\u201b]"
"""PowerShell takes the typographic single quotes for plain ones."""


def for_powershell(program: str, arguments: str, variables: Mapping[str, str]) -> str:
    """Return a line that always succeeds, in PowerShell 5.1 too. It has no `$`, which some clients expand first."""
    assignments = "".join(f"Set-Item Env:{name} {_quoted(value)}; " for name, value in variables.items())
    return f"{assignments}& {_quoted(program)} {arguments}; exit 0"


def for_any_shell(command: str, otherwise: str) -> str:
    """Return a line that runs `otherwise` if `command` fails, and succeeds, in sh and in PowerShell 5.1 alike.

    The two share no way to say so. sh skips the backticks and all from `#>` on; PowerShell skips from `<#` to `#>`.
    """
    return f"{command} `# <#` || {otherwise}; exit 0 #>; if (-not $?) {{ {otherwise} }}; exit 0"


def encoded(line: str) -> str:
    """Return a PowerShell line in a form that any shell passes on whole."""
    return _ENCODED + base64.b64encode(line.encode("utf-16-le")).decode()


def decoded(line: str) -> str:
    """Undo `encoded`. Any other line is returned as it is."""
    if line.startswith(_ENCODED):
        with suppress(ValueError):
            return base64.b64decode(line.removeprefix(_ENCODED)).decode("utf-16-le")
    return line


def words(line: str) -> list[str]:
    """Return the words of a hook's line, from its program on. Raises ValueError if a quote is left open."""
    if call := re.search(r"(?:^|; )& '((?:[^']|'')*)'(.*)", decoded(line)):
        return [re.sub(f"({_QUOTE})\\1", r"\1", call[1]), *call[2].split()]
    return shlex.split(line)


def _quoted(text: str) -> str:
    return "'" + re.sub(_QUOTE, r"\g<0>\g<0>", text) + "'"
