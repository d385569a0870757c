"""Windsurf, now Devin Desktop."""
