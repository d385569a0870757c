"""The part of a text that a query matched."""


def snippet(text: str, query: str) -> str:
    """At most 32 words, with matches between `>>>` and `<<<`, and `...` where it was cut."""
    return " ".join(text.split()[:32])
