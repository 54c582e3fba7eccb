"""What each change does to the outputs, worked out by the formula engine."""
