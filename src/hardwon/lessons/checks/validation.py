"""Turning what a person or a model gave as a check into a `Check`, or into an error that says how to mend it."""

import json

from hardwon.model.checks import FINISH, Check
from hardwon.model.errors import InvalidInput
from hardwon.parsing import expressions, shell
from hardwon.store import gate

_LONGEST = 500
_MOST_VALUES = 30
_COMMANDS = ("never_run", "before", "run_first")
_PATHS = ("never_edit", "never_commit", "files", "also_edit")
_TRIAL_SECONDS = 0.25
_TRUTH = {"true": True, "false": False}


def parse(given: object) -> Check:
    """Validate a JSON object, or its text, as a check. Each field but `strict` takes a string or a list of them.

    Raises InvalidInput for an unknown field, a bad pattern, and fields that make no sense together.
    """
    fields = {name: value for name, value in _object(given).items() if value not in (None, "", [], ())}
    if unknown := [name for name in fields if name not in Check._fields]:
        raise InvalidInput(f"check: there is no field {unknown[0]!r}. The fields are {', '.join(Check._fields)}.")
    strict = fields.pop("strict", False)
    strict = _TRUTH.get(strict.lower(), strict) if isinstance(strict, str) else strict
    if not isinstance(strict, bool):
        raise InvalidInput(f"check: strict is true or false, not {strict!r}.")
    check = Check(**{name: _values(name, value) for name, value in fields.items()}, strict=strict)
    if fault := _contradiction(check):
        raise InvalidInput(f"check: {fault}")
    return check


def _object(given: object) -> dict[str, object]:
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            given = None
    if not isinstance(given, dict):
        raise InvalidInput('check: give an object, such as {"never_run": "git commit", "on_branch": "main"}.')
    return given


def _values(name: str, given: object) -> tuple[str, ...]:
    items = given if isinstance(given, list | tuple) else [given]
    values = [item for item in items if isinstance(item, str) and item.strip()]
    if len(values) < len(items):
        raise InvalidInput(f"check: {name} takes a string or a list of strings, and none may be blank.")
    if len(values) > _MOST_VALUES or max(map(len, values)) > _LONGEST:
        raise InvalidInput(f"check: {name} takes at most {_MOST_VALUES} values of {_LONGEST} characters.")
    # In a regular expression a space at either end means something.
    values = [value if name == "never_write" else value.strip() for value in values]
    for value in values:
        if gate.clean(value, _LONGEST) != value:
            raise InvalidInput(f"check: {name} seems to hold a secret or a control code, which cannot be stored.")
        if fault := _fault(name, value):
            raise InvalidInput(f"check: {name} `{value}` {fault}")
    if name == "run_first":
        values = [part.text for value in values for part in shell.split(value) if part.words[:1] != ("cd",)]
    if name in _PATHS:
        values = [value[1:] if value.startswith("./") else value for value in values]
    return tuple(dict.fromkeys(values))


def _fault(name: str, value: str) -> str:
    if name in _COMMANDS:
        return _command_fault(name, value)
    if name in _PATHS:
        return _glob_fault(value)
    if name == "on_branch":
        return "is not a branch's name. Give several as a list." if set(value) & set(" ,|^") else ""
    return _expression_fault(value)


def _command_fault(name: str, value: str) -> str:
    if value.startswith("^") or any(mark in value for mark in (".*", "\\s", "\\b")):
        return "looks like a regular expression. Give a program and the words that it must have: `git push --force`."
    parts = shell.simple_commands(value)
    is_chain = name == "run_first" and all(part.joint == "&&" for part in parts[:-1])
    if not parts or (parts[1:] and not is_chain) or any(part.redirects for part in parts):
        return "is not one command. Give a program and the words that it must have, and several commands as a list."
    if not parts[0].words or parts[0].words[0].startswith("-"):
        return "does not begin with a program, as `git commit --no-verify` does."
    return "is not a command. It is only valid as a value of `before`." if value == FINISH and name != "before" else ""


def _glob_fault(value: str) -> str:
    if value.startswith("^") or value.endswith("$") or "\\." in value or "|" in value:
        return "looks like a regular expression. Give a glob as in .gitignore: `docs/**` or `*.py`."
    if "{" in value and "," in value:
        return "has braces, which .gitignore does not expand. Give the globs as a list."
    if ", " in value or "\n" in value:
        return "holds several globs. Give them as a list."
    if "\\" in value.replace("\\[", "").replace("\\]", ""):
        return "has a backslash. Separate folders with `/`."
    if ".." in value.split("/") or not value.strip("!/."):
        return "names nothing inside the repository. Give a glob from its root, or `*` for every file."
    return "has a `[` that is not closed." if value.rfind("[") > value.rfind("]") else ""


def _expression_fault(value: str) -> str:
    try:
        if expressions.is_found(value, "", _TRIAL_SECONDS):
            return "matches empty text, so it would decline nearly every edit."
        for letter in {"a", "0", " ", *filter(str.isalnum, value)}:
            expressions.is_found(value, f"{letter * 60}\0", _TRIAL_SECONDS)
    except InvalidInput as error:
        return f"is not a valid regular expression: {error}."
    except TimeoutError:
        return "is too slow. Avoid a repetition inside another, as in `(a+)+`."
    return ""


def _contradiction(check: Check) -> str:
    if check.on_branch and not check.never_run:
        return "on_branch needs never_run, the command that must not run on that branch."
    if (check.run_first or check.also_edit) and not check.before:
        needy = "run_first" if check.run_first else "also_edit"
        return f"{needy} needs before: a command such as `git push`, or `{FINISH}` for the end of a turn."
    if check.is_file_reminder and check.declines:
        return "files goes with never_write or before, or stands alone. never_edit and never_commit name their own."
    if check.strict and not check.declines:
        return "strict needs something to decline, and this check only reminds."
    if both := set(check.run_first) & {*check.before, *check.never_run}:
        return f"`{min(both)}` cannot be both run_first and what the check holds back."
    if both := set(check.also_edit) & set(check.never_edit):
        return f"`{min(both)}` cannot be both also_edit and never_edit."
    for name in _PATHS:
        if (globs := getattr(check, name)) and all(glob.startswith("!") for glob in globs):
            return f"{name} has only exceptions. Put a glob before them, such as `*`."
    return ""
