"""A self-learning memory for AI coding agents.

Only what `__all__` names is public. `Memory` is loaded on first use, since every hook imports this package.
"""

from hardwon.model.errors import HardwonError, InvalidInput, NotFound, Refused, SettingsError, StoreError

TYPE_CHECKING = False  # importing `typing` would double the cost of a hook
if TYPE_CHECKING:
    from hardwon.api import Memory

__all__ = [
    "HardwonError",
    "InvalidInput",
    "Memory",
    "NotFound",
    "Refused",
    "SettingsError",
    "StoreError",
    "__version__",
]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    if name != "Memory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hardwon.api import Memory

    return Memory
