"""Migrations, queries and search. SQLite and PostgreSQL sit behind the seam in `database`."""
