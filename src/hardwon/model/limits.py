"""Size limits, in characters unless named otherwise. Input above a limit is refused; stored text is clipped."""

# What a caller may send.
NAME = 500
PROSE = 20_000
TEXT = 1_000_000
ITEMS = 1_000
RESULTS = 10_000
REQUEST_BYTES = 8 * 1024 * 1024

# What is kept of a step. Both ends stay: an error is usually at one of them.
ACTION = 4_000
OUTPUT = 4_000
# A loop's results are notes that the agent chose to write, so more is kept than of a tool's output.
LOOP_OUTPUT = 32_000
