"""The one search index over everything that can be recalled."""
