"""Learning from failed commands: what went wrong, what got past it, and whether that fix still works."""
