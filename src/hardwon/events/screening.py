"""Taking secrets out of an event with what the gate, which sees one text at a time, cannot know.

That is which command printed an output, and which secrets the conversation has shown before.
"""

import re

from hardwon.events import steps
from hardwon.model import limits
from hardwon.model.events import Event
from hardwon.parsing import secrets
from hardwon.store import fingerprints, gate

WITHHELD = "[not stored: this command prints credentials]"

_TEXTS = ("action", "output", "said", "intent", "plan", "report")
_SETTING = r"(?m)^[\s\d→:+-]{0,12}(?:export |declare -x )?([A-Za-z][\w.]{1,80}+)=([^\r\n]{1,200}+)"


def screened(home: str, event: Event) -> Event:
    """Return the event as it may be stored or spooled, and remember its secrets for the rest of the conversation."""
    if event.moment == "before_step":
        return steps.trimmed(event)
    if event.moment == "end":
        fingerprints.expire(home)
    found: list[str] = []
    event = steps.trimmed(by_itself(event, found))
    known = fingerprints.Known(home, event.trace)
    known.add(found)
    if not found and not known:
        return event

    def hidden(text: str) -> str:
        return known.hide_in(gate.clean(text, limits.LOOP_OUTPUT))

    event = event._replace(**{name: hidden(getattr(event, name)) for name in _TEXTS})  # type: ignore[arg-type]
    return event._replace(arguments=gate.each_text(event.arguments, hidden))


def by_itself(event: Event, found: list[str]) -> Event:
    """Hide what only the kind of event shows to be secret, and add all of the event's secrets to `found`."""
    event = _with_whole_passwords_hidden(event, found)
    for text in filter(None, (getattr(event, name) for name in _TEXTS)):
        # With a line end, even a text of one word is read as text and not as an id.
        gate.clean(text + "\n", limits.LOOP_OUTPUT, found)
    return _without_printed_secrets(event, found)


def _with_whole_passwords_hidden(event: Event, found: list[str]) -> Event:
    """Outside a command line, `DB_PASSWORD=two words` is one password, and no variable in front of a program."""

    def hide(setting: re.Match[str]) -> str:
        name, value = setting.groups()
        is_one_value = " " in value and not re.search(r"""^["'$]| [-#]| \S*[=/(]""", value)
        if not is_one_value or secrets.kind_of(name) != "password" or secrets.is_placeholder(value.split()[0]):
            return setting[0]
        found.extend([value, value.split()[0]])
        return setting[0].removesuffix(value) + secrets.MARK

    text = event.output if event.kind == "command" else event.action
    if "=" not in text or not any(hint in text.lower() for hint in ("pass", "pw")):
        return event
    text = re.sub(_SETTING, hide, text)
    return event._replace(output=text) if event.kind == "command" else event._replace(action=text)


def _without_printed_secrets(event: Event, found: list[str]) -> Event:
    """Drop the output of a line that prints credentials, but for its programs' own complaints."""
    if event.kind != "command" or event.outcome == "rejected" or not event.output or WITHHELD in event.output:
        return event
    from hardwon.parsing import credentials

    if not credentials.prints_secrets(event.action):
        return event
    lines = gate.repair(event.output).strip().splitlines()
    complaints = [line for line in lines if re.match(r"(?i)(?:error|fatal|\w*sh|cat|grep)\b[^=]{0,20}: ", line)]
    for line in lines:
        value = re.split(r"=(?=[^=])|: ", line, maxsplit=1)[-1].strip("\"', ")
        is_alone = len(lines) == 1 and not complaints and event.outcome != "failed" and value == line
        if is_alone or (secrets.looks_like_password(value) and not re.search("[:@]", value)):
            found.append(value)
    return event._replace(output="\n".join([WITHHELD, *complaints[:3]]))
