"""Registering hardwon in a client's settings, checking it there, and taking it out again.

Each client's `setup.py` says which parts go in which files; this package does the rest.
"""
