"""One module a command, named after it with underscores for hyphens, holding a click object called `command`."""
