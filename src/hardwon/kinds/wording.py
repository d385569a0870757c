"""How each kind of lesson is put into one line. Its declaration names the function."""

from hardwon.kinds import contradictions, habit_keys
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.text import full_stop, one_line, quoted

_OPENING_VERBS = ("use", "prefer", "always", "keep", "run", "write", "add")
_QUOTE_CHARS = 500
_TRIGGERS = {"command": "When running `{}`", "error": "On `{}`", "path": "When changing `{}`", "when": "When {}"}


def as_stored(lesson: Lesson, _detail: object) -> str:
    """For a kind whose learner stores a whole instruction."""
    return _sentences(lesson.text)


def pattern(lesson: Lesson, _detail: object) -> str:
    return _sentences(_conditional(lesson, lesson.text), lesson.reason)


def anti_pattern(lesson: Lesson, _detail: object) -> str:
    advice = lesson.text if contradictions.starts_negative(lesson.text) else f"Avoid this: {lesson.text}"
    return _sentences(_conditional(lesson, advice), _labelled("Reason", lesson.reason))


def correction(lesson: Lesson, wrong: str) -> str:
    # One that a loop drew from an error names an action that failed, which is not an action to avoid.
    if lesson.trigger.startswith("error:"):
        return _sentences(f'If "{wrong}" fails with "{lesson.trigger.removeprefix("error:")}": {lesson.text}')
    return _sentences(lesson.text, _labelled("Not this", wrong), _labelled("Reason", lesson.reason))


def veto(lesson: Lesson, _detail: object) -> str:
    return _sentences(lesson.text, _labelled("The user said", lesson.reason and f'"{lesson.reason}"'))


def instruction(lesson: Lesson, quote: str, missing: str) -> str:
    """The person's own words stand beside an agent's wording of them, so that a reader can tell if that strays."""
    said = quoted(quote, _QUOTE_CHARS) if quote and normalise(quote) != normalise(lesson.text) else ""
    gone = missing and f"But `{missing}` no longer exists, so ask before following this"
    return _sentences(lesson.text, _labelled("The user said", said), gone)


def habit(lesson: Lesson, _detail: object) -> str:
    return _sentences(*_habit(habit_keys.parse(lesson.key), lesson.text))


def _habit(key: habit_keys.Key, explanation: str) -> tuple[str, ...]:
    if key.prefix == "seq" and len(key.parts) > 1:
        return f"Work in this order: {', then '.join(key.parts)}", explanation
    if key.prefix == "combo" and len(key.parts) > 1:
        return f"Use {', '.join(key.parts[:-1])} and {key.parts[-1]} together", explanation
    if key.prefix == "pref":
        return _preference(key), explanation
    label = _spaced(key.body)
    if explanation:
        return (f"{_capitalised(label)}: {explanation}",)
    return (f"Known fix: {label}" if key.prefix == "fix" else _capitalised(label),)


def _preference(key: habit_keys.Key) -> str:
    if not key.setting:
        return _wish(_spaced(key.body), "Prefer")
    name, value = _spaced(key.setting[0]), key.setting[1]
    switch = habit_keys.as_switch(value)
    if switch is None:
        return f"{_capitalised(name)} {value}" if _is_instruction(name) else f"Preferred {name}: {value}"
    if switch:
        return _wish(name, "Use")
    if contradictions.starts_negative(name):
        return f"Turn off {key.setting[0]}"
    return f"Do not {name}" if _is_instruction(name) else f"Do not use {name}"


def _wish(words: str, verb: str) -> str:
    return _capitalised(words) if _is_instruction(words) else f"{verb} {words}"


def _is_instruction(words: str) -> bool:
    return words.lower().partition(" ")[0] in _OPENING_VERBS or contradictions.starts_negative(words)


def _conditional(lesson: Lesson, advice: str) -> str:
    kind, _, condition = lesson.trigger.partition(":")
    if kind not in _TRIGGERS or not condition or condition.casefold() in advice.casefold():
        return advice
    if kind == "when" and condition.lower().startswith(("when ", "if ", "before ", "after ", "while ", "on ", "in ")):
        return f"{_capitalised(condition)}: {advice}"
    return f"{_TRIGGERS[kind].format(condition)}: {advice}"


def _labelled(label: str, text: str) -> str:
    return f"{label}: {text}" if text.strip() else ""


def _spaced(label: str) -> str:
    """`stale-lockfile` as words. A label with anything else in it may be a command or a name, and stays."""
    return label.replace("-", " ") if all(word.isalnum() for word in label.split("-")) else label


def _capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text


def _sentences(*texts: str) -> str:
    return " ".join(full_stop(one_line(text)) for text in texts if text.strip())
