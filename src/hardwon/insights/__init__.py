"""The analysis that raises insights unasked."""
