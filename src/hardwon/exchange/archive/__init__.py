"""The archive: everything in a store as JSON Lines, which any store can take in."""
