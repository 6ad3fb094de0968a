"""Errors, limits, atomic writes, progress and the parallel map."""
