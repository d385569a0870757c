"""Terminal escapes, and the stems that are stored."""

import pytest

from hardwon.parsing import english, outcomes, requests
from hardwon.store import gate


@pytest.mark.parametrize(
    "escape",
    [
        "\x1b[1;31m",
        "\x1b[38:5:9m",
        "\x1b[?25l",
        "\x1b[2 q",
        "\x9b0m",
        "\x1b]0;title\x07",
        "\x1b]8;;a.py\x1b\\",
        "\x1b(B",
    ],
)
def test_an_escape_is_neither_stored_nor_in_the_way_of_a_verdict(escape):
    output = f"{escape}FAILED{escape}\ttest_a\n"
    assert gate.repair(output) == "FAILED\ttest_a\n"
    assert outcomes.judge("pytest | tail", output, 0) == "failed"


def test_stored_stems_stay_as_released():
    assert requests.key("Don't use libraries when running migrations") == "never use librari when run migration"
    assert [english.stem(word) for word in ("libraries", "running", "migrations")] == ["librari", "run", "migrat"]
