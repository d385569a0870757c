"""Writes docs/reference/ and the plugins from the code. With --check it only fails if a file is stale."""

import ast
import difflib
import inspect
import json
import re
import sys
import textwrap
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

import click

from hardwon.cli.main import cli
from hardwon.clients.setup import plugins
from hardwon.model import settings
from hardwon.operations import catalog
from hardwon.operations.arguments import REQUIRED, fields, unwrap

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Generated from the code by `python docs/generate.py`. -->"
# Fixed, so that the page does not depend on the terminal that made it.
WIDTH = 110
# An option that this many commands share is explained once.
COMMON_FROM = 6
TYPE_NAMES = {str: "text", int: "whole number", float: "number", bool: "true or false", dict: "object"}


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def type_name(kind):
    if get_origin(kind) is Literal:
        return "one of " + quoted(get_args(kind))
    if get_origin(kind) in (list, tuple):
        return f"list of {type_name(unwrap(get_args(kind)[0])[0])}"
    return TYPE_NAMES.get(get_origin(kind) or kind, "object")


def argument_lines(declared, prefix=""):
    for field in fields(declared):
        facts = [type_name(field.type)]
        if field.default is REQUIRED:
            facts.append("required")
        elif field.default not in (None, "", ()):
            facts.append(f"default `{json.dumps(field.default)}`")
        names = "/".join(f"`{name}`" for name in dict.fromkeys([prefix + field.name, *field.arg.synonyms]))
        yield f"- {names} ({'; '.join(facts)})" + (f": {field.arg.doc}" if field.arg.doc else "")
        item = unwrap(get_args(field.type)[0])[0] if get_origin(field.type) is list else None
        if hasattr(item, "_fields"):
            yield from argument_lines(item, f"{prefix}{field.name}[].")


def operation_section(operation):
    yield f"### {operation.name}"
    yield inspect.cleandoc(operation.doc)
    if lines := list(argument_lines(operation.function)):
        yield "\n".join(lines)


def tools_page():
    offered = catalog.load()
    yield "# MCP tools, prompts and resources"
    yield (
        "A model reads the first paragraph of each tool. `hardwon serve --tools SET` offers one or more of these sets,"
        " and all of them by default. Where an argument has several names, any of them works."
    )
    sets = ((f"`{group}`", quoted(catalog.load(group).tools)) for group in catalog.GROUPS)
    yield table(["Set", "Tools"], sets)
    for title, operations in (("Tools", offered.tools), ("Prompts", offered.prompts)):
        yield f"## {title}"
        for name in sorted(operations):
            yield from operation_section(operations[name])
    yield "## Resources"
    rows = ((f"`{item.uri}`", item.mime_type, " ".join(item.read.__doc__.split())) for item in offered.resources)
    yield table(["URI", "Type", "Content"], sorted(rows))


def commands_under(group, parent, names):
    """The context of each named command, followed by those of its subcommands."""
    for name in names:
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name, terminal_width=WIDTH)
        yield context
        if isinstance(command, click.Group):
            yield from commands_under(command, context, command.list_commands(context))


def options_of(context):
    """Each option's flags and meaning. An alias has none, since the command that it stands for lists them."""
    if context.command.help.startswith("The same as"):
        return []
    options = (param for param in context.command.params if isinstance(param, click.Option))
    return list(filter(None, (option.get_help_record(context) for option in options)))


def text_block(formatter):
    return f"```text\n{textwrap.dedent(formatter.getvalue()).strip()}\n```"


def command_section(context, common):
    command, formatter, options = context.command, context.make_formatter(), options_of(context)
    command.format_help_text(context, formatter)
    if own := [option for option in options if option not in common]:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl(own)
    command.format_epilog(context, formatter)
    operands = [piece for piece in command.collect_usage_pieces(context) if piece != command.options_metavar]
    shared = [f"[{re.search('--[a-z-]+', option[0])[0]}]" for option in options if option in common]
    yield f"### {' '.join([context.command_path, *operands, *shared])}"
    yield text_block(formatter)


def commands_page():
    root = click.Context(cli, info_name="hardwon", **cli.context_settings)
    sections = {title: list(commands_under(cli, root, names)) for title, names in cli.sections(root).items()}
    uses = Counter(option for contexts in sections.values() for context in contexts for option in options_of(context))
    common = [option for option, count in uses.most_common() if count >= COMMON_FROM]
    yield "# Commands"
    yield (
        "Data goes to stdout and all else to stderr. The exit status is 0 for success, 1 for a failure and 2 for a"
        " command line that was not understood. `NO_COLOR` turns styling off. A command's heading names which of these"
        " common options it takes:"
    )
    formatter = click.HelpFormatter(width=WIDTH)
    formatter.write_dl(common)
    yield text_block(formatter)
    for title, contexts in sections.items():
        yield f"## {title}"
        for context in contexts:
            yield from command_section(context, common)


def settings_page():
    (declared,) = ast.parse(inspect.getsource(settings.Settings)).body
    meanings = {
        field.target.id: " ".join(following.value.value.split())
        for field, following in pairwise(declared.body)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }
    variables = {key: f"`{variable}`" for variable, key in settings.VARIABLES.items()}
    yield "# Settings"
    yield (
        "These are the keys of `config.toml`, in `HARDWON_HOME` (`~/.hardwon` by default). All are optional. A bad"
        " value is an error that names the file and the key; an unknown key is ignored. A variable wins over the file."
    )
    rows = (
        (
            f"`{key}`",
            type_name(settings.Settings.__annotations__[key]),
            f"`{json.dumps(settings.Settings._field_defaults[key])}`",
            variables.get(key, ""),
            meanings.get(key, ""),
        )
        for key in settings.KEYS
    )
    yield table(["Key", "Type", "Default", "Variable", "Meaning"], rows)


PAGES = {"tools.md": tools_page, "commands.md": commands_page, "settings.md": settings_page}


@click.command(help=__doc__)
@click.option("--check", is_flag=True)
def main(check):
    stale = False
    pages = {FOLDER / name: "\n\n".join([NOTICE, *page()]) + "\n" for name, page in PAGES.items()}
    for path, text in (pages | {ROOT / name: text for name, text in plugins.files()}).items():
        name = str(path.relative_to(ROOT))
        found = path.read_text(encoding="utf-8") if path.exists() else ""
        if not check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
        elif found != text:
            stale = True
            sys.stdout.writelines(difflib.unified_diff(found.splitlines(True), text.splitlines(True), name, "the code"))
    if stale:
        raise click.ClickException("Generated files are stale. Run `python docs/generate.py`.")


if __name__ == "__main__":
    main()
