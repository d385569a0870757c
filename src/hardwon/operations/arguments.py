"""Taking arguments as models really send them. A function's signature is the only description of what it accepts.

Types understood: str, int, float, bool, Literal, list, dict, NamedTuple (an object), `X | None`, and
`Annotated[X, Arg(…)]` around any of them.
"""

import inspect
import json
import math
from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.model.text import counted, well_formed
from hardwon.store.context import Context

REQUIRED = inspect.Parameter.empty
_SWITCHES = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_DEEPEST = 20
_LONGEST_QUOTE = 60


class Arg(NamedTuple):
    doc: str = ""
    """Shown to the model on every turn, so only what the name does not say."""
    synonyms: tuple[str, ...] = ()
    """Other names for the argument."""
    spellings: tuple[tuple[str, str], ...] = ()
    """For a Literal: pairs of another spelling and the value that it stands for."""
    least: float | None = None
    """A number's lowest value, or a list's fewest items. 0 lets a required text be blank."""
    most: float | None = None
    """A number's highest value, a text's most characters, or a list's most items."""
    properties: Mapping[str, object] | None = None
    """For a dict that the function validates itself: the schemas of its fields, to show to the model."""
    wanted: str = ""
    """What an error asks for, where the type does not say enough."""


class Field(NamedTuple):
    name: str
    type: Any
    arg: Arg
    default: Any


@cache
def fields(declared: Callable[..., object]) -> list[Field]:
    """The arguments of a function, its Context aside, or the fields of a NamedTuple."""
    return [
        Field(parameter.name, *unwrap(parameter.annotation), parameter.default)
        for parameter in inspect.signature(declared).parameters.values()
        if parameter.annotation is not Context
    ]


def unwrap(annotation: Any) -> tuple[Any, Arg]:
    """The plain type under `Annotated` and `| None`, with its Arg."""
    if get_origin(annotation) is Annotated:
        return unwrap(annotation.__origin__)[0], annotation.__metadata__[-1]
    if get_origin(annotation) in (Union, UnionType):
        (inner,) = (option for option in get_args(annotation) if option is not NoneType)
        return unwrap(inner)
    return annotation, Arg()


def bind(declared: Callable[..., object], given: Mapping[str, object], prefix: str = "") -> dict[str, Any]:
    """Checked values for `declared`. Unknown names are ignored, and null counts as left out."""
    values = {}
    for field in fields(declared):
        where = prefix + field.name
        value = next((given[name] for name in (field.name, *field.arg.synonyms) if given.get(name) is not None), None)
        blank = isinstance(value, str) and not value.strip()
        if field.default is REQUIRED and (value is None or (blank and field.arg.least != 0)):
            fault = "is required, and cannot be blank" if blank else "is required"
            meaning = f" It means: {field.arg.doc}." if field.arg.doc else ""
            raise InvalidInput(f"{where} {fault}: give {wanted(field.type, field.arg)}.{meaning}")
        if value is not None and not (blank and field.type is not str):
            values[field.name] = coerce(value, field.type, field.arg, where)
    return values


def coerce(value: Any, kind: Any, arg: Arg, where: str) -> Any:
    try:
        return _converter(kind)(value, kind, arg, where)
    except (ValueError, OverflowError, RecursionError):
        raise InvalidInput(f"{where} must be {wanted(kind, arg)}; got {_described(value)}.") from None


def _described(value: object) -> str:
    """In the words of JSON, which is what the caller wrote."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"a list of {counted(len(value), 'item')}"
    if isinstance(value, str) and len(value) > _LONGEST_QUOTE:
        return f"{len(value):,} characters"
    return json.dumps(value) if value is None or isinstance(value, bool) else well_formed(repr(value)[:80])


def wanted(kind: Any, arg: Arg) -> str:
    """What would be accepted, in words."""
    if arg.wanted:
        return arg.wanted
    convert = _converter(kind)
    if convert is _choice:
        first_spelling = {value: f" ({other})" for other, value in reversed(arg.spellings)}
        return "one of " + ", ".join(f"{value}{first_spelling.get(value, '')}" for value in get_args(kind))
    if convert is _number:
        least, most = _bounds(arg)
        return f"a {'whole ' if kind is int else ''}number from {least:,} to {most:,}"
    if convert is _record:
        return "an object with " + ", ".join(field.name for field in fields(kind))
    if convert is _list:
        return f"a list of {arg.least or 0} to {arg.most or limits.ITEMS:,} items"
    if convert is _object:
        return f"a JSON object of at most {arg.most or limits.PROSE:,} characters"
    return "true or false" if kind is bool else f"text of at most {arg.most or limits.PROSE:,} characters"


def _converter(kind: Any) -> Callable[[Any, Any, Arg, str], Any]:
    if hasattr(kind, "_fields"):
        return _record
    by_type: dict[object, Callable[[Any, Any, Arg, str], Any]] = {
        str: _text,
        int: _number,
        float: _number,
        bool: _switch,
        Literal: _choice,
        list: _list,
        dict: _object,
    }
    return by_type[get_origin(kind) or kind]


def _text(value: Any, _: Any, arg: Arg, __: str) -> str:
    if type(value) in (int, float):
        value = str(value)
    if not isinstance(value, str) or len(value) > (arg.most or limits.PROSE):
        raise ValueError
    return well_formed(value)


def _bounds(arg: Arg) -> tuple[float, float]:
    return arg.least or 0, 1_000_000 if arg.most is None else arg.most


def _number(value: Any, kind: Any, arg: Arg, _: str) -> float:
    if type(value) not in (int, float, str):
        raise ValueError
    number, (least, most) = float(value), _bounds(arg)
    if not math.isfinite(number) or not least <= number <= most or (kind is int and not number.is_integer()):
        raise ValueError
    return int(number) if kind is int else number


def _switch(value: Any, *_: object) -> bool:
    switch = _SWITCHES.get(str(value).strip().lower())
    if switch is None:
        raise ValueError
    return switch


def _choice(value: Any, kind: Any, arg: Arg, _: str) -> Any:
    def plain(word: object) -> str:
        return str(word).strip().lower().replace("-", "_").replace(" ", "_")

    for spelling, meant in (*((choice, choice) for choice in get_args(kind)), *arg.spellings):
        if plain(spelling) == plain(value):
            return meant
    raise ValueError


def _decoded(value: Any, openers: str) -> Any:
    """Models often send a list or an object as JSON text."""
    if isinstance(value, str) and value.lstrip()[:1] in tuple(openers):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def _list(value: Any, kind: Any, arg: Arg, where: str) -> list[Any]:
    (item_type,) = get_args(kind)
    value = _decoded(value, "[")
    if isinstance(value, str) and value.lstrip().startswith(('["', "[{")):
        raise ValueError
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not (arg.least or 0) <= len(items) <= (arg.most or limits.ITEMS):
        raise ValueError
    if item_type is Any:
        return items
    return [coerce(item, *unwrap(item_type), f"{where}[{n}]") for n, item in enumerate(items)]


def _object(value: Any, _: Any, arg: Arg, __: str) -> dict[str, Any]:
    value = _decoded(value, "{")
    if not isinstance(value, dict) or _depth(value) > _DEEPEST:
        raise ValueError
    try:
        if len(json.dumps(value, ensure_ascii=False, allow_nan=False)) > (arg.most or limits.PROSE):
            raise ValueError
    except TypeError:
        raise ValueError from None
    return value


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=0)


def _record(value: Any, kind: Any, _: Arg, where: str) -> Any:
    value = value._asdict() if isinstance(value, kind) else _decoded(value, "{")
    first, *others = fields(kind)
    # A bare text stands for the first field, where that is all the object needs.
    if isinstance(value, str) and all(field.default is not REQUIRED for field in others):
        value = {first.name: value}
    if not isinstance(value, dict):
        raise ValueError
    return kind(**bind(kind, value, f"{where}."))
