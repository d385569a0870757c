"""Learning habits from repetition: commands that are run together, and habits that follow one another."""
