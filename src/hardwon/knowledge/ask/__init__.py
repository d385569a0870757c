"""Answering a question about a project's past with quoted passages."""
