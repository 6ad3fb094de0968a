"""Theories of concepts, one a file, behind one protocol."""
