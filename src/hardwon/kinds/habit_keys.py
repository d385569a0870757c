"""A habit's key, `prefix:body`, taken apart."""

from typing import NamedTuple

CATEGORIES = {"seq": "sequence", "pref": "preference", "fix": "fix_pattern", "combo": "combo"}
"""By prefix."""

_JOINTS = {"seq": "->", "combo": "+"}
_SWITCHES = dict.fromkeys(("true", "yes", "on", "always", "enabled"), True) | dict.fromkeys(
    ("false", "no", "off", "never", "disabled"), False
)


class Key(NamedTuple):
    prefix: str
    """One of CATEGORIES, or "" for a key that follows no convention."""
    body: str

    @property
    def parts(self) -> list[str]:
        """The steps of a sequence or the members of a combination; otherwise the body alone."""
        if self.prefix not in _JOINTS:
            return [self.body]
        parts: list[str] = []
        for part in self.body.split(_JOINTS[self.prefix]):
            if parts and not part and self.prefix == "combo":
                parts[-1] += "+"  # As in `g++`.
            else:
                parts.append(part.strip())
        return [part for part in parts if part] or [self.body]

    @property
    def setting(self) -> tuple[str, str] | None:
        """The name and value of a `pref:name=value`."""
        name, _, value = (text.strip() for text in self.body.partition("="))
        return (name, value) if self.prefix == "pref" and name and value else None


def parse(key: str) -> Key:
    prefix, _, body = key.partition(":")
    if prefix.lower() in CATEGORIES and body.strip():
        return Key(prefix.lower(), body.strip())
    return Key("", key)


def as_switch(value: str) -> bool | None:
    """What a preference's value says, if it is a yes or a no."""
    return _SWITCHES.get(value.lower())
