"""Settings, read once at an entry point from `config.toml` and the environment.

Paths are strings because the hook cannot afford `pathlib`.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.errors import InvalidInput, SettingsError
from hardwon.model.files import read_text


class Settings(NamedTuple):
    home: str
    """hardwon's own folder."""
    user_home: str
    database: str
    """A SQLite path or a `postgresql://` URL."""
    original_database: str = ""
    """A Self-Learning MCP database to import at start-up."""

    folder_variables: tuple[tuple[str, str], ...] = ()
    """Each variable named `…_HOME` or `…_DIR`, with its full path. Clients' folders are moved by such variables."""

    retention_is_set: bool = False
    """Whether the person chose `retention_days`."""

    # Each field below is a key of config.toml.
    author: str = ""
    """The name that your evidence carries; your login name by default."""
    codec: str = "compact"
    """`compact` shortens the results of the memory tools; `verbose` does not."""
    log_level: str = "info"
    """How much the server writes to stderr: `debug`, `info`, `warn` or `error`."""
    analysis_minutes: float = 30
    """The time between two searches for insights."""
    staleness_days: float = 30
    """How long a lesson may go unconfirmed before it is put up for review."""
    mature_at: int = 5
    """The count from which a lesson is suggested."""
    rule_at: int = 10
    """The count from which a lesson is a rule, and is exported."""
    universal_projects: int = 2
    """In how many projects a rule needs evidence to apply in all."""
    decay_days: int = 90
    """How long a lesson is idle for each point that `housekeep` takes from it."""
    explain_chars: int = 300
    """The longest explanation that a habit keeps."""
    max_rules: int = 25
    """The most rules in one rule file or prompt."""
    briefing_chars: int = 2_000
    """The longest briefing that a hook gives."""
    task_briefing_chars: int = 6_000
    """The longest briefing that a tool returns."""
    loop_warning_words: int = 3_000
    """The length from which a loop asks to be compacted."""
    capture: bool = True
    """Whether hooks record and say anything."""
    capture_off: tuple[str, ...] = ()
    """The projects or folders in which hooks do nothing. A conversation that has been in one stays unrecorded."""
    retention_days: int = 90
    """How long captured steps are kept. Once you set it, it also covers answers, plans and reports."""
    handoff_days: int = 14
    """How long unfinished work is offered to a new conversation."""
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    """The embedding model of the `[semantic]` extra."""

    @property
    def config_file(self) -> str:
        return os.path.join(self.home, "config.toml")

    @property
    def on_postgres(self) -> bool:
        return self.database.startswith(("postgresql://", "postgres://"))

    @property
    def sqlite_file(self) -> str:
        """The store on this machine, which is the one that hooks use."""
        return os.path.join(self.home, "memory.db") if self.on_postgres else self.database


KEYS = Settings._fields[Settings._fields.index("author") :]
_CHOICES = {"codec": ("compact", "verbose"), "log_level": ("debug", "info", "warn", "error")}
_MAY_BE_ZERO = ("analysis_minutes", "staleness_days", "retention_days")
_LARGEST = 1_000_000
_LARGEST_FILE_BYTES = 1024 * 1024
VARIABLES = {
    "SELF_LEARNING_MCP_PROACTIVE_MIN": "analysis_minutes",
    "SELF_LEARNING_MCP_STALENESS_DAYS": "staleness_days",
    "SELF_LEARNING_MCP_CODEC": "codec",
    "SELF_LEARNING_MCP_LOG": "log_level",
    "HARDWON_CAPTURE": "capture",
    "HARDWON_AUTHOR": "author",
}
_SWITCHES = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(("0", "false", "off", "no"), False)


def home_folder(environ: Mapping[str, str], cwd: str = "") -> str:
    """hardwon's folder, which can be known even when the rest of the settings cannot be read."""
    return _path(environ.get("HARDWON_HOME") or "~/.hardwon", environ, cwd)


def read_settings(environ: Mapping[str, str], cwd: str = "") -> Settings:
    """Read the settings. The environment wins over the file, and its relative paths start from `cwd` if that is given.

    Which database is meant is settled by `store.opening.load_settings`.
    """
    home = home_folder(environ, cwd)
    folders = tuple(
        (key, _path(environ[key], environ, cwd)) for key in environ if key.endswith(("_HOME", "_DIR")) and environ[key]
    )
    settings = Settings(home, _user_home(environ), os.path.join(home, "memory.db"), folder_variables=folders)
    if database := environ.get("HARDWON_DB"):
        settings = settings._replace(database=database if "://" in database else _path(database, environ, cwd))
    elif original := environ.get("SELF_LEARNING_MCP_DB"):
        settings = settings._replace(original_database=_path(original, environ, cwd))
    if "://" in settings.database and not settings.on_postgres:
        raise SettingsError("HARDWON_DB must be a file path or a postgresql:// URL")

    values: dict[str, Any] = {"author": environ.get("USER") or environ.get("USERNAME") or ""}
    for key, value in _read_config(settings.config_file).items():
        if key in KEYS:
            values[key] = _checked(key, value, f"{settings.config_file}: {key}")
    for variable, key in VARIABLES.items():
        if text := environ.get(variable, "").strip():
            values[key] = _checked(key, _from_text(key, text), variable)
    settings = settings._replace(**values, retention_is_set="retention_days" in values)
    if settings.rule_at < settings.mature_at:
        raise SettingsError(f"{settings.config_file}: rule_at must be at least mature_at ({settings.mature_at})")
    return settings


def unknown_keys(settings: Settings) -> list[str]:
    """Keys of `config.toml` that mean nothing here. They never stop a start, since a newer version may own them."""
    return [key for key in _read_config(settings.config_file) if key not in KEYS]


def _user_home(environ: Mapping[str, str]) -> str:
    return os.path.abspath(environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~"))


def _path(text: str, environ: Mapping[str, str], cwd: str) -> str:
    # Clients pass variables on without a shell, so a leading ~ arrives unexpanded.
    if text == "~" or text.startswith(("~/", "~\\")):
        text = _user_home(environ) + text[1:]
    return os.path.abspath(os.path.join(cwd, text))


def _read_config(path: str) -> dict[str, Any]:
    try:
        text = read_text(path, _LARGEST_FILE_BYTES).text
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}") from error
    except InvalidInput as error:
        raise SettingsError(str(error)) from error
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from error


def _from_text(key: str, text: str) -> object:
    kind = Settings.__annotations__[key]
    if key == "codec":
        return "compact" if text == "compact" else "verbose"
    if kind is bool:
        return _SWITCHES.get(text.lower(), text)
    if kind is float:
        try:
            return float(text)
        except ValueError:
            return text
    return text.lower() if key in _CHOICES else text


def _checked(key: str, value: Any, where: str) -> object:
    kind = Settings.__annotations__[key]
    if key in _CHOICES:
        fits, wanted = value in _CHOICES[key], "one of " + ", ".join(_CHOICES[key])
    elif kind is bool:
        fits, wanted = isinstance(value, bool), "true or false"
    elif kind is str:
        fits, wanted = isinstance(value, str), "text in quotes"
    elif kind in (int, float):
        least = 0 if key in _MAY_BE_ZERO else 1
        fits = type(value) in (int, kind) and least <= value <= _LARGEST
        wanted = f"a {'whole ' if kind is int else ''}number from {least} to {_LARGEST}"
    else:
        fits, wanted = isinstance(value, list) and all(isinstance(item, str) for item in value), "a list of texts"
    if not fits:
        raise SettingsError(f"{where} must be {wanted}, not {value!r}")
    return tuple(value) if isinstance(value, list) else value
