"""Test results, judged against the requirements."""
