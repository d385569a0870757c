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


def test_the_main_help_lists_every_command(machine):
    shown = machine.run("--help").stdout
    assert [name for name in cli.list_commands(None) if f"\n  {name} " not in shown] == []


def test_a_mistyped_command_gets_a_guess(machine):
    assert "Did you mean suggest" in machine.run("sugest", status=2).stderr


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
