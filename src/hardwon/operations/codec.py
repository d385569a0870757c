"""The two ways to write a memory tool's result: verbose, and the compact one that is the default."""

from typing import Any

from hardwon.knowledge.shapes import Moment
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.store.context import Context

_META_KEYS = {"description": "d", "source": "sr"}


def encode(ctx: Context, result: Json) -> Json:
    encoded: Json = compact(result) if ctx.settings.codec == "compact" else verbose(result)
    return encoded


def verbose(value: Any) -> Any:
    if isinstance(value, Moment):
        return clock.iso(value.time)
    if isinstance(value, dict):
        return {key: verbose(item) for key, item in value.items()}
    return [verbose(item) for item in value] if isinstance(value, list) else value


def compact(value: Any) -> Any:
    if isinstance(value, Moment):
        return clock.age(value.time)
    if isinstance(value, dict):
        return dict(_compact_pair(key, item) for key, item in value.items() if item is not None)
    return [compact(item) for item in value] if isinstance(value, list) else value


def _compact_pair(key: str, value: Any) -> tuple[str, Any]:
    match key, value:
        case "context", dict():
            return "cx", compact(value)
        case "edges", list():
            return "eg", [f"{edge['src']}>{edge['rel']}>{edge['tgt']}" for edge in value]
        case "meta", dict():
            return key, {_META_KEYS.get(name, name): item for name, item in compact(value).items()}
        case "ta", list() if not any("|" in tag for tag in value):
            return key, "|".join(value)
    return key, compact(value)
