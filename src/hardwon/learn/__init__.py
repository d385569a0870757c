"""The learners. Each package turns one sort of experience into lessons, and none imports another."""
