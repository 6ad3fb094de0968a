"""Word meanings, phrases, and rules for combining concepts."""
