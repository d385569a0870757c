import random
from contextlib import suppress

from hardwon.model.errors import InvalidInput
from hardwon.parsing import expressions

PIECES = [
    *"aab.|()()?*+^$ ",
    "(?:",
    "(?!",
    "(?<=",
    "(?i)",
    "[ab]",
    "[^]a]",
    "{2}",
    "{0,1}",
    "{,1}",
    "\\.",
    "\\b",
    "\\x61",
]


def test_the_quick_look_never_rules_out_a_text_that_matches():
    chance, ruled_out = random.Random(0), 0
    for _ in range(4_000):
        pattern = "".join(chance.choices(PIECES, k=chance.randint(1, 7)))
        text = "".join(chance.choices("aAb. ", k=chance.randint(0, 5)))
        with suppress(InvalidInput):
            if not expressions.may_match(pattern, text):
                assert not expressions.is_found(pattern, text, 1), (pattern, text)
                ruled_out += 1
    assert ruled_out > 200
