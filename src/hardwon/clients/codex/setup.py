"""Setting up Codex."""

from os.path import join, realpath

from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import HOOK_SECONDS, Setup, enables_plugin, hook_commands, hook_group, skill_in
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Hooks, MinimumSetting, Server

_GRACE_MS = 10_000
_LONGEST_SESSION_END_SECONDS = 3
_REVIEW = "review the new hooks with /hooks: Codex skips them silently until you do"


def setup(dest: Destination) -> Setup:
    own = dest.folder("CODEX_HOME", ".codex")
    folder = dest.scoped(own, ".codex")
    config = join(folder, "config.toml")
    groups = {
        event: hook_group(command, _LONGEST_SESSION_END_SECONDS if event == "SessionEnd" else HOOK_SECONDS)
        for event, command in hook_commands(dest, "codex").items()
    }
    hooks = Hooks(join(folder, "hooks.json"), groups, unreadable=("comments", "byte order mark", "UTF-16"))
    return Setup(
        "Codex",
        [
            # Codex gives a server only the variables that it is told to, while hooks get them all.
            Server(config, dest.server_entry(env_vars=["HARDWON_HOME", "HARDWON_DB"]), "mcp_servers"),
            # After one second, Codex goes on without a server's tools.
            MinimumSetting(config, "mcp_optional_startup_grace_ms", _GRACE_MS),
            hooks,
            skill_in(folder),
        ],
        install_paths=[own],
        program="codex",
        next_step=f"trust the project and {_REVIEW}" if dest.project else _REVIEW,
        obstacles=lambda: _unreviewed(join(own, "config.toml"), hooks),
        has_plugin=lambda: enables_plugin(config, "plugins"),
    )


def _unreviewed(config: str, hooks: Hooks) -> list[str]:
    """Report untrusted hooks. Trust is kept under `<file>:<event in snake case>:<group>:<handler>`."""
    states = read_document(config).require(("hooks", "state"), dict) or {}
    trusted = {
        (realpath(file), *(word.replace("_", "") for word in position))
        for (file, *position) in (key.rsplit(":", 3) for key, state in states.items() if "trusted_hash" in str(state))
    }
    waiting = [
        str(keys[1])
        for keys in hooks.handlers(read_document(hooks.file))
        if (realpath(hooks.file), str(keys[1]).lower(), str(keys[2]), str(keys[-1])) not in trusted
    ]
    return [f"Not yet trusted: {', '.join(waiting)}. Start Codex and {_REVIEW}."] if waiting else []
