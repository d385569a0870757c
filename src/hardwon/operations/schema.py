"""JSON Schemas from signatures: flat and short, since a model pays for them on every turn."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from hardwon.model.records import Json
from hardwon.operations.arguments import REQUIRED, Arg, fields, unwrap

_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object", Any: "object"}


def object_schema(declared: Callable[..., object]) -> Json:
    properties = {field.name: _schema(field.type, field.arg, field.default) for field in fields(declared)}
    required = [field.name for field in fields(declared) if field.default is REQUIRED]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _schema(kind: Any, arg: Arg, default: object = None) -> Json:
    if hasattr(kind, "_fields"):
        schema = object_schema(kind)
    elif get_origin(kind) is Literal:
        schema = {"type": "string", "enum": list(get_args(kind))}
    elif get_origin(kind) is list:
        schema = {"type": "array", "items": _schema(*unwrap(get_args(kind)[0]))}
    else:
        schema = {"type": _NAMES[get_origin(kind) or kind]}
    if arg.properties:
        schema["properties"] = dict(arg.properties)
    if arg.doc:
        schema["description"] = arg.doc
    if default and default is not REQUIRED:
        schema["default"] = default
    return schema
