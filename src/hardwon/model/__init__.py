"""Plain types, errors and settings. Knows nothing of databases or protocols."""
