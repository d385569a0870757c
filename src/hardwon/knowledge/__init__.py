"""Looking things up in the memory: search results, records, statistics and insights."""
