"""The public surface as a flat list of facts, each of which a program may have come to rely on."""

import sys
import sysconfig
from pathlib import Path

import click

import hardwon
from hardwon import clients
from hardwon.cli.main import cli
from hardwon.clients.setup.destination import Destination
from hardwon.model import settings
from hardwon.operations import catalog
from hardwon.operations.arguments import REQUIRED, fields
from hardwon.operations.schema import object_schema
from hardwon.server import http
from hardwon.store.opening import Store
from hardwon.web import pages

PLACES = {
    "{python}": sys.executable,
    "{package}": str(Path(hardwon.__file__).parent),
    "{scripts}": sysconfig.get_path("scripts"),
}
_DEFAULTS = settings.read_settings({"HOME": "/home/dev", "USERPROFILE": "/home/dev"})


def facts():
    everything = catalog.load()
    found = [f"python {name}" for name in hardwon.__all__]
    found += [f"setting {key}" for key in settings.KEYS] + [f"variable {name}" for name in settings.VARIABLES]
    found += [f"resource {resource.uri}" for resource in everything.resources]
    found += [f"prompt {name}" for name in everything.prompts]
    found += [f"hook {name} {event}" for name in clients.names("hooks") for event in clients.hook_adapter(name).events]
    found += [f"route {route.path}" for route in http.other_routes(Store(_DEFAULTS))]
    found += [f"page {path}" for path in pages.ROUTES]
    for name, tool in everything.tools.items():
        found += [f"tool {name} in {group}" for group in tool.traits.groups]
        found += _schema(f"tool {name}", object_schema(tool.function))
        found += [f"tool {name} {other} for {f.name}" for f in fields(tool.function) for other in f.arg.synonyms]
        required = [f.name for f in fields(tool.function) if f.default is REQUIRED]
        found.append(f"tool {name} requires {','.join(required) or 'nothing'}")
    return sorted({*found, *_command("hardwon", cli)})


def hook_line():
    """The line that `init` registers for an event, with the installation's paths as slots."""
    line = Destination(_DEFAULTS, {}).hook_command("claude-code", "UserPromptSubmit")
    for slot, path in PLACES.items():
        line = line.replace(path, slot)
    return line


def _schema(path, schema):
    yield f"{path}: {schema['type']}"
    yield from (f"{path} may be {choice}" for choice in schema.get("enum", []))
    if "items" in schema:
        yield from _schema(f"{path}[]", schema["items"])
    for name, inner in schema.get("properties", {}).items():
        yield from _schema(f"{path}.{name}", inner)


def _command(path, command):
    yield f"command {path}"
    for parameter in command.params:
        for spelling in parameter.opts + parameter.secondary_opts:
            yield f"command {path} takes {spelling}"
            yield from (f"command {path} takes {spelling} {c}" for c in getattr(parameter.type, "choices", []))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _command(f"{path} {name}", command.get_command(context, name))
