"""Loops: the working notes of one long task, as Markdown that a person may edit."""
