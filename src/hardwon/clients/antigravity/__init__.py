"""Antigravity: the app, the IDE and `agy`."""
