"""What `diff` finds and prints."""
