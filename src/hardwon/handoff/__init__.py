"""Where work stands, for the next conversation or for this one after its context is compacted."""
