"""Rule files: writing mature lessons into them, and reading what people wrote there."""
