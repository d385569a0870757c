"""The one way out: chooses what an agent is told or refused, fits it to a budget, and records that it was said."""
