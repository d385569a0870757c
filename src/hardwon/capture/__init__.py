"""Turning what an agent did into steps, once each, and keeping what could not be stored yet."""
