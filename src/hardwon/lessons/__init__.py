"""What lessons of all kinds share: evidence, levels, clashes, relevance and review."""
