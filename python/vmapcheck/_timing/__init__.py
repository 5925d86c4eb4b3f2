"""Timing vmap against the loop, and against the framework's own way between the two."""
