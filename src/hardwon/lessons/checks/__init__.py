"""Checks: validating one, judging a call by it, and trying it on the recorded past."""
