"""The commands that work in a project, learned from their runs, and the failures that were there before."""
