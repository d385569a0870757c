"""Learning what the person wants, from their prompts and from the calls that they refuse."""
