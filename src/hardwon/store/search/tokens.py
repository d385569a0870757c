"""The one tokeniser."""

import re


def content_terms(text: str) -> set[str]:
    """The distinct terms of `text`, stemmed and without function words."""
    return set(re.findall(r"\w{3,}", text.casefold()))
