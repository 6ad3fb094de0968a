"""Stimuli to vectors, and vectors to vectors."""
