"""Declarations of every input, figure and check. No I/O."""
