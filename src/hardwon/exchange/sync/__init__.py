"""Sharing a project's team lessons, through files in its repository or through a team server."""
