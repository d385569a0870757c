"""Lessons on their way in and out: rule files, archives, other products' stores, and a team's sync."""
