"""Writes docs/reference/ and the plugins from the code. With --check it only fails if a file is stale."""

import ast
import difflib
import inspect
import json
import sys
import textwrap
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
JSON_OPTION = ("--json", "Print JSON, for scripts.")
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


def command_section(command, name, parent):
    """A command's help, less what the page says elsewhere: the common options, and a group's list of commands."""
    # A fixed width, so that the page does not depend on the terminal that made it.
    context = click.Context(command, parent, name, terminal_width=110)
    formatter = context.make_formatter()
    command.format_help_text(context, formatter)
    records = (param.get_help_record(context) for param in command.params if isinstance(param, click.Option))
    if options := [record for record in records if record not in (None, JSON_OPTION)]:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl(options)
    command.format_epilog(context, formatter)
    operands = [piece for piece in command.collect_usage_pieces(context) if piece != command.options_metavar]
    yield f"### {' '.join([context.command_path, *operands])}"
    yield f"```text\n{textwrap.dedent(formatter.getvalue()).strip()}\n```"
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from command_section(command.get_command(context, inner), inner, context)


def commands_page():
    root = click.Context(cli, info_name="hardwon", **cli.context_settings)
    yield "# Commands"
    yield (
        "Every command takes `--help`, and each that prints data takes `--json`. Data goes to stdout and all else to"
        " stderr. The exit status is 0 for success, 1 for a failure and 2 for a command line that was not understood."
        " `NO_COLOR` turns styling off."
    )
    for title, names in cli.sections(root).items():
        yield f"## {title}"
        for name in names:
            yield from command_section(cli.get_command(root, name), name, root)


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
