"""The environment to start other programs in."""

from collections.abc import Mapping
from contextvars import ContextVar

of_caller: ContextVar[Mapping[str, str] | None] = ContextVar("environment", default=None)
"""That of the hook whose event this thread is handling, which in a server is not its own. Otherwise None."""
