import re
import shlex

import click
import pytest

from hardwon.cli.main import cli


def walk(group, parent):
    for name in group.list_commands(parent):
        context = click.Context(group.get_command(parent, name), parent, name)
        yield context
        if isinstance(context.command, click.Group):
            yield from walk(context.command, context)


CONTEXTS = {context.command_path: context for context in walk(cli, click.Context(cli, info_name="hardwon"))}


@pytest.mark.parametrize("path", CONTEXTS)
def test_help_shows_an_example_that_uses_real_options(path):
    context = CONTEXTS[path]
    _, examples = re.split(r"Examples?:\n", context.get_help().partition("\nOptions:")[0])
    lines = [line[line.index(path) :] for line in examples.splitlines() if path in line]
    assert lines
    if not isinstance(context.command, click.Group):
        known = {name for option in context.command.params for name in (*option.opts, *option.secondary_opts)}
        used = {word.partition("=")[0] for line in lines for word in shlex.split(line.partition("|")[0])}
        assert {word for word in used if word.startswith("--")} <= known


@pytest.mark.parametrize("path", CONTEXTS)
def test_every_option_is_explained(path):
    options = (option for option in CONTEXTS[path].command.params if isinstance(option, click.Option))
    assert [option.name for option in options if not option.help and not option.hidden] == []


def test_the_main_help_fits_one_screen_with_the_prompt(invoke):
    lines = invoke("--help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert {"init", "remember", "ask", "edit", "forget"} <= {line.split()[0] for line in lines if line}
    assert invoke("help").stdout.splitlines() == lines


def test_help_all_gives_every_command_one_line(invoke):
    listed = [line.split()[0] for line in invoke("help all").stdout.splitlines() if line.startswith(" ")]
    assert sorted(listed) == cli.list_commands(None)
    assert "More" not in cli.sections(None)


@pytest.mark.parametrize("path", CONTEXTS)
def test_help_explains_each_command_within_80_columns(invoke, path):
    words = path.removeprefix("hardwon ")
    shown = invoke(f"help {words}").stdout
    assert shown == invoke(f"{words} --help").stdout and max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    ("typed", "guess"),
    [
        ("sugest", "Did you mean suggest?"),
        ("remeber x", "Did you mean remember?"),
        ("LIST", "Did you mean list?"),
        ("export_rules", "Did you mean export-rules?"),
        ("rm x", "Did you mean forget?"),
        ("search x", "Did you mean recall?"),
        ("pause x", "`hardwon rules pause ID`"),
        ("'why is it slow'", "`hardwon ask 'why is it slow'`"),
        ("k3vq7m2xw5ab", "`hardwon show k3vq7m2xw5ab`"),
        ("rules pase x", "Did you mean pause?"),
        ("help forgt", "Did you mean forget?"),
        ("loop xyzzy", "Choose from list, show"),
        ("xyzzy", "`hardwon help all`"),
    ],
)
def test_a_mistyped_command_gets_a_guess(invoke, typed, guess):
    done = invoke(typed)
    assert (done.exit_code, done.stdout) == (2, "") and guess in done.stderr


@pytest.mark.sqlite
def test_the_shell_completes_commands_and_habits(machine):
    def complete(*words):
        env = {"_HARDWON_COMPLETE": "bash_complete", "COMP_WORDS": " ".join(words), "COMP_CWORD": str(len(words) - 1)}
        return machine.run(env=env).stdout.split()

    assert "_HARDWON_COMPLETE" in machine.run("completion", "zsh").stdout
    assert complete("hardwon", "obs") == ["plain,observe"]
    assert complete("hardwon", "why", "fix") == [] and not machine.data.exists()
    machine.run("observe", "fix:stale-lockfile")
    assert complete("hardwon", "why", "fix") == ["plain,fix:stale-lockfile"]
