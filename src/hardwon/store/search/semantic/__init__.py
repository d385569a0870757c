"""Search by meaning, with the `[semantic]` extra. Only `models` and `embedding` can be imported without it."""
