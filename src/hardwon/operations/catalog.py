"""The one set of tools, resources and prompts, and the subsets that `--tools` names."""

import pkgutil
from importlib import import_module
from typing import Any, NamedTuple, get_args

from hardwon.model.errors import InvalidInput
from hardwon.operations import tools as tool_modules
from hardwon.operations.declare import Group, Prompt, Resource, Tool

GROUPS: tuple[Group, ...] = get_args(Group)


class Catalog(NamedTuple):
    tools: dict[str, Tool[..., Any]]
    resources: list[Resource]
    prompts: dict[str, Prompt[..., Any]]


def parse_groups(selection: str) -> set[str]:
    """`selection` is `all`, or group names joined by commas."""
    groups = {name.strip().lower() for name in selection.split(",")}
    if unknown := groups - {"all", *GROUPS}:
        raise InvalidInput(
            f"Unknown tool set {min(unknown)!r}. Choose from all, {', '.join(GROUPS)}, or join several with commas."
        )
    return set(GROUPS) if "all" in groups else groups


def load(selection: str = "all") -> Catalog:
    groups = parse_groups(selection)
    declared = [
        value
        for module in pkgutil.iter_modules(tool_modules.__path__, f"{tool_modules.__name__}.")
        for value in vars(import_module(module.name)).values()
    ]
    tools = {t.name: t for t in declared if isinstance(t, Tool) and groups & set(t.traits.groups)}
    prompts = {p.name: p for p in declared if isinstance(p, Prompt) and groups & set(p.traits.groups)}
    # Resources cost a model nothing until it reads one, and core's tools name them.
    resources = {r.uri: r for r in declared if isinstance(r, Resource) and groups & {r.group, "core"}}
    return Catalog(tools, list(resources.values()), prompts)
