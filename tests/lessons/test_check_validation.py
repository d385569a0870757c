"""Reading a check as a model or a person gives it, describing it, and trying it on the past."""

import pytest
from support.checks import CheckedProject

from hardwon.lessons.checks import past, validation
from hardwon.model.checks import Check
from hardwon.model.errors import InvalidInput
from hardwon.store import projects


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("git push", "give an object"),
        ({"never": "git push"}, "no field 'never'"),
        ({"never_run": 3}, "a string or a list"),
        ({"never_run": "git (push|pull)"}, "not one command"),
        ({"never_run": "^git push.*"}, "regular expression"),
        ({"never_run": "--no-verify"}, "does not begin with a program"),
        ({"never_edit": "*.{js,ts}"}, "braces"),
        ({"never_edit": "../secrets"}, "nothing inside the repository"),
        ({"never_edit": "!a.md"}, "only exceptions"),
        ({"never_write": "print("}, "missing \\)"),
        ({"never_write": "x*"}, "empty text"),
        ({"never_write": "(a|aa)+$"}, "too slow"),
        ({"never_write": "(a{9999}){9999}"}, "too large"),
        ({"never_write": "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5"}, "secret"),
        ({"on_branch": "main"}, "needs never_run"),
        ({"run_first": "make"}, "needs before"),
        ({"never_run": "make", "files": "*.c"}, "files goes with"),
        ({"before": "make", "strict": True}, "only reminds"),
        ({"before": "make", "run_first": "make"}, "cannot be both"),
        ({"never_run": "make", "strict": "very"}, "true or false"),
    ],
)
def test_a_bad_check_is_refused_with_its_cause(given, cause):
    with pytest.raises(InvalidInput, match=cause):
        validation.parse(given)


def test_what_models_send_is_understood():
    given = '{"before": ["git push"], "run_first": "make lint && make test", "files": "./src", "also_edit": null}'
    check = validation.parse(given)
    assert check == Check(before=("git push",), run_first=("make lint", "make test"), files=("/src",))
    assert Check.of(check.as_json()) == check
    assert check.describe() == (
        "Holds back `git push` until `make lint` and `make test` have passed since the last edit of `/src`."
    )


def test_a_check_is_tried_on_the_recorded_conversations(machine):
    project = CheckedProject(machine)
    first, second = project.agent(), project.agent()
    first.edit("plans/cart.md")
    first.run("git add -A && git commit -m a")
    first.run("make test")
    project.sh("git switch -qc tax")
    second.run("git switch -c tax && git commit -m b")
    second.edit("tax.py")
    second.run("make lint", "1 error", exit_code=1)
    second.run("git commit -m c")

    with machine.context(project.folder) as ctx:
        here = projects.for_read(ctx)

        def trial(**fields):
            return past.try_on(ctx, validation.parse(fields), here)

        on_main = (
            "It would have stopped 1 call in 1 of 2 recorded conversations, because it runs `git commit` on `main`."
        )
        assert trial(never_run="git commit", on_branch="main")[:4] == (3, 1, 2, on_main)
        assert trial(never_edit="*.py")[:2] == (1, 1)
        assert trial(never_commit="plans/")[:2] == (3, 1)
        assert trial(before="git commit", run_first="make test")[:2] == (3, 2)
        assert trial(before="git commit", also_edit="plans/")[:2] == (2, 1)
        assert trial(before="finish", run_first="make test")[:2] == (2, 1)
        latest = past.try_on(ctx, validation.parse({"before": "git commit", "also_edit": "tax.py"}), here, 1)
        assert latest.is_partial and latest[:2] == (1, 0), "the edit before the one judged step still counts"
        assert not past.try_on(ctx, validation.parse({"never_run": "make"}), here, 100).is_partial
        assert "cannot be tried on past" in trial(never_write="print").sentence
        assert [past.has_passed(ctx, here, line) for line in ("make test", "make lint", "make x")] == [
            True,
            False,
            False,
        ]
