"""Errors that a person or a model can act on. Entry points show their message and no traceback."""


class HardwonError(Exception):
    """The base of every error that hardwon raises on purpose."""


class InvalidInput(HardwonError):
    """The caller can mend this: the message names the argument and what would be accepted."""


class NotFound(InvalidInput):
    """An id or name that the store does not hold."""


class Refused(HardwonError):
    """A well-formed request that is not allowed, or not in this state."""


class SettingsError(HardwonError):
    """A bad value in `config.toml` or the environment."""


class StoreError(HardwonError):
    """The database could not be opened, read or written."""


class StoreBusy(StoreError):
    """The database is locked or out of reach for now; the same call may work later."""


class StoreDamaged(StoreError):
    """The file is not a sound hardwon store."""


class SchemaMismatch(StoreError):
    """The store's format is older or newer than this program's."""


class StoreOutdated(SchemaMismatch):
    """The store's format is older. The next command or server upgrades it."""
