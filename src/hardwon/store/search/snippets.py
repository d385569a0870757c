"""The part of a text that a query matched."""

from hardwon.store.search.tokens import content_terms, terms_of_word

WORDS = 32


def snippet(text: str, query: str) -> str:
    """At most 32 words, with matches between `>>>` and `<<<`, and `...` where it was cut."""
    asked, words = content_terms(query), text.split()
    matched = [n for n, word in enumerate(words) if not asked.isdisjoint(terms_of_word(word))]
    start = max(0, min(matched[0] - 4, len(words) - WORDS)) if matched else 0
    shown = [f">>>{word}<<<" if n in matched else word for n, word in enumerate(words[start : start + WORDS], start)]
    return "..." * (start > 0) + " ".join(shown) + "..." * (start + WORDS < len(words))
