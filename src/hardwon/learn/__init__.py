"""Learning from failures: what went wrong, what got past it, when to say so, and whether saying so helped."""
