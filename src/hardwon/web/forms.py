"""What a form leaves for the next page: what was done, or why it was refused and what had been typed."""

from collections.abc import Mapping
from typing import NamedTuple

from hardwon.model.ids import derived_id
from hardwon.operations.browsing.rule_files import FoundFile


class Offer(NamedTuple):
    """A button beside a notice, such as "Undo"."""

    label: str
    address: str
    fields: Mapping[str, object]


class Done(NamedTuple):
    notices: tuple[str, ...] = ()
    offer: Offer | None = None
    outdated: tuple[FoundFile, ...] = ()
    """The rule files that the change has left out of date."""


class Refusal:
    def __init__(self, status: int, message: str, fields: Mapping[str, str]) -> None:
        """`fields` are those that the form sent."""
        self.status = status
        self.message = message
        self.fields = fields
        self.is_placed = False
        """Whether the page has shown it in its form."""
        self.lacks_form = False
        """The page no longer has that form, so the message and the input stand at the top."""

    @property
    def typed(self) -> list[str]:
        """What the person wrote, as opposed to what the form sent by itself."""
        hidden = {"form_id", "form_page", "form_hidden", *self.fields.get("form_hidden", "").split()}
        return [value for name, value in self.fields.items() if name not in hidden and value.strip()]

    def place_in(self, form_id: str) -> bool:
        """Return whether it belongs in this form. Of two equal forms on a page, the first gets it."""
        if self.is_placed or self.fields.get("form_id") != form_id:
            return False
        self.is_placed = True
        return True


def form_id(address: str, hidden: Mapping[str, object]) -> str:
    """Name a form by what it does, so that it is found again once its record has a new version."""
    purpose = sorted((name, str(value)) for name, value in hidden.items() if name not in ("version", "seen", "back"))
    return derived_id(address, *purpose)
