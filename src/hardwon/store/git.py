"""Asking git something within a hook's time, in the caller's environment."""

from collections.abc import Sequence

from hardwon.model import environment


def output(arguments: Sequence[str], seconds: float) -> bytes | None:
    """Return what git prints, or None if it is missing, fails or takes longer than `seconds`."""
    import subprocess

    command, environ = ["git", *arguments], environment.of_caller.get()
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, env=environ)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
