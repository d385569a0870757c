"""Habits: lessons that are known by a short key and mature by being observed."""
